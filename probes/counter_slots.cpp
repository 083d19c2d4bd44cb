#include "probes/common/known_loop.h"
#include "probes/perf/group.h"
#include "probes/workloads/workloads.h"

namespace pmucheck::probes::counter_slots {

/// Long enough that the instructions around the loop are a twentieth of the tolerance.
constexpr int64_t kRounds = 25'000;
/// Below this a zero beside it may be rounding, not a dead counter.
constexpr int64_t kClearlyCounting = 100;

/// One event, copied onto every counter that can count it.
struct Slots {
  std::string event;
  int64_t advertised = 0;       ///< The largest group that opens.
  std::vector<int64_t> counts;  ///< The median for each member of the largest group that runs.
  std::optional<int64_t> expected;
};
PMUCHECK_JSON(Slots, event, advertised, counts, expected)

struct Evidence {
  Slots instructions;
  Slots cycles;
  std::optional<bool> surplus_is_refused;  ///< Whether one pinned event too many went into error state.
};
PMUCHECK_JSON(Evidence, instructions, cycles, surplus_is_refused)

std::vector<int64_t> count_on_each(Group& group, int64_t rounds, int repetitions) {
  std::vector<Histogram> runs(group.size());
  for (Counter& member : group) member.checked_advance();
  for (int run = 0; run < repetitions; ++run) {
    group.leader().run([&] { count_down(rounds); });
    auto slot = runs.begin();
    for (Counter& member : group) (slot++)->add(member.checked_advance());
  }
  std::vector<int64_t> medians;
  std::ranges::transform(runs, std::back_inserter(medians), &Histogram::median);
  return medians;
}

Slots fill(const Context& context, Group& group, std::optional<int64_t> per_round) {
  Slots slots{group.leader().name(), static_cast<int64_t>(group.opened())};
  group.fit();
  int64_t rounds = context.brief_or_full(kRounds / 3, kRounds);
  slots.counts = count_on_each(group, rounds, context.brief_or_full(1, 5));
  if (std::ranges::max(slots.counts) < kClearlyCounting && context.effort != Effort::brief) {
    rounds *= kStarvedFactor / 5;
    slots.counts = count_on_each(group, rounds, 1);
  }
  if (per_round) slots.expected = rounds * *per_round;
  return slots;
}

/// The instructions go on every general counter. Cycles add their own fixed one, and show a watchdog that
/// holds it.
Slots fill_with_cycles(const Context& context) {
  const Event cycles = context.generic(PERF_COUNT_HW_CPU_CYCLES);
  if (context.effort == Effort::brief)
    return fill(context, context.equipment.get([&] { return Group(cycles, 2); }), std::nullopt);
  Group group(cycles, kAllCounters);
  return fill(context, group, std::nullopt);
}

Evidence measure(const Context& context) {
  // Cycles go first, so that two whole groups never need descriptors at once.
  Evidence evidence{.cycles = fill_with_cycles(context)};
  const Event instructions = context.generic(PERF_COUNT_HW_INSTRUCTIONS);
  Group& group = context.equipment.get([&] { return Group(instructions, kAllCounters); });
  evidence.instructions = fill(context, group, kCountDown.instructions);
  if (context.effort != Effort::brief) {
    const Counter surplus(instructions);
    group.leader().run([&] {
      surplus.enable();
      evidence.surplus_is_refused = !surplus.read() || !group.leader().read();
    });
  }
  return evidence;
}

std::optional<Finding> judge_slots(const Slots& slots) {
  const int64_t best = std::ranges::max(slots.counts);
  const auto dead = std::ranges::count(slots.counts, 0);
  const auto listing = fmt::format("{} copies of {} read {}.", slots.counts.size(), slots.event,
                                   fmt::join(slots.counts, ", "));
  if (best == 0) return fail("reads_zero", listing);
  if (dead > 0 && best >= kClearlyCounting) return fail("dead_counter", listing);
  for (const int64_t count : slots.counts) {
    if (!slots.expected || count == 0) continue;
    if (auto failure = judge_median({slots.event, *slots.expected, {{{count, 1}}}})) return failure;
  }
  return std::nullopt;
}

int64_t held(const Slots& slots) { return slots.advertised - std::ssize(slots.counts); }

Finding judge_capacity(const Evidence& evidence, const Host& host, int64_t advertised, int64_t usable) {
  std::string summary =
      fmt::format("{} counters advertised for one event, {} usable, and each counts.", advertised, usable);
  const int64_t most_held = std::max(held(evidence.instructions), held(evidence.cycles));
  const int64_t watchdog = most_held > 0 && host.numeric_setting("nmi_watchdog") == 1 ? 1 : 0;
  if (watchdog > 0) summary += " The NMI watchdog holds one.";
  if (most_held > watchdog) summary += fmt::format(" Other programs hold {}.", most_held - watchdog);
  if (most_held > 0) summary += " A larger group opens and never runs.";
  if (usable == 1) return warn("one_counter", summary);
  if (evidence.surplus_is_refused == false)
    return warn(summary + " A surplus pinned event reported no error.");
  return most_held > watchdog ? warn(summary) : pass(summary);
}

Finding judge(const Evidence& evidence, const Host& host) {
  const int64_t advertised = std::max(evidence.instructions.advertised, evidence.cycles.advertised);
  const int64_t usable =
      std::max(std::ssize(evidence.instructions.counts), std::ssize(evidence.cycles.counts));
  auto failure = judge_slots(evidence.instructions);
  if (!failure) failure = judge_slots(evidence.cycles);
  Finding finding = failure ? *failure : judge_capacity(evidence, host, advertised, usable);
  finding.figures["advertised_counters"] = {static_cast<double>(advertised)};
  finding.figures["usable_counters"] = {.value = static_cast<double>(usable), .gate = Gate::drop};
  return finding;
}

extern const Probe declaration{
    .id = "counter_slots",
    .question = "How many counters are usable, and does each of them count?",
    .how =
        "Grows a group of instructions events, then of cycles, until the kernel refuses: those are "
        "advertised. It drops members until the group runs: those are usable. Each member must count, "
        "instructions within 1%. One more pinned event must then go into error state.",
    .decides = Uses::counting,
    .needs = "perf_access",
    .scope = Scope::each_cpu,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::counter_slots
