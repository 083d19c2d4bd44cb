#pragma once

#include <string_view>

#include "pmucheck/timer/units.h"

namespace pmucheck::timer {

/// False on arm64, and where ARCH_SET_CPUID forbids asking.
bool rdtscp_advertised();

/// Whether PR_SET_TSC makes the calling thread's timer reads fault, those inside the vDSO included.
bool timer_forbidden();

/// CLOCK_MONOTONIC_RAW, through the vDSO where the kernel offers it. Faults if timer_forbidden().
Nanoseconds monotonic_raw();

/// The same clock, by a system call that never faults.
Nanoseconds monotonic_raw_by_system_call();

enum class TickSource {
  hardware,         ///< The TSC, or Arm's generic timer.
  monotonic_clock,  ///< An emulated counter, of one tick a nanosecond.
  system_call,      ///< The same, without the vDSO.
};

enum class FallbackReason { none, forbidden, no_rdtscp, not_invariant, no_frequency };

/// Where ticks come from on this host, and why.
struct HostClock {
  TickSource source = TickSource::system_call;
  FallbackReason reason = FallbackReason::none;
  double hz = 1e9;
  double error_ppm = 0;  ///< A bound on how far `hz` is from the rate by CLOCK_MONOTONIC_RAW.

  Nanoseconds to_nanoseconds(Ticks ticks) const;

  /// One line for a log, such as "monotonic clock, because the CPU lacks rdtscp".
  std::string_view description() const;
};

/// Examines the host afresh, for the calling thread. Sleeps for 5 ms, or up to 0.2 s on a host whose
/// clock is slow to read.
HostClock check_host();

/// The result of the process's first check. A thread that calls PR_SET_TSC later needs its own.
const HostClock& host_clock();

}  // namespace pmucheck::timer
