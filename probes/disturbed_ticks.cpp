#include <sys/syscall.h>

#include "probes/common/disturbances.h"
#include "probes/common/ticks.h"
#include "probes/host/mapping.h"
#include "probes/host/signals.h"

namespace pmucheck::probes::disturbed_ticks {

constexpr int kRepetitions = 5;

struct Evidence {
  std::vector<LoopCounts> loops;
};
PMUCHECK_JSON(Evidence, loops)

Evidence measure(const Context& context) {
  Counter& ticks = own_ticks(context);
  Evidence evidence;
  const auto count = [&](const char* label, int64_t rounds, std::function<void(int64_t)> loop) {
    LoopCounts counts =
        count_ticks(context, ticks, kSystemCallPairs,
                    {.label = label, .loop = std::move(loop), .rounds = rounds, .repetitions = kRepetitions});
    // Whether entering the kernel is a branch is the implementation's choice, which only has to be steady.
    if (tick_design(context)->semantics != TickSemantics::conditional)
      counts.expected = counts.counts.median();
    evidence.loops.push_back(std::move(counts));
  };
  const Mapping page = Mapping::anonymous(page_bytes());
  const auto calling = [&](const SystemCall& call) {
    return [&page, calls = std::array{call, SystemCall{SYS_getppid}}](int64_t rounds) {
      system_call_pairs(rounds, &calls, page.as<void>());
    };
  };
  count("system calls", 100, calling({SYS_getppid}));
  const ScopedHandler handler(SIGUSR1, stop_spin);
  count("signals", 20, calling({SYS_tgkill, {getpid(), gettid(), SIGUSR1}}));
  count("page faults", 20,
        calling({SYS_madvise,
                 {reinterpret_cast<long>(page.as<void>()), static_cast<long>(page.bytes()), MADV_DONTNEED}}));
  EchoPartner partner(100);
  count("context switches", 10, [&](int64_t rounds) { partner.exchange(rounds); });
  if (const auto peer = context.peer()) {
    const CpuMask away({*peer});
    const CpuMask home({context.cpu});
    count("migrations", 2, [&](int64_t rounds) { migrate_and_return(rounds, away, home); });
  }
  return evidence;
}

Finding judge_loops(const std::vector<LoopCounts>& loops) {
  std::vector<std::string> labels;
  for (const LoopCounts& loop : loops) {
    if (auto failure = judge_exactness(loop)) {
      failure->summary.insert(0, "Ticks across ");
      return *failure;
    }
    labels.push_back(loop.label);
  }
  return pass(fmt::format("Ticks are exact across {}.", fmt::join(labels, ", ")));
}

Finding judge(const Evidence& evidence, const Host&) {
  Finding finding = judge_loops(evidence.loops);
  finding.trials = exactness_trials(evidence.loops);
  return finding;
}

extern const Probe declaration{
    .id = "disturbed_ticks",
    .question = "Do ticks stay exact when the kernel steps in?",
    .how =
        "Counts loops of system calls, signals, page faults, context switches and migrations, five times "
        "each. Conditional branches must match the known count; other kinds of tick must repeat exactly.",
    .decides = Uses::rr,
    .needs = "exact_ticks",
    .soaks = true,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::disturbed_ticks
