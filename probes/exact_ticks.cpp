#include "probes/common/ticks.h"
#include "reports/text_utils.h"

namespace pmucheck::probes::exact_ticks {

/// Short enough that most runs miss even a frequent burst of foreign branches.
constexpr int64_t kShortRounds = 1000;
constexpr int kShortRuns = 100;
/// A steady error of 20 ppm moves the median of these, and together they span 30 million instructions.
constexpr int64_t kLongRounds = 50'000;
constexpr int kLongRuns = 300;
/// Shows a steady error of 1 ppm.
constexpr int64_t kLongestRounds = 2'000'000;

struct Evidence {
  std::vector<LoopCounts> loops;  ///< From the shortest to the longest.
};
PMUCHECK_JSON(Evidence, loops)

Evidence measure(const Context& context) {
  Counter& ticks = own_ticks(context);
  const auto count = [&](int64_t rounds, int runs) {
    return count_ticks(context, ticks, kCountDown,
                       {.loop = count_down, .rounds = rounds, .repetitions = runs});
  };
  if (context.effort == Effort::brief) return {{count(kLongRounds, 1)}};
  Evidence evidence{{count(kShortRounds, kShortRuns), count(kLongRounds, kLongRuns)}};
  const LoopCounts& last = evidence.loops.back();
  if (last.inexact_runs() > 0 && last.error() == 0 && last.counts.spread() <= kRoundingSpread) {
    evidence.loops.push_back(count(kLongestRounds, 3));
  }
  return evidence;
}

/// Bursts can shift the median of long runs too, but unlike a steady error they scatter the short ones.
std::optional<Finding> judge_loops(const std::vector<LoopCounts>& loops) {
  std::optional<Finding> rounding_error;
  for (const LoopCounts& loop : loops) {
    auto failure = judge_exactness(loop);
    if (!failure) continue;
    if (loop.counts.spread() > kRoundingSpread || failure->cause() != "nondeterministic") return failure;
    rounding_error = failure;
  }
  return rounding_error;
}

Finding judge(const Evidence& evidence, const Host&) {
  const Trials trials = exactness_trials(evidence.loops);
  int64_t ticks = 0;
  for (const LoopCounts& loop : evidence.loops) ticks += loop.expected * loop.counts.size();
  Finding finding = judge_loops(evidence.loops)
                        .value_or(pass(fmt::format("All {} runs were exact, over {} ticks.", trials.count,
                                                   with_commas(ticks))));
  finding.trials = trials;
  finding.headline = fmt::format("exact in {} runs", with_commas(trials.count));
  return finding;
}

extern const Probe declaration{
    .id = "exact_ticks",
    .question = "Does the same loop give exactly the same ticks every time?",
    .how =
        "Counts 100 short and 300 long loops, 15 million ticks in all. Every run must be exact. An error "
        "that moves the median with no scatter is an undercount or overcount; any other is nondeterminism.",
    .decides = Uses::rr,
    .needs = "mode_filter tick_event",
    .scope = Scope::each_cpu,
    .soaks = true,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::exact_ticks
