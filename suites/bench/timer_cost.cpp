// Measures the timer library against its two targets, and exits 1 if it misses one.

#include <pmucheck/timer.h>
#include <pmucheck/timer/calibration.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#include "probes/host/affinity.h"

namespace {

using namespace pmucheck::timer;

constexpr double kTargetCostRatio = 1.10;
constexpr double kTargetErrorPpm = 1;
constexpr int kPairsPerBatch = 2'000;
constexpr int kBatches = 501;
constexpr int kCalibrations = 200;

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[static_cast<size_t>(share * static_cast<double>(values.size() - 1))];
}

/// The instructions of a TickTimer, with no check of the source.
struct BareTimer {
  void start() { started = read_ordered(); }
#ifdef __x86_64__
  void stop() { stopped = read_rdtscp_lfence(); }
#else
  void stop() { stopped = read_ordered(); }
#endif
  Ticks elapsed() const { return Ticks(stopped - started); }

  uint64_t started = 0;
  uint64_t stopped = 0;
};

enum class Kept { in_registers, in_memory };

template <typename Timer, Kept kept>
[[gnu::noinline]] double ticks_per_pair() {
  Timer timer;
  if (kept == Kept::in_memory) asm volatile("" : : "r"(&timer));
  const uint64_t before = read_ordered();
  for (int pair = 0; pair < kPairsPerBatch; ++pair) {
    timer.start();
    timer.stop();
    asm volatile("" : : "r"(timer.elapsed().count()));
  }
  return static_cast<double>(read_ordered() - before) / kPairsPerBatch;
}

/// Like is compared with like: on Zen 5 any load between two fences adds a seventh.
template <Kept kept>
bool cost_meets_target(const char* title) {
  std::vector<double> bare, library;
  // Alternating batches give both the same share of any noise.
  for (int batch = 0; batch < kBatches; ++batch) {
    bare.push_back(ticks_per_pair<BareTimer, kept>());
    library.push_back(ticks_per_pair<TickTimer, kept>());
  }
  const double ratio = quantile(library, 0.5) / quantile(bare, 0.5);
  std::printf("start and stop, %s: %.1f ticks; bare instructions: %.1f; ratio %.3f (target %.2f)\n", title,
              quantile(library, 0.5), quantile(bare, 0.5), ratio, kTargetCostRatio);
  return ratio <= kTargetCostRatio;
}

bool frequency_meets_target() {
  const double reference_hz = calibrate(std::chrono::seconds(2)).value().hz;
  std::vector<double> errors_ppm, bounds_ppm;
  for (int trial = 0; trial < kCalibrations; ++trial) {
    const HostClock clock = check_host();
    errors_ppm.push_back(std::abs(clock.hz / reference_hz - 1) * 1e6);
    bounds_ppm.push_back(clock.error_ppm);
  }
  std::printf("frequency: %.3f Hz over 2 s\n", reference_hz);
  std::printf(
      "error of %d host checks, ppm: p50 %.2f, p95 %.2f, worst %.2f (target %.0f at p95); stated bound "
      "%.1f\n",
      kCalibrations, quantile(errors_ppm, 0.5), quantile(errors_ppm, 0.95), quantile(errors_ppm, 1),
      kTargetErrorPpm, quantile(bounds_ppm, 0.5));
  return quantile(errors_ppm, 0.95) <= kTargetErrorPpm;
}

}  // namespace

int main() {
  constexpr int kSkipped = 77;
  pmucheck::run_on({sched_getcpu()});
  if (host_clock().source != TickSource::hardware) {
    const std::string_view source = host_clock().description();
    std::printf("nothing to measure: %.*s\n", static_cast<int>(source.size()), source.data());
    return kSkipped;
  }
  const bool cheap_as_a_local = cost_meets_target<Kept::in_registers>("in registers");
  const bool cheap_in_memory = cost_meets_target<Kept::in_memory>("in memory");
  return frequency_meets_target() && cheap_as_a_local && cheap_in_memory ? 0 : 1;
}
