#include "tools/tsx/plan.h"

#include <algorithm>
#include <utility>

#include "reports/error.h"

namespace pmucheck::tsx {
namespace {

constexpr size_t kCountersBelowForceAbort = 3;

/// The kernel fills the general counters from 0, so three events stay off counter 3.
bool would_force_aborts(const std::vector<uint64_t>& configs, const PmuAbilities& pmu) {
  const auto on_general_counter = [&](uint64_t config) {
    return config != kInstructionsEvent && (config != kCyclesEvent || pmu.nmi_watchdog);
  };
  return pmu.force_abort &&
         std::cmp_greater(std::ranges::count_if(configs, on_general_counter), kCountersBelowForceAbort);
}

CountingPlan plan_default_metrics(const PmuAbilities& pmu) {
  CountingPlan plan{.configs = {kInstructionsEvent, kCyclesEvent}};
  if (pmu.has_rtm) {
    plan.configs.insert(plan.configs.end(),
                        {kTransactionalCyclesEvent, kCommittedCyclesEvent, kRtmStartsEvent});
  } else {
    plan.notes.emplace_back("transactions are not counted: the kernel offers no RTM events on this CPU");
  }
  if (pmu.has_hle) plan.configs.push_back(kHleStartsEvent);

  const std::pair<uint64_t, std::string> least_useful_first[] = {{kHleStartsEvent, "HLE starts"},
                                                                 {kCommittedCyclesEvent, "aborted cycles"}};
  for (const auto& [config, metric] : least_useful_first) {
    const bool aborts = would_force_aborts(plan.configs, pmu);
    if (!aborts && pmu.can_schedule(plan.configs)) break;
    if (std::erase(plan.configs, config) == 0) continue;
    plan.notes.push_back(
        metric + " are not counted: " +
        (aborts ? "using counter 3 would abort every transaction" : "too few counters are free") +
        (pmu.nmi_watchdog ? " (sysctl kernel.nmi_watchdog=0 frees one)" : ""));
  }
  return plan;
}

}  // namespace

CountingPlan plan_counting(const std::vector<NamedEvent>& named, const PmuAbilities& pmu) {
  if (!named.empty() && !pmu.has_rtm) throw Refusal("the kernel offers no TSX events on this CPU");
  CountingPlan plan = named.empty() ? plan_default_metrics(pmu) : CountingPlan{.named = named};
  for (const NamedEvent& event : named) plan.configs.push_back(event.config);
  if (would_force_aborts(plan.configs, pmu)) {
    throw InputError("name at most three events: on this CPU, using counter 3 would abort every transaction");
  }
  if (!pmu.can_schedule(plan.configs)) {
    throw Refusal(
        "too few counters are free for these events; name fewer with -e, or stop the "
        "program that holds the counters");
  }
  return plan;
}

}  // namespace pmucheck::tsx
