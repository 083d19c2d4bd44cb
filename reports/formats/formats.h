#pragma once

#include <span>
#include <string>
#include <string_view>

#include "reports/formats/text.h"
#include "reports/report.h"

namespace pmucheck {

struct Rendering {
  const Report& report;
  /// The document that a stored report came from, whose unknown fields the JSON format keeps.
  const Json* stored = nullptr;
  TextStyle style;
};

struct Format {
  std::string_view name;
  std::string_view extension;  ///< Selects this format for an output file.
  std::string (*render)(const Rendering&);
};

std::span<const Format> formats();

/// Throws an InputError that lists the formats.
const Format& format_named(std::string_view name);

}  // namespace pmucheck
