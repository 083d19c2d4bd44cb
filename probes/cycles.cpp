#include "probes/common/known_loop.h"
#include "probes/workloads/workloads.h"
#include "reports/text_utils.h"

namespace pmucheck::probes::cycles {

constexpr int64_t kRounds = 50'000;
constexpr int kRuns = 5;
/// No core takes more than two of these loop branches a cycle; four leaves room for those to come.
constexpr double kFewestCyclesPerRound = 0.25;
/// Beyond any overclock. There is no lower bound on the rate, since stolen time only ever lowers it.
constexpr double kFastestGigahertz = 10;

struct Evidence {
  int64_t rounds = 0;
  Histogram cycles;
  Histogram megahertz;
};
PMUCHECK_JSON(Evidence, rounds, cycles, megahertz)

Evidence count_cycles(Counter& counter, int64_t rounds, int runs) {
  Evidence evidence{rounds};
  for (int run = 0; run < runs; ++run) {
    counter.run([&] { count_down(rounds); });
    const Reading reading = counter.advance();
    evidence.cycles.add(reading.count);
    if (reading.running_ns > 0) evidence.megahertz.add(1000 * reading.count / reading.running_ns);
  }
  return evidence;
}

Evidence measure(const Context& context) {
  Counter counter(context.generic(PERF_COUNT_HW_CPU_CYCLES));
  const Evidence evidence = count_cycles(counter, kRounds, kRuns);
  return evidence.cycles.median() > 0 ? evidence : count_cycles(counter, kRounds * kStarvedFactor / 10, 1);
}

Finding judge(const Evidence& evidence, const Host&) {
  const int64_t cycles = evidence.cycles.median();
  const double gigahertz = static_cast<double>(evidence.megahertz.median()) / 1000;
  const auto summary = fmt::format("{} cycles for {} rounds of a loop, at {:.3g} GHz.", with_commas(cycles),
                                   with_commas(evidence.rounds), gigahertz);
  if (cycles == 0) return fail("reads_zero", summary);
  if (static_cast<double>(cycles) < kFewestCyclesPerRound * static_cast<double>(evidence.rounds)) {
    return fail("undercount", summary);
  }
  if (gigahertz > kFastestGigahertz) return fail("overcount", summary);
  return pass(summary);
}

extern const Probe declaration{
    .id = "cycles",
    .question = "Does the cycles event count at a possible rate?",
    .how =
        "Counts cycles over a loop. No IPC or clock ratio is assumed: the median must be at least a quarter "
        "of a cycle a round, and at most 10 GHz.",
    .decides = Uses::counting | Uses::sampling,
    .needs = "perf_access",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::cycles
