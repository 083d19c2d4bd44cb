#include "pmucheck/timer/calibration.h"

#include <algorithm>
#include <array>
#include <thread>

#include "pmucheck/timer/host.h"
#include "pmucheck/timer/reads.h"

namespace pmucheck::timer {
namespace {

/// The first reads after a sleep are slow, and an interrupt spoils one or two more.
constexpr int kBracketsPerEnd = 64;
constexpr int kMostAttempts = 4;

/// One instant by both clocks, as offsets from the start of the calibration.
struct Bracket {
  double ticks = 0;
  double ns = 0;
  double width_ticks = 0;
};

struct Origin {
  uint64_t ticks = read_ordered();
  Nanoseconds time = monotonic_raw();
};

/// Every bracket runs the same code, so one that is half as wide again was slowed by something else.
/// The extra tick is the rounding of a slow timer.
bool is_disturbed(double width_ticks, double usual_ticks) { return width_ticks > 1.5 * usual_ticks + 1; }

/// Reads the clock between two timer reads many times, and takes the mean of the narrow brackets. The very
/// narrowest alone is a poorer guide where the timer moves in steps: 10 ns on Zen is 2 ppm of 5 ms.
Bracket narrow_bracket(const Origin& origin) {
  std::array<Bracket, kBracketsPerEnd> brackets;
  for (Bracket& bracket : brackets) {
    const uint64_t before = read_ordered();
    const Nanoseconds time = monotonic_raw();
    const auto width = static_cast<double>(read_ordered() - before);
    bracket = {.ticks = static_cast<double>(static_cast<int64_t>(before - origin.ticks)) + width / 2,
               .ns = static_cast<double>((time - origin.time).count()),
               .width_ticks = width};
  }
  std::ranges::sort(brackets, {}, &Bracket::width_ticks);
  const double typical_width = brackets[kBracketsPerEnd / 4].width_ticks;
  Bracket sum;
  int count = 0;
  for (const Bracket& bracket : brackets) {
    if (is_disturbed(bracket.width_ticks, typical_width)) break;
    sum = {sum.ticks + bracket.ticks, sum.ns + bracket.ns, sum.width_ticks + bracket.width_ticks};
    ++count;
  }
  return {sum.ticks / count, sum.ns / count, sum.width_ticks / count};
}

}  // namespace

std::optional<Calibration> calibrate(Nanoseconds interval) {
  if (timer_forbidden()) return std::nullopt;
  const Origin origin;
  Bracket last = narrow_bracket(origin);
  std::optional<Calibration> best;
  for (int attempt = 1; attempt <= kMostAttempts; ++attempt) {
    const Bracket first = last;
    std::this_thread::sleep_for(interval);
    last = narrow_bracket(origin);
    // A later end only lengthens the interval, so it can be retaken without another sleep.
    for (int retake = 0; retake < kMostAttempts && is_disturbed(last.width_ticks, first.width_ticks);
         ++retake) {
      last = narrow_bracket(origin);
    }
    const double ticks = last.ticks - first.ticks;
    const double ns = last.ns - first.ns;
    if (ticks <= 0 || ns <= 0) continue;
    // Each end is uncertain by half its width, and each difference by the rounding of its clock.
    const double uncertain_ticks = (first.width_ticks + last.width_ticks) / 2 + 1;
    const double error_ppm = (uncertain_ticks / ticks + 1 / ns) * 1e6;
    if (!best || error_ppm < best->error_ppm) {
      best = {
          .hz = ticks / ns * 1e9, .error_ppm = error_ppm, .interval = Nanoseconds(static_cast<int64_t>(ns))};
    }
    best->attempts = attempt;
    if (!is_disturbed(first.width_ticks, last.width_ticks) &&
        !is_disturbed(last.width_ticks, first.width_ticks))
      break;
  }
  return best;
}

}  // namespace pmucheck::timer
