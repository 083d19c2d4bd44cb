#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <optional>

// Reads a perf event without a system call, by the protocol of its mapped first page.
namespace pmucheck::timer {

/// On arm64, the bit of perf_event_attr.config1 that asks for reads in user space. x86 needs none.
#if defined(__aarch64__)
inline constexpr uint64_t kUserReadConfig1 = 1 << 1;
#else
inline constexpr uint64_t kUserReadConfig1 = 0;
#endif

/// The bare register, by the page's index less one. Faults unless the kernel has granted access.
#if defined(__x86_64__)
[[gnu::always_inline]] inline uint64_t read_counter_register(uint32_t counter) {
  uint64_t low, high;
  asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(counter) : "memory");
  return high << 32 | low;
}
#else
uint64_t read_counter_register(uint32_t counter);
#endif

/// The kernel programs a counter of `width_bits` with a negative number, and `offset` allows for that.
constexpr uint64_t count_from_register(uint64_t raw, unsigned width_bits, int64_t offset) {
  const unsigned spare_bits = (64 - width_bits) % 64;
  const int64_t extended = static_cast<int64_t>(raw << spare_bits) >> spare_bits;
  const uint64_t count = static_cast<uint64_t>(offset) + static_cast<uint64_t>(extended);
  // x86 Linux derives `offset` from a register value that it has not sign-extended if the page is mapped
  // after a read(). Until the next reschedule the sum is then one wrap short, which makes it negative.
  const bool one_wrap_short = static_cast<int64_t>(count) < 0 && spare_bits != 0;
  return one_wrap_short ? count + (uint64_t{1} << width_bits) : count;
}

struct MappedReading {
  uint64_t count;
  uint32_t counter;         ///< The register that held it. On x86, bit 30 marks a fixed counter.
  uint64_t unscheduled_ns;  ///< Enabled but off the PMU. Two counts compare only if this is the same.
};

/// Nothing while the event is off the PMU, or if the host forbids such reads. Only the thread that the
/// event counts may call this. It does not wait for earlier work: put an instruction_fence() before it.
[[gnu::always_inline]] inline std::optional<MappedReading> read_mapped_page(
    const perf_event_mmap_page* mapped) {
  // The kernel rewrites the page on this same CPU, so the order of volatile accesses is barrier enough.
  const volatile perf_event_mmap_page* page = mapped;
  for (;;) {
    const uint32_t sequence = page->lock;
    const uint32_t index = page->index;
    // Before Linux 3.12, cap_user_rdpmc shared its bit with another capability.
    const bool readable = page->cap_bit0_is_deprecated && page->cap_user_rdpmc && index != 0;
    MappedReading reading{};
    if (readable) {
      reading = {count_from_register(read_counter_register(index - 1), page->pmc_width, page->offset),
                 index - 1, page->time_enabled - page->time_running};
    }
    if (page->lock == sequence) return readable ? std::optional(reading) : std::nullopt;
  }
}

/// The count alone.
[[gnu::always_inline]] inline std::optional<uint64_t> read_mapped_counter(const perf_event_mmap_page* page) {
  const std::optional<MappedReading> reading = read_mapped_page(page);
  return reading ? std::optional(reading->count) : std::nullopt;
}

}  // namespace pmucheck::timer
