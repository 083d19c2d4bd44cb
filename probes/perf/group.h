#pragma once

#include <vector>

#include "probes/perf/counter.h"

namespace pmucheck {

/// Copies of one event that run together or not at all, each on a counter of its own.
class Group {
 public:
  /// Opens `size` copies, or as many as the kernel believes that an empty PMU holds.
  Group(Event event, size_t size);

  /// Leaves as many of those as fit beside the other users of this CPU's PMU. Throws an Obstacle if none
  /// fits.
  void fit();

  /// How many the kernel let in at first.
  size_t opened() const { return opened_; }
  size_t size() const { return members_.size(); }
  Counter& leader() { return members_.front(); }
  auto begin() { return members_.begin(); }
  auto end() { return members_.end(); }

 private:
  void grow(size_t size);
  bool runs();

  Event event_;
  std::vector<Counter> members_;
  size_t opened_ = 0;
};

/// More than any PMU has.
inline constexpr size_t kAllCounters = 64;

/// Two groups that cannot both fit, so that the kernel has to give them turns.
struct RivalGroups {
  explicit RivalGroups(const Event& event);
  Group first;
  Group second;
};

/// How long a turn lasts.
int64_t rotation_interval_ns(const Core& core);

}  // namespace pmucheck
