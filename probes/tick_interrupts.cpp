#include "probes/common/overflow.h"
#include "probes/common/ticks.h"
#include "reports/text_utils.h"

namespace pmucheck::probes::tick_interrupts {

/// Above every minimum period.
constexpr PeriodRange kPeriods{200, 1400};
/// On Zen a rare outlier is normal, and rr treats it as transient.
constexpr double kSkidQuantile = 0.99;
constexpr int kChartBuckets = 24;

struct Evidence {
  InterruptTally tally;

  Histogram added_ticks;  ///< The count, less the loop's rounds and the overhead of a trial with no overflow.
  /// A signal's return is a branch, though not a conditional one, so other ticks gain a steady few.
  bool signal_adds_ticks = false;
};
PMUCHECK_JSON(Evidence, tally, added_ticks, signal_adds_ticks)

int64_t altered_counts(const Evidence& evidence) {
  const Histogram& added = evidence.added_ticks;
  return added.size() - added.count_of(evidence.signal_adds_ticks ? added.median() : 0);
}

bool skid_too_long(const Evidence& evidence) {
  return evidence.tally.skid().quantile(kSkidQuantile) > evidence.tally.allowance;
}

Evidence measure(const Context& context) {
  const CoreDesign& design = *tick_design(context);
  OverflowTrials& overflows =
      context.equipment.get([&] { return OverflowTrials(context, open_ticks(context, kEndlessPeriod)); });
  // rr adds the PMU's minimum period to the allowance in its table.
  const int64_t minimum_period = overflows.accepts_period(1) ? 1 : 32;
  Evidence evidence{.tally = InterruptTally::of(context.effort, design.skid_allowance_ticks + minimum_period),
                    .signal_adds_ticks = design.semantics != TickSemantics::conditional};
  InterruptTally& tally = evidence.tally;
  const auto observe = [&](const Overflow& overflow) {
    const Reading& reading = overflow.reading;
    if (!reading.possible()) throw Obstacle{"The tick event", "count", 0, reading.count, reading.running_ns};
    // Throttling stops the counter short of the end of the trial.
    if (overflow.signals == 1 && !overflow.records.throttled) {
      evidence.added_ticks.add(reading.count - (overflow.rounds - 1) - overflows.overhead());
    }
  };
  overflows.run(tally, context.brief_or_full(kBriefTrials, kTrials), kPeriods, observe);
  // If even the median is late, more trials cannot save the quantile.
  const bool skid_in_doubt = skid_too_long(evidence) && tally.lateness.median() <= tally.allowance;
  const bool in_doubt = tally.needs_confirming() || altered_counts(evidence) == 1 || skid_in_doubt;
  if (in_doubt && context.effort != Effort::brief) overflows.run(tally, 2 * kTrials, kPeriods, observe);
  return evidence;
}

Chart skid_chart(const Evidence& evidence) {
  const Histogram skid = evidence.tally.skid();
  Chart chart{.kind = Chart::Kind::histogram,
              .title = "Interrupt skid",
              .unit = "ticks",
              .limit = static_cast<double>(evidence.tally.allowance)};
  const int64_t least = skid.min();
  const int64_t width = skid.spread() / kChartBuckets + 1;
  for (int64_t edge = least, most = skid.max(); edge <= most; edge += width) {
    chart.points.push_back({.reference = static_cast<double>(edge)});
  }
  for (const auto& [ticks, tally] : skid.tallies)
    chart.points[(ticks - least) / width].value += static_cast<double>(tally);
  return chart;
}

Finding judge(const Evidence& evidence, const Host&) {
  const InterruptTally& tally = evidence.tally;
  const Histogram skid = evidence.tally.skid();
  const int64_t high_skid = skid.quantile(kSkidQuantile);
  const auto summary = fmt::format(
      "Over {} interrupts, skid is {} ticks at the median, {} at the 99th percentile and {} at most; rr "
      "allows {}.",
      with_commas(tally.arrived()), with_commas(skid.median()), with_commas(high_skid),
      with_commas(skid.max()), with_commas(evidence.tally.allowance));
  std::optional<Finding> late;
  std::optional<Finding> altering;
  if (skid_too_long(evidence)) late = fail("long_skid", summary);
  const int64_t altered = altered_counts(evidence);
  if (tally.confirms(altered)) {
    altering = fail(
        "interrupt_overcount",
        fmt::format("{} of {} interrupts changed the count, by {:+} to {:+} ticks.", with_commas(altered),
                    with_commas(tally.arrived()), evidence.added_ticks.min(), evidence.added_ticks.max()));
  }
  const int64_t failures = tally.lost() + tally.early() + altered;
  const Finding sound = failures == 0
                            ? pass(summary)
                            : warn(summary + " One interrupt went wrong, and no other did; try --soak.");
  Finding finding = combined({late, judge_arrivals(tally, "the tick event"), altering}).value_or(sound);
  finding.trials = {tally.trials(), std::min(failures, tally.trials())};
  finding.headline = fmt::format("on time in {} interrupts", with_commas(tally.arrived()));
  if (tally.arrived() > 0) {
    finding.chart = skid_chart(evidence);
    // A handful of ticks can double by chance, so a change has to matter beside the allowance too.
    const int64_t noise = std::max(high_skid - skid.median(), evidence.tally.allowance / 10);
    finding.figures["skid_p99_ticks"] = {static_cast<double>(high_skid), static_cast<double>(noise),
                                         Gate::doubling};
    finding.figures["skid_allowance_ticks"] = {static_cast<double>(evidence.tally.allowance)};
  }
  return finding;
}

extern const Probe declaration{
    .id = "tick_interrupts",
    .question = "Do tick interrupts arrive on time, without changing the count?",
    .how =
        "Arms one overflow at a time, 1,000 times, at varied periods. None may be early, lost for 4 million "
        "ticks, or change the count, and the 99th percentile of skid must be within rr's allowance for the "
        "CPU. A single failure or a long skid triples the trials; a failure seen twice counts.",
    .decides = Uses::rr,
    .needs = "exact_ticks",
    .scope = Scope::each_cpu,
    .soaks = true,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::tick_interrupts
