#include <fmt/format.h>

#include <algorithm>

#include "reports/formats/fleet_wording.h"
#include "reports/formats/formats.h"
#include "reports/formats/terminal.h"
#include "reports/formats/wording.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

/// The other formats list every host.
constexpr size_t kHostsInText = 3;

std::string matrix_cell(std::string_view text, std::string_view use) {
  return fmt::format("{:<{}}", text, std::max(use.size(), name_of(Verdict::blocked).size()) + 2);
}

std::string totals_text(const Fleet& fleet) {
  std::string text =
      fmt::format("\n  {:<12}{:>9}{:>9}{:>9}{:>9}\n", "", "ready", "limited", "unknown", "blocked");
  for (const std::string& use : fleet.uses) {
    text += fmt::format("  {:<12}{:>9}{:>9}{:>9}{:>9}\n", printable(use),
                        fleet.hosts_with(use, Verdict::ready), fleet.hosts_with(use, Verdict::limited),
                        fleet.hosts_with(use, Verdict::unknown), fleet.hosts_with(use, Verdict::blocked));
  }
  return text;
}

std::string matrix_text(const Fleet& fleet, bool colour) {
  std::string text = "  hosts  ";
  for (const std::string& use : fleet.uses) text += matrix_cell(printable(use), use);
  text += "kernel and hosts\n";
  std::string last_heading;
  for (size_t place = 0; place < fleet.groups.size(); ++place) {
    const FleetGroup& group = fleet.groups[place];
    const std::string heading = printable(group.kind_of_host()) + '\n';
    if (std::exchange(last_heading, heading) != heading) text += heading;
    text += fmt::format("{:>7}  ", group.hosts.size());
    for (const std::string& use : fleet.uses) {
      const UseOutcome* outcome = group.outcome(use);
      text += outcome == nullptr ? matrix_cell("-", use)
                                 : terminal::painted(matrix_cell(name_of(outcome->verdict), use),
                                                     terminal::colour_of(outcome->verdict), colour);
    }
    text += printable(group.kernel + "  " + some_hosts(fleet, {place}, kHostsInText)) + '\n';
  }
  return text;
}

std::string ranked_causes_text(const Fleet& fleet) {
  std::string text;
  for (const FleetCause& cause : fleet.causes) {
    text += fmt::format("{:>7}  {} ({})\n", cause.hosts, printable(cause.summary), printable(cause.id)) +
            terminal::paragraph("         Uses   ", listed(cause.uses)) +
            terminal::paragraph("         Hosts  ", some_hosts(fleet, cause.groups, kHostsInText)) +
            terminal::paragraph("         Fix    ", remedy_text(cause));
  }
  return text;
}

std::string deviations_text(const Fleet& fleet) {
  std::string text;
  for (size_t place = 0; place < fleet.groups.size(); ++place) {
    const FleetGroup& group = fleet.groups[place];
    if (!group.deviation) continue;
    text += printable(fmt::format("  {}, against {} ({})", some_hosts(fleet, {place}, kHostsInText),
                                  counted(group.deviation->peers, "peer"), group.kind_of_host())) +
            '\n';
    for (const std::string& line : deviation_lines(*group.deviation))
      text += terminal::paragraph("      ", line);
  }
  return text;
}

}  // namespace

std::string render_fleet_text(const Fleet& fleet, TextStyle style) {
  const auto section = [&](std::string_view title, const std::string& body) {
    return body.empty()
               ? body
               : fmt::format("\n{}\n{}", terminal::painted(title, terminal::kBold, style.colour), body);
  };
  std::string unreadable;
  for (const UnreadableReport& report : fleet.unreadable) unreadable += "  " + printable(report.error) + '\n';
  return terminal::painted(fleet_title(fleet), terminal::kBold, style.colour) + '\n' + totals_text(fleet) +
         section("Groups", matrix_text(fleet, style.colour)) +
         section("Causes, by hosts affected", ranked_causes_text(fleet)) +
         section("Unlike their peers", deviations_text(fleet)) + section("Unreadable", unreadable) +
         (fleet.required.empty() ? "" : '\n' + requirement_text(fleet) + '\n');
}

}  // namespace pmucheck
