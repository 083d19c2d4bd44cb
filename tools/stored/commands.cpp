// The commands that read stored reports and never probe.
#include "tools/commands.h"

#include <fmt/format.h>

#include <deque>
#include <filesystem>
#include <future>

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

struct Loaded {
  const std::string& file;
  std::optional<Report> report;
  std::string error;
};

std::vector<Loaded> load_batch(std::span<const std::string> files) {
  std::vector<Loaded> batch;
  for (const std::string& file : files) {
    try {
      batch.push_back({file, load_report(file, Findings::skip).report});
    } catch (const InputError& error) {
      batch.push_back({file, std::nullopt, error.what()});
    }
  }
  return batch;
}

/// Hands over each file's report in order, while the next few batches are parsed on other threads.
void load_each(std::span<const std::string> files, const std::function<void(const Loaded&)>& take) {
  // A batch makes starting a thread worth its cost. Each thread holds a whole file, so there are few.
  constexpr size_t kBatchFiles = 32;
  constexpr size_t kThreads = 3;
  std::deque<std::future<std::vector<Loaded>>> loading;
  while (!files.empty() || !loading.empty()) {
    while (!files.empty() && loading.size() < kThreads) {
      const size_t count = std::min(kBatchFiles, files.size());
      loading.push_back(std::async(load_batch, files.first(count)));
      files = files.subspan(count);
    }
    std::ranges::for_each(loading.front().get(), take);
    loading.pop_front();
  }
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
  load_each(report_files(options.paths, survey), [&](const Loaded& loaded) {
    try {
      if (!loaded.report) throw InputError(loaded.error);
      survey.add(loaded.file, *loaded.report);
    } catch (const InputError& error) {
      // The last summary may lie among the reports.
      if (!outputs.writes_to(loaded.file)) survey.add_unreadable(loaded.file, error.what());
      return;
    }
    outputs.protect_input(loaded.file);
  });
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
