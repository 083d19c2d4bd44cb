#include "probes/perf/ring.h"

#include <poll.h>

#include <atomic>
#include <bit>

namespace pmucheck {

Ring::Ring(const Counter& counter, size_t data_pages)
    : fd_(counter.fd()), mapping_(fd_, (1 + data_pages) * page_bytes()) {
  if (!mapping_) throw Obstacle{counter.name(), "map", mapping_.error()};
}

bool Ring::readable() const {
  pollfd request{.fd = fd_, .events = POLLIN};
  // POLLHUP and POLLERR come unasked and prove nothing, so only the bit itself counts.
  return TEMP_FAILURE_RETRY(poll(&request, 1, 0)) > 0 && (request.revents & POLLIN) != 0;
}

Records Ring::drain() {
  auto& control = *mapping_.as<perf_event_mmap_page>();
  const auto* data = mapping_.as<uint64_t>() + page_bytes() / sizeof(uint64_t);
  const uint64_t data_bytes = mapping_.bytes() - page_bytes();
  const auto word_at = [&](uint64_t offset) { return data[offset % data_bytes / sizeof(uint64_t)]; };

  const uint64_t head = std::atomic_ref(control.data_head).load(std::memory_order_acquire);
  Records records;
  for (uint64_t tail = control.data_tail; tail < head;) {
    const auto header = std::bit_cast<perf_event_header>(word_at(tail));
    if (header.size < sizeof header) break;
    if (header.type == PERF_RECORD_THROTTLE) records.throttled = true;
    if (header.type == PERF_RECORD_UNTHROTTLE) records.unthrottled = true;
    if (header.type == PERF_RECORD_SAMPLE) {
      auto& words = records.samples.emplace_back();
      for (uint64_t offset = sizeof header; offset < header.size; offset += sizeof(uint64_t)) {
        words.push_back(word_at(tail + offset));
      }
    }
    tail += header.size;
  }
  std::atomic_ref(control.data_tail).store(head, std::memory_order_release);
  return records;
}

}  // namespace pmucheck
