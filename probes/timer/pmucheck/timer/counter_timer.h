#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "pmucheck/timer/units.h"

namespace pmucheck::timer {

/// The `type` and `config` of a perf_event_attr.
struct Event {
  uint32_t type;
  uint64_t config;
};

inline constexpr Event kCycles{PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES};
inline constexpr Event kInstructions{PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS};
inline constexpr Event kBranches{PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS};
inline constexpr Event kBranchMisses{PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES};

enum class CounterAccess {
  rdpmc,        ///< In user space, through each event's mapped page.
  system_call,  ///< One read() of the whole group.
};

/// Counts several events in user mode from start() to stop(). It belongs to the thread that made it, and
/// counts only on the kind of core that the thread was on: on a hybrid, pin first.
class CounterTimer {
 public:
  /// Uses read() where rdpmc is forbidden or disagrees with it. Throws std::system_error if an event will
  /// not open, with EBUSY if the events cannot all have a counter.
  explicit CounterTimer(const std::vector<Event>& events, CounterAccess preferred = CounterAccess::rdpmc);
  CounterTimer(CounterTimer&&) noexcept;
  CounterTimer& operator=(CounterTimer&&) noexcept;
  ~CounterTimer();

  void start();
  void stop();

  /// A count for each event, in order. Nothing unless they were counting from start to stop.
  std::optional<std::vector<uint64_t>> elapsed() const;

  CounterAccess access() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A CounterTimer of core cycles alone.
class CycleTimer {
 public:
  explicit CycleTimer(CounterAccess preferred = CounterAccess::rdpmc) : counter_({kCycles}, preferred) {}

  void start() { counter_.start(); }
  void stop() { counter_.stop(); }

  /// No region takes zero cycles, so a dead counter also gives nothing.
  std::optional<CoreCycles> elapsed() const {
    const auto counts = counter_.elapsed();
    if (!counts || counts->front() == 0) return std::nullopt;
    return CoreCycles(counts->front());
  }

  CounterAccess access() const { return counter_.access(); }

 private:
  CounterTimer counter_;
};

}  // namespace pmucheck::timer
