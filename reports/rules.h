#pragma once

#include <span>
#include <string_view>

#include "reports/report.h"

namespace pmucheck {

/// The uses whose verdicts rest on a probe.
struct ProbeRole {
  std::string_view probe;
  Uses decides = Uses::none;
};

/// Derives the verdicts of `uses`, and the explanations of their causes, from the report's findings.
/// `roles` covers the whole catalogue, so that a probe with no finding leaves its uses `unknown`.
void conclude(Report& report, Uses uses, std::span<const ProbeRole> roles);

enum class ExitStatus { met = 0, not_met = 1, bad_input = 2, unknown = 3 };

/// Whether the report meets the required uses. One that it does not mention is unknown.
ExitStatus exit_status(const Report& report, Uses required);

}  // namespace pmucheck
