// One host's page: verdicts, causes and remedies first, then the measurements behind them.
#include <fmt/format.h>

#include "reports/formats/escaping.h"
#include "reports/formats/formats.h"
#include "reports/formats/html_charts.h"
#include "reports/formats/html_page.h"
#include "reports/formats/wording.h"
#include "reports/host_facts.h"

namespace pmucheck {
namespace {

std::string verdicts_section(const Report& report) {
  std::string rows;
  for (const UseOutcome& use : report.uses) {
    std::string links;
    for (const std::string& cause : use.causes) {
      links += fmt::format("<a href=\"#cause-{}\">{}</a> ", plain_name(cause), markup_text(cause));
    }
    rows += fmt::format("<tr><th>{}</th><td>{}</td><td>{}<small>{}</small></td></tr>\n", markup_text(use.use),
                        html::badge(name_of(use.verdict)), markup_text(use.note), links);
  }
  return html::table("uses", {"Use", "Verdict", "Note"}, rows);
}

std::string causes_section(const Report& report) {
  std::string markup = report.causes.empty() ? "" : "<h2>Causes and remedies</h2>\n";
  for (const Explanation& cause : report.causes) {
    markup += fmt::format(
        "<article id=\"cause-{}\"><h3>{} "
        "<small>{}</small></h3><dl>{}<dt>Fix</dt><dd>{}</dd></dl></article>\n",
        plain_name(cause.cause), markup_text(cause.summary), markup_text(cause.cause),
        cause.seen.empty() ? "" : "<dt>Seen</dt><dd>" + html::paragraphs(cause.seen) + "</dd>",
        html::paragraphs(cause.remedy));
  }
  return markup;
}

std::string findings_section(const Report& report) {
  std::string rows;
  for (const Finding& finding : report.findings) {
    rows += fmt::format(
        "<tr><td>{}<small>CPUs {}</small>{}</td><td>{} {}<small>{}</small><small>{}</small></td></tr>\n",
        markup_text(finding.probe), finding.cpus.text(), html::badge(name_of(finding.status)),
        markup_text(finding.summary), markup_text(finding.advice), markup_text(listed(finding.causes)),
        markup_text(figures_text(finding)));
  }
  return "<h2>Findings</h2>\n" + html::table("findings", {"Probe", "Seen"}, rows);
}

std::string facts_section(const Report& report) {
  std::string rows;
  for (const auto& [fact, value] : facts_of(report.host)) {
    if (!value.empty())
      rows += fmt::format("<tr><td>{}</td><td>{}</td></tr>\n", markup_text(fact), markup_text(value));
  }
  return "<h2>Host</h2>\n" + html::table("host", {"Fact", "Value"}, rows);
}

}  // namespace

std::string render_html(const Report& report) {
  const std::string title = host_line(report.host);
  const std::string heading = fmt::format("<p class=\"faint\">pmucheck {}</p>\n<h1>{}</h1>\n",
                                          markup_text(report.run.version), markup_text(title));
  return html::page("pmucheck: " + title, heading + verdicts_section(report) + causes_section(report) +
                                              html::charts(report) + html::cpu_map(report) +
                                              findings_section(report) + facts_section(report));
}

}  // namespace pmucheck
