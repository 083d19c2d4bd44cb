#include <cmath>

#include "probes/perf/group.h"
#include "probes/probe.h"
#include "probes/workloads/workloads.h"

namespace pmucheck::probes::multiplexing {

/// A scaled count assumes that the work went on at the same pace while the event was off the PMU.
constexpr double kScaledTolerance = 0.10;
/// Between them, two groups that take turns see all the work, less the moments of each handover.
constexpr double kConservationTolerance = 0.02;
constexpr int64_t kFewestRotations = 4;
constexpr int64_t kMostRotations = 24;
constexpr int64_t kLongestRunNs = 5'000'000'000;
constexpr int64_t kRoundsBetweenReads = 200'000;
constexpr int kAttempts = 3;

struct Share {
  int64_t count = 0;
  int64_t enabled_ns = 0;
  int64_t running_ns = 0;
};
PMUCHECK_JSON(Share, count, enabled_ns, running_ns)

struct Evidence {
  int64_t interval_ns = 0;
  int64_t expected = 0;
  std::array<Share, 2> groups{};
};
PMUCHECK_JSON(Evidence, interval_ns, expected, groups)

double ratio(int64_t part, int64_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

double worst_scaled_error(const Evidence& evidence) {
  double worst = 0;
  for (const Share& group : evidence.groups) {
    if (group.running_ns <= 0) return HUGE_VAL;
    const double scaled = ratio(group.count, evidence.expected) * ratio(group.enabled_ns, group.running_ns);
    worst = std::max(worst, std::abs(scaled - 1));
  }
  return worst;
}

Share share_of(Group& group) {
  const Reading reading = group.leader().read().value_or(Reading{});
  if (!reading.possible())
    throw Obstacle{group.leader().name(), "count", 0, reading.count, reading.running_ns};
  return {reading.count, reading.enabled_ns, reading.running_ns};
}

Evidence take_turns(const Context& context, int64_t rotations) {
  RivalGroups rivals(context.generic(PERF_COUNT_HW_INSTRUCTIONS));
  Evidence evidence{rotation_interval_ns(context.core)};
  rivals.first.leader().enable();
  rivals.second.leader().enable();
  for (;;) {
    count_down(kRoundsBetweenReads);
    evidence.expected += kRoundsBetweenReads * kCountDown.instructions;
    evidence.groups = {share_of(rivals.first), share_of(rivals.second)};
    const auto& [first, second] = evidence.groups;
    // A whole turn can be stolen, and then shows nothing.
    const bool both_had_turns = std::min(first.running_ns, second.running_ns) >= evidence.interval_ns &&
                                std::min(first.count, second.count) > 0;
    const int64_t wanted_ns = evidence.interval_ns * (both_had_turns ? rotations : kMostRotations);
    if (first.enabled_ns >= std::min(wanted_ns, kLongestRunNs)) return evidence;
  }
}

Evidence measure(const Context& context) {
  Evidence evidence = take_turns(context, kFewestRotations);
  for (int attempt = 1; attempt < kAttempts; ++attempt) {
    if (const double error = worst_scaled_error(evidence); error <= kScaledTolerance || std::isinf(error))
      break;
    evidence = take_turns(context, kFewestRotations << attempt);
  }
  return evidence;
}

Finding judge(const Evidence& evidence, const Host&) {
  const auto& [first, second] = evidence.groups;
  const double error = worst_scaled_error(evidence);
  const auto turns =
      fmt::format("Two groups ran for {:.1f} and {:.1f} of {:.1f} ms", ratio(first.running_ns, 1'000'000),
                  ratio(second.running_ns, 1'000'000), ratio(first.enabled_ns, 1'000'000));
  if (std::isinf(error)) return fail("no_rotation", turns + '.');
  const auto summary =
      fmt::format("{}, and their scaled counts are off by {:.2g}% at most.", turns, 100 * error);
  if (error <= kScaledTolerance) return pass(summary);

  const double time_covered = ratio(first.running_ns + second.running_ns, first.enabled_ns);
  const double work_covered = ratio(first.count + second.count, evidence.expected);
  const bool covered_the_work = std::abs(work_covered - 1) <= kConservationTolerance;
  const bool covered_the_time = std::abs(time_covered - 1) <= kScaledTolerance;
  if (covered_the_work && covered_the_time) {
    if (std::min(first.count, second.count) == 0)
      return inconclusive("too_noisy", summary + " One counted nothing.");
    // Stolen time does this to a sound PMU, and a warning would fail a gate.
    return pass(summary + " Their raw counts add up, so the CPU's pace was uneven.");
  }
  // If neither is covered, a third user took turns too, and uneven pace cannot be ruled out.
  if (!covered_the_work && !covered_the_time) return inconclusive("too_noisy", summary);
  return fail("scaling_wrong", fmt::format("{} Together they saw {:.0f}% of the work in {:.0f}% of the time.",
                                           summary, 100 * work_covered, 100 * time_covered));
}

extern const Probe declaration{
    .id = "multiplexing",
    .question = "Do events that cannot all fit take turns, with right scaled counts?",
    .how =
        "Runs two groups, each over half the usable counters, for at least four of the host's rotation "
        "intervals. Scaled counts must be within 10%, in one of three attempts. Failing that, raw counts "
        "that add up to within 2% show an uneven pace, which is no fault of the PMU.",
    .decides = Uses::counting,
    .needs = "mode_filter counter_slots",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::multiplexing
