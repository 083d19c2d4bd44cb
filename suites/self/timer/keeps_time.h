#pragma once

#include <pmucheck/timer.h>
#include <unistd.h>

namespace pmucheck::timer {

/// Whether a timed sleep lies between the kernel's readings just inside it and just outside it. A busy
/// host only widens the limits. The self-tests and the lab's guest share this.
inline bool keeps_time(const HostClock& clock) {
  constexpr useconds_t kSleepUs = 20'000;
  TickTimer timer(clock);
  const Nanoseconds before_start = monotonic_raw_by_system_call();
  timer.start();
  const Nanoseconds after_start = monotonic_raw_by_system_call();
  usleep(kSleepUs);
  const Nanoseconds before_stop = monotonic_raw_by_system_call();
  timer.stop();
  const Nanoseconds outside = monotonic_raw_by_system_call() - before_start;
  // The stated error of the frequency, and a step of a timer as slow as 1 MHz.
  const auto slack = outside * clock.error_ppm / 1e6 + std::chrono::microseconds(1);
  return timer.elapsed_time() >= before_stop - after_start - slack && timer.elapsed_time() <= outside + slack;
}

}  // namespace pmucheck::timer
