#pragma once

#include <csignal>
#include <functional>

namespace pmucheck {

/// Installs a signal handler until the end of the scope.
class ScopedHandler {
 public:
  ScopedHandler(int signal, void (*handler)(int), int flags = SA_RESTART);
  ScopedHandler(const ScopedHandler&) = delete;
  ScopedHandler& operator=(const ScopedHandler&) = delete;
  ~ScopedHandler();

 private:
  int signal_;
  struct sigaction previous_{};
};

/// Runs code that may execute a missing or forbidden instruction. Returns the SIGILL or SIGSEGV that ended
/// it, or 0. A fault skips destructors, so the code must own nothing.
int signal_raised_by(const std::function<void()>& code);

}  // namespace pmucheck
