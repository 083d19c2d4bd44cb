#include "probes/host/mapping.h"
#include "probes/perf/counter.h"
#include "probes/probe.h"
#include "probes/workloads/workloads.h"

namespace pmucheck::probes::generic_events {

constexpr int64_t kPages = 32;
constexpr size_t kBytes = kPages * 4096;
constexpr int64_t kRounds = 16 * kPages;

struct Evidence {
  std::map<std::string, std::optional<int64_t>> counts;  ///< Null for an event that is not offered.
};
PMUCHECK_JSON(Evidence, counts)

/// Only those that the workload is certain to trigger.
std::vector<Event> triggered_events(const Context& context) {
  std::vector<Event> events;
  for (const perf_hw_id id : {PERF_COUNT_HW_CACHE_REFERENCES, PERF_COUNT_HW_CACHE_MISSES,
                              PERF_COUNT_HW_BRANCH_MISSES, PERF_COUNT_HW_BUS_CYCLES,
                              PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, PERF_COUNT_HW_STALLED_CYCLES_BACKEND}) {
    events.push_back(context.generic(id));
  }
  for (const auto& [name, cache] :
       {std::pair("L1-dcache", PERF_COUNT_HW_CACHE_L1D), std::pair("LLC", PERF_COUNT_HW_CACHE_LL),
        std::pair("dTLB", PERF_COUNT_HW_CACHE_DTLB), std::pair("branch", PERF_COUNT_HW_CACHE_BPU)}) {
    for (const auto& [suffix, result] : {std::pair("loads", PERF_COUNT_HW_CACHE_RESULT_ACCESS),
                                         std::pair("load-misses", PERF_COUNT_HW_CACHE_RESULT_MISS)}) {
      events.push_back(cache_event(context.host, context.core, fmt::format("{}-{}", name, suffix), cache,
                                   PERF_COUNT_HW_CACHE_OP_READ, result));
    }
  }
  return events;
}

Evidence measure(const Context& context) {
  const Mapping pages = Mapping::anonymous(kBytes, MAP_PRIVATE | MAP_POPULATE);
  Evidence evidence;
  for (const Event& event : triggered_events(context)) {
    auto& count = evidence.counts[event.name];
    auto counter = Counter::if_offered(event);
    if (!counter) continue;
    // Changing the protection empties the TLB of these pages.
    mprotect(pages.as<void>(), kBytes, PROT_READ);
    mprotect(pages.as<void>(), kBytes, PROT_READ | PROT_WRITE);
    count = counter->plausible_count([&] { miss_everything(kRounds, pages.as<void>(), kPages); });
  }
  return evidence;
}

Finding judge(const Evidence& evidence, const Host&) {
  std::map<std::string_view, std::vector<std::string_view>> events_that;
  for (const auto& [name, count] : evidence.counts) {
    events_that[!count ? "Not offered" : *count > 0 ? "Counting" : "Open but read zero"].emplace_back(name);
  }
  std::string summary;
  for (const auto& [outcome, names] : events_that) {
    summary += fmt::format("{}{}: {}.", summary.empty() ? "" : " ", outcome, fmt::join(names, ", "));
  }
  if (events_that.contains("Open but read zero")) return warn(summary);
  return events_that.contains("Counting") ? pass(summary) : not_applicable(summary);
}

extern const Probe declaration{
    .id = "generic_events",
    .question = "Which other generic events open and then read zero?",
    .how =
        "Counts the cache, TLB, misprediction, bus and stall events over a loop that evicts and reloads "
        "memory and branches at random.",
    .informs = Uses::sampling,
    .needs = "cycles",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::generic_events
