#include <atomic>
#include <thread>

#include "probes/common/ticks.h"
#include "probes/host/affinity.h"

namespace pmucheck::probes::locked_ticks {

constexpr int64_t kRounds = 5000;
constexpr int kRunsAlone = 60;
/// Fewer, since each of these locks waits for a cache line.
constexpr int kRunsContended = 20;

struct Evidence {
  bool has_atomics = true;
  bool zen = false;
  std::vector<LoopCounts> loops;

  /// What the store-exclusive event counts for LSE atomics and for store-exclusives.
  std::optional<std::array<int64_t, 2>> store_exclusives;
};
PMUCHECK_JSON(Evidence, has_atomics, zen, loops, store_exclusives)

/// A thread that keeps taking the word's cache line from another CPU.
std::jthread start_rival(int cpu, int64_t* word) {
  return std::jthread([=](const std::stop_token& stop) {
    run_on({cpu});
    while (!stop.stop_requested()) {
      locked_adds(1, word);
      relax();
    }
  });
}

#if defined(__aarch64__)
std::optional<std::array<int64_t, 2>> count_store_exclusives(const Core& core, uint64_t config,
                                                             int64_t* word) {
  auto counter = config != 0 ? Counter::if_offered(raw_event(core, config)) : std::nullopt;
  if (!counter) return std::nullopt;
  return std::array{counter->count([&] { locked_adds(100, word); }),
                    counter->count([&] { exclusive_adds(100, word); })};
}
#endif

Evidence measure(const Context& context) {
  const CoreDesign& design = *tick_design(context);
  Evidence evidence{.has_atomics = has_atomics(), .zen = design.has_speclockmap};
  if (!evidence.has_atomics) return evidence;
  // On a line of its own, so that the rival slows the locks and nothing else.
  alignas(128) static int64_t shared_line[16];
  int64_t* word = shared_line;
  const auto add = [&](int64_t rounds) { locked_adds(rounds, word); };

#if defined(__aarch64__)
  evidence.store_exclusives = count_store_exclusives(context.core, design.llsc_event, word);
#endif
  Counter& ticks = own_ticks(context);
  const auto count = [&](const char* label, int repetitions) {
    evidence.loops.push_back(
        count_ticks(context, ticks, kLockedAdds,
                    {.label = label, .loop = add, .rounds = kRounds, .repetitions = repetitions}));
  };
  count("locked instructions", context.brief_or_full(1, kRunsAlone));
  if (const auto peer = context.peer(); peer && context.effort != Effort::brief) {
    const int64_t alone = *word;
    const std::jthread rival = start_rival(*peer, word);
    while (std::atomic_ref(*word).load() == alone) usleep(20);
    count("contended locked instructions", kRunsContended);
  }
  return evidence;
}

Finding judge_counts(const Evidence& evidence) {
  if (!evidence.has_atomics) return unavailable("no_lse", "The kernel reports no atomics capability.");
  const auto inexact = std::ranges::find_if(evidence.loops, &LoopCounts::inexact_runs);
  if (inexact != evidence.loops.end()) {
    // Plain loops have been exact, so the locks are to blame.
    const std::string miscount = "Ticks across " + judge_exactness(*inexact)->summary;
    return evidence.zen ? fail("speclockmap", miscount) : fail("nondeterministic", miscount);
  }
  const std::string summary = evidence.loops.size() > 1
                                  ? "Ticks are exact across locks, alone and contended."
                                  : "Ticks are exact across locks; no second CPU contends.";
  if (const auto& counts = evidence.store_exclusives; counts && ((*counts)[0] != 0 || (*counts)[1] == 0)) {
    return warn(
        fmt::format("{} The store-exclusive event counts {} for LSE atomics and {} for 100 store-exclusives, "
                    "so rr cannot tell which programs are safe.",
                    summary, (*counts)[0], (*counts)[1]));
  }
  return pass(summary);
}

Finding judge(const Evidence& evidence, const Host&) {
  Finding finding = judge_counts(evidence);
  finding.trials = exactness_trials(evidence.loops);
  return finding;
}

extern const Probe declaration{
    .id = "locked_ticks",
    .question = "Do ticks stay exact across atomic instructions?",
    .how =
        "Counts 300,000 locked additions alone, and 100,000 against a rival on another CPU. Every run must "
        "be exact; on Zen, a miscount is SpecLockMap. On Arm, LSE atomics must exist, and the "
        "store-exclusive event should count only store-exclusives.",
    .decides = Uses::rr,
    .needs = "exact_ticks",
    .scope = Scope::each_cpu,
    .soaks = true,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::locked_ticks
