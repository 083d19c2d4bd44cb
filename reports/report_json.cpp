// The stored form of a report. schema.json describes it.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "reports/causes.h"
#include "reports/error.h"
#include "reports/report.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

using Names = std::string_view;
constexpr auto kStatusNames =
    std::to_array<Names>({"pass", "warn", "fail", "unavailable", "inconclusive", "error"});
constexpr auto kVerdictNames = std::to_array<Names>({"ready", "limited", "unknown", "blocked"});

/// Statuses and verdicts are closed sets: guessing at a new one could turn a failure into a pass.
template <typename Enum>
Enum parse_closed(const Json& json, const auto& names, std::string_view what) {
  const auto& name = json.get_ref<const std::string&>();
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError(fmt::format("unknown {} '{}'", what, printable(name)));
  return static_cast<Enum>(found - names.begin());
}

template <typename Value>
void read_if_present(const Json& json, const char* key, Value& value) {
  if (const auto field = json.find(key); field != json.end() && !field->is_null()) field->get_to(value);
}

}  // namespace

std::string_view name_of(Status status) { return kStatusNames.at(static_cast<size_t>(status)); }
std::string_view name_of(Verdict verdict) { return kVerdictNames.at(static_cast<size_t>(verdict)); }

static void to_json(Json& json, const CpuSet& cpus) { json = cpus.text(); }

static void from_json(const Json& json, CpuSet& cpus) {
  const auto& text = json.get_ref<const std::string&>();
  auto parsed = CpuSet::parse(text);
  if (!parsed) throw InputError(fmt::format("'{}' is not a list of CPUs", printable(text)));
  cpus = std::move(*parsed);
}

NLOHMANN_JSON_SERIALIZE_ENUM(
    Gate, {{Gate::none, "none"}, {Gate::doubling, "doubling"}, {Gate::drift, "drift"}, {Gate::drop, "drop"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Chart::Kind, {{Chart::Kind::bars, "bars"},
                                           {Chart::Kind::histogram, "histogram"},
                                           {Chart::Kind::pairs, "pairs"}})
PMUCHECK_JSON(Core, microarchitecture, vendor, cpus, pmu, pmu_type)
PMUCHECK_JSON(Host, name, kernel, kernel_flavour, arch, cpu, microcode, hypervisor, cloud, instance_type,
              container, cpus, cores, cap_perfmon, cap_sys_admin, settings)
PMUCHECK_JSON(Run, id, version, started_unix_s, duration_ms, required, max_sample_rate_after, soak_s,
              interrupted)
PMUCHECK_JSON(Figure, value, noise, gate)
PMUCHECK_JSON(Chart::Point, label, value, reference)
PMUCHECK_JSON(Chart, kind, title, unit, points, limit)
PMUCHECK_JSON(Trials, count, failures)
PMUCHECK_JSON(Explanation, summary, seen, remedy, cpus)

void to_json(Json& json, const Finding& finding) {
  json["probe"] = finding.probe;
  json["cpus"] = finding.cpus;
  json["status"] = name_of(finding.status);
  json["cause"] = finding.causes.empty() ? Json() : Json(finding.causes.front());
  json["summary"] = finding.summary;
  json["duration_ms"] = finding.duration_ms;
  json["evidence"] = finding.evidence;
  if (finding.causes.size() > 1) {
    json["further_causes"] = std::vector(finding.causes.begin() + 1, finding.causes.end());
  }
  if (!finding.advice.empty()) json["advice"] = finding.advice;
  if (!finding.headline.empty()) json["headline"] = finding.headline;
  if (!finding.figures.empty()) json["figures"] = finding.figures;
  if (finding.chart) json["chart"] = *finding.chart;
  if (finding.trials) {
    json["trials"] = *finding.trials;
    json["trials"]["fault_rate_upper_95"] = finding.trials->fault_rate_upper_95();
  }
}

void from_json(const Json& json, Finding& finding) {
  json.at("probe").get_to(finding.probe);
  finding.status = parse_closed<Status>(json.at("status"), kStatusNames, "status");
  std::string cause;
  read_if_present(json, "cause", cause);
  read_if_present(json, "further_causes", finding.causes);
  if (!cause.empty()) finding.causes.insert(finding.causes.begin(), cause);
  read_if_present(json, "cpus", finding.cpus);
  read_if_present(json, "summary", finding.summary);
  read_if_present(json, "advice", finding.advice);
  read_if_present(json, "headline", finding.headline);
  read_if_present(json, "figures", finding.figures);
  read_if_present(json, "chart", finding.chart);
  read_if_present(json, "trials", finding.trials);
  read_if_present(json, "duration_ms", finding.duration_ms);
  read_if_present(json, "evidence", finding.evidence);
}

void to_json(Json& json, const Report& report) {
  json["schema"] = kSchemaVersion;
  json["host"] = report.host;
  json["run"] = report.run;
  json["findings"] = report.findings;
  Json& uses = json["uses"] = Json::object();
  for (const UseOutcome& outcome : report.uses) {
    Json& use = uses[outcome.use];
    use["verdict"] = name_of(outcome.verdict);
    use["causes"] = outcome.causes;
    use["note"] = outcome.note;
  }
  Json& causes = json["causes"] = Json::object();
  for (const Explanation& explanation : report.causes) causes[explanation.cause] = explanation;
}

void from_json(const Json& json, Report& report) {
  json.at("host").get_to(report.host);
  json.at("findings").get_to(report.findings);
  read_if_present(json, "run", report.run);
  for (const auto& [id, use] : json.at("uses").get_ref<const Json::object_t&>()) {
    UseOutcome& outcome = report.uses.emplace_back(
        UseOutcome{id, parse_closed<Verdict>(use.at("verdict"), kVerdictNames, "verdict")});
    read_if_present(use, "causes", outcome.causes);
    read_if_present(use, "note", outcome.note);
  }
  for (const auto& [id, cause] : json.at("causes").get_ref<const Json::object_t&>()) {
    report.causes.emplace_back(cause.get<Explanation>()).cause = id;
  }
  std::ranges::stable_sort(report.uses, {}, [](const UseOutcome& outcome) {
    return std::ranges::find(kUses, outcome.use, &UseEntry::id);
  });
  std::ranges::stable_sort(report.causes, {}, [](const Explanation& item) { return rank_of(item.cause); });
}

}  // namespace pmucheck
