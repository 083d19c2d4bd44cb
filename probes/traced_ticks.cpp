#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "probes/common/overflow.h"
#include "probes/common/ticks.h"
#include "probes/host/files.h"
#include "probes/host/process.h"

namespace pmucheck::probes::traced_ticks {

constexpr int64_t kRounds = 5000;
constexpr int kRepetitions = 10;

struct Evidence {
  int ptrace_errno = 0;
  bool already_traced = false;
  LoopCounts loop;
  InterruptTally tally;
};
PMUCHECK_JSON(Evidence, ptrace_errno, already_traced, loop, tally)

/// A child that runs spin() between two stops each time that its tracer lets it.
class Tracee {
 public:
  Tracee()
      : shared_(Mapping::anonymous(page_bytes(), MAP_SHARED)), process_([this]() -> int {
          char start = 0;
          if (read(gate_.reader.get(), &start, 1) != 1) return 1;
          for (const pid_t self = getpid();; spin(limit())) kill(self, SIGUSR1);
        }) {}

  pid_t pid() const { return process_.pid(); }

  /// Returns an errno, or 0 once the child is at its first stop.
  int seize() {
    if (ptrace(PTRACE_SEIZE, pid(), nullptr, PTRACE_O_EXITKILL) != 0) return errno;
    checked(write(gate_.writer.get(), "", 1), "write");
    process_.wait();
    return 0;
  }

  /// Lets it spin for `rounds`, or until an overflow signal. Returns how many of those came.
  int64_t run(int64_t rounds) {
    *limit() = static_cast<double>(rounds);
    for (int64_t overflows = 0;;) {
      checked(ptrace(PTRACE_CONT, pid(), nullptr, 0), "PTRACE_CONT");
      const int status = process_.wait();
      if (!WIFSTOPPED(status)) throw std::runtime_error("the death of its traced child");
      if (WSTOPSIG(status) == SIGUSR1) return overflows;
      if (WSTOPSIG(status) != SIGIO) continue;
      ++overflows;
      *limit() = 0;
    }
  }

 private:
  volatile double* limit() const { return shared_.as<double>(); }

  Mapping shared_;
  Pipe gate_;
  ChildProcess process_;
};

Evidence measure(const Context& context) {
  // A program with file capabilities starts out untraceable, and so would its child.
  prctl(PR_SET_DUMPABLE, 1);
  Tracee tracee;
  Evidence evidence{.ptrace_errno = tracee.seize(),
                    .tally = InterruptTally::of(context.effort, tick_design(context)->skid_allowance_ticks)};
  if (evidence.ptrace_errno != 0) {
    const auto status = read_host_file(fmt::format("/proc/{}/status", tracee.pid()));
    evidence.already_traced = field_of(status.value_or(""), "TracerPid").value_or("0") != "0";
    return evidence;
  }
  Counter ticks = open_ticks(context, kEndlessPeriod, tracee.pid());
  ticks.signal_on_overflow(SIGIO, tracee.pid());
  evidence.loop = count_ticks(context, ticks, kSpin,
                              {.label = "A traced child's ticks",
                               .loop = [&](int64_t rounds) { tracee.run(rounds); },
                               .rounds = kRounds,
                               .repetitions = kRepetitions});
  for (int trial = 0; trial < kRepetitions && !evidence.tally.settled(); ++trial) {
    ticks.set_period(kRounds);
    Overflow overflow;
    overflow.reading.count = ticks.count([&] { overflow.signals = tracee.run(kGraceRounds); });
    evidence.tally.add(overflow, kRounds);
  }
  return evidence;
}

Finding judge(const Evidence& evidence, const Host& host) {
  if (evidence.already_traced)
    return inconclusive("already_traced", "A debugger or strace holds our children.");
  if (evidence.ptrace_errno != 0) {
    const auto scope = host.numeric_setting("ptrace_scope");
    return unavailable(
        "ptrace_denied",
        fmt::format("Tracing our own child fails with {}{}.", errno_name(evidence.ptrace_errno),
                    scope ? fmt::format("; ptrace_scope is {}", *scope) : ""));
  }
  Finding finding = combined({judge_exactness(evidence.loop),
                              judge_arrivals(evidence.tally, "a traced child's tick event")})
                        .value_or(pass("A traced child's ticks are exact, and its overflows stop it."));
  finding.trials = {evidence.loop.counts.size() + evidence.tally.trials(),
                    evidence.loop.inexact_runs() + evidence.tally.lost() + evidence.tally.early()};
  return finding;
}

extern const Probe declaration{
    .id = "traced_ticks",
    .question = "Do ticks and their interrupts work on a traced child, as rr uses them?",
    .how =
        "Seizes a child with ptrace and counts its loops from outside, with the overflow signal owned by its "
        "thread. Ten runs must be exact, and ten overflows must stop it.",
    .decides = Uses::rr,
    .needs = "tick_interrupts",
    .soaks = true,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::traced_ticks
