#pragma once

#include <string>
#include <vector>

#include "tools/tsx/counts.h"
#include "tools/tsx/plan.h"

// The metrics, as a table for people and as CSV. What was not counted is "n/a" in one and empty in the other.
namespace pmucheck::tsx {

/// `time_s` is the end of the interval, from the start of counting.
std::string render_table(const CountingPlan& plan, const std::vector<IntervalCounts>& rows, double time_s);

std::string render_csv_header(const CountingPlan& plan);
std::string render_csv_rows(const CountingPlan& plan, const std::vector<IntervalCounts>& rows, double time_s);

}  // namespace pmucheck::tsx
