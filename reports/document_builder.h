#pragma once

#include <string_view>

#include "reports/stored_report.h"

namespace pmucheck {

/// Parses JSON within the limits of a report. Throws an InputError that does not yet name the file.
Json build_document(std::string_view text, Findings findings);

}  // namespace pmucheck
