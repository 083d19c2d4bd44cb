#include "probes/common/ticks.h"

namespace pmucheck::probes::second_counter {

struct Evidence {
  std::optional<int64_t> cycles;  ///< Absent if the event found no counter.
};
PMUCHECK_JSON(Evidence, cycles)

Evidence measure(const Context& context) {
  const Counter ticks = open_ticks(context);
  const Counter cycles(context.generic(PERF_COUNT_HW_CPU_CYCLES));
  ticks.run([&] { cycles.run([] { count_down(10'000); }); });
  const auto reading = cycles.read();
  return {reading && ticks.read() ? std::optional(reading->count) : std::nullopt};
}

Finding judge(const Evidence& evidence, const Host&) {
  if (evidence.cycles.value_or(0) > 0) return pass("Cycles count beside the tick event.");
  return warn("one_counter",
              fmt::format("Beside the tick event, cycles {}, so rr cannot watch for HLE or store-exclusives.",
                          evidence.cycles ? "read zero" : "find no counter"));
}

extern const Probe declaration{
    .id = "second_counter",
    .question = "Can rr have a second counter beside its ticks?",
    .how = "Pins the tick event and cycles at once, as rr does at start-up. Cycles must run and count.",
    .decides = Uses::rr,
    .needs = "tick_event",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::second_counter
