#pragma once

#include <string>
#include <string_view>

#include "reports/report.h"

namespace pmucheck::terminal {

// SGR codes.
inline constexpr std::string_view kBold = "1", kDim = "2", kRed = "31", kGreen = "32", kYellow = "33",
                                  kMagenta = "35";

std::string_view colour_of(Verdict verdict);

std::string painted(std::string_view text, std::string_view code, bool colour);

/// Makes the text printable, and wraps it under a hanging label.
std::string paragraph(std::string_view label, std::string_view text);

/// A cause's summary, what was seen, and the fix, after an empty line.
std::string explanation(const Explanation& cause, bool colour);

}  // namespace pmucheck::terminal
