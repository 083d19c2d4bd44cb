#include "reports/formats/fleet_wording.h"

#include <fmt/format.h>

#include "reports/formats/wording.h"

namespace pmucheck {

std::string fleet_title(const Fleet& fleet) {
  std::string title = counted(fleet.hosts, "host") + " in " + counted(fleet.groups.size(), "group");
  if (!fleet.unreadable.empty()) title += ", " + counted(fleet.unreadable.size(), "unreadable report");
  return title;
}

std::string requirement_text(const Fleet& fleet) {
  if (fleet.required.empty()) return {};
  return fmt::format("Required: {}. Met on {}, blocked on {}, unknown on {}.", listed(fleet.required),
                     counted(fleet.hosts_with(ExitStatus::met), "host"),
                     fleet.hosts_with(ExitStatus::not_met), fleet.hosts_with(ExitStatus::unknown));
}

std::string some_hosts(const Fleet& fleet, const std::vector<size_t>& groups, size_t at_most) {
  std::vector<std::string> labels;
  size_t total = 0;
  for (const size_t place : groups) {
    const std::vector<FleetHost>& hosts = fleet.groups[place].hosts;
    total += hosts.size();
    for (size_t index = 0; index < hosts.size() && labels.size() < at_most; ++index)
      labels.push_back(hosts[index].label);
  }
  return listed(labels) + (total > labels.size() ? fmt::format(" and {} more", total - labels.size()) : "");
}

std::vector<std::string> deviation_lines(const Deviation& deviation) {
  // One cause usually changes several uses in the same way.
  std::map<std::pair<std::string_view, std::string_view>, std::vector<std::string>> uses_by_change;
  for (const FactChange& use : deviation.uses) uses_by_change[{use.after, use.before}].push_back(use.fact);
  std::vector<std::string> lines;
  const auto add = [&](std::string_view subject, std::string_view ours, std::string_view theirs) {
    lines.push_back(fmt::format("{}: {}; peers: {}", subject, fact_text(ours), fact_text(theirs)));
  };
  for (const auto& [change, uses] : uses_by_change) add(listed(uses), change.first, change.second);
  for (const FactChange& fact : deviation.facts) add(fact.fact, fact.after, fact.before);
  return lines;
}

std::string remedy_text(const FleetCause& cause) {
  std::map<std::string_view, std::vector<std::string>> kinds_by_remedy;
  for (const auto& [kind, remedy] : cause.remedies) kinds_by_remedy[remedy].push_back(kind);
  std::string text;
  for (const auto& [remedy, kinds] : kinds_by_remedy) {
    if (kinds_by_remedy.size() > 1) text += fmt::format("On {}:\n", listed(kinds));
    text.append(remedy).append("\n");
  }
  return text;
}

}  // namespace pmucheck
