#include "probes/common/known_loop.h"
#include "probes/host/process.h"
#include "probes/workloads/workloads.h"

namespace pmucheck::probes::inherit {

/// Long enough that the page faults of a fork, which vary and each add an instruction, stay below 0.1%.
constexpr int64_t kRounds = 100'000;

LoopCounts measure(const Context& context) {
  Event event = context.generic(PERF_COUNT_HW_INSTRUCTIONS);
  event.attributes.inherit = 1;
  Counter counter(event);
  const auto in_a_child = [](int64_t rounds) {
    ChildProcess([&] {
      count_down(rounds);
      return 0;
    }).wait();
  };
  const auto count = [&](int repetitions) {
    return count_loop(counter,
                      {"A child's instructions", in_a_child, kCountDown.instructions, kRounds, repetitions});
  };
  const LoopCounts first = count(1);
  return judge_median(first) ? count(5) : first;
}

Finding judge(const LoopCounts& loop, const Host&) {
  return judge_median(loop) ? fail("inherit_broken", loop.text() + '.') : pass(loop.text() + '.');
}

extern const Probe declaration{
    .id = "inherit",
    .question = "Does an inherited counter include a child's work?",
    .how =
        "A forked child runs a known loop, which the parent's counter must show within 1%. A miss is "
        "confirmed by the median of five more.",
    .decides = Uses::counting,
    .needs = "branch_loop mode_filter counter_slots",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::inherit
