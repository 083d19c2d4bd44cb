#pragma once

#include <cstdint>
#include <vector>

#include "probes/host/mapping.h"
#include "probes/perf/counter.h"

namespace pmucheck {

/// What the kernel wrote to a ring buffer.
struct Records {
  std::vector<std::vector<uint64_t>> samples;  ///< The words of each, in the order of `sample_type`.
  bool throttled = false;
  bool unthrottled = false;
};

/// An event's first page and the ring buffer after it.
class Ring {
 public:
  /// `data_pages` is 0 or a power of two. Throws an Obstacle if the kernel refuses.
  explicit Ring(const Counter& counter, size_t data_pages = 1);

  const perf_event_mmap_page* page() const { return mapping_.as<perf_event_mmap_page>(); }

  /// Whether poll() reports POLLIN now. It does so once for each wake-up.
  bool readable() const;

  /// Takes the records written since the last call.
  Records drain();

 private:
  int fd_;
  Mapping mapping_;
};

}  // namespace pmucheck
