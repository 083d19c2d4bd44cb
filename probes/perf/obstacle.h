#pragma once

#include <cstdint>
#include <string>

namespace pmucheck {

/// Evidence that a counter could not be used at all. It is thrown, so that every probe stops the same way
/// and one judge names the cause.
struct Obstacle {
  std::string event;
  /// What failed: "open", "open_sampling", "map", "find_pmu", "schedule", "read", or an impossible "count".
  std::string step;
  int error = 0;
  int64_t count = 0;
  int64_t running_ns = 0;
};

}  // namespace pmucheck
