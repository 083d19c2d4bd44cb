#include <cmath>

#include "pmucheck/timer/calibration.h"
#include "pmucheck/timer/host.h"
#include "probes/common/timer_facts.h"
#include "probes/host/files.h"
#include "probes/probe.h"

namespace pmucheck::probes::xray {

/// Ample for a comparison to 1%.
constexpr std::chrono::microseconds kCalibration{500};

struct Evidence {
  bool rdtscp_advertised = false;
  std::optional<int64_t> tsc_freq_khz;
  std::optional<int64_t> cpuinfo_max_freq_khz;
  std::optional<double> calibrated_hz;

  int64_t believed_khz() const { return tsc_freq_khz.value_or(cpuinfo_max_freq_khz.value_or(0)); }
};
PMUCHECK_JSON(Evidence, rdtscp_advertised, tsc_freq_khz, cpuinfo_max_freq_khz, calibrated_hz)

Evidence measure(const Context&) {
  Evidence evidence{timer::rdtscp_advertised(), read_host_number(kTscKilohertzFile),
                    read_host_number(kMaxKilohertzFile)};
  if (evidence.rdtscp_advertised && evidence.believed_khz() > 0) {
    if (const auto calibration = timer::calibrate(kCalibration)) evidence.calibrated_hz = calibration->hz;
  }
  return evidence;
}

Finding judge(const Evidence& evidence, const Host& host) {
  const auto emulated = [](std::string_view reason) {
    return warn(
        fmt::format("XRay will fall back to its emulated clock, CLOCK_REALTIME, because {}.", reason));
  };
  if (host.arch != "x86_64") return emulated("it always does on arm64");
  if (!evidence.rdtscp_advertised) return emulated("there is no rdtscp");
  if (evidence.believed_khz() <= 0) return emulated("sysfs states no frequency");
  if (!evidence.calibrated_hz) return inconclusive("too_noisy", "The TSC could not be calibrated.");
  const double scale = *evidence.calibrated_hz / (1e3 * static_cast<double>(evidence.believed_khz()));
  const std::string_view source = evidence.tsc_freq_khz ? "tsc_freq_khz" : "cpuinfo_max_freq";
  if (std::abs(scale - 1) <= kFrequencyTolerance)
    return pass(fmt::format("XRay will use the TSC rightly, by {}.", source));
  return warn(fmt::format(
      "XRay will use a wrong frequency, from {}: its durations will be {:.2f} of the truth.", source, scale));
}

extern const Probe declaration{
    .id = "xray",
    .question = "Will LLVM XRay use the TSC rightly, use a wrong frequency, or emulate a clock?",
    .how =
        "Follows XRay's own order (rdtscp, tsc_freq_khz, cpuinfo_max_freq), and holds the frequency that it "
        "would take against a calibration, to 1%.",
    .informs = Uses::timing,
    .needs = "timer_read",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::xray
