#include <set>

#include "pmucheck/timer/mapped_counter.h"
#include "pmucheck/timer/reads.h"
#include "probes/common/disturbances.h"
#include "probes/common/known_loop.h"
#include "probes/host/signals.h"
#include "probes/perf/group.h"
#include "probes/perf/ring.h"

namespace pmucheck::probes::rdpmc {

/// Long enough that the few dozen instructions of a read are a tenth of the tolerance.
constexpr int64_t kRounds = 20'000;
constexpr int64_t kMostRotations = 8;
constexpr int64_t kLongestRunNs = 2'000'000'000;

struct Evidence {
  int fault_signal = 0;
  int64_t reads = 0;
  int64_t refusals = 0;  ///< The event was on the PMU, and its page gave no register.
  int64_t disagreements = 0;
  std::array<int64_t, 3> disagreement{};  ///< The last: read(), the register, read().
  std::set<uint32_t> registers;
  LoopCounts loop{"Instructions by register"};
  bool followed_rotation = false;
};
PMUCHECK_JSON(Evidence, fault_signal, reads, refusals, disagreements, disagreement, registers, loop,
              followed_rotation)

/// Reads the register between two calls of read(), which must bracket it. Nothing if it gave no count.
std::optional<int64_t> compare(const Counter& counter, const Ring& ring, Evidence& evidence) {
  const auto before = counter.read();
  timer::instruction_fence();
  const auto mapped = timer::read_mapped_page(ring.page());
  const auto after = counter.read();
  if (!before || !after) throw Obstacle{counter.name(), "schedule"};
  if (!mapped) return std::nullopt;
  const auto count = static_cast<int64_t>(mapped->count);
  ++evidence.reads;
  evidence.registers.insert(mapped->counter);
  if (count < before->count || count > after->count) {
    ++evidence.disagreements;
    evidence.disagreement = {before->count, count, after->count};
  }
  return count;
}

/// A running group, with each member's page mapped.
struct MappedGroup {
  MappedGroup(const Event& event, size_t size) : group(event, size) {
    if (group.size() > 1) group.fit();
    for (const Counter& member : group) pages.emplace_back(member, 0);
    group.leader().enable();
  }
  Group group;
  std::vector<Ring> pages;
};

/// With a partner, also across context switches.
Evidence check_members(MappedGroup& mapped, int runs, EchoPartner* partner = nullptr) {
  Group& group = mapped.group;
  const std::vector<Ring>& pages = mapped.pages;
  Evidence evidence;
  evidence.fault_signal = signal_raised_by([&] { timer::read_mapped_page(pages.front().page()); });
  if (evidence.fault_signal != 0) return evidence;

  const auto compare_all = [&] {
    auto page = pages.begin();
    for (const Counter& member : group) evidence.refusals += compare(member, *page++, evidence) ? 0 : 1;
  };
  const auto leader_count = [&] {
    timer::instruction_fence();
    return static_cast<int64_t>(timer::read_mapped_counter(pages.front().page()).value_or(0));
  };
  evidence.loop.expected = kRounds * kCountDown.instructions;
  for (int run = 0; run < runs; ++run) {
    const int64_t start = leader_count();
    count_down(kRounds);
    evidence.loop.counts.add(leader_count() - start);
    compare_all();
  }
  for (int exchange = 0; partner != nullptr && exchange < runs; ++exchange) {
    partner->exchange(1);
    compare_all();
  }
  return evidence;
}

Evidence check_every_counter(const Event& event) {
  EchoPartner partner(1000);
  MappedGroup mapped(event, kAllCounters);
  return check_members(mapped, 3, &partner);
}

/// Follows a multiplexed event off the PMU and onto it again, where it may get another register.
void check_rotation(const Context& context, const Event& event, Evidence& evidence) {
  RivalGroups rivals(event);
  const Counter& counter = rivals.second.leader();
  const Ring page(counter, 0);
  rivals.first.leader().enable();
  counter.enable();
  const int64_t longest_ns = std::min(kMostRotations * rotation_interval_ns(context.core), kLongestRunNs);
  for (bool was_off = false; !evidence.followed_rotation && counter.read()->enabled_ns < longest_ns;) {
    count_down(kRounds);
    const bool is_on = compare(counter, page, evidence).has_value();
    evidence.followed_rotation = was_off && is_on;
    was_off = was_off || !is_on;
  }
}

Evidence measure(const Context& context) {
  Event event = context.generic(PERF_COUNT_HW_INSTRUCTIONS);
  event.attributes.config1 = timer::kUserReadConfig1;
  if (context.effort == Effort::brief)
    return check_members(context.equipment.get([&] { return MappedGroup(event, 1); }), 1);
  Evidence evidence = check_every_counter(event);
  if (evidence.reads > 0) check_rotation(context, event, evidence);
  return evidence;
}

Finding judge(const Evidence& evidence, const Host&) {
  if (evidence.fault_signal != 0) {
    return fail("rdpmc_wrong", fmt::format("The mapped page allows the read, which then raises SIG{}.",
                                           sigabbrev_np(evidence.fault_signal)));
  }
  if (evidence.reads == 0)
    return unavailable("rdpmc_disabled", "A running event's mapped page names no register.");
  if (evidence.disagreements > 0) {
    const auto [before, mapped, after] = evidence.disagreement;
    return fail("rdpmc_wrong",
                fmt::format("{} of {} register reads disagree with read(), such as {} between {} and {}.",
                            evidence.disagreements, evidence.reads, mapped, before, after));
  }
  if (auto failure = judge_median(evidence.loop)) return *failure;
  const auto summary = fmt::format(
      "{} reads of {} registers agree with read() and the known loop, across context switches{}.",
      evidence.reads, evidence.registers.size(), evidence.followed_rotation ? " and multiplexing" : "");
  return evidence.refusals == 0 ? pass(summary)
                                : warn(summary + " Some counters can be read only with read().");
}

extern const Probe declaration{
    .id = "rdpmc",
    .question = "Do counter reads in user space agree with read()?",
    .how =
        "Follows the mapped page's protocol on every general and fixed counter that takes instructions, "
        "across context switches and a multiplexing rotation. Each value must lie between the read() before "
        "and the one after, and a known loop must count within 1%.",
    .decides = Uses::rdpmc,
    .needs = "perf_access",
    .scope = Scope::each_cpu,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::rdpmc
