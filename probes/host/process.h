#pragma once

#include <sys/types.h>

#include <functional>

#include "probes/host/unique_fd.h"

namespace pmucheck {

struct Pipe {
  Pipe();
  UniqueFd reader;
  UniqueFd writer;
};

/// A forked process that cannot outlive its owner, even if the owner is killed.
class ChildProcess {
 public:
  /// The child runs `body` and exits with its result. Throws std::system_error if it cannot be forked.
  explicit ChildProcess(const std::function<int()>& body);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t pid() const { return pid_; }

  /// The wait status of its end or, if it is traced, of its next stop.
  int wait();

 private:
  pid_t pid_ = -1;
  bool reaped_ = false;
};

}  // namespace pmucheck
