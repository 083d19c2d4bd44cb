// Whatever parse_report() accepts must render in every format, and must not act on a terminal.
#include <cstdlib>

#include "reports/diff.h"
#include "reports/error.h"
#include "reports/fleet.h"
#include "reports/formats/formats.h"
#include "reports/stored_report.h"

namespace pmucheck {
namespace {

template <typename Subject>
void render_all(std::span<const Format<Subject>> formats, const Subject& subject) {
  for (const auto& format : formats) {
    const std::string text = format.render(subject, {.verbose = true});
    if (text.find_first_of(std::string_view("\x1b\a\0", 3)) != std::string::npos) std::abort();
    if (format.name == "json" && !Json::accept(text)) std::abort();
  }
}

void exercise(const StoredReport& stored, std::string_view text) {
  const Report& report = stored.report;
  render_all(report_formats(), Rendering{report, &stored.document});

  Report other = report;
  std::ranges::reverse(other.findings);
  for (Finding& finding : other.findings) {
    if (finding.status != Status::pass) finding.status = Status::fail;
    for (auto& [name, figure] : finding.figures) figure.value *= 2;
  }
  for (UseOutcome& use : other.uses) use.verdict = Verdict::ready;
  render_all(diff_formats(), diff_reports(report, other));
  render_all(diff_formats(), diff_reports(other, report));

  FleetSurvey survey(Uses::none);
  survey.add("a.json", other);
  survey.add("b.json", other);
  survey.add("c.json", parse_report(text, "c.json", Findings::skip).report);
  render_all(fleet_formats(), std::move(survey).finish());
}

}  // namespace
}  // namespace pmucheck

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  std::optional<pmucheck::StoredReport> stored;
  try {
    stored = pmucheck::parse_report(text, "input");
  } catch (const pmucheck::InputError&) {
    return 0;
  }
  pmucheck::exercise(*stored, text);
  return 0;
}
