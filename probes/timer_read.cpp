#include "pmucheck/timer/host.h"
#include "pmucheck/timer/reads.h"
#include "probes/cpu/cpuid.h"
#include "probes/host/signals.h"
#include "probes/probe.h"

namespace pmucheck::probes::timer_read {

/// Enough for even a 1 MHz Arm timer to step.
constexpr int kReads = 2000;

struct Evidence {
  bool readable = false;
  bool rdtscp_advertised = false;
  bool rdtscp_runs = false;
  bool invariant = false;
  int64_t backward_steps = 0;
  int64_t ticks_passed = 0;
};
PMUCHECK_JSON(Evidence, readable, rdtscp_advertised, rdtscp_runs, invariant, backward_steps, ticks_passed)

Evidence measure(const Context&) {
  Evidence evidence{.readable = signal_raised_by([] { timer::read_ordered(); }) == 0};
  if (!evidence.readable) return evidence;
#if defined(__x86_64__)
  evidence.rdtscp_advertised = timer::rdtscp_advertised();
  evidence.rdtscp_runs = signal_raised_by([] { timer::read_rdtscp(); }) == 0;
  evidence.invariant = (LiveCpuid().leaf(0x8000'0007).edx >> 8 & 1) != 0;
#endif
  const uint64_t first = timer::read_ordered();
  uint64_t last = first;
  for (int read = 0; read < kReads; ++read) {
    const uint64_t now = timer::read_ordered();
    evidence.backward_steps += now < std::exchange(last, now) ? 1 : 0;
  }
  evidence.ticks_passed = static_cast<int64_t>(last - first);
  return evidence;
}

Finding judge(const Evidence& evidence, const Host& host) {
  if (!evidence.readable) return unavailable("timer_unreadable", "Reading the timer raises a signal.");
  if (evidence.backward_steps > 0 || evidence.ticks_passed <= 0) {
    return fail("tsc_not_monotonic", fmt::format("{} reads spanned {} ticks, with {} steps backwards.",
                                                 kReads, evidence.ticks_passed, evidence.backward_steps));
  }
  const bool x86 = host.arch == "x86_64";
  std::optional<Finding> missing;
  std::optional<Finding> varying;
  if (x86 && !(evidence.rdtscp_advertised && evidence.rdtscp_runs)) {
    missing = warn("no_rdtscp", fmt::format("rdtscp is {}advertised and {}; rdtsc works.",
                                            evidence.rdtscp_advertised ? "" : "not ",
                                            evidence.rdtscp_runs ? "runs" : "faults"));
  }
  // Hypervisors hide the flag so that guests can migrate, although the rate is constant.
  if (x86 && !evidence.invariant && host.hypervisor.empty()) {
    varying = warn("tsc_not_invariant", "CPUID does not call the TSC invariant.");
  }
  Finding finding =
      combined({missing, varying})
          .value_or(!x86                 ? pass("The generic timer runs and is monotonic.")
                    : evidence.invariant ? pass("rdtscp runs, and the TSC is invariant and monotonic.")
                                         : warn("rdtscp runs and is monotonic. The hypervisor does not "
                                                "promise that the rate survives a migration."));
  finding.headline = !x86 ? "generic timer" : missing ? "rdtsc" : "rdtscp";
  return finding;
}

extern const Probe declaration{
    .id = "timer_read",
    .question = "Does rdtscp, or Arm's generic timer, run and count steadily upwards?",
    .how =
        "Executes the instruction, and takes 2,000 fenced readings on one CPU, none of which may go "
        "backwards. A TSC that is not invariant limits timing only on bare metal.",
    .decides = Uses::timing,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::timer_read
