// The commands that read stored reports and never probe.
#include "tools/commands.h"

#include <fmt/format.h>

#include <filesystem>

#include "reports/diff.h"
#include "reports/error.h"
#include "reports/fleet.h"
#include "reports/stored_report.h"
#include "reports/text_utils.h"
#include "tools/stored/outputs.h"

namespace pmucheck {
namespace {

/// Adds each *.json at any depth. Hidden files are drafts, backups and version control, not reports.
void find_reports(const std::filesystem::path& folder, std::vector<std::string>& files, FleetSurvey& survey) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::filesystem::path& path = entry.path();
    std::error_code ignored;
    if (path.filename().native().starts_with('.')) continue;
    if (entry.is_directory(ignored)) {
      if (!entry.is_symlink(ignored)) find_reports(path, files, survey);
    } else if (lower_case(path.extension().native()) == ".json" && !entry.is_other(ignored)) {
      files.push_back(path.lexically_normal());
    }
  }
  if (error)
    survey.add_unreadable(folder, fmt::format("{}: {}", printable(folder.native()), error.message()));
}

/// Sorted, and each once.
std::vector<std::string> report_files(const std::vector<std::string>& paths, FleetSurvey& survey) {
  std::vector<std::string> files;
  for (const std::filesystem::path path : paths) {
    if (std::error_code ignored; !std::filesystem::is_directory(path, ignored)) {
      files.push_back(path.lexically_normal());
      continue;
    }
    const size_t found_before = files.size();
    find_reports(path, files, survey);
    // A collection that failed leaves an empty folder, which must not pass for a sound fleet.
    if (files.size() == found_before)
      survey.add_unreadable(path, printable(path.native()) + ": holds no *.json report");
  }
  std::ranges::sort(files);
  files.erase(std::unique(files.begin(), files.end()), files.end());
  return files;
}

}  // namespace

ExitStatus show_command(const ShowOptions& options) {
  const Uses required = parse_uses(options.require.value_or("none"));
  const Outputs outputs(options.output);
  outputs.protect_input(options.report);
  auto [report, document] = load_report(options.report);
  if (options.require) report.run.required = use_ids(required);
  if (options.anonymous) {
    report.host.name.reset();
    document["host"]["name"] = nullptr;
  }
  outputs.write(report, &document);
  return exit_status(report, required);
}

ExitStatus diff_command(const DiffOptions& options) {
  const OutputsOf<Diff> outputs(options.output, diff_formats());
  outputs.protect_input(options.before);
  outputs.protect_input(options.after);
  const Report before = load_report(options.before).report;
  const Diff diff = diff_reports(before, load_report(options.after).report);
  outputs.write(diff);
  return diff.regressed() ? ExitStatus::not_met : ExitStatus::met;
}

ExitStatus fleet_command(const FleetOptions& options) {
  FleetSurvey survey(parse_uses(options.require.value_or("none")));
  const OutputsOf<Fleet> outputs(options.output, fleet_formats());
  for (const std::string& path : options.paths) outputs.protect_input(path);
  for (const std::string& file : report_files(options.paths, survey)) {
    try {
      survey.add(file, load_report(file, Findings::skip).report);
    } catch (const InputError& error) {
      // The last summary may lie among the reports.
      if (!outputs.writes_to(file)) survey.add_unreadable(file, error.what());
      continue;
    }
    outputs.protect_input(file);
  }
  const Fleet fleet = std::move(survey).finish();
  outputs.write(fleet);
  if (!outputs.standard_output_is_text()) {
    for (const UnreadableReport& report : fleet.unreadable)
      fmt::print(stderr, "pmucheck: {}\n", report.error);
  }
  if (fleet.hosts == 0 && fleet.unreadable.empty()) throw InputError("no report was found");
  return fleet.status();
}

}  // namespace pmucheck
