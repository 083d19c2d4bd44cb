#include "probes/common/ticks.h"
#include "probes/common/transactions.h"

namespace pmucheck::probes::checkpointed_ticks {

struct Evidence {
  bool kernel_has_filters = false;
  std::optional<LoopCounts> loop;  ///< Absent if the one counter that can checkpoint is not to be had.
};
PMUCHECK_JSON(Evidence, kernel_has_filters, loop)

Evidence measure(const Context& context) {
  Evidence evidence{has_transaction_filters(context.core)};
  if (!evidence.kernel_has_filters) return evidence;
  auto& counter = context.equipment.get([&] {
    return Counter::if_offered(
        raw_event(context.core, tick_design(context)->tick_event | kCheckpointed, "Checkpointed ticks"));
  });
  if (counter) counter->run([] {});
  if (!counter || !counter->read()) return evidence;
  evidence.loop =
      count_ticks(context, *counter, kCountDown,
                  {.loop = count_down, .rounds = 500, .repetitions = context.brief_or_full(1, 5)});
  return evidence;
}

Finding judge(const Evidence& evidence, const Host&) {
  if (!evidence.kernel_has_filters) return not_applicable("Without RTM, rr uses no checkpointed event.");
  if (!evidence.loop || evidence.loop->counts.median() == 0) {
    return not_applicable("The checkpointed event does not count here, and rr then does without it.");
  }
  const auto summary = evidence.loop->text() + '.';
  return evidence.loop->error() < 0 ? fail("txcp_undercount", summary) : pass(summary);
}

extern const Probe declaration{
    .id = "checkpointed_ticks",
    .question = "Does the checkpointed (in_tx_cp) tick event keep its counts?",
    .how =
        "Where the kernel has transaction filters, restarts the event around 500 branches. A median from 1 "
        "to 499 is old KVM's fault.",
    .decides = Uses::rr,
    .needs = "exact_ticks",
    .scope = Scope::each_cpu,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::checkpointed_ticks
