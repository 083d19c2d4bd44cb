#include <cmath>

#include "pmucheck/timer/host.h"
#include "pmucheck/timer/reads.h"
#include "probes/common/histogram.h"
#include "probes/host/files.h"
#include "probes/perf/counter.h"
#include "probes/probe.h"
#include "probes/workloads/workloads.h"

namespace pmucheck::probes::ref_cycles {

/// About 0.1 ms: most runs meet no interrupt, and the way in and out of the loop stays below 0.5%.
constexpr uint64_t kSpinTicks = 250'000;
/// Covers that overhead in a VM. Every wrong clock that is known to stand in is over 10% away.
constexpr double kRateTolerance = 0.02;
/// Stolen time and interrupts only lower a run, so the upper runs are the true ones.
constexpr double kUndisturbedQuantile = 0.75;
constexpr int kMostRuns = 40;
/// The fastest front-side bus.
constexpr double kFastestBusMegahertz = 410;

/// Counts for each million ticks of the TSC. Absent if the kernel does not offer the event.
using Rate = std::optional<Histogram>;

struct Evidence {
  Rate generic;
  Rate cycles;
  std::map<std::string, Rate> raw;
  double tsc_megahertz = 0;
};
PMUCHECK_JSON(Evidence, generic, cycles, raw, tsc_megahertz)

double ratio_of(const Rate& rate) {
  return rate ? static_cast<double>(rate->quantile(kUndisturbedQuantile)) / 1e6 : 0;
}
bool matches(double ratio, double reference) {
  return std::abs(ratio - reference) <= kRateTolerance * reference;
}

Rate measure_rate(std::optional<Counter>& counter, int fewest_runs, int most_runs, uint64_t spin_ticks) {
  if (!counter) return std::nullopt;
  Rate rate = Histogram{};
  for (int run = 0; run < fewest_runs || (run < most_runs && !matches(ratio_of(rate), 1)); ++run) {
    uint64_t ticks = 0;
    const int64_t count = counter->plausible_count([&] {
      const uint64_t start = timer::read_ordered();
      // Arm's timer is far slower than a TSC, so the rounds bound the spin too.
      for (uint64_t rounds = 0; ticks < spin_ticks && rounds < 4 * spin_ticks; rounds += 1000) {
        count_down(1000);
        ticks = timer::read_ordered() - start;
      }
    });
    rate->add(
        std::llround(1e6 * static_cast<double>(count) / static_cast<double>(std::max<uint64_t>(ticks, 1))));
  }
  return rate;
}

/// An event that is only reported must not stop the probe if its counter is taken.
Rate measure_for_information(const Event& event) {
  try {
    auto counter = Counter::if_offered(event);
    return measure_rate(counter, 2, 2, kSpinTicks);
  } catch (const Obstacle&) {
    return std::nullopt;
  }
}

Evidence measure(const Context& context) {
  auto& generic = context.equipment.get(
      [&] { return Counter::if_offered(context.generic(PERF_COUNT_HW_REF_CPU_CYCLES)); });
  if (context.effort == Effort::brief) return {measure_rate(generic, 1, 3, kSpinTicks / 5)};

  const uint64_t start_ticks = timer::read_ordered();
  const auto start_time = timer::monotonic_raw();
  Evidence evidence{measure_rate(generic, 3, kMostRuns, kSpinTicks),
                    measure_for_information(context.generic(PERF_COUNT_HW_CPU_CYCLES))};
  const auto add_raw = [&](uint64_t config) {
    evidence.raw[fmt::format("{:#06x}", config)] = measure_for_information(raw_event(context.core, config));
  };
  if (context.identity.vendor == Vendor::intel) {
    for (const uint64_t config : {0x0300, 0x013c, 0xff3c}) add_raw(config);
  } else if (context.identity.vendor == Vendor::amd && context.identity.family >= 0x19) {
    add_raw(0x1'0000'0120);  // From Zen 4, cycles at the P0 frequency. Linux 6.1 has no name for it.
  } else if (context.identity.vendor == Vendor::arm &&
             host_file_exists(pmu_file(context.core, "events/cnt_cycles"))) {
    add_raw(0x4004);
  }
  evidence.tsc_megahertz = 1000 * static_cast<double>(timer::read_ordered() - start_ticks) /
                           static_cast<double>((timer::monotonic_raw() - start_time).count());
  return evidence;
}

std::string clock_of(const Rate& rate, const Evidence& evidence) {
  if (!rate) return "is not offered";
  const double ratio = ratio_of(rate);
  const double megahertz = ratio * evidence.tsc_megahertz;
  if (rate->max() == 0) return "counts nothing";
  if (matches(ratio, 1)) return "ticks with the TSC";
  if (matches(ratio, ratio_of(evidence.cycles)))
    return fmt::format("ticks with the core, at {:.3g} times the TSC", ratio);
  if (ratio < 0.5 && megahertz > 10 && megahertz < kFastestBusMegahertz) {
    return fmt::format("ticks with the bus or crystal, at {:.3g} MHz", megahertz);
  }
  return fmt::format("ticks at {:.3g} times the TSC", ratio);
}

Finding judge(const Evidence& evidence, const Host&) {
  std::string summary = "ref-cycles " + clock_of(evidence.generic, evidence);
  std::string right_encoding;
  for (const auto& [config, rate] : evidence.raw) {
    summary += fmt::format("; {} {}", config, clock_of(rate, evidence));
    // 0xff3c was never merged into Linux, so it is right only by chance.
    if (matches(ratio_of(rate), 1) && config != "0xff3c") right_encoding = config;
  }
  summary += '.';
  const double ratio = ratio_of(evidence.generic);
  if (matches(ratio, 1)) {
    Finding finding = pass(summary + " Use ref-cycles.");
    finding.figures["ref_cycles_per_tsc_tick"] = {ratio};
    return finding;
  }
  Finding finding = !evidence.generic              ? unavailable("event_absent", summary)
                    : evidence.generic->max() == 0 ? fail("reads_zero", summary)
                                                   : fail("ref_cycles_wrong_rate", summary);
  finding.advice = right_encoding.empty()
                       ? "No event ticks with the TSC here: read the timer itself, or count task-clock."
                       : fmt::format("Use raw event {} (perf stat -e r{}), which ticks with the TSC here.",
                                     right_encoding, right_encoding.substr(2));
  return finding;
}

extern const Probe declaration{
    .id = "ref_cycles",
    .question = "Does ref-cycles tick at the TSC's rate, and what do 0x0300, 0x013c and 0xff3c tick at?",
    .how =
        "Counts each event between fenced timer reads over a spin of about 0.1 ms. The upper quartile of "
        "ref-cycles, in up to 40 runs, must be within 2% of the TSC. Raw codes go only to their own vendor's "
        "PMU, and lower no verdict.",
    .decides = Uses::ref_cycles,
    .needs = "perf_access",
    .scope = Scope::each_cpu,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::ref_cycles
