#include "probes/common/known_loop.h"
#include "probes/perf/libpfm.h"
#include "probes/workloads/workloads.h"

namespace pmucheck::probes::branch_loop {

/// A counter write that goes astray once in a few dozen restarts is then all but certain to show.
constexpr int kRestarts = 200;
/// Long enough that a few interrupts stay far below the tolerance.
constexpr int64_t kRounds = 1000;

struct Evidence {
  std::vector<LoopCounts> generic;
  std::vector<LoopCounts> raw;  ///< No use depends on these.
  std::vector<std::string> absent;
};
PMUCHECK_JSON(Evidence, generic, raw, absent)

struct RawEvent {
  const char* name;
  int64_t per_round;
  uint64_t CoreDesign::* from_table;
  std::initializer_list<const char*> libpfm_names;
};

std::optional<Event> encode(const Context& context, const RawEvent& raw) {
  // libpfm4 describes the CPU as a whole, so on a hybrid its answer may be for another kind of core.
  if (context.core.pmu == "cpu") {
    if (const auto config = encode_with_libpfm(raw.libpfm_names)) {
      return raw_event(context.core, *config, fmt::format("{} (libpfm4, {:#x})", raw.name, *config));
    }
  }
  const uint64_t config =
      context.identity.entry != nullptr ? context.identity.entry->design->*raw.from_table : 0;
  if (config == 0) return std::nullopt;
  return raw_event(context.core, config, fmt::format("{} ({:#x})", raw.name, config));
}

Evidence measure(const Context& context) {
  Evidence evidence;
  const auto count = [&](Counter& counter, int64_t per_round) {
    return count_loop_or_longer(
        counter, {.loop = branch_mix, .per_round = per_round, .rounds = kRounds, .repetitions = kRestarts});
  };
  Counter instructions(context.generic(PERF_COUNT_HW_INSTRUCTIONS));
  evidence.generic.push_back(count(instructions, kBranchMix.instructions));
  if (auto branches = Counter::if_offered(context.generic(PERF_COUNT_HW_BRANCH_INSTRUCTIONS))) {
    LoopCounts& loop = evidence.generic.emplace_back(count(*branches, kBranchMix.branches()));
    // Many Arm kernels map this event to PC_WRITE_RETIRED, which counts only taken branches.
    const int64_t taken = loop.expected / kBranchMix.branches() * kBranchMix.taken;
    if (!kOnX86 && std::abs(loop.counts.median() - taken) < std::abs(loop.counts.median() - loop.expected)) {
      loop.expected = taken;
    }
  } else {
    evidence.absent.emplace_back("branches");
  }
  const RawEvent raw_events[] = {{"conditional",
                                  kBranchMix.conditional,
                                  &CoreDesign::conditional_event,
                                  {"BR_INST_RETIRED:COND", "BR_INST_RETIRED:CONDITIONAL",
                                   "BR_INST_RETIRED:JCC", "RETIRED_CONDITIONAL_BRANCH_INSTRUCTIONS"}},
                                 {"taken",
                                  kBranchMix.taken,
                                  &CoreDesign::taken_event,
                                  {"BR_INST_RETIRED:NEAR_TAKEN", "BR_INST_RETIRED:ALL_TAKEN_BRANCHES",
                                   "RETIRED_TAKEN_BRANCH_INSTRUCTIONS"}},
                                 {"not taken",
                                  kBranchMix.not_taken,
                                  &CoreDesign::not_taken_event,
                                  {"BR_INST_RETIRED:COND_NTAKEN", "BR_INST_RETIRED:NOT_TAKEN"}}};
  for (const RawEvent& raw : raw_events) {
    const auto event = encode(context, raw);
    if (auto counter = event ? Counter::if_offered(*event) : std::nullopt) {
      evidence.raw.push_back(count(*counter, raw.per_round));
    } else {
      evidence.absent.emplace_back(raw.name);
    }
  }
  return evidence;
}

Finding judge_counts(const Evidence& evidence) {
  for (const LoopCounts& loop : evidence.generic) {
    if (auto failure = judge_median(loop)) return *failure;
  }
  std::vector<std::string> right;
  std::string wrong;
  for (const auto* loops : {&evidence.generic, &evidence.raw}) {
    for (const LoopCounts& loop : *loops) {
      if (judge_median(loop)) {
        wrong += fmt::format(" {}.", loop.text());
      } else {
        right.push_back(loop.label);
      }
    }
  }
  std::string summary = fmt::format("Right over {} restarts: {}.", kRestarts, fmt::join(right, ", "));
  if (!evidence.absent.empty())
    summary += fmt::format(" No event for: {}.", fmt::join(evidence.absent, ", "));
  return wrong.empty() ? pass(summary) : warn(summary + " Raw events that are wrong:" + wrong);
}

Finding judge(const Evidence& evidence, const Host&) {
  Finding finding = judge_counts(evidence);
  finding.chart = {.kind = Chart::Kind::pairs, .title = "Expected and measured counts", .unit = "events"};
  for (const auto* loops : {&evidence.generic, &evidence.raw}) {
    for (const LoopCounts& loop : *loops) {
      finding.chart->points.push_back(
          {loop.label, static_cast<double>(loop.counts.median()), static_cast<double>(loop.expected)});
    }
  }
  return finding;
}

extern const Probe declaration{
    .id = "branch_loop",
    .question = "Do instructions and branches count what a known loop does?",
    .how =
        "Counts instructions and all, conditional, taken and not-taken branches over 200 restarts each. The "
        "median must be within 1%, and no count may be impossible in its time. A zero is tried again on a "
        "loop 500 times longer. The raw events come from libpfm4, or else the CPU table, and only warn.",
    .decides = Uses::counting,
    .needs = "perf_access",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::branch_loop
