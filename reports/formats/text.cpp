#include "reports/formats/text.h"

#include <fmt/format.h>

#include <array>

#include "reports/text_utils.h"

namespace pmucheck {
namespace {

constexpr size_t kWidth = 100;
constexpr std::string_view kBold = "1", kDim = "2", kRed = "31", kGreen = "32", kYellow = "33",
                           kMagenta = "35";
constexpr std::array kVerdictColours{kGreen, kYellow, kMagenta, kRed};
constexpr std::array kStatusColours{kGreen, kYellow, kRed, kDim, kMagenta, kRed};

std::string painted(std::string_view text, std::string_view code, bool colour) {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

/// Wraps the text under a hanging label.
std::string paragraph(std::string_view label, std::string_view text) {
  std::string result;
  std::string margin(label);
  const auto emit = [&](const std::string& line) {
    result += margin + line + '\n';
    margin.assign(label.size(), ' ');
  };
  for (const std::string_view raw_line : split(text, '\n')) {
    const std::string safe = printable(raw_line);
    std::string line;
    for (const std::string_view word : split(safe, ' ')) {
      if (!line.empty() && label.size() + line.size() + word.size() >= kWidth) emit(std::exchange(line, {}));
      if (!line.empty()) line += ' ';
      line += word;
    }
    emit(line);
  }
  return result;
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
  return text;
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
  std::string text = fmt::format(
      "  {} {} on CPUs {}", painted(status, kStatusColours.at(static_cast<size_t>(finding.status)), colour),
      printable(finding.probe), finding.cpus.text());
  if (!finding.causes.empty()) text += printable(fmt::format(" ({})", fmt::join(finding.causes, ", ")));
  const std::string margin(15, ' ');
  text += '\n' + paragraph(margin, finding.summary) + paragraph(margin, finding.advice);
  if (finding.trials) text += paragraph(margin, trials_text(*finding.trials));
  std::string figures;
  for (const auto& [name, figure] : finding.figures)
    figures += fmt::format("{}={:.10g} ", name, figure.value);
  return text + paragraph(margin, figures);
}

std::string render_text(const Report& report, TextStyle style) {
  std::string text = painted(printable(host_line(report.host)), kBold, style.colour) + "\n\n";
  for (const UseOutcome& outcome : report.uses) {
    const auto verdict = fmt::format("{:<9}", name_of(outcome.verdict));
    text +=
        fmt::format("  {:<12} {} {}\n", printable(outcome.use),
                    painted(verdict, kVerdictColours.at(static_cast<size_t>(outcome.verdict)), style.colour),
                    printable(outcome.note));
  }
  for (const Explanation& explanation : report.causes) {
    text += fmt::format("\n{} ({})\n", painted(printable(explanation.summary), kBold, style.colour),
                        printable(explanation.cause));
    text += paragraph("  Seen   ", explanation.seen) + paragraph("  Fix    ", explanation.remedy);
  }
  if (report.run.soak_s) text += soak_text(report, style.colour);
  if (style.verbose) {
    text += '\n' + painted("Findings", kBold, style.colour) + '\n';
    for (const Finding& finding : report.findings) text += render_finding(finding, style.colour);
  }
  return text;
}

}  // namespace pmucheck
