#include <fmt/format.h>

#include <array>

#include "reports/diff.h"
#include "reports/formats/escaping.h"
#include "reports/formats/terminal.h"
#include "reports/formats/wording.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

std::string changes_text(std::string_view title, const std::vector<Change>& changes) {
  if (changes.empty()) return {};
  std::string text = fmt::format("\n{}\n", title);
  for (const Change& change : changes) {
    std::string line = fmt::format("  {:<26} {} -> {}", change.subject, change.before, change.after);
    const bool is_figure = change.kind == Change::Kind::figure;
    const std::string aside = is_figure ? change.detail : listed(change.causes);
    if (!aside.empty()) line += fmt::format(" ({})", aside);
    if (!change.cpus.empty()) line += " on CPUs " + change.cpus.text();
    text += printable(line) + '\n';
    if (!is_figure) text += terminal::paragraph("      ", change.detail);
  }
  return text;
}

Json changes_json(const std::vector<Change>& changes) {
  constexpr std::array kKindNames{"verdict", "finding", "figure"};
  Json list = Json::array();
  for (const Change& change : changes) {
    Json& entry = list.emplace_back();
    entry["kind"] = kKindNames.at(static_cast<size_t>(change.kind));
    entry["subject"] = change.subject;
    entry["cpus"] = change.cpus.text();
    entry["before"] = change.before;
    entry["after"] = change.after;
    entry["causes"] = change.causes;
    entry["detail"] = change.detail;
  }
  return list;
}

}  // namespace

std::string render_diff_text(const Diff& diff, bool colour) {
  const auto paint = [&](std::string_view words, std::string_view code) {
    return terminal::painted(words, code, colour);
  };
  std::string text =
      fmt::format("Before  {}\nAfter   {}\n", printable(diff.before_host), printable(diff.after_host));
  if (diff.different_machines) {
    text += paint("Warning: these are different machines, so their figures may differ by design.",
                  terminal::kYellow) +
            '\n';
  }
  if (!diff.host.empty()) text += '\n' + paint("Changed in the host", terminal::kBold) + '\n';
  for (const FactChange& change : diff.host) {
    text += printable(fmt::format("  {:<26} {} -> {}", change.fact, fact_text(change.before),
                                  fact_text(change.after))) +
            '\n';
  }
  text += changes_text(paint("Worse", terminal::kRed), diff.worse);
  text += changes_text(paint("Better", terminal::kGreen), diff.better);
  text += changes_text(paint("Changed, but no regression", terminal::kBold), diff.other);
  for (const Explanation& cause : diff.causes) text += terminal::explanation(cause, colour);
  const std::string result = diff.regressed() ? counted(diff.worse.size(), "regression") : "No regression";
  return text + '\n' + paint(result, diff.regressed() ? terminal::kRed : terminal::kGreen) + '\n';
}

std::string render_diff_json(const Diff& diff) {
  Json json;
  json["regressed"] = diff.regressed();
  json["before"] = diff.before_host;
  json["after"] = diff.after_host;
  json["different_machines"] = diff.different_machines;
  Json& host = json["host_changes"] = Json::object();
  for (const FactChange& change : diff.host) {
    host[change.fact]["before"] = change.before;
    host[change.fact]["after"] = change.after;
  }
  json["worse"] = changes_json(diff.worse);
  json["better"] = changes_json(diff.better);
  json["other"] = changes_json(diff.other);
  return json_text(json);
}

}  // namespace pmucheck
