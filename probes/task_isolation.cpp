#include "probes/common/disturbances.h"
#include "probes/common/known_loop.h"

namespace pmucheck::probes::task_isolation {

/// The work beside each disturbance: the few dozen instructions that arrange it stay below 0.2% of this.
constexpr int64_t kWorkRounds = 10'000;
constexpr int64_t kWorkInstructions = kWorkRounds * kCountDown.instructions;
constexpr int kRepetitions = 5;

struct Evidence {
  std::vector<LoopCounts> loops;
  Histogram counted_while_disabled;
};
PMUCHECK_JSON(Evidence, loops, counted_while_disabled)

Evidence measure(const Context& context) {
  Counter counter(context.generic(PERF_COUNT_HW_INSTRUCTIONS));
  Evidence evidence;
  for (int run = 0; run < kRepetitions; ++run) {
    counter.count([] {});
    count_down(kWorkRounds);
    evidence.counted_while_disabled.add(counter.checked_advance());
  }
  const auto count_beside = [&](const char* label, const auto& disturb) {
    const auto loop = [&](int64_t rounds) {
      for (int64_t round = 0; round < rounds; ++round) {
        count_down(kWorkRounds);
        disturb();
      }
    };
    evidence.loops.push_back(count_loop(counter, {label, loop, kWorkInstructions, 2, kRepetitions}));
  };
  EchoPartner partner(kWorkRounds);
  count_beside("context switches", [&] { partner.exchange(1); });
  if (const auto peer = context.peer()) {
    const CpuMask away({*peer});
    const CpuMask home({context.cpu});
    count_beside("migrations", [&] { migrate_and_return(1, away, home); });
  }
  return evidence;
}

Finding judge(const Evidence& evidence, const Host&) {
  if (const int64_t counted = evidence.counted_while_disabled.median(); counted != 0) {
    return fail("task_leak", fmt::format("A disabled counter gained {} instructions.", counted));
  }
  std::vector<std::string> labels;
  for (const LoopCounts& loop : evidence.loops) {
    if (judge_median(loop)) return fail("task_leak", fmt::format("Instructions across {}.", loop.text()));
    labels.push_back(loop.label);
  }
  return pass(fmt::format("A disabled counter stays still, and counts are right across {}.",
                          fmt::join(labels, " and ")));
}

extern const Probe declaration{
    .id = "task_isolation",
    .question = "Does a counter count its own task, and only while enabled?",
    .how =
        "A disabled counter must not move. A known loop must count within 1% while it trades the CPU with a "
        "busy process, and while it is forced to another CPU of its kind and back.",
    .decides = Uses::counting,
    .needs = "branch_loop mode_filter counter_slots",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::task_isolation
