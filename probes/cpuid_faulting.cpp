#include <sys/syscall.h>
#include <unistd.h>

#include "probes/host/signals.h"
#include "probes/probe.h"
#include "probes/workloads/workloads.h"

#if defined(__x86_64__)
#include <asm/prctl.h>
#endif

namespace pmucheck::probes::cpuid_faulting {

struct Evidence {
  bool offered = false;
  bool faults = false;
};
PMUCHECK_JSON(Evidence, offered, faults)

Evidence measure(const Context&) {
  Evidence evidence;
#if defined(__x86_64__)
  evidence.offered = syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0) == 0;
  if (evidence.offered) {
    evidence.faults = signal_raised_by([] { cpuid_pairs(1); }) == SIGSEGV;
    syscall(SYS_arch_prctl, ARCH_SET_CPUID, 1);
  }
#endif
  return evidence;
}

Finding judge(const Evidence& evidence, const Host& host) {
  if (host.arch != "x86_64") return not_applicable("Only x86 has CPUID.");
  if (evidence.faults) return pass("CPUID can be made to fault, so rr's traces can move between CPU models.");
  const std::string_view consequence = ", so rr's traces replay only on this CPU model.";
  return evidence.offered ? warn(fmt::format("CPUID faulting is offered but does not fault{}", consequence))
                          : not_applicable(fmt::format("There is no CPUID faulting{}", consequence));
}

extern const Probe declaration{
    .id = "cpuid_faulting",
    .question = "Can rr intercept CPUID, to make its traces portable?",
    .how =
        "Asks for CPUID faulting and executes CPUID, since some hypervisors offer it without delivering it.",
    .informs = Uses::rr,
    .scope = Scope::once,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::cpuid_faulting
