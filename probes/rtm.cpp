#include "probes/cpu/cpuid.h"
#include "probes/host/files.h"
#include "probes/host/signals.h"
#include "probes/probe.h"
#include "probes/workloads/workloads.h"
#include "reports/text_utils.h"

namespace pmucheck::probes::rtm {

constexpr int64_t kFirstAttempts = 100;
/// No transaction is guaranteed to commit, so "never" takes thousands of tries.
constexpr int64_t kFurtherAttempts = 5000;

struct Evidence {
  bool rtm_advertised = false;
  bool hle_advertised = false;
  bool always_abort_advertised = false;
  bool force_abort_advertised = false;
  bool booted_with_tsx_off = false;
  bool perf_may_force_aborts = false;
  bool executes = false;
  int64_t attempts = 0;
  int64_t commits = 0;
  int64_t elisions = 0;
};
PMUCHECK_JSON(Evidence, rtm_advertised, hle_advertised, always_abort_advertised, force_abort_advertised,
              booted_with_tsx_off, perf_may_force_aborts, executes, attempts, commits, elisions)

Evidence measure([[maybe_unused]] const Context& context) {
  Evidence evidence;
#if defined(__x86_64__)
  const CpuidRegisters features = LiveCpuid().leaf(7);
  evidence = {.rtm_advertised = (features.ebx >> 11 & 1) != 0,
              .hle_advertised = (features.ebx >> 4 & 1) != 0,
              .always_abort_advertised = (features.edx >> 11 & 1) != 0,
              .force_abort_advertised = (features.edx >> 13 & 1) != 0};
  evidence.executes = 0 == signal_raised_by([&] {
                        evidence.commits = committing_transactions(kFirstAttempts);
                        evidence.attempts = kFirstAttempts;
                        if (evidence.commits == 0 && evidence.rtm_advertised) {
                          evidence.commits = committing_transactions(kFurtherAttempts);
                          evidence.attempts += kFurtherAttempts;
                        }
                      });
  if (context.effort == Effort::brief) return evidence;
  if (evidence.executes || evidence.hle_advertised) {
    int lock = 0;
    signal_raised_by([&] { evidence.elisions = elided_locks(kFirstAttempts, &lock); });
  }
  const std::string boot_options = read_host_file("/proc/cmdline").value_or("");
  evidence.booted_with_tsx_off = std::ranges::count(split(boot_options, ' '), "tsx=off") > 0;
  evidence.perf_may_force_aborts = read_host_number(pmu_file(context.core, "allow_tsx_force_abort")) == 1;
#endif
  return evidence;
}

Finding judge(const Evidence& evidence, const Host&) {
  std::string summary = evidence.executes
                            ? fmt::format("{} of {} transactions commit", with_commas(evidence.commits),
                                          with_commas(evidence.attempts))
                            : "The CPU has no xbegin instruction";
  summary += fmt::format(", and RTM is {}advertised.", evidence.rtm_advertised ? "" : "not ");
  if (evidence.elisions > 0) {
    summary += " HLE elides locks.";
  } else if (evidence.hle_advertised) {
    summary += " HLE is advertised and never elides.";
  }
  if (evidence.booted_with_tsx_off) summary += " The kernel was booted with tsx=off.";
  if (evidence.always_abort_advertised) summary += " The microcode declares that RTM always aborts.";
  if (evidence.force_abort_advertised && !evidence.always_abort_advertised) {
    summary += evidence.perf_may_force_aborts
                   ? " Any event on general counter 3 makes every transaction abort."
                   : " RTM has a claim on general counter 3.";
  }
  if (evidence.commits > 0) {
    Finding finding = evidence.rtm_advertised ? pass(summary) : warn(summary);
    finding.headline = "transactions commit";
    return finding;
  }
  if (evidence.rtm_advertised) return fail("rtm_always_aborts", summary);
  return evidence.always_abort_advertised ? unavailable("rtm_always_aborts", summary)
                                          : unavailable("no_tsx", summary);
}

extern const Probe declaration{
    .id = "rtm",
    .question = "Do RTM transactions commit, and does HLE elide?",
    .how =
        "Runs short transactions whatever CPUID says, 5,100 of them before concluding that advertised ones "
        "always abort. Reports HLE, tsx=off, the always-abort flag and force-abort's claim on counter 3.",
    .decides = Uses::tsx,
    .scope = Scope::each_cpu,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::rtm
