#include <linux/hw_breakpoint.h>

#include "probes/host/system_error.h"
#include "probes/perf/counter.h"
#include "probes/probe.h"

namespace pmucheck::probes::breakpoints {

/// Few, because each one exits from a VM.
constexpr int64_t kWrites = 5;

struct Evidence {
  int open_errno = 0;
  int64_t hits = 0;
};
PMUCHECK_JSON(Evidence, open_errno, hits)

Evidence measure(const Context&) {
  static volatile int64_t watched = 0;
  Event event("watchpoint", PERF_TYPE_BREAKPOINT, 0);
  event.attributes.bp_type = HW_BREAKPOINT_W;
  event.attributes.bp_addr = reinterpret_cast<uintptr_t>(&watched);
  event.attributes.bp_len = HW_BREAKPOINT_LEN_8;
  Evidence evidence{Counter::refusal_of(event)};
  if (evidence.open_errno != 0) return evidence;
  evidence.hits = Counter(event).count([] {
    for (int64_t write = 0; write < kWrites; ++write) watched = write;
  });
  return evidence;
}

Finding judge(const Evidence& evidence, const Host&) {
  if (evidence.open_errno != 0)
    return not_applicable(fmt::format("A watchpoint fails with {}.", errno_name(evidence.open_errno)));
  const auto summary = fmt::format("A watchpoint saw {} of {} writes.", evidence.hits, kWrites);
  if (evidence.hits == 0) return fail("reads_zero", summary);
  if (evidence.hits != kWrites) return warn(summary);
  Finding finding = pass(summary);
  finding.headline = "hardware breakpoints (perf stat -e mem:ADDRESS)";
  return finding;
}

extern const Probe declaration{
    .id = "breakpoints",
    .question = "Do hardware breakpoints, which need no PMU, count accesses?",
    .how = "Watches one word through five writes.",
    .needs = "software_clocks",
    .scope = Scope::once,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::breakpoints
