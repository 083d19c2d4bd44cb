#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Turns two readings of every CPU's events into the counts of the interval between them.
namespace pmucheck::tsx {

/// One CPU's group of events, since it was opened.
struct CpuReading {
  int cpu = 0;
  uint64_t enabled_ns = 0;
  uint64_t running_ns = 0;
  std::vector<uint64_t> counts;
};

struct IntervalCounts {
  std::string cpu;  ///< A number, or "total".
  /// The share of the time that the events had counters. Below 1, `counts` are scaled estimates.
  double counted_share = 1;
  /// Nothing if the events were never scheduled, which is not the same as counting zero.
  std::optional<std::vector<uint64_t>> counts;
};

enum class Scope { whole_machine, one_program };

/// A row for each CPU, then their total.
std::vector<IntervalCounts> counts_between(const std::vector<CpuReading>& before,
                                           const std::vector<CpuReading>& after, Scope scope);

}  // namespace pmucheck::tsx
