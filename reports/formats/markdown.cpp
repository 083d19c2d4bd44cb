// GitHub-flavoured Markdown, to paste into a bug report.
#include <fmt/format.h>

#include "reports/formats/escaping.h"
#include "reports/formats/formats.h"
#include "reports/formats/wording.h"
#include "reports/host_facts.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

std::string markdown_row(std::initializer_list<std::string_view> cells) {
  std::string row = "|";
  for (const std::string_view cell : cells) row += ' ' + markdown_text(cell) + " |";
  return row + '\n';
}

std::string markdown_head(std::initializer_list<std::string_view> titles) {
  std::string head = markdown_row(titles) + '|';
  for (size_t column = 0; column < titles.size(); ++column) head += "---|";
  return head + '\n';
}

std::string markdown_cause(const Explanation& cause) {
  std::string text =
      fmt::format("\n### {} ({})\n\n", markdown_text(cause.summary), markdown_text(cause.cause));
  if (!cause.seen.empty()) text += fmt::format("**Seen:** {}\n\n", markdown_text(cause.seen));
  text += "**Fix:**\n\n";
  // An indented block keeps commands as they are, and unlike a fence no text can close it.
  for (const std::string_view line : split(cause.remedy, '\n')) text += "    " + printable(line) + '\n';
  return text;
}

std::string folded(std::string_view title, std::string_view body) {
  return fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n", title, body);
}

}  // namespace

std::string render_markdown(const Report& report) {
  std::string text = fmt::format("## pmucheck: {}\n\n", markdown_text(host_line(report.host)));
  text += markdown_head({"Use", "Verdict", "Causes", "Note"});
  for (const UseOutcome& use : report.uses) {
    text += markdown_row({use.use, name_of(use.verdict), listed(use.causes), use.note});
  }
  for (const Explanation& cause : report.causes) text += markdown_cause(cause);

  std::string facts = markdown_head({"Fact", "Value"}) + markdown_row({"pmucheck", report.run.version});
  for (const auto& [fact, value] : facts_of(report.host)) {
    if (!value.empty()) facts += markdown_row({fact, value});
  }
  std::string findings = markdown_head({"Probe", "CPUs", "Status", "Causes", "Seen", "Figures"});
  for (const Finding& finding : report.findings) {
    findings += markdown_row({finding.probe, finding.cpus.text(), name_of(finding.status),
                              listed(finding.causes), finding.summary, figures_text(finding)});
  }
  return text + folded("Host", facts) + folded("Findings", findings);
}

}  // namespace pmucheck
