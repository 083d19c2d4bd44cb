#pragma once

#include <span>
#include <string>
#include <string_view>

#include "reports/formats/text.h"
#include "reports/report.h"

namespace pmucheck {

struct Diff;
struct Fleet;

struct Rendering {
  const Report& report;
  /// The document that a stored report came from, whose unknown fields the JSON format keeps.
  const Json* stored = nullptr;
};

template <typename Subject>
struct Format {
  std::string_view name;
  std::string_view extension;  ///< Selects this format for an output file.
  std::string (*render)(const Subject&, TextStyle);
};

// Each table has "text" and "json".
std::span<const Format<Rendering>> report_formats();
std::span<const Format<Diff>> diff_formats();
std::span<const Format<Fleet>> fleet_formats();

std::string render_junit(const Report& report);
std::string render_tap(const Report& report);
std::string render_markdown(const Report& report);
std::string render_line(const Report& report);
std::string render_prometheus(const Report& report);
std::string render_nfd(const Report& report);
std::string render_html(const Report& report);

std::string render_fleet_text(const Fleet& fleet, TextStyle style);
std::string render_fleet_json(const Fleet& fleet);
std::string render_fleet_csv(const Fleet& fleet);
std::string render_fleet_html(const Fleet& fleet);

}  // namespace pmucheck
