// The fleet for other programs: JSON by group, and CSV by host.
#include <fmt/format.h>

#include "reports/fleet.h"
#include "reports/formats/escaping.h"
#include "reports/formats/formats.h"
#include "reports/formats/wording.h"

namespace pmucheck {
namespace {

std::string_view requirement_word(ExitStatus status) {
  return status == ExitStatus::met ? "met" : status == ExitStatus::not_met ? "blocked" : "unknown";
}

Json differences_json(const std::vector<FactChange>& changes) {
  Json json = Json::object();
  for (const FactChange& change : changes) {
    json[change.fact]["peers"] = change.before;
    json[change.fact]["here"] = change.after;
  }
  return json;
}

Json group_json(const FleetGroup& group) {
  Json json;
  json["cpu"] = group.cpu;
  json["platform"] = group.platform;
  json["kernel"] = group.kernel;
  json["requirement"] = requirement_word(group.status);
  Json& uses = json["uses"] = Json::object();
  for (const UseOutcome& use : group.uses) {
    uses[use.use]["verdict"] = name_of(use.verdict);
    uses[use.use]["causes"] = use.causes;
  }
  for (const FleetHost& host : group.hosts) {
    Json& entry = json["hosts"].emplace_back();
    entry["name"] = host.name;
    entry["file"] = host.file;
  }
  Json& deviation = json["unlike_peers"];
  if (group.deviation) {
    deviation["peers"] = group.deviation->peers;
    deviation["uses"] = differences_json(group.deviation->uses);
    deviation["facts"] = differences_json(group.deviation->facts);
  }
  return json;
}

std::string csv_cells(const std::vector<std::string>& cells) {
  std::string text;
  for (const std::string& cell : cells) text += (text.empty() ? "" : ",") + csv_field(cell);
  return text;
}

}  // namespace

std::string render_fleet_json(const Fleet& fleet) {
  Json json;
  json["hosts"] = fleet.hosts;
  json["required"] = fleet.required;
  json["uses"] = Json::object();
  json["groups"] = json["causes"] = json["unreadable"] = Json::array();
  for (const std::string& use : fleet.uses) {
    for (const Verdict verdict : {Verdict::ready, Verdict::limited, Verdict::unknown, Verdict::blocked}) {
      json["uses"][use][std::string(name_of(verdict))] = fleet.hosts_with(use, verdict);
    }
  }
  for (const FleetGroup& group : fleet.groups) json["groups"].push_back(group_json(group));
  for (const FleetCause& cause : fleet.causes) {
    Json& entry = json["causes"].emplace_back();
    entry["cause"] = cause.id;
    entry["summary"] = cause.summary;
    entry["hosts"] = cause.hosts;
    entry["uses"] = cause.uses;
    entry["remedies"] = cause.remedies;
  }
  for (const UnreadableReport& report : fleet.unreadable) {
    Json& entry = json["unreadable"].emplace_back();
    entry["file"] = report.file;
    entry["error"] = report.error;
  }
  return json_text(json);
}

std::string render_fleet_csv(const Fleet& fleet) {
  std::vector<std::string> titles{"name", "file", "cpu", "platform", "kernel", "requirement", "unlike_peers"};
  for (const std::string& use : fleet.uses) titles.insert(titles.end(), {use, use + "_causes"});
  titles.emplace_back("error");
  std::string text = csv_cells(titles) + "\r\n";
  for (const FleetGroup& group : fleet.groups) {
    std::vector<std::string> cells{group.cpu, group.platform, group.kernel,
                                   std::string(requirement_word(group.status)),
                                   group.deviation ? "yes" : "no"};
    for (const std::string& use : fleet.uses) {
      const UseOutcome* outcome = group.outcome(use);
      cells.emplace_back(outcome == nullptr ? "" : name_of(outcome->verdict));
      cells.push_back(outcome == nullptr ? "" : listed(outcome->causes));
    }
    cells.emplace_back();
    const std::string shared = csv_cells(cells);
    for (const FleetHost& host : group.hosts)
      text += fmt::format("{},{}\r\n", csv_cells({host.name, host.file}), shared);
  }
  for (const UnreadableReport& report : fleet.unreadable) {
    std::vector<std::string> cells{"", report.file};
    cells.resize(titles.size());
    cells.back() = report.error;
    text += csv_cells(cells) + "\r\n";
  }
  return text;
}

}  // namespace pmucheck
