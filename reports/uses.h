#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace pmucheck {

/// A set of the things that people do with counters and timers. One bit alone is one use.
enum class Uses : unsigned {
  none = 0,
  counting = 1U << 0,
  sampling = 1U << 1,
  rr = 1U << 2,
  rdpmc = 1U << 3,
  ref_cycles = 1U << 4,
  tsx = 1U << 5,
  timing = 1U << 6,
  /// The uses that are nothing without a hardware counter.
  counters = counting | sampling | rr | rdpmc | ref_cycles,
  all = counters | tsx | timing,
};

constexpr Uses operator|(Uses left, Uses right) {
  return static_cast<Uses>(static_cast<unsigned>(left) | static_cast<unsigned>(right));
}

constexpr bool overlap(Uses left, Uses right) {
  return (static_cast<unsigned>(left) & static_cast<unsigned>(right)) != 0;
}

struct UseEntry {
  Uses use;
  std::string_view id;
  std::string_view purpose;
};

inline constexpr std::array kUses{
    UseEntry{Uses::counting, "counting", "perf stat, PAPI, benchmark counters"},
    UseEntry{Uses::sampling, "sampling", "perf record, profilers"},
    UseEntry{Uses::rr, "rr", "record and replay"},
    UseEntry{Uses::rdpmc, "rdpmc", "counter reads without a system call"},
    UseEntry{Uses::ref_cycles, "ref_cycles", "cycles at a constant rate"},
    UseEntry{Uses::tsx, "tsx", "RTM transactions and their events"},
    UseEntry{Uses::timing, "timing", "the cycle timer at a known frequency"},
};

/// Parses "counting,rr", "all" or "none", in any case. Throws an InputError that lists the valid uses.
Uses parse_uses(std::string_view list);

std::vector<std::string> use_ids(Uses uses);

}  // namespace pmucheck
