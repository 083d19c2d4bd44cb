#include "tools/tsx/session.h"

#include <sys/wait.h>

#include <algorithm>

#include "probes/host/system_error.h"

namespace pmucheck::tsx {
namespace {

constexpr int kSignalStatusBase = 128;

timespec time_until(Clock::time_point deadline) {
  const std::chrono::nanoseconds left = std::max(deadline - Clock::now(), Clock::duration::zero());
  const auto seconds = std::chrono::floor<std::chrono::seconds>(left);
  return {seconds.count(), (left - seconds).count()};
}

}  // namespace

Clock::time_point next_deadline(Clock::time_point start, Clock::duration interval, Clock::time_point now) {
  return start + ((now - start) / interval + 1) * interval;
}

// With SIGCHLD ignored, the kernel would discard the program's exit status.
Session::Session(const std::vector<std::string>& program)
    : inherited_child_handler_(signal(SIGCHLD, SIG_DFL)) {
  sigemptyset(&awaited_);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&awaited_, number);  // As under nohup.
  }
  sigprocmask(SIG_BLOCK, &awaited_, &inherited_mask_);
  if (!program.empty()) child_.emplace([&] { return become(program); });
}

int Session::become(const std::vector<std::string>& program) {
  std::vector<char*> arguments;
  arguments.reserve(program.size() + 1);
  for (const std::string& word : program) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  gate_.writer = {};
  char unused = 0;
  if (read(gate_.reader.get(), &unused, 1) != 1) return EXIT_FAILURE;
  signal(SIGCHLD, inherited_child_handler_);
  sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
  execvp(arguments.front(), arguments.data());
  const int error = errno;
  checked(write(exec_error_.writer.get(), &error, sizeof error), "write");
  return EXIT_FAILURE;
}

std::optional<pid_t> Session::pid() const { return child_ ? std::optional(child_->pid()) : std::nullopt; }

int Session::release() {
  if (!child_) return 0;
  checked(write(gate_.writer.get(), "", 1), "write");
  // A successful exec closes the last writer, and the read then finds nothing.
  exec_error_.writer = {};
  int error = 0;
  checked(read(exec_error_.reader.get(), &error, sizeof error), "read");
  return error;
}

std::optional<int> Session::status_if_ended() {
  if (!child_) return std::nullopt;
  siginfo_t end{};
  checked(waitid(P_PID, static_cast<id_t>(child_->pid()), &end, WEXITED | WNOHANG | WNOWAIT), "waitid");
  if (end.si_pid == 0) return std::nullopt;
  const int status = child_->wait();
  return WIFSIGNALED(status) ? kSignalStatusBase + WTERMSIG(status) : WEXITSTATUS(status);
}

std::optional<int> Session::wait_until(std::optional<Clock::time_point> deadline) {
  for (;;) {
    siginfo_t received{};
    const timespec timeout = time_until(deadline.value_or(Clock::time_point()));
    if (sigtimedwait(&awaited_, &received, deadline ? &timeout : nullptr) < 0) {
      if (errno == EAGAIN) return std::nullopt;
    } else if (received.si_signo == SIGCHLD) {
      if (const auto status = status_if_ended()) return status;
    } else if (!child_) {
      return EXIT_SUCCESS;
    } else if (received.si_code != SI_KERNEL || received.si_signo == SIGHUP) {
      // Not a key press, which the terminal sends to the program itself.
      kill(child_->pid(), received.si_signo);
    }
  }
}

}  // namespace pmucheck::tsx
