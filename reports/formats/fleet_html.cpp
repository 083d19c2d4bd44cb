// The fleet's page. It is complete without its script, which only adds sorting and filtering.
#include <fmt/format.h>

#include "reports/formats/escaping.h"
#include "reports/formats/fleet_wording.h"
#include "reports/formats/formats.h"
#include "reports/formats/html_page.h"
#include "reports/formats/wording.h"

namespace pmucheck {
namespace {

/// Beyond these, the table of groups has every host.
constexpr size_t kHostsInPage = 6;

constexpr std::string_view kFleetScript = R"js(
const collator = new Intl.Collator('en', {numeric: true});
for (const heading of document.querySelectorAll('thead th')) {
  const button = document.createElement('button');
  button.append(...heading.childNodes);
  heading.append(button);
  button.onclick = () => {
    const sign = heading.ariaSort === 'descending' ? 1 : -1;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? 'ascending' : 'descending';
    const key = row => row.cells[heading.cellIndex].dataset.order ?? row.cells[heading.cellIndex].textContent;
    const body = heading.closest('table').tBodies[0];
    for (const row of [...body.rows].sort((a, b) => sign * collator.compare(key(a), key(b)))) body.append(row);
  };
}
const textOf = node => node.nodeType === Node.TEXT_NODE ? node.data : [...node.childNodes].map(textOf).join(' ');
const items = [...document.querySelectorAll('article, #groups tbody tr')].map(
    item => [item, `${textOf(item)} ${item.dataset.terms ?? ''}`.toLowerCase()]);
const filter = document.getElementById('filter');
filter.hidden = false;
filter.oninput = () => {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const [item, text] of items) item.hidden = !words.every(word => text.includes(word));
  for (const section of document.querySelectorAll('section')) section.hidden = !section.querySelector('article:not([hidden])');
};
)js";

std::string card_section(std::string_view title, const std::string& cards) {
  if (cards.empty()) return {};
  return fmt::format("<section><h2>{}</h2>\n<div class=\"cards\">\n{}</div></section>\n", title, cards);
}

std::string totals_table(const Fleet& fleet) {
  std::string rows;
  for (const std::string& use : fleet.uses) {
    rows += "<tr><th>" + markup_text(use) + "</th>";
    for (const Verdict verdict : {Verdict::ready, Verdict::limited, Verdict::unknown, Verdict::blocked}) {
      const size_t hosts = fleet.hosts_with(use, verdict);
      rows += fmt::format("<td><span class=\"badge {}\">{}</span></td>",
                          hosts > 0 ? name_of(verdict) : "faint", hosts);
    }
    rows += "</tr>\n";
  }
  return html::table("totals", {"Use", "ready", "limited", "unknown", "blocked"}, rows);
}

std::string unreadable_cards(const Fleet& fleet) {
  std::string cards;
  for (const UnreadableReport& report : fleet.unreadable) {
    cards += "<article class=\"error\">" + markup_text(report.error) + "</article>\n";
  }
  return cards;
}

std::string cause_cards(const Fleet& fleet) {
  std::string cards;
  for (const FleetCause& cause : fleet.causes) {
    cards += fmt::format(
        "<article id=\"cause-{}\"><h3>{}: {} <small>{}</small></h3><dl><dt>Uses</dt><dd>{}</dd>"
        "<dt>Hosts</dt><dd>{}</dd><dt>Fix</dt><dd>{}</dd></dl></article>\n",
        plain_name(cause.id), counted(cause.hosts, "host"), markup_text(cause.summary), markup_text(cause.id),
        markup_text(listed(cause.uses)), markup_text(some_hosts(fleet, cause.groups, kHostsInPage)),
        html::paragraphs(remedy_text(cause)));
  }
  return cards;
}

std::string deviation_cards(const Fleet& fleet) {
  std::string cards;
  for (size_t place = 0; place < fleet.groups.size(); ++place) {
    const FleetGroup& group = fleet.groups[place];
    if (!group.deviation) continue;
    std::string lines;
    for (const std::string& line : deviation_lines(*group.deviation))
      lines += "<p>" + markup_text(line) + "</p>";
    cards += fmt::format("<article><h3>{}<br><small>against {}: {}</small></h3>{}</article>\n",
                         markup_text(some_hosts(fleet, {place}, kHostsInPage)),
                         counted(group.deviation->peers, "peer"), markup_text(group.kind_of_host()), lines);
  }
  return cards;
}

/// An id that may wrap after each underscore, so that it does not widen its column.
std::string breakable(std::string_view id) {
  std::string markup;
  for (const char letter : markup_text(id)) markup += letter == '_' ? "_<wbr>" : std::string(1, letter);
  return markup;
}

std::string group_row(const Fleet& fleet, size_t place) {
  const FleetGroup& group = fleet.groups[place];
  std::string hosts = markup_text(some_hosts(fleet, {place}, group.hosts.size()));
  if (group.hosts.size() > kHostsInPage) {
    hosts = fmt::format("<details><summary>{}</summary>{}</details>",
                        markup_text(some_hosts(fleet, {place}, 1)), hosts);
  }
  std::string verdicts;
  std::string terms;
  for (const std::string& use : fleet.uses) {
    const UseOutcome* outcome = group.outcome(use);
    if (outcome == nullptr) {
      verdicts += fmt::format("<td class=\"faint\" data-order=\"{}\">not checked</td>",
                              static_cast<int>(Verdict::unknown));
      continue;
    }
    verdicts += fmt::format("<td data-order=\"{}\">{}<small>", static_cast<int>(outcome->verdict),
                            html::badge(name_of(outcome->verdict)));
    for (const std::string& cause : outcome->causes) {
      verdicts += fmt::format("<a href=\"#cause-{}\">{}</a> ", plain_name(cause), breakable(cause));
      terms += plain_name(cause) + ' ';
    }
    verdicts += "</small></td>";
    terms += fmt::format("{}={} ", plain_name(use), name_of(outcome->verdict));
  }
  return fmt::format(
      "<tr data-terms=\"{}\"><td>{}</td><td>{}</td><td>{}<small>{}</small></td><td>{}</td>{}</tr>\n", terms,
      hosts, group.hosts.size(), markup_text(group.cpu), markup_text(group.platform),
      markup_text(group.kernel), verdicts);
}

std::string groups_table(const Fleet& fleet) {
  std::vector<std::string> titles{"Hosts", "Count", "CPU", "Kernel"};
  titles.insert(titles.end(), fleet.uses.begin(), fleet.uses.end());
  std::string rows;
  for (size_t place = 0; place < fleet.groups.size(); ++place) rows += group_row(fleet, place);
  return "<h2>Groups</h2>\n" + html::table("groups", titles, rows);
}

}  // namespace

std::string render_fleet_html(const Fleet& fleet) {
  const std::string title = fleet_title(fleet);
  const std::string heading = fmt::format("<p class=\"faint\">pmucheck fleet</p>\n<h1>{}</h1>\n{}", title,
                                          html::paragraphs(requirement_text(fleet)));
  const std::string filter =
      "<input id=\"filter\" type=\"search\" aria-label=\"Filter\" hidden "
      "placeholder=\"Filter: a host, CPU, cause or rr=blocked\">\n"
      "<nav><a href=\"#groups\">Go to the table of groups</a></nav>\n";
  return html::page("pmucheck: " + title,
                    heading + totals_table(fleet) + filter +
                        card_section("Unreadable", unreadable_cards(fleet)) +
                        card_section("Causes, by hosts affected", cause_cards(fleet)) +
                        card_section("Unlike their peers", deviation_cards(fleet)) + groups_table(fleet),
                    kFleetScript);
}

}  // namespace pmucheck
