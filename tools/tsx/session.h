#pragma once

#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "probes/host/process.h"

namespace pmucheck::tsx {

using Clock = std::chrono::steady_clock;

/// The first multiple of `interval` after `start` that is later than `now`, so that delays do not add up.
Clock::time_point next_deadline(Clock::time_point start, Clock::duration interval, Clock::time_point now);

/// What a run waits for: the end of the program that it follows or, without one, a signal to stop.
/// Those signals stay blocked afterwards, so that a late one cannot replace the command's exit status.
class Session {
 public:
  /// Forks the program, if there is one, and holds it just before its exec.
  explicit Session(const std::vector<std::string>& program);

  std::optional<pid_t> pid() const;

  /// Lets the program go. Returns the errno of an exec that failed, or 0.
  int release();

  /// The exit status of the run, as a shell gives it, or nothing if the deadline came first.
  /// Signals to stop are passed on to the program, which decides whether to end.
  std::optional<int> wait_until(std::optional<Clock::time_point> deadline);

 private:
  int become(const std::vector<std::string>& program);
  std::optional<int> status_if_ended();

  sigset_t awaited_{};
  sigset_t inherited_mask_{};
  sighandler_t inherited_child_handler_;
  Pipe gate_;
  Pipe exec_error_;
  std::optional<ChildProcess> child_;
};

}  // namespace pmucheck::tsx
