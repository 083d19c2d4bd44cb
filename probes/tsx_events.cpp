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
  const auto count_event = [&](const char* name, uint64_t config, const auto& tally_from_commits) {
    Counter counter(raw_event(context.core, config, name));
    int64_t commits = 0;
    const int64_t count = counter.plausible_count(
        [&] { commits = committing_transactions(kTransactions) + aborting_transactions(kTransactions / 2); });
    evidence.events.push_back({name, tally_from_commits(commits), {{{count, 1}}}});
  };
  constexpr int64_t kStarts = kTransactions + kTransactions / 2;
  count_event("tx-start", 0x01c9, [](int64_t) { return kStarts; });
  count_event("tx-commit", 0x02c9, [](int64_t commits) { return commits; });
  count_event("tx-abort", 0x04c9, [](int64_t commits) { return kStarts - commits; });

  const auto count_cycles = [&](int64_t Cycles::* kind, const char* name, uint64_t filters) {
    Counter counter(raw_event(context.core, 0x3c | filters, name));
    const auto median = [&](const auto& workload) {
      Histogram counts;
      for (int run = 0; run < 3; ++run) counts.add(counter.plausible_count([&] { workload(kTransactions); }));
      return counts.median();
    };
    evidence.committing.*kind = median(committing_transactions);
    evidence.aborting.*kind = median(aborting_transactions);
    evidence.outside.*kind = median(dependent_chain);
  };
  count_cycles(&Cycles::all, "cycles", 0);
  count_cycles(&Cycles::transactional, "cycles-t", kInTransaction);
  count_cycles(&Cycles::committed, "cycles-ct", kInTransaction | kCheckpointed);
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
      "{} "
      "committed; in aborting code, {} and {}; outside transactions, {}.",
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
    .method = method_of<measure, judge>()};

}  // namespace pmucheck::probes::tsx_events
