#include "reports/formats/text.h"

#include <fmt/ranges.h>

#include <array>

#include "reports/formats/terminal.h"
#include "reports/formats/wording.h"
#include "reports/text_utils.h"

namespace pmucheck {

using terminal::kBold, terminal::painted, terminal::paragraph;

namespace {

std::string_view status_colour(Status status) {
  using namespace terminal;
  return std::array{kGreen, kYellow, kRed, kDim, kMagenta, kRed}.at(static_cast<size_t>(status));
}

std::string trials_text(const Trials& trials) {
  return fmt::format("{} trials, {} failures: fault rate below {:.2g} (95% confidence)",
                     with_commas(trials.count), with_commas(trials.failures), trials.fault_rate_upper_95());
}

std::string soak_text(const Report& report, bool colour) {
  const auto title =
      fmt::format("Soak of {:.1f} s{}", *report.run.soak_s, report.run.interrupted ? ", interrupted" : "");
  std::string text = '\n' + painted(title, kBold, colour) + '\n';
  for (const Finding& finding : report.findings) {
    if (!finding.trials) continue;
    text += fmt::format("  {:<18} CPUs {}: {}\n", printable(finding.probe), finding.cpus.text(),
                        trials_text(*finding.trials));
  }
  const bool any_trials =
      std::ranges::any_of(report.findings, [](const Finding& finding) { return finding.trials.has_value(); });
  return any_trials ? text : text + "  No probe that soaks can run here.\n";
}

}  // namespace

std::string host_line(const Host& host) {
  std::vector<std::string> parts{host.name.value_or(""), host.microarchitectures()};
  if (!host.hypervisor.empty()) parts.push_back(host.hypervisor + " guest");
  if (!host.cloud.empty()) parts.emplace_back(trim(host.cloud + ' ' + host.instance_type));
  parts.push_back("Linux " + host.kernel);
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, " · "));
}

std::string render_finding(const Finding& finding, bool colour) {
  const auto status = fmt::format("{:<12}", name_of(finding.status));
  std::string text = fmt::format("  {} {} on CPUs {}", painted(status, status_colour(finding.status), colour),
                                 printable(finding.probe), finding.cpus.text());
  if (!finding.causes.empty()) text += printable(fmt::format(" ({})", fmt::join(finding.causes, ", ")));
  const std::string margin(15, ' ');
  text += '\n' + paragraph(margin, finding.summary) + paragraph(margin, finding.advice);
  if (finding.trials) text += paragraph(margin, trials_text(*finding.trials));
  return text + paragraph(margin, figures_text(finding));
}

std::string render_text(const Report& report, TextStyle style) {
  std::string text = painted(printable(host_line(report.host)), kBold, style.colour) + "\n\n";
  for (const UseOutcome& outcome : report.uses) {
    const auto verdict = fmt::format("{:<9}", name_of(outcome.verdict));
    text += fmt::format("  {:<12} {} {}\n", printable(outcome.use),
                        painted(verdict, terminal::colour_of(outcome.verdict), style.colour),
                        printable(outcome.note));
  }
  for (const Explanation& cause : report.causes) text += terminal::explanation(cause, style.colour);
  if (report.run.soak_s) text += soak_text(report, style.colour);
  if (style.verbose) {
    text += '\n' + painted("Findings", kBold, style.colour) + '\n';
    for (const Finding& finding : report.findings) text += render_finding(finding, style.colour);
  }
  return text;
}

}  // namespace pmucheck
