// confine HOW COMMAND...: runs the command in a state that real hosts put programs in.
#include <err.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <iterator>
#include <string_view>

namespace {

constexpr int kCannotConfine = 125;

void answer_perf_event_open_with(unsigned action) {
  sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, action),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const sock_fprog program{std::size(filter), filter};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) {
    err(kCannotConfine, "seccomp");
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view how = argc > 2 ? argv[1] : "";
  if (how == "filter-refuses") {
    answer_perf_event_open_with(SECCOMP_RET_ERRNO | EPERM);
  } else if (how == "filter-kills") {
    answer_perf_event_open_with(SECCOMP_RET_KILL_PROCESS);
  } else if (how == "like-gvisor") {
    answer_perf_event_open_with(SECCOMP_RET_ERRNO | ENODEV);
  } else if (how == "sigchld-ignored") {
    std::signal(SIGCHLD, SIG_IGN);
  } else if (how == "signals-blocked") {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
  } else if (how == "interruptible") {
    // A shell starts its background jobs with SIGINT ignored.
    std::signal(SIGINT, SIG_DFL);
  } else {
    errx(kCannotConfine, "usage: confine HOW COMMAND...");
  }
  execvp(argv[2], argv + 2);
  err(kCannotConfine, "%s", argv[2]);
}
