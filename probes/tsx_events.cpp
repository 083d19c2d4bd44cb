#include "probes/common/known_loop.h"
#include "probes/common/transactions.h"
#include "probes/workloads/workloads.h"

namespace pmucheck::probes::tsx_events {

constexpr int64_t kTransactions = 200;
/// Each figure comes from a run of its own, and cycles vary between runs; the known faults lose most of them.
constexpr double kCycleFactor = 2;

/// Median cycles for one workload.
struct Cycles {
  int64_t all = 0;
  int64_t transactional = 0;
  int64_t committed = 0;
};
PMUCHECK_JSON(Cycles, all, transactional, committed)

struct Evidence {
  bool kernel_has_filters = false;
  std::vector<LoopCounts> events;  ///< Each against the software tally of its own run.
  Cycles committing;
  Cycles aborting;
  Cycles outside;
};
PMUCHECK_JSON(Evidence, kernel_has_filters, events, committing, aborting, outside)

// One event runs at a time, so that none of ours can land on counter 3 and force aborts.
Evidence measure(const Context& context) {
  Evidence evidence{has_transaction_filters(context.core)};
#if defined(__x86_64__)
  if (!evidence.kernel_has_filters) return evidence;
  auto& [tx_start, tx_commit, tx_abort, all_cycles, cycles_t, cycles_ct] = context.equipment.get([&] {
    const auto open = [&](const char* name, uint64_t config) {
      return Counter(raw_event(context.core, config, name));
    };
    return std::array{open("tx-start", 0x01c9),
                      open("tx-commit", 0x02c9),
                      open("tx-abort", 0x04c9),
                      open("cycles", 0x3c),
                      open("cycles-t", 0x3c | kInTransaction),
                      open("cycles-ct", 0x3c | kInTransaction | kCheckpointed)};
  });
  const int64_t transactions = context.brief_or_full(kTransactions / 4, kTransactions);
  const auto count_event = [&](Counter& counter, const auto& tally_from_commits) {
    int64_t commits = 0;
    const int64_t count = counter.plausible_count(
        [&] { commits = committing_transactions(transactions) + aborting_transactions(transactions / 2); });
    evidence.events.push_back({counter.name(), tally_from_commits(commits), {{{count, 1}}}});
  };
  const int64_t starts = transactions + transactions / 2;
  count_event(tx_start, [&](int64_t) { return starts; });
  count_event(tx_commit, [](int64_t commits) { return commits; });
  count_event(tx_abort, [&](int64_t commits) { return starts - commits; });

  const auto count_cycles = [&](int64_t Cycles::* kind, Counter& counter) {
    const auto median = [&](const auto& workload) {
      Histogram counts;
      for (int run = context.brief_or_full(1, 3); run > 0; --run)
        counts.add(counter.plausible_count([&] { workload(transactions); }));
      return counts.median();
    };
    evidence.committing.*kind = median(committing_transactions);
    evidence.aborting.*kind = median(aborting_transactions);
    evidence.outside.*kind = median(dependent_chain);
  };
  count_cycles(&Cycles::all, all_cycles);
  count_cycles(&Cycles::transactional, cycles_t);
  count_cycles(&Cycles::committed, cycles_ct);
#endif
  return evidence;
}

bool far_below(int64_t count, int64_t reference) {
  return kCycleFactor * static_cast<double>(count) < static_cast<double>(reference);
}

Finding judge(const Evidence& evidence, const Host&) {
  if (!evidence.kernel_has_filters) {
    return unavailable("event_absent", "The kernel has no in_tx filter, and would silently drop that bit.");
  }
  for (const LoopCounts& event : evidence.events) {
    if (event.expected == 0)
      return fail("rtm_always_aborts", "No transaction commits while an event is counted.");
    if (const auto failure = judge_median(event)) {
      return failure->cause() == "reads_zero" ? *failure : fail("tsx_miscount", failure->summary);
    }
  }
  const auto& [filters, events, committing, aborting, outside] = evidence;
  const auto summary = fmt::format(
      "Starts, commits and aborts match the tally. Of {} cycles in committing code, {} are transactional and "
      "{} committed; in aborting code, {} and {}; outside transactions, {}.",
      committing.all, committing.transactional, committing.committed, aborting.transactional,
      aborting.committed, outside.transactional);
  if (committing.transactional == 0) return fail("reads_zero", summary);
  if (far_below(committing.committed, committing.transactional)) return fail("txcp_undercount", summary);
  if (far_below(committing.all, committing.transactional) ||
      !far_below(aborting.committed, aborting.transactional) ||
      !far_below(outside.transactional, outside.all)) {
    return fail("tsx_miscount", summary);
  }
  return pass(summary);
}

extern const Probe declaration{
    .id = "tsx_events",
    .question = "Do the transaction events and the in_tx filters count rightly?",
    .how =
        "Starts, commits and aborts must be within 1% of the program's own tally. Within a factor of two, "
        "committed cycles must match transactional ones when transactions commit, and fall away when they "
        "abort.",
    .decides = Uses::tsx,
    .needs = "rtm perf_access",
    .scope = Scope::each_cpu,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::tsx_events
