// The text format of node_exporter's textfile collector, which skips a whole file for one sample that has
// a timestamp or appears twice.
#include <fmt/format.h>

#include <map>

#include "reports/formats/escaping.h"
#include "reports/formats/formats.h"
#include "reports/host_facts.h"

namespace pmucheck {
namespace {

/// Values by label set.
using Samples = std::map<std::string, double>;

std::string gauge(std::string_view name, std::string_view help, const Samples& samples) {
  if (samples.empty()) return {};
  std::string text = fmt::format("# HELP pmucheck_{0} {1}\n# TYPE pmucheck_{0} gauge\n", name, help);
  for (const auto& [labels, value] : samples) {
    text += fmt::format("pmucheck_{}{} {}\n", name, labels.empty() ? "" : '{' + labels + '}', value);
  }
  return text;
}

std::string use_gauges(const Report& report) {
  Samples usable;
  Samples verdicts;
  Samples causes;
  for (const UseOutcome& outcome : report.uses) {
    const std::string use = "use=" + metric_label(outcome.use);
    usable[use] = outcome.verdict <= Verdict::limited ? 1 : 0;
    for (const Verdict verdict : {Verdict::ready, Verdict::limited, Verdict::unknown, Verdict::blocked}) {
      verdicts[use + ",verdict=" + metric_label(name_of(verdict))] = verdict == outcome.verdict ? 1 : 0;
    }
    for (const std::string& cause : outcome.causes) causes[use + ",cause=" + metric_label(cause)] = 1;
  }
  return gauge("use_usable", "Whether the use is ready or limited.", usable) +
         gauge("use_verdict", "Whether the use has this verdict.", verdicts) +
         gauge("use_cause", "A cause that lowers the verdict of the use.", causes);
}

std::string finding_gauges(const Report& report) {
  Samples statuses;
  Samples figures;
  for (const Finding& finding : report.findings) {
    const std::string probe = "probe=" + metric_label(plain_name(finding.probe));
    statuses[probe + ",status=" + metric_label(name_of(finding.status))] +=
        static_cast<double>(finding.cpus.size());
    // The first CPU tells findings apart; a whole list would make a new series of each regrouping.
    const std::string first_cpu = finding.cpus.empty() ? "" : std::to_string(finding.cpus.front());
    for (const auto& [name, figure] : finding.figures) {
      figures[fmt::format("{},figure={},first_cpu=\"{}\"", probe, metric_label(name), first_cpu)] =
          figure.value;
    }
  }
  return gauge("probe_cpus", "CPUs on which the probe has this status.", statuses) +
         gauge("figure", "A measured figure, in the unit that its name gives.", figures);
}

}  // namespace

std::string render_prometheus(const Report& report) {
  const Host& host = report.host;
  const std::string facts = fmt::format("name={},cpu={},platform={},kernel={},microcode={},version={}",
                                        metric_label(host.name.value_or("")), metric_label(cpu_of(host)),
                                        metric_label(platform_of(host)), metric_label(host.kernel),
                                        metric_label(host.microcode), metric_label(report.run.version));
  return gauge("info", "The host, and the release of pmucheck that checked it.", {{facts, 1}}) +
         gauge("run_timestamp_seconds", "When the check started.",
               {{"", static_cast<double>(report.run.started_unix_s)}}) +
         gauge("run_duration_seconds", "How long the check took.", {{"", report.run.duration_ms / 1000}}) +
         use_gauges(report) + finding_gauges(report);
}

}  // namespace pmucheck
