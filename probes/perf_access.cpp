#include <sys/prctl.h>

#include "probes/cpu/cpuid.h"
#include "probes/host/affinity.h"
#include "probes/host/files.h"
#include "probes/host/system_error.h"
#include "probes/perf/counter.h"
#include "probes/probe.h"

namespace pmucheck::probes::perf_access {

struct Evidence {
  bool under_rr = false;
  bool filter_installed = false;
  bool killed_by_filter = false;
  /// Linux answers a call with unknown flags with EINVAL before any permission check, so another errno
  /// comes from something in front of it.
  int bad_flags_errno = 0;
  int software_errno = 0;
  int hardware_errno = 0;
  std::optional<bool> pmu_in_sysfs;
  std::optional<int> cpuid_pmu_version;
  std::optional<bool> found_counter;
};
PMUCHECK_JSON(Evidence, under_rr, filter_installed, killed_by_filter, bad_flags_errno, software_errno,
              hardware_errno, pmu_in_sysfs, cpuid_pmu_version, found_counter)

constexpr unsigned long kUnknownFlag = 1UL << 30;

bool counter_runs(const Event& event) {
  const auto counter = Counter::if_offered(event);
  if (!counter) return false;
  counter->run([] {});
  return counter->read().has_value();
}

bool any_cpu_has_a_free_counter(const Host& host) {
  for (const Core& core : host.cores) {
    for (const int cpu : core.cpus) {
      run_on({cpu});
      for (const perf_hw_id id : {PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS}) {
        if (counter_runs(generic_event(host, core, id))) return true;
      }
    }
  }
  return false;
}

Evidence measure(const Context& context) {
  const Host& host = context.host;
  Evidence evidence{.under_rr = getenv("RUNNING_UNDER_RR") != nullptr,
                    .filter_installed = prctl(PR_GET_SECCOMP) > 0};
  if (host_file_exists("/sys/bus/event_source/devices/software")) {
    evidence.pmu_in_sysfs =
        std::ranges::any_of(host.cores, [](const Core& core) { return !core.pmu.empty(); });
  }
  if (context.identity.vendor == Vendor::intel) evidence.cpuid_pmu_version = LiveCpuid().leaf(0xa).eax & 0xff;
  if (evidence.under_rr) return evidence;

  const Event clock = software_event(PERF_COUNT_SW_TASK_CLOCK, "task-clock");
  evidence.killed_by_filter = perf_call_is_fatal();
  if (evidence.killed_by_filter) return evidence;
  evidence.bad_flags_errno = Counter::refusal_of(clock, kUnknownFlag);
  evidence.hardware_errno = Counter::refusal_of(context.generic(PERF_COUNT_HW_CPU_CYCLES));
  if (evidence.hardware_errno == ENOENT) {
    evidence.hardware_errno = Counter::refusal_of(context.generic(PERF_COUNT_HW_INSTRUCTIONS));
  }
  // The PMU is looked up after every permission check, so these answers clear the policy. That spares
  // opening a software event, which can wait several scheduler ticks for the kernel to switch perf on.
  const bool past_the_checks = evidence.hardware_errno == 0 || evidence.hardware_errno == ENOENT;
  evidence.software_errno = past_the_checks ? 0 : Counter::refusal_of(clock);
  if (evidence.hardware_errno == 0) evidence.found_counter = any_cpu_has_a_free_counter(host);
  return evidence;
}

bool intercepted(const Evidence& evidence) {
  return evidence.killed_by_filter || (evidence.bad_flags_errno != EINVAL && evidence.software_errno != 0);
}

/// Levels above 2 are a distribution's own, and only CAP_SYS_ADMIN is sure to lift them.
bool paranoid_denies(const Evidence& evidence, const Host& host) {
  const auto level = host.numeric_setting("perf_event_paranoid");
  if (host.cap_sys_admin || level.value_or(3) < 3) return false;
  if (!intercepted(evidence)) return evidence.software_errno == EACCES;
  // Behind a filter the kernel's own answer cannot be seen. Recent Ubuntu denies everything only at 4.
  return level && (host.kernel_flavour == "debian" || (host.kernel_flavour == "ubuntu" && *level >= 4));
}

std::optional<Finding> judge_pmu(const Evidence& evidence) {
  const bool asked_the_kernel = !intercepted(evidence) && evidence.software_errno == 0;
  if (asked_the_kernel && (evidence.hardware_errno == 0 || is_resource_limit(evidence.hardware_errno)))
    return {};
  const bool absent =
      evidence.pmu_in_sysfs ? !*evidence.pmu_in_sysfs : asked_the_kernel || evidence.cpuid_pmu_version == 0;
  if (!absent) return std::nullopt;
  std::vector<std::string> signs;
  if (evidence.cpuid_pmu_version == 0) signs.emplace_back("CPUID leaf 0xA is empty");
  if (evidence.pmu_in_sysfs) signs.emplace_back("sysfs lists no core PMU");
  if (asked_the_kernel) signs.push_back("hardware events fail with " + errno_name(evidence.hardware_errno));
  return unavailable("no_pmu", fmt::format("{}.", fmt::join(signs, "; ")));
}

std::optional<Finding> judge_interception(const Evidence& evidence, const Host& host) {
  if (!intercepted(evidence)) return std::nullopt;
  if (evidence.killed_by_filter) return unavailable("seccomp", "A filter kills callers of perf_event_open.");
  const auto summary = fmt::format("Even a malformed perf_event_open fails with {}, not the kernel's EINVAL.",
                                   errno_name(evidence.bad_flags_errno));
  if (evidence.bad_flags_errno == ENODEV) return unavailable("gvisor", summary);
  const bool kernel_has_perf = host.settings.contains("perf_event_paranoid");
  if (evidence.bad_flags_errno == ENOSYS && !(kernel_has_perf && evidence.filter_installed)) {
    return unavailable("no_perf_events", summary);
  }
  return unavailable("seccomp", summary);
}

std::optional<Finding> judge_policy(const Evidence& evidence, const Host& host) {
  if (paranoid_denies(evidence, host)) {
    const auto level = host.numeric_setting("perf_event_paranoid");
    return unavailable("paranoid",
                       fmt::format("perf_event_paranoid is {}, and this process lacks CAP_SYS_ADMIN.",
                                   level ? std::to_string(*level) : "unreadable"));
  }
  if (intercepted(evidence) || evidence.software_errno == 0) return std::nullopt;
  const auto summary =
      fmt::format("Even a software event fails with {}.", errno_name(evidence.software_errno));
  return is_resource_limit(evidence.software_errno) ? inconclusive("resource_limit", summary)
                                                    : unavailable("security_policy", summary);
}

Finding judge_hardware(const Evidence& evidence, const Host& host) {
  if (evidence.hardware_errno != 0) {
    return judge_obstacle({.event = "cycles", .step = "open", .error = evidence.hardware_errno});
  }
  if (host.cores.size() > 1 && !evidence.pmu_in_sysfs) {
    return inconclusive("sysfs_hidden", "There are several kinds of core, and no sysfs to name their PMUs.");
  }
  if (!evidence.found_counter.value_or(false)) {
    return unavailable("counters_taken",
                       "Cycles and instructions open, but find no free counter on any CPU.");
  }
  return pass("Hardware events open and get a counter.");
}

Finding judge(const Evidence& evidence, const Host& host) {
  if (evidence.under_rr) return inconclusive("under_rr", "RUNNING_UNDER_RR is set.");
  const auto interception = judge_interception(evidence, host);
  // A sandbox or a kernel without the call leaves nothing behind it to examine.
  if (interception && interception->cause() != "seccomp") return *interception;
  const auto all = combined({judge_pmu(evidence), interception, judge_policy(evidence, host)});
  return all ? *all : judge_hardware(evidence, host);
}

extern const Probe declaration{
    .id = "perf_access",
    .question = "Is there a PMU, and may this user count on it?",
    .how =
        "Opens a malformed event, a hardware event and a software event, and reads sysfs and CPUID. The "
        "errnos tell a missing PMU, seccomp, gVisor, a kernel without perf events, the paranoid level, a "
        "security module and resource limits apart. Every one that applies is reported.",
    .decides = Uses::counters,
    .scope = Scope::once,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::perf_access
