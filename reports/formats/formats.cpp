#include "reports/formats/formats.h"

#include <array>

#include "reports/diff.h"
#include "reports/formats/escaping.h"

namespace pmucheck {
namespace {

/// For a format that has neither colour nor a verbose form.
template <auto render, typename Subject>
std::string unstyled(const Subject& subject, TextStyle /*style*/) {
  return render(subject);
}

template <auto render>
std::string of_report(const Rendering& what, TextStyle /*style*/) {
  return render(what.report);
}

std::string render_json(const Rendering& what) {
  return what.stored != nullptr ? json_text(*what.stored) : json_text(what.report);
}

constexpr auto kReportFormats = std::to_array<Format<Rendering>>({
    {"text", ".txt", [](const Rendering& what, TextStyle style) { return render_text(what.report, style); }},
    {"json", ".json", unstyled<render_json>},
    {"junit", ".xml", of_report<render_junit>},
    {"tap", ".tap", of_report<render_tap>},
    {"markdown", ".md", of_report<render_markdown>},
    {"line", ".line", of_report<render_line>},
    {"prometheus", ".prom", of_report<render_prometheus>},
    {"nfd", ".nfd", of_report<render_nfd>},
    {"html", ".html", of_report<render_html>},
});

constexpr auto kDiffFormats = std::to_array<Format<Diff>>({
    {"text", ".txt", [](const Diff& diff, TextStyle style) { return render_diff_text(diff, style.colour); }},
    {"json", ".json", unstyled<render_diff_json>},
});

constexpr auto kFleetFormats = std::to_array<Format<Fleet>>({
    {"text", ".txt", render_fleet_text},
    {"json", ".json", unstyled<render_fleet_json>},
    {"csv", ".csv", unstyled<render_fleet_csv>},
    {"html", ".html", unstyled<render_fleet_html>},
});

}  // namespace

std::span<const Format<Rendering>> report_formats() { return kReportFormats; }
std::span<const Format<Diff>> diff_formats() { return kDiffFormats; }
std::span<const Format<Fleet>> fleet_formats() { return kFleetFormats; }

}  // namespace pmucheck
