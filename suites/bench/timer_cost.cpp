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

double ticks_per_pair(const auto& start_and_stop) {
  const uint64_t before = read_ordered();
  for (int pair = 0; pair < kPairsPerBatch; ++pair) asm volatile("" : : "r"(start_and_stop()));
  return static_cast<double>(read_ordered() - before) / kPairsPerBatch;
}

uint64_t bare_pair() {
  const uint64_t started = read_ordered();
#ifdef __x86_64__
  return read_rdtscp_lfence() - started;
#else
  return read_ordered() - started;
#endif
}

bool cost_meets_target() {
  TickTimer timer;
  std::vector<double> bare, library;
  // Alternating batches give both the same share of any noise.
  for (int batch = 0; batch < kBatches; ++batch) {
    bare.push_back(ticks_per_pair([] { return bare_pair(); }));
    library.push_back(ticks_per_pair([&] {
      timer.start();
      timer.stop();
      return timer.elapsed().count();
    }));
  }
  const double ratio = quantile(library, 0.5) / quantile(bare, 0.5);
  std::printf("start and stop: %.1f ticks; bare instructions: %.1f; ratio %.3f (target %.2f)\n",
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
  const bool cheap = cost_meets_target();
  return frequency_meets_target() && cheap ? 0 : 1;
}
