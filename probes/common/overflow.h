#pragma once

#include <functional>
#include <optional>

#include "probes/common/histogram.h"
#include "probes/host/affinity.h"
#include "probes/host/signals.h"
#include "probes/perf/ring.h"
#include "probes/probe.h"

namespace pmucheck {

/// How long to wait for an interrupt before calling it lost: 400 times rr's largest skid allowance.
inline constexpr int64_t kGraceRounds = 4'000'000;

/// With no failure, this many bound the fault rate at 0.3%.
inline constexpr int64_t kTrials = 1000;
inline constexpr int64_t kBriefTrials = 10;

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

/// What became of a series of trials.
struct InterruptTally {
  int64_t allowance = 0;  ///< The skid that is normal, in events.
  /// A default run accuses a host only of a fault that it has seen twice; in a sweep or a soak once is
  /// enough.
  bool strict = false;
  Histogram lateness;     ///< How far past its period the count was when each signal came.
  int64_t silent = 0;     ///< The count passed the period, the kernel did not throttle, and no signal came.
  int64_t unreached = 0;  ///< The count never got to the period.
  int64_t zero = 0;       ///< Of those, it never moved.
  int64_t throttled = 0;

  static InterruptTally of(Effort effort, int64_t allowance) { return {allowance, effort != Effort::full}; }
  void add(const Overflow& overflow, int64_t period);

  int64_t arrived() const { return lateness.size(); }
  int64_t trials() const { return arrived() + silent + unreached; }
  int64_t early() const;
  /// A context switch arms a stalled counter again, so a lost interrupt can also look like a very late one.
  int64_t overdue_after() const;
  int64_t lost() const { return silent + lateness.count_above(overdue_after()); }
  /// The lateness of the interrupts that were not overdue.
  Histogram skid() const;

  bool confirms(int64_t failures) const { return failures >= (strict ? 1 : 2); }
  bool settled() const { return lost() + unreached >= (strict ? 1 + (arrived() == 0) : kEnoughLosses); }
  bool needs_confirming() const { return !strict && (lost() == 1 || early() == 1); }
};

PMUCHECK_JSON(InterruptTally, allowance, strict, lateness, silent, unreached, zero, throttled)

struct PeriodRange {
  int64_t least = 0;
  int64_t most = 0;
};

/// Provokes one overflow at a time. A late interrupt swallows the next ones and a lost one stalls the
/// counter, so only a counter armed afresh for each trial can tell the two apart.
class OverflowTrials {
 public:
  /// `counter` is a sampling event on this thread.
  OverflowTrials(const Context& context, Counter counter);

  /// What a trial of one round counts when nothing overflows.
  int64_t overhead() const { return overhead_; }

  bool accepts_period(int64_t period) const { return counter_.set_period(period) == 0; }

  /// Adds up to `trials` more to the tally, at varied periods, and shows each to `observe`.
  void run(InterruptTally& tally, int64_t trials, PeriodRange periods,
           const std::function<void(const Overflow&)>& observe);

 private:
  /// Arms the counter, then spins until the signal comes or `max_rounds` are done.
  Overflow trial(int64_t period, int64_t max_rounds);
  Overflow arm_and_spin(int64_t period, int64_t max_rounds);

  Counter counter_;
  Ring ring_;
  ScopedHandler handler_;
  std::vector<CpuMask> hops_;  ///< In a soak, each trial moves to the next of these while it is armed.
  size_t trials_ = 0;
  int64_t overhead_ = 0;
};

/// The failure, if interrupts never came, were lost or came early.
std::optional<Finding> judge_arrivals(const InterruptTally& tally, std::string_view event);

/// Lets a sampling event run freely over spin().
Records sample_spin(const Event& event, int64_t rounds);

bool is_inside_spin(uint64_t address);

}  // namespace pmucheck
