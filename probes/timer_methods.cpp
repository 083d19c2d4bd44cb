#include "pmucheck/timer/mapped_counter.h"
#include "pmucheck/timer/reads.h"
#include "probes/common/cost.h"
#include "probes/common/histogram.h"
#include "probes/host/signals.h"
#include "probes/perf/ring.h"
#include "probes/probe.h"
#include "probes/workloads/workloads.h"

namespace pmucheck::probes::timer_methods {

/// 40 multiplications: about 120 cycles, which a read that does not wait overtakes entirely.
constexpr int64_t kShortChain = 5;
/// Too long to overtake, so it gives the chain's true cost in each method's own unit.
constexpr int64_t kLongChain = 100 * kShortChain;
/// No read that stays in the CPU costs this much. An exit to the hypervisor, or a trap, costs more.
constexpr double kTrappedNs = 250;

struct Reader {
  std::string name;
  std::string unit;
  bool is_instruction = false;
  double cost_ns = 0;
  // In the method's own unit:
  int64_t jitter = 0;  ///< Between the quartiles of a short region.
  int64_t step = 0;    ///< The least difference between two regions' lengths.
  int64_t short_chain = 0;
  int64_t long_chain = 0;
};
PMUCHECK_JSON(Reader, name, unit, is_instruction, cost_ns, jitter, step, short_chain, long_chain)

struct Evidence {
  std::vector<Reader> readers;
};
PMUCHECK_JSON(Evidence, readers)

/// One way of reading, inlined into the code that uses it so that only its own fences are in play.
struct ReadMethod {
  template <typename Read>
  explicit ReadMethod(Read read)
      : repeat([read](int times) {
          while (times-- > 0) read();
        }),
        time_work([read](void (*work)(int64_t), int64_t rounds) {
          const uint64_t start = read();
          work(rounds);
          return static_cast<int64_t>(read() - start);
        }) {}

  std::function<void(int)> repeat;
  std::function<int64_t(void (*)(int64_t), int64_t)> time_work;
};

/// A step that is not a whole number, as Zen's is not, shows as pairs of neighbouring lengths. So it is 1
/// only if three lengths are in a row, and otherwise the least distance between such pairs.
int64_t step_between(const Histogram& lengths) {
  int64_t step = 0;
  int64_t pair_start = lengths.min();
  for (const auto& [length, tally] : lengths.tallies) {
    if (length - pair_start <= 1) continue;
    if (lengths.count_of(length - 1) > 0) return 1;
    if (step == 0 || length - pair_start < step) step = length - pair_start;
    pair_start = length;
  }
  return step;
}

Reader examine(Reader reader, const ReadMethod& method) {
  // A slow method gets few samples, since it will not be chosen.
  const bool slow = least_cost_ns(3, 1, [&] { method.repeat(1); }) > 4 * kTrappedNs;
  const int samples = slow ? 4 : 31;
  const int burst = slow ? 2 : 128;
  reader.cost_ns = least_cost_ns(slow ? 2 : 5, 1, [&] { method.repeat(burst); }) / burst;
  const auto time_chain = [&](int64_t extra_rounds, int runs) {
    Histogram lengths;
    for (int run = 0; run < runs; ++run) lengths.add(method.time_work(dependent_chain, 1 + extra_rounds));
    return lengths;
  };
  Histogram lengths = time_chain(0, samples);
  const int64_t shortest = lengths.median();
  reader.jitter = lengths.quantile(0.75) - lengths.quantile(0.25);
  reader.short_chain = time_chain(kShortChain, samples).median() - shortest;
  reader.long_chain = time_chain(kLongChain, 3).median() - shortest;
  for (int rounds = 1; rounds <= samples; ++rounds) lengths.add(method.time_work(count_down, rounds));
  reader.step = step_between(lengths);
  return reader;
}

template <uint64_t (*read)()>
void add_instruction(Evidence& evidence, const char* name) {
  evidence.readers.push_back(examine({name, "ticks", true}, ReadMethod([] { return read(); })));
}

void add_counter_reads(const Context& context, Evidence& evidence) {
  Event event = context.generic(PERF_COUNT_HW_CPU_CYCLES);
  event.attributes.config1 = timer::kUserReadConfig1;
  const Counter cycles(event);
  const Ring page(cycles, 0);
  cycles.enable();
  count_down(1000);
  if (cycles.read().value_or(Reading{}).count == 0) return;
  const auto by_system_call = [&] { return static_cast<uint64_t>(cycles.read().value_or(Reading{}).count); };
  const auto by_register = [&] {
    timer::instruction_fence();
    return timer::read_mapped_counter(page.page()).value_or(0);
  };
  evidence.readers.push_back(examine({"perf read()", "cycles"}, ReadMethod(by_system_call)));
  uint64_t first = 0;
  if (signal_raised_by([&] { first = by_register(); }) == 0 && first != 0) {
    evidence.readers.push_back(
        examine({kOnX86 ? "lfence; rdpmc" : "isb; mrs pmu", "cycles", true}, ReadMethod(by_register)));
  }
}

Evidence measure(const Context& context) {
  Evidence evidence;
#if defined(__x86_64__)
  add_instruction<timer::read_bare>(evidence, "rdtsc");
  add_instruction<timer::read_after_fence>(evidence, "lfence; rdtsc");
  add_instruction<timer::read_ordered>(evidence, "lfence; rdtsc; lfence");
  add_instruction<timer::read_after_memory_fence>(evidence, "mfence; lfence; rdtsc");
  add_instruction<timer::read_cpuid_rdtsc>(evidence, "cpuid; rdtsc");
  add_instruction<timer::read_rdtsc_cpuid>(evidence, "rdtsc; cpuid");
  if (timer::rdtscp_advertised()) {
    add_instruction<timer::read_rdtscp>(evidence, "rdtscp");
    add_instruction<timer::read_rdtscp_lfence>(evidence, "rdtscp; lfence");
    add_instruction<timer::read_cpuid_rdtscp>(evidence, "cpuid; rdtscp");
    add_instruction<timer::read_rdtscp_cpuid>(evidence, "rdtscp; cpuid");
  }
#else
  add_instruction<timer::read_bare>(evidence, "mrs cntvct");
  add_instruction<timer::read_after_fence>(evidence, "isb; mrs cntvct");
  add_instruction<timer::read_ordered>(evidence, "isb; mrs cntvct; isb");
  add_instruction<timer::read_after_memory_fence>(evidence, "dsb; isb; mrs cntvct");
#endif
  const auto clock = [] { return static_cast<uint64_t>(timer::monotonic_raw().count()); };
  evidence.readers.push_back(examine({"clock_gettime", "ns"}, ReadMethod(clock)));
  try {
    if (!context.core.pmu.empty() && !perf_call_is_fatal()) add_counter_reads(context, evidence);
  } catch (const Obstacle&) {  // NOLINT(bugprone-empty-catch): other probes explain why there is no counter.
  }
  return evidence;
}

/// Nothing if the short chain is lost in the method's jitter or steps.
std::optional<bool> waits(const Reader& reader) {
  const int64_t true_length = reader.long_chain * kShortChain / kLongChain;
  if (true_length <= std::max(reader.jitter, reader.step) || reader.cost_ns > 2 * kTrappedNs)
    return std::nullopt;
  return 2 * reader.short_chain >= true_length;
}

/// The cheapest read that is fenced on both sides, unless it is trapped or is seen not to wait.
const Reader* recommended(const std::vector<Reader>& readers) {
  const Reader* best = nullptr;
  for (const Reader& reader : readers) {
    const bool fenced = reader.name.ends_with("; lfence") || reader.name.ends_with("; isb");
    const bool sound = fenced && reader.cost_ns < kTrappedNs && waits(reader) != false;
    if (sound && (best == nullptr || reader.cost_ns < best->cost_ns)) best = &reader;
  }
  const auto clock = std::ranges::find(readers, "clock_gettime", &Reader::name);
  return best != nullptr || clock == readers.end() ? best : &*clock;
}

Finding judge(const Evidence& evidence, const Host&) {
  const Reader* best = recommended(evidence.readers);
  if (best == nullptr) return inconclusive("too_noisy", "No method could be measured.");
  Finding finding = pass(fmt::format("Use {}, at {:.0f} ns a read.", best->name, best->cost_ns));
  finding.chart = {.kind = Chart::Kind::bars, .title = "Cost of one timer read", .unit = "ns"};
  for (const Reader& reader : evidence.readers) {
    const auto waiting = waits(reader);
    finding.summary +=
        fmt::format("\n{}: {:.0f} ns{}, jitter {} and step {} {}, {}.", reader.name, reader.cost_ns,
                    reader.is_instruction && reader.cost_ns >= kTrappedNs ? " (trapped)" : "", reader.jitter,
                    reader.step, reader.unit,
                    !waiting   ? "too coarse to see it wait"
                    : *waiting ? "waits"
                               : "does not wait");
    finding.chart->points.push_back({reader.name, std::round(reader.cost_ns * 10) / 10});
  }
  finding.figures["read_cost_ns"] = gated_cost(best->cost_ns);
  return finding;
}

extern const Probe declaration{
    .id = "timer_methods",
    .question = "Which way of timing a short region is best here?",
    .how =
        "For each form of rdtsc and rdtscp (or Arm's counterparts), rdpmc, read() and clock_gettime: its "
        "cost, jitter and step, and whether it sees half of a 120-cycle chain. An instruction that costs 250 "
        "ns is trapped. It recommends the cheapest read that is fenced on both sides.",
    .informs = Uses::timing,
    .needs = "timer_read",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::timer_methods
