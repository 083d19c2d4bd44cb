#include <unistd.h>

#include <cmath>

#include "fixtures/isolation.h"
#include "fixtures/soak.h"
#include "reports/diff.h"
#include "reports/error.h"
#include "reports/stored_report.h"
#include "reports/text_utils.h"
#include "tools/commands.h"
#include "tools/stored/outputs.h"

namespace pmucheck {
namespace {

std::vector<const Probe*> chosen_probes(const std::vector<std::string>& named, Uses only) {
  std::vector<const Probe*> wanted;
  wanted.reserve(named.size());
  for (const std::string& id : named) wanted.push_back(&probe_named(id));
  std::vector<const Probe*> chosen;
  for (const Probe* probe : catalogue()) {
    const bool serves_a_use = overlap(only, probe->decides | probe->informs);
    if ((only == Uses::none && wanted.empty()) || serves_a_use || std::ranges::count(wanted, probe) > 0)
      chosen.push_back(probe);
  }
  return chosen;
}

void soak_with_progress(Runner& runner, Report& report, double duration_s) {
  constexpr int kBarWidth = 30;
  const bool on_terminal = isatty(STDERR_FILENO) != 0;
  soak(runner, report, duration_s, [&](double elapsed_s, const Trials& trials) {
    if (!on_terminal) return;
    const auto filled = static_cast<size_t>(kBarWidth * std::min(elapsed_s / duration_s, 1.0));
    fmt::print(stderr, "\r[{:<{}}] {:.1f} of {:g} s, {} trials, {} failures", std::string(filled, '#'),
               kBarWidth, elapsed_s, duration_s, with_commas(trials.count), with_commas(trials.failures));
  });
  if (on_terminal) fmt::print(stderr, "\r\x1b[K");
  report.run.interrupted = interruption() != 0;
}

/// Returns whether the report is worse. The comparison stays out of an output that a program reads.
bool gate(const Report& baseline, const Report& report, const Outputs& outputs) {
  const Diff diff = diff_reports(baseline, report);
  const bool to_output = outputs.standard_output_is_text();
  const std::string text = '\n' + render_diff_text(diff, to_output && standard_output_takes_colour());
  std::fputs(text.c_str(), to_output ? stdout : stderr);
  return diff.regressed();
}

}  // namespace

ExitStatus qualify_command(const QualifyOptions& options) {
  const double start_ms = now_ms();
  const Uses only = options.only ? parse_uses(*options.only) : Uses::none;
  if (options.only && only == Uses::none) throw InputError("--only needs at least one use");
  const Uses required = options.require ? parse_uses(*options.require) : options.only ? only : Uses::counting;
  if (options.soak_s && !(*options.soak_s > 0 && std::isfinite(*options.soak_s))) {
    throw InputError("--soak needs a duration above zero");
  }
  // A use cannot be met unless its probes run, so --require adds to --only.
  const auto probes = chosen_probes(options.probes, options.only ? only | required : Uses::none);
  OutputOptions output = options.output;
  // Whoever names a probe wants its finding, which the verdicts alone would not show.
  output.verbose = output.verbose || !options.probes.empty();
  const Outputs outputs(output);
  std::optional<Report> baseline;
  if (options.baseline) {
    outputs.protect_input(*options.baseline);
    baseline = load_report(*options.baseline).report;
  }
  const Machine machine = survey_machine({options.cpus, options.microarch});

  Report report = start_report(machine, required);
  Runner runner(machine);
  for (const Probe* probe : probes) {
    const std::vector<Finding>& findings = runner.findings_of(*probe);
    if (interruption() != 0) break;
    report.findings.insert(report.findings.end(), findings.begin(), findings.end());
  }
  if (options.soak_s) {
    soak_with_progress(runner, report, *options.soak_s);
  } else {
    die_if_interrupted();
  }
  const Uses reported = options.only ? only : options.probes.empty() ? Uses::all : uses_touched(report);
  finish_report(report, reported | required);
  report.run.duration_ms = std::round((now_ms() - start_ms) * 1000) / 1000;
  if (options.anonymous) report.host.name.reset();
  outputs.write(report);
  return baseline && gate(*baseline, report, outputs) ? ExitStatus::not_met : exit_status(report, required);
}

}  // namespace pmucheck
