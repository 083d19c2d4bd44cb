#pragma once

#include <sys/ioctl.h>
#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "probes/host/unique_fd.h"
#include "probes/perf/events.h"
#include "probes/perf/obstacle.h"

namespace pmucheck {

struct Reading {
  int64_t count = 0;
  int64_t enabled_ns = 0;
  int64_t running_ns = 0;

  Reading operator-(const Reading& earlier) const {
    return {count - earlier.count, enabled_ns - earlier.enabled_ns, running_ns - earlier.running_ns};
  }
  /// Whether any core could have counted this much in the time.
  bool possible() const;
};

/// Whether a seccomp filter kills the callers of perf_event_open, as systemd's do by default. A probe that
/// does not need perf_access asks this before it opens anything.
bool perf_call_is_fatal();

class Counter;

/// What a counter watches: by default, the calling thread on any CPU.
struct Target {
  pid_t pid = 0;
  int cpu = -1;
  const Counter* leader = nullptr;  ///< A member of a group starts, stops and is pinned with its leader.
};

/// An open perf event.
class Counter {
 public:
  /// Throws an Obstacle if the kernel refuses.
  explicit Counter(const Event& event, Target target = {});
  /// Nothing if the kernel does not have the event, or has no room for it in the group. Other refusals throw.
  static std::optional<Counter> if_offered(const Event& event, Target target = {});
  /// The errno with which the kernel refuses the event, or 0.
  static int refusal_of(const Event& event, unsigned long flags = 0);

  /// From now on, counts are less those of this other event, which runs in the same group.
  void subtract(const Event& event, pid_t pid = 0);

  const std::string& name() const { return name_; }
  int fd() const { return fd_.get(); }
  void enable() const { ioctl(fd(), PERF_EVENT_IOC_ENABLE, 0); }
  void disable() const { ioctl(fd(), PERF_EVENT_IOC_DISABLE, 0); }
  /// Starts a new period, discarding the rest of the old one. Returns an errno, or 0.
  int set_period(int64_t period) const;
  /// Makes each overflow send the signal to one thread.
  void signal_on_overflow(int signal, pid_t thread) const;

  /// The totals so far. Nothing for a pinned event that found no counter.
  std::optional<Reading> read() const;
  /// What has been added since the last call. Throws an Obstacle unless the event ran all that time.
  Reading advance();
  /// As advance(), and also throws if the count is impossible.
  int64_t checked_advance();

  /// Restarts the counter around the work. Throws an Obstacle rather than return a count that means nothing.
  template <typename Work>
  int64_t count(const Work& work) {
    run(work);
    return checked_advance();
  }

  /// As count(), but measures again after an impossible count, which is other probes' business.
  template <typename Work>
  int64_t plausible_count(const Work& work) {
    for (int retries = 3; retries > 0; --retries) {
      run(work);
      if (const Reading reading = advance(); reading.possible()) return reading.count;
    }
    return count(work);
  }

  /// Out of line, so that every call runs the same instructions around the work.
  template <typename Work>
  [[gnu::noinline]] void run(const Work& work) const {
    enable();
    work();
    disable();
  }

 private:
  Counter(std::string name, UniqueFd fd) : name_(std::move(name)), fd_(std::move(fd)) {}

  std::string name_;
  UniqueFd fd_;
  std::unique_ptr<Counter> subtracted_;
  Reading last_;
};

}  // namespace pmucheck
