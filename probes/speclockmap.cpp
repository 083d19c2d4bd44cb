#include "probes/common/ticks.h"

namespace pmucheck::probes::speclockmap {

/// Event 0x25 with unit mask 0x08: locks that Zen committed speculatively.
constexpr uint64_t kSpecLockMapCommit = 0x0825;
constexpr int64_t kLocks = 1000;

struct Evidence {
  std::optional<int64_t> speculative_locks;  ///< Absent on other CPUs.
};
PMUCHECK_JSON(Evidence, speculative_locks)

Evidence measure(const Context& context) {
  if (!tick_design(context)->has_speclockmap) return {};
  auto& counter =
      context.equipment.get([&] { return Counter::if_offered(raw_event(context.core, kSpecLockMapCommit)); });
  int64_t word = 0;
  return {counter ? std::optional(counter->count([&] { locked_adds(kLocks, &word); })) : std::nullopt};
}

Finding judge(const Evidence& evidence, const Host&) {
  if (!evidence.speculative_locks) return not_applicable("Only Zen has the SpecLockMap event.");
  if (*evidence.speculative_locks == 0) {
    // A dead or filtered event reads zero too, so this is no pass.
    return not_applicable("Event 0x825 is silent; locked_ticks judges by behaviour.");
  }
  return fail("speclockmap", fmt::format("Event 0x825 counts {} speculative locks in {}.",
                                         *evidence.speculative_locks, kLocks));
}

extern const Probe declaration{
    .id = "speclockmap",
    .question = "Does Zen's telltale event show speculative locking?",
    .how =
        "Counts event 0x825 over 1,000 locked additions. Any count is SpecLockMap, and stops rr at start-up. "
        "Zero proves nothing, since the event may be dead.",
    .decides = Uses::rr,
    .needs = "tick_event",
    .scope = Scope::each_cpu,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::speclockmap
