#include "probes/common/overflow.h"
#include "reports/text_utils.h"

namespace pmucheck::probes::overflow_samples {

/// Far above any minimum period, and above the way back from the kernel.
constexpr PeriodRange kPeriods{3000, 6000};
/// A few interrupts land in the kernel, or in the code around the loop.
constexpr double kShareInside = 0.95;
/// Sampling has no limit on skid. This only sets the scale on which an interrupt is overdue.
constexpr int64_t kUsualSkidCycles = 20'000;
constexpr int64_t kPerfRecordRateHz = 4000;

struct Evidence {
  InterruptTally tally;
  int64_t polled = 0;
  int64_t sampled = 0;
  int64_t inside = 0;
  std::optional<int64_t> impossible_count;
};
PMUCHECK_JSON(Evidence, tally, polled, sampled, inside, impossible_count)

Evidence measure(const Context& context) {
  OverflowTrials& overflows = context.equipment.get([&] {
    return OverflowTrials(context,
                          Counter(context.generic(PERF_COUNT_HW_CPU_CYCLES).sampling(kEndlessPeriod)));
  });
  Evidence evidence{InterruptTally::of(context.effort, kUsualSkidCycles)};
  InterruptTally& tally = evidence.tally;
  const auto observe = [&](const Overflow& overflow) {
    if (!overflow.reading.possible()) {
      evidence.impossible_count = overflow.reading.count;
      // A counter that jumps past its overflow loses the interrupt, so this loss needs no second one.
      tally.strict = true;
    }
    evidence.polled += overflow.readable ? 1 : 0;
    if (overflow.records.samples.empty()) return;
    ++evidence.sampled;
    evidence.inside += is_inside_spin(overflow.records.samples.front().front()) ? 1 : 0;
  };
  overflows.run(tally, context.brief_or_full(kBriefTrials, kTrials), kPeriods, observe);
  if (tally.needs_confirming()) overflows.run(tally, 2 * kTrials, kPeriods, observe);
  return evidence;
}

std::optional<Finding> judge_rate_cap(const Host& host) {
  const int64_t cap_hz = host.numeric_setting("perf_event_max_sample_rate").value_or(kPerfRecordRateHz);
  if (cap_hz >= kPerfRecordRateHz) return std::nullopt;
  return warn("sample_rate_capped", fmt::format("perf_event_max_sample_rate is {}.", cap_hz));
}

Finding judge(const Evidence& evidence, const Host& host) {
  const InterruptTally& tally = evidence.tally;
  const auto summary = fmt::format(
      "{} overflows came by signal, {} by poll and {} through the ring buffer, {} of them inside the "
      "workload; {} were throttled.",
      with_commas(tally.arrived()), with_commas(evidence.polled), with_commas(evidence.sampled),
      with_commas(evidence.inside), with_commas(tally.throttled));
  auto trouble = judge_arrivals(tally, "cycles");
  const auto fewest = static_cast<double>(std::min(evidence.polled, evidence.inside));
  if (!trouble && fewest < kShareInside * static_cast<double>(tally.arrived())) {
    trouble = fail("samples_misplaced", summary);
  }
  std::optional<Finding> erratic;
  if (const auto count = evidence.impossible_count) {
    erratic = fail("erratic_count", fmt::format("One trial counted {} cycles, more than its time allows.",
                                                with_commas(*count)));
  }
  const int64_t failures = tally.lost() + tally.early();
  const Finding sound = failures == 0 ? pass(summary) : warn(summary + " One was lost or early; try --soak.");
  Finding finding = combined({erratic, trouble, judge_rate_cap(host)}).value_or(sound);
  finding.trials = {tally.trials(), failures};
  return finding;
}

extern const Probe declaration{
    .id = "overflow_samples",
    .question = "Do overflows of cycles deliver samples with the right address?",
    .how =
        "Arms one overflow at a time, 1,000 times. Each must arrive by signal within 4 million loops, and "
        "95% by poll and in the ring buffer with an address inside the loop. A throttled overflow is not a "
        "lost one. One loss triples the trials, and a second fails. The sample rate limit is read before the "
        "run.",
    .decides = Uses::sampling,
    .needs = "cycles",
    .scope = Scope::each_cpu,
    .soaks = true,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::overflow_samples
