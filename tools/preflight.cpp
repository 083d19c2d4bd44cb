#include "tools/preflight.h"

#include "fixtures/runner.h"
#include "probes/host/process.h"
#include "probes/host/signals.h"
#include "reports/formats/text.h"

namespace pmucheck {
namespace {

bool tsx_can_be_counted(bool force) {
  const Machine machine = survey_machine();
  Runner runner(machine);
  Report report = start_report(machine, Uses::tsx);
  const Probe& access = probe_named("perf_access");
  std::vector<ProbeRole> roles;
  for (const Probe* probe : catalogue()) {
    if (probe != &access && !overlap(probe->decides, Uses::tsx)) continue;
    std::ranges::copy(runner.findings_of(*probe), std::back_inserter(report.findings));
    // The monitor needs counters even where transactions commit without them.
    roles.push_back({probe->id, Uses::tsx});
  }
  conclude(report, Uses::tsx, roles);
  if (report.uses.front().verdict == Verdict::ready) return true;
  std::fputs(render_text(report, {}).c_str(), stderr);
  return force && runner.findings_of(access).front().measured_right();
}

}  // namespace

bool require_tsx_counters(bool force) {
  const ScopedHandler keep_exit_status(SIGCHLD, SIG_DFL);
  // The runner changes signal handling, which the program to be followed must not inherit.
  return ChildProcess([&] { return tsx_can_be_counted(force) ? 0 : 1; }).wait() == 0;
}

}  // namespace pmucheck
