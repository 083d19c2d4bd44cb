#pragma once

#include <chrono>
#include <compare>
#include <cstdint>

namespace pmucheck::timer {

/// A count that does not mix with counts of another unit.
template <typename Unit>
class Quantity {
 public:
  constexpr Quantity() = default;
  constexpr explicit Quantity(uint64_t count) : count_(count) {}
  constexpr uint64_t count() const { return count_; }

  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity(a.count_ + b.count_); }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity(a.count_ - b.count_); }
  friend constexpr auto operator<=>(Quantity, Quantity) = default;

 private:
  uint64_t count_ = 0;
};

/// Steps of a constant-rate timer, which convert to time.
using Ticks = Quantity<struct TickUnit>;
/// Steps of the core's clock, whose rate varies, so they do not.
using CoreCycles = Quantity<struct CoreCycleUnit>;
using Nanoseconds = std::chrono::nanoseconds;

}  // namespace pmucheck::timer
