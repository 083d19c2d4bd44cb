#pragma once

#include <string>

#include "reports/report.h"

namespace pmucheck {

struct TextStyle {
  bool colour = false;
  bool verbose = false;  ///< Adds every finding and its figures.
};

/// "build-17 · Intel Ice Lake server · KVM guest · Linux 6.12.3", not yet escaped for any format.
std::string host_line(const Host& host);

/// One finding, with its trials and figures, for a terminal.
std::string render_finding(const Finding& finding, bool colour);

/// The summary that people read in a terminal.
std::string render_text(const Report& report, TextStyle style);

}  // namespace pmucheck
