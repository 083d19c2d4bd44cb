#include "pmucheck/timer/host.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cmath>
#include <ctime>

#include "pmucheck/timer/calibration.h"

#if defined(__x86_64__)
#include <asm/prctl.h>
#include <cpuid.h>
#endif

namespace pmucheck::timer {
namespace {

/// A vDSO clock gives a bound near 10 ppm in 5 ms. Beyond this the clock is slow to read, as HPET is,
/// and a longer interval is worth its delay.
constexpr double kGoodBoundPpm = 50;
constexpr std::chrono::milliseconds kLongInterval{45};
/// Twice the error that the kernel allows in its own quick calibration.
constexpr double kUsableBoundPpm = 1000;

Nanoseconds since_epoch(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

#if defined(__x86_64__)
struct TscFeatures {
  bool rdtscp = false;
  bool invariant = false;
  bool guest = false;
};

TscFeatures advertised_tsc_features() {
  // A kernel without this request fails it, and cannot make cpuid fault either.
  if (syscall(SYS_arch_prctl, ARCH_GET_CPUID, 0) == 0) return {};
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  TscFeatures features;
  features.rdtscp = __get_cpuid(0x8000'0001, &eax, &ebx, &ecx, &edx) != 0 && (edx >> 27 & 1) != 0;
  features.invariant = __get_cpuid(0x8000'0007, &eax, &ebx, &ecx, &edx) != 0 && (edx >> 8 & 1) != 0;
  features.guest = __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && ecx >> 31 != 0;
  return features;
}
#endif

FallbackReason reason_to_avoid_hardware() {
  if (timer_forbidden()) return FallbackReason::forbidden;
#if defined(__x86_64__)
  const TscFeatures features = advertised_tsc_features();
  if (!features.rdtscp) return FallbackReason::no_rdtscp;
  // Hypervisors hide the flag so that guests can migrate, although the rate is constant.
  if (!features.invariant && !features.guest) return FallbackReason::not_invariant;
#endif
  return FallbackReason::none;
}

}  // namespace

bool rdtscp_advertised() {
#if defined(__x86_64__)
  return advertised_tsc_features().rdtscp;
#else
  return false;
#endif
}

bool timer_forbidden() {
  int mode = PR_TSC_ENABLE;
  return prctl(PR_GET_TSC, &mode) == 0 && mode == PR_TSC_SIGSEGV;
}

Nanoseconds monotonic_raw() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &time);
  return since_epoch(time);
}

Nanoseconds monotonic_raw_by_system_call() {
  timespec time{};
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC_RAW, &time);
  return since_epoch(time);
}

Nanoseconds HostClock::to_nanoseconds(Ticks ticks) const {
  return Nanoseconds(std::llround(static_cast<double>(ticks.count()) * (1e9 / hz)));
}

std::string_view HostClock::description() const {
  switch (reason) {
    case FallbackReason::forbidden:
      return "monotonic clock by system call, because PR_SET_TSC forbids the timer";
    case FallbackReason::no_rdtscp: return "monotonic clock, because the CPU lacks rdtscp";
    case FallbackReason::not_invariant: return "monotonic clock, because the TSC's rate varies";
    case FallbackReason::no_frequency:
      return "monotonic clock, because the timer's frequency could not be found";
    case FallbackReason::none: break;
  }
  return source == TickSource::hardware ? "hardware timer" : "monotonic clock";
}

HostClock check_host() {
  const FallbackReason reason = reason_to_avoid_hardware();
  if (reason == FallbackReason::forbidden) return {.source = TickSource::system_call, .reason = reason};
  if (reason != FallbackReason::none) return {.source = TickSource::monotonic_clock, .reason = reason};

  std::optional<Calibration> calibration = calibrate();
  if (calibration && calibration->error_ppm > kGoodBoundPpm) calibration = calibrate(kLongInterval);
  if (!calibration || calibration->error_ppm > kUsableBoundPpm) {
    return {.source = TickSource::monotonic_clock, .reason = FallbackReason::no_frequency};
  }
  return {.source = TickSource::hardware, .hz = calibration->hz, .error_ppm = calibration->error_ppm};
}

const HostClock& host_clock() {
  static const HostClock clock = check_host();
  return clock;
}

}  // namespace pmucheck::timer
