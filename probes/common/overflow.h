#pragma once

#include <optional>

#include "probes/host/affinity.h"
#include "probes/host/signals.h"
#include "probes/perf/ring.h"
#include "probes/probe.h"

namespace pmucheck {

/// How long to wait for an interrupt before calling it lost: 400 times rr's largest skid allowance.
inline constexpr int64_t kGraceRounds = 4'000'000;

/// A period that no workload reaches, and that fits the narrowest counter.
inline constexpr int64_t kEndlessPeriod = 0x7fffffff;

/// A lost interrupt costs a whole grace period, so trials end once this many have made the point.
inline constexpr int64_t kEnoughLosses = 5;

struct Overflow {
  int64_t rounds = 0;  ///< Of spin(), which the signal ends.
  int64_t signals = 0;
  Reading reading;
  bool readable = false;
  Records records;
};

/// Provokes one overflow at a time. A late interrupt swallows the next ones and a lost one stalls the
/// counter, so only a counter armed afresh for each trial can tell the two apart.
class OverflowTrials {
 public:
  /// `counter` is a sampling event on this thread.
  OverflowTrials(const Context& context, Counter counter);

  /// Arms the counter, then spins until the signal comes or `max_rounds` are done.
  Overflow trial(int64_t period, int64_t max_rounds);

 private:
  Counter counter_;
  Ring ring_;
  ScopedHandler handler_;
  std::vector<CpuMask> hops_;  ///< In a soak, each trial moves to the next of these while it is armed.
  size_t trials_ = 0;
};

/// What became of a series of trials.
struct InterruptTally {
  int64_t arrived = 0;
  int64_t lost = 0;  ///< The count passed the period, the kernel did not throttle, and no signal came.
  int64_t early = 0;
  int64_t throttled = 0;
  int64_t unreached = 0;  ///< The count never got to the period.
  /// A default run accuses a host only of a fault that it has seen twice; in a sweep or a soak once is
  /// enough.
  bool strict = false;

  explicit InterruptTally(Effort effort = Effort::full) : strict(effort != Effort::full) {}
  void add(const Overflow& overflow, int64_t period);
  int64_t trials() const { return arrived + lost + unreached; }
  bool confirms(int64_t failures) const { return failures >= (strict ? 1 : 2); }
  bool settled() const { return lost + unreached >= (strict ? 1 + (arrived == 0) : kEnoughLosses); }
  bool needs_confirming() const { return !strict && (lost == 1 || early == 1); }
};

PMUCHECK_JSON(InterruptTally, arrived, lost, early, throttled, unreached, strict)

/// The failure, if interrupts never came, were lost or came early.
std::optional<Finding> judge_arrivals(const InterruptTally& tally, std::string_view event);

/// Lets a sampling event run freely over spin().
Records sample_spin(const Event& event, int64_t rounds);

bool is_inside_spin(uint64_t address);

/// Spreads periods evenly over a range, in an order that no fault is likely to keep step with.
constexpr int64_t varied_period(int64_t trial, int64_t least, int64_t most) {
  constexpr int64_t kPrimeStride = 7919;
  return least + trial * kPrimeStride % (most - least);
}

}  // namespace pmucheck
