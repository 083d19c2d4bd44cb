#pragma once

#include <string_view>

namespace pmucheck {

/// Beyond this a stated frequency is wrong, not rounded: Skylake's crystal is 0.25% slow, and brand strings
/// are as far out again.
inline constexpr double kFrequencyTolerance = 0.01;

/// Not in mainline Linux, but XRay and abseil look for it first.
inline constexpr const char* kTscKilohertzFile = "/sys/devices/system/cpu/cpu0/tsc_freq_khz";
inline constexpr const char* kMaxKilohertzFile = "/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq";

/// Whether the clocksource is the cycle timer, bare or as a hypervisor scales it.
inline bool is_driven_by_cycle_timer(std::string_view clocksource) {
  return clocksource.starts_with("tsc") || clocksource.starts_with("hyperv_clocksource") ||
         clocksource == "kvm-clock" || clocksource == "xen" || clocksource == "arch_sys_counter";
}

}  // namespace pmucheck
