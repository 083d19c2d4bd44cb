#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/report.h"

// Phrases that several formats share. None is yet escaped for any format.
namespace pmucheck {

/// "1 host", "1,024 hosts".
std::string counted(size_t count, std::string_view noun);

/// "a, b".
std::string listed(const std::vector<std::string>& items);

/// The root cause's id; empty if there is none.
std::string_view root_cause(const UseOutcome& outcome);

/// "blocked (no_pmu)", or "ready".
std::string verdict_with_cause(const UseOutcome& outcome);

/// "skid_p99=60, period=1000".
std::string figures_text(const Finding& finding);

/// A host fact's value, or a word that stands for an empty one.
std::string_view fact_text(std::string_view value);

}  // namespace pmucheck
