#include "probes/common/ticks.h"

#include <cmath>
#include <map>

namespace pmucheck {
namespace {

Counter open_design(const Core& core, const CoreDesign& design, int64_t period, pid_t pid) {
  const Event event = raw_event(core, design.tick_event, fmt::format("tick event {:#x}", design.tick_event));
  Counter counter(period != 0 ? event.sampling(period) : event, {.pid = pid});
  if (design.minus_ticks_event != 0) counter.subtract(raw_event(core, design.minus_ticks_event), pid);
  return counter;
}

double error_on_known_loop(const Core& core, const CoreDesign& design) {
  if (Counter::refusal_of(raw_event(core, design.tick_event)) != 0) return HUGE_VAL;
  Counter counter = open_design(core, design, 0, 0);
  const LoopCounts loop = count_loop(counter, {.loop = branch_mix,
                                               .per_round = ticks_in(kBranchMix, design.semantics),
                                               .rounds = 2000,
                                               .repetitions = 3});
  return std::abs(loop.error());
}

const CoreDesign* closest_candidate(const Context& context) {
  const CoreDesign* closest = nullptr;
  double least_error = HUGE_VAL;
  for (const CoreDesign* design : candidate_designs(context.identity.vendor)) {
    const double error = error_on_known_loop(context.core, *design);
    if (closest == nullptr || error < least_error) std::tie(closest, least_error) = std::pair(design, error);
    if (least_error <= kCountingTolerance) break;
  }
  return closest;
}

}  // namespace

const CoreDesign* tick_design(const Context& context) {
  const Microarchitecture* entry = context.identity.entry;
  if (entry != nullptr && entry->design->tick_event != 0) return entry->design;
  // The experiment runs once for each kind of core, since a sweep has no time for it.
  static std::map<const Core*, const CoreDesign*> found;
  if (!found.contains(&context.core)) found[&context.core] = closest_candidate(context);
  return found[&context.core];
}

Counter open_ticks(const Context& context, int64_t period, pid_t pid) {
  return open_design(context.core, *tick_design(context), period, pid);
}

Counter& own_ticks(const Context& context) {
  return context.equipment.get([&] { return open_ticks(context); });
}

int64_t ticks_in(const RoundCounts& round, TickSemantics semantics) {
  if (semantics == TickSemantics::conditional) return round.conditional;
  return semantics == TickSemantics::taken ? round.taken : round.branches();
}

LoopCounts count_ticks(const Context& context, Counter& ticks, const RoundCounts& round, LoopPlan plan) {
  plan.per_round = ticks_in(round, tick_design(context)->semantics);
  return count_loop(ticks, plan);
}

}  // namespace pmucheck
