#include <sys/resource.h>

#include <bit>

#include "probes/host/capabilities.h"
#include "probes/host/mapping.h"
#include "probes/perf/counter.h"
#include "probes/probe.h"

namespace pmucheck::probes::ring_size {

/// perf record's default. Mapping more would only spend time and memory on zeroing pages.
constexpr int64_t kLargestTriedKib = 512;

struct Evidence {
  int64_t mapped_kib = 0;
  std::optional<int64_t> allowed_kib;  ///< By the sysctl and RLIMIT_MEMLOCK; absent if they set no limit.
};
PMUCHECK_JSON(Evidence, mapped_kib, allowed_kib)

Evidence measure(const Context& context) {
  const auto page_kib = static_cast<int64_t>(page_bytes() / 1024);
  const Counter counter(software_event(PERF_COUNT_SW_DUMMY, "dummy"));
  Evidence evidence;
  for (int64_t kib = kLargestTriedKib; kib >= page_kib && evidence.mapped_kib == 0; kib /= 2) {
    if (Mapping(counter.fd(), static_cast<size_t>(kib + page_kib) * 1024)) evidence.mapped_kib = kib;
  }
  const Host& host = context.host;
  rlimit locked{};
  getrlimit(RLIMIT_MEMLOCK, &locked);
  const bool unlimited = locked.rlim_cur == RLIM_INFINITY ||
                         host.numeric_setting("perf_event_paranoid") == -1 || has_capability(CAP_IPC_LOCK);
  if (!unlimited) {
    const int64_t budget_kib =
        host.numeric_setting("perf_event_mlock_kb").value_or(0) * sysconf(_SC_NPROCESSORS_ONLN) +
        static_cast<int64_t>(locked.rlim_cur / 1024) - page_kib;
    evidence.allowed_kib = std::bit_floor(static_cast<uint64_t>(std::max(budget_kib, evidence.mapped_kib)));
  }
  return evidence;
}

Finding judge(const Evidence& evidence, const Host&) {
  const auto summary =
      fmt::format("A ring buffer of {} KiB maps, and the limits allow {}.", evidence.mapped_kib,
                  evidence.allowed_kib ? fmt::format("one of {} KiB", *evidence.allowed_kib) : "any size");
  Finding finding = evidence.mapped_kib >= kLargestTriedKib ? pass(summary) : warn(summary);
  if (evidence.allowed_kib)
    finding.figures["largest_ring_kib"] = {static_cast<double>(*evidence.allowed_kib)};
  return finding;
}

extern const Probe declaration{
    .id = "ring_size",
    .question = "How large a ring buffer may this user map?",
    .how =
        "Maps perf record's 512 KiB, halving until it fits, and works out the most that perf_event_mlock_kb "
        "and RLIMIT_MEMLOCK allow.",
    .informs = Uses::sampling,
    .needs = "software_clocks",
    .scope = Scope::once,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::ring_size
