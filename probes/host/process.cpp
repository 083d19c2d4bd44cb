#include "probes/host/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "probes/host/system_error.h"

namespace pmucheck {

Pipe::Pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  reader = UniqueFd(ends[0]);
  writer = UniqueFd(ends[1]);
}

ChildProcess::ChildProcess(const std::function<int()>& body) {
  const pid_t parent = getpid();
  pid_ = checked(fork(), "fork");
  if (pid_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The parent may have died before that took effect.
  if (getppid() != parent) _exit(EXIT_FAILURE);
  try {
    _exit(body());
  } catch (...) {
    // Unwinding any further would run the parent's code a second time.
    _exit(EXIT_FAILURE);
  }
}

ChildProcess::~ChildProcess() {
  if (reaped_) return;
  kill(pid_, SIGKILL);
  while (!reaped_) wait();
}

int ChildProcess::wait() {
  int status = 0;
  const bool failed = TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0)) < 0;
  reaped_ = failed || !WIFSTOPPED(status);
  return status;
}

}  // namespace pmucheck
