#pragma once

#include "pmucheck/timer/host.h"
#include "pmucheck/timer/reads.h"
#include "pmucheck/timer/units.h"

namespace pmucheck::timer {

/// Wall time from start() to stop(). Both wait for earlier instructions and hold later ones back.
class TickTimer {
 public:
  explicit TickTimer(const HostClock& clock = host_clock()) : clock_(clock) {}

  [[gnu::always_inline]] void start() {
    if (clock_.source == TickSource::hardware) [[likely]] {
      started_ = read_ordered();
    } else {
      started_ = read_emulated(clock_.source);
    }
  }

  [[gnu::always_inline]] void stop() {
    if (clock_.source == TickSource::hardware) [[likely]] {
#if defined(__x86_64__)
      stopped_ = read_rdtscp_lfence();
#else
      stopped_ = read_ordered();
#endif
    } else {
      stopped_ = read_emulated(clock_.source);
    }
  }

  /// Zero before the first stop(), or if the thread moved to a CPU whose timer is behind.
  Ticks elapsed() const { return Ticks(stopped_ > started_ ? stopped_ - started_ : 0); }
  Nanoseconds elapsed_time() const { return clock().to_nanoseconds(elapsed()); }

  /// A copy, so that the timer's address does not escape and a local one can stay in registers.
  HostClock clock() const { return clock_; }

 private:
  static uint64_t read_emulated(TickSource source) {
    const Nanoseconds now =
        source == TickSource::system_call ? monotonic_raw_by_system_call() : monotonic_raw();
    return static_cast<uint64_t>(now.count());
  }

  HostClock clock_;
  uint64_t started_ = 0;
  uint64_t stopped_ = 0;
};

}  // namespace pmucheck::timer
