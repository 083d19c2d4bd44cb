#pragma once

#include <functional>
#include <optional>
#include <span>

#include "probes/common/histogram.h"
#include "probes/perf/counter.h"
#include "probes/probe.h"

namespace pmucheck {

/// On x86, instructions and branches gain about one for each interrupt or fault, and some Atoms count a
/// little over. The median of a sound counter stays well within this; only rr needs more.
inline constexpr double kCountingTolerance = 0.01;

/// A loop that shows nothing is run again this many times longer, to tell a starved counter from a dead one.
inline constexpr int64_t kStarvedFactor = 500;

/// A steady error of scale also shows as rounding in the last digit, on either side.
inline constexpr int64_t kRoundingSpread = 2;

/// What a counter made of a loop whose count is known, with the overhead taken off.
struct LoopCounts {
  std::string label;
  int64_t expected = 0;
  Histogram counts;

  /// The median's relative error.
  double error() const;
  /// "instructions: 13,987 where 14,000 were expected (-0.093%)".
  std::string text() const;
  int64_t inexact_runs() const { return counts.size() - counts.count_of(expected); }
};

void to_json(Json& json, const LoopCounts& loop);
void from_json(const Json& json, LoopCounts& loop);

struct LoopPlan {
  std::string label;  ///< The counter's name if empty.
  std::function<void(int64_t rounds)> loop;
  int64_t per_round = 0;
  int64_t rounds = 0;
  int repetitions = 1;
};

/// Restarts the counter for each repetition, and subtracts what it counts for the shortest loop.
LoopCounts count_loop(Counter& counter, const LoopPlan& plan);

/// As count_loop(), and tries a far longer loop before it accepts a zero.
LoopCounts count_loop_or_longer(Counter& counter, LoopPlan plan);

/// The failure, if the median is zero or further than `tolerance` from the truth.
std::optional<Finding> judge_median(const LoopCounts& loop, double tolerance = kCountingTolerance);

/// The failure, if any repetition was not exact: a steady error, or else `nondeterministic`.
std::optional<Finding> judge_exactness(const LoopCounts& loop);

Trials exactness_trials(std::span<const LoopCounts> loops);

}  // namespace pmucheck
