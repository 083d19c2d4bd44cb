#pragma once

#include <cstdint>
#include <string>

namespace pmucheck {

/// Evidence that a counter could not be used at all. It is thrown, so that every probe stops the same way
/// and one judge names the cause.
struct Obstacle {
  std::string event;
  std::string step;  ///< "open", "open_sampling", "map", "schedule" or "read"; "count" if it was impossible.
  int error = 0;
  int64_t count = 0;
  int64_t running_ns = 0;
};

}  // namespace pmucheck
