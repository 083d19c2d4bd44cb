#include "probes/common/known_loop.h"

#include <cmath>

#include "reports/text_utils.h"

namespace pmucheck {

double LoopCounts::error() const {
  return static_cast<double>(counts.median() - expected) /
         static_cast<double>(std::max<int64_t>(expected, 1));
}

std::string LoopCounts::text() const {
  return fmt::format("{}: {} where {} were expected ({:+.4g}%)", label, with_commas(counts.median()),
                     with_commas(expected), 100 * error());
}

void to_json(Json& json, const LoopCounts& loop) {
  json["label"] = loop.label;
  json["expected"] = loop.expected;
  json["counts"] = loop.counts;
}

void from_json(const Json& json, LoopCounts& loop) {
  json.at("label").get_to(loop.label);
  json.at("expected").get_to(loop.expected);
  json.at("counts").get_to(loop.counts);
}

LoopCounts count_loop(Counter& counter, const LoopPlan& plan) {
  const auto count = [&](int64_t rounds) { return counter.count([&] { plan.loop(rounds); }); };
  // The first run warms up. After it, a median keeps one disturbed run from shifting every repetition.
  count(1);
  Histogram overheads;
  for (int run = std::min(plan.repetitions, 3); run > 0; --run) overheads.add(count(1));
  const int64_t overhead = overheads.median();

  LoopCounts loop{plan.label.empty() ? counter.name() : plan.label, plan.rounds * plan.per_round};
  for (int run = 0; run < plan.repetitions; ++run) loop.counts.add(count(1 + plan.rounds) - overhead);
  return loop;
}

LoopCounts count_loop_or_longer(Counter& counter, LoopPlan plan) {
  LoopCounts loop = count_loop(counter, plan);
  if (loop.counts.median() > 0 || plan.repetitions == 1) return loop;
  plan.rounds *= kStarvedFactor;
  plan.repetitions = 1;
  return count_loop(counter, plan);
}

std::optional<Finding> judge_median(const LoopCounts& loop, double tolerance) {
  if (loop.counts.median() == 0) return fail("reads_zero", loop.text() + '.');
  if (loop.error() < -tolerance) return fail("undercount", loop.text() + '.');
  if (loop.error() > tolerance) return fail("overcount", loop.text() + '.');
  return std::nullopt;
}

std::optional<Finding> judge_exactness(const LoopCounts& loop) {
  if (loop.counts.spread() <= kRoundingSpread) {
    if (auto steady_error = judge_median(loop, 0)) return steady_error;
  }
  if (loop.inexact_runs() == 0) return std::nullopt;
  return fail("nondeterministic",
              fmt::format("{}: {} of {} runs did not count {}; they ranged from {} to {}.", loop.label,
                          loop.inexact_runs(), loop.counts.size(), with_commas(loop.expected),
                          with_commas(loop.counts.min()), with_commas(loop.counts.max())));
}

Trials exactness_trials(std::span<const LoopCounts> loops) {
  Trials trials;
  for (const LoopCounts& loop : loops) {
    trials.count += loop.counts.size();
    trials.failures += loop.inexact_runs();
  }
  return trials;
}

}  // namespace pmucheck
