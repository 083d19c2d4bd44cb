#include "pmucheck/timer/calibration.h"

#include <limits>
#include <thread>

#include "pmucheck/timer/host.h"
#include "pmucheck/timer/reads.h"

namespace pmucheck::timer {
namespace {

/// The first reads after a sleep are slow, and an interrupt spoils one or two more.
constexpr int kBracketsPerEnd = 32;
constexpr int kMostAttempts = 4;

/// One instant by both clocks, as offsets from the start of the calibration.
struct Bracket {
  double ticks = 0;
  double ns = 0;
  uint64_t width_ticks = std::numeric_limits<uint64_t>::max();
};

struct Origin {
  uint64_t ticks = read_ordered();
  Nanoseconds time = monotonic_raw();
};

/// Reads the clock between two timer reads, and keeps the narrowest such bracket. A slow timer gives many
/// of the same width, and their mean is finer than one tick.
Bracket narrowest_bracket(const Origin& origin) {
  Bracket best;
  int ties = 0;
  for (int attempt = 0; attempt < kBracketsPerEnd; ++attempt) {
    const uint64_t before = read_ordered();
    const Nanoseconds time = monotonic_raw();
    const uint64_t width = read_ordered() - before;
    if (width > best.width_ticks) continue;
    ties = width == best.width_ticks ? ties + 1 : 1;
    const double middle =
        static_cast<double>(static_cast<int64_t>(before - origin.ticks)) + static_cast<double>(width) / 2;
    best.ticks += (middle - best.ticks) / ties;
    best.ns += (static_cast<double>((time - origin.time).count()) - best.ns) / ties;
    best.width_ticks = width;
  }
  return best;
}

/// Both ends run the same code, so one that is half as wide again was slowed by something else.
/// The extra tick is the rounding of a slow timer.
bool is_disturbed(const Bracket& end, const Bracket& other_end) {
  return end.width_ticks > other_end.width_ticks + other_end.width_ticks / 2 + 1;
}

}  // namespace

std::optional<Calibration> calibrate(Nanoseconds interval) {
  if (timer_forbidden()) return std::nullopt;
  const Origin origin;
  Bracket last = narrowest_bracket(origin);
  std::optional<Calibration> best;
  for (int attempt = 1; attempt <= kMostAttempts; ++attempt) {
    const Bracket first = last;
    std::this_thread::sleep_for(interval);
    last = narrowest_bracket(origin);
    // A later end only lengthens the interval, so it can be retaken without another sleep.
    for (int retake = 0; retake < kMostAttempts && is_disturbed(last, first); ++retake) {
      last = narrowest_bracket(origin);
    }
    const double ticks = last.ticks - first.ticks;
    const double ns = last.ns - first.ns;
    if (ticks <= 0 || ns <= 0) continue;
    // Each end is uncertain by half its width, and each difference by the rounding of its clock.
    const double uncertain_ticks = static_cast<double>(first.width_ticks + last.width_ticks) / 2 + 1;
    const double error_ppm = (uncertain_ticks / ticks + 1 / ns) * 1e6;
    if (!best || error_ppm < best->error_ppm) {
      best = {
          .hz = ticks / ns * 1e9, .error_ppm = error_ppm, .interval = Nanoseconds(static_cast<int64_t>(ns))};
    }
    best->attempts = attempt;
    if (!is_disturbed(first, last) && !is_disturbed(last, first)) break;
  }
  return best;
}

}  // namespace pmucheck::timer
