#pragma once

#include <string>
#include <string_view>

#include "reports/json.h"

// A report may come from any host, so all of its text passes through one of these on the way out. Each
// starts from printable(), and so gives one line of valid UTF-8.
namespace pmucheck {

/// For XML and HTML, in text or in a quoted attribute.
std::string markup_text(std::string_view text);

std::string markdown_text(std::string_view text);

/// A quoted CSV field that a spreadsheet will not take for a formula.
std::string csv_field(std::string_view text);

/// A quoted Prometheus label value.
std::string metric_label(std::string_view text);

/// A name that TAP, LAVA and Kubernetes all accept: at most 40 of [a-z0-9_], with no '_' at either end.
std::string plain_name(std::string_view text);

/// A whole document in ASCII, with a final newline.
std::string json_text(const Json& json);

}  // namespace pmucheck
