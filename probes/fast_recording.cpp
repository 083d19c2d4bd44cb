#include "probes/host/system_error.h"
#include "probes/perf/counter.h"
#include "probes/probe.h"

namespace pmucheck::probes::fast_recording {

struct Evidence {
  int context_switches_errno = 0;
};
PMUCHECK_JSON(Evidence, context_switches_errno)

Evidence measure(const Context&) {
  // Context switches happen in the kernel, so the event counts as kernel profiling.
  Event event = software_event(PERF_COUNT_SW_CONTEXT_SWITCHES, "context-switches").sampling(1);
  event.attributes.exclude_kernel = 0;
  return {Counter::refusal_of(event)};
}

Finding judge(const Evidence& evidence, const Host& host) {
  const int error = evidence.context_switches_errno;
  if (error == 0) return pass("This user may sample context switches.");
  if (is_resource_limit(error)) return judge_obstacle({"context-switches", "open", error});
  const auto refusal = fmt::format("Sampling context switches fails with {}", errno_name(error));
  if (!host.kernel_at_least(6, 10))
    return warn("rr_slow_recording", refusal + ", and Linux is older than 6.10.");
  return pass(refusal + ", but on Linux 6.10 or later, rr 5.9 does without. An older rr needs record -n.");
}

extern const Probe declaration{
    .id = "fast_recording",
    .question = "May rr watch context switches, as its fast recording needs to?",
    .how =
        "Opens the context-switch event, which takes paranoid level 1 or CAP_PERFMON. From Linux 6.10 rr has "
        "another way.",
    .decides = Uses::rr,
    .needs = "perf_access",
    .scope = Scope::once,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::fast_recording
