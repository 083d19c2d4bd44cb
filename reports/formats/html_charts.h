#pragma once

#include <string>

#include "reports/report.h"

// Plots are boxes and text, not pictures, so that their labels keep their size on a phone.
namespace pmucheck::html {

/// The charts of the findings; empty if none has one.
std::string charts(const Report& report);

/// One cell for each CPU, coloured by its gravest finding.
std::string cpu_map(const Report& report);

}  // namespace pmucheck::html
