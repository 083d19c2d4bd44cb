#pragma once

#include <optional>

#include "pmucheck/timer/units.h"

namespace pmucheck::timer {

/// The hardware timer's rate by CLOCK_MONOTONIC_RAW. Where that clock is driven by the same timer, this
/// recovers the kernel's belief rather than the truth.
struct Calibration {
  double hz = 0;
  double error_ppm = 0;    ///< A worst-case bound; the usual error is a small part of it.
  Nanoseconds interval{};  ///< What really lay between the two ends.
  int attempts = 0;
};

/// Sleeps for `interval` between two readings of both clocks, and again, at most three times, while the
/// readings look disturbed. Nothing if the timer is forbidden or does not advance.
/// Pin the thread first unless the CPUs' timers are known to agree.
std::optional<Calibration> calibrate(Nanoseconds interval = std::chrono::milliseconds(5));

}  // namespace pmucheck::timer
