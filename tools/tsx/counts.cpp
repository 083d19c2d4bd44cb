#include "tools/tsx/counts.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace pmucheck::tsx {
namespace {

/// The kernel stamps the events of one task a moment apart when it starts or ends them.
constexpr double kWholeShare = 0.999;

/// The share of the time that one or another of these groups was running. A program's group on each CPU is
/// enabled wherever the program runs, so only all of them together can fill that time. They are read one
/// after another, so this measures against the stretch that every pair of readings spans.
double share_counted(std::span<const CpuReading> before, std::span<const CpuReading> after) {
  double running_ns = 0;
  for (size_t group = 0; group < after.size(); ++group) {
    running_ns += static_cast<double>(after[group].running_ns - before[group].running_ns);
  }
  const uint64_t from_ns = std::ranges::max_element(before, {}, &CpuReading::enabled_ns)->enabled_ns;
  const uint64_t to_ns = std::ranges::min_element(after, {}, &CpuReading::enabled_ns)->enabled_ns;
  const double share = to_ns > from_ns ? running_ns / static_cast<double>(to_ns - from_ns) : 1;
  return share >= kWholeShare ? 1 : share;
}

IntervalCounts counts_of_cpu(const CpuReading& before, const CpuReading& after, double share) {
  IntervalCounts row{.cpu = std::to_string(after.cpu), .counted_share = 0};
  if (share < 1 && after.running_ns == before.running_ns) return row;
  row.counted_share = share;
  row.counts.emplace();
  for (size_t event = 0; event < after.counts.size(); ++event) {
    const uint64_t count = after.counts[event] - before.counts[event];
    row.counts->push_back(share == 1 ? count
                                     : static_cast<uint64_t>(std::round(static_cast<double>(count) / share)));
  }
  return row;
}

void add_counts(const IntervalCounts& row, IntervalCounts& total) {
  if (!row.counts) return;
  if (!total.counts) total.counts.emplace(row.counts->size());
  std::ranges::transform(*row.counts, *total.counts, total.counts->begin(), std::plus());
}

}  // namespace

std::vector<IntervalCounts> counts_between(const std::vector<CpuReading>& before,
                                           const std::vector<CpuReading>& after, Scope scope) {
  const double program_share = scope == Scope::one_program ? share_counted(before, after) : 0;
  std::vector<IntervalCounts> rows;
  IntervalCounts total{.cpu = "total"};
  double sum_of_shares = 0;
  for (size_t cpu = 0; cpu < after.size(); ++cpu) {
    // A CPU that goes offline stops its own events' clock, so no time passing means no count.
    const bool stopped = after[cpu].enabled_ns == before[cpu].enabled_ns;
    const double own_share = stopped ? 0 : share_counted({&before[cpu], 1}, {&after[cpu], 1});
    rows.push_back(
        counts_of_cpu(before[cpu], after[cpu], scope == Scope::one_program ? program_share : own_share));
    add_counts(rows.back(), total);
    sum_of_shares += rows.back().counted_share;
  }
  total.counted_share =
      scope == Scope::one_program ? program_share : sum_of_shares / static_cast<double>(rows.size());
  rows.push_back(total);
  return rows;
}

}  // namespace pmucheck::tsx
