#include <sys/syscall.h>

#include "probes/common/known_loop.h"
#include "probes/workloads/workloads.h"

namespace pmucheck::probes::mode_filter {

/// A round's two system calls run hundreds of instructions and dozens of branches in the kernel. A sound
/// filter adds only the far branches of the calls themselves: four to the loop's one.
constexpr double kLeakedPerRound = 12;

struct Filtered {
  LoopCounts plain;
  LoopCounts calling;
  int64_t calling_rounds = 0;
};
PMUCHECK_JSON(Filtered, plain, calling, calling_rounds)

struct Evidence {
  std::vector<Filtered> user_only;
  std::optional<LoopCounts> kernel_only;  ///< Over a user-mode loop. Absent without the permission.
};
PMUCHECK_JSON(Evidence, user_only, kernel_only)

void call_kernel(int64_t rounds) {
  static constexpr std::array<SystemCall, 2> kCalls{{{SYS_getppid}, {SYS_getppid}}};
  char touched = 0;
  system_call_pairs(rounds, &kCalls, &touched);
}

Evidence measure(const Context& context) {
  const int repetitions = context.brief_or_full(1, 5);
  const int64_t calling_rounds = context.brief_or_full(10, 100);
  const auto plain_plan = [&](int64_t per_round) {
    return LoopPlan{.loop = count_down, .per_round = per_round, .rounds = 10'000, .repetitions = repetitions};
  };
  Evidence evidence;
  // On Intel these two land on a fixed and a general counter, whose filters are separate.
  auto& counters = context.equipment.get([&] {
    return std::array{Counter::if_offered(context.generic(PERF_COUNT_HW_INSTRUCTIONS)),
                      Counter::if_offered(context.generic(PERF_COUNT_HW_BRANCH_INSTRUCTIONS))};
  });
  for (const bool branches : {false, true}) {
    auto& counter = counters[branches ? 1 : 0];
    if (!counter) continue;
    const auto share = [&](const RoundCounts& round) {
      return branches ? round.branches() : round.instructions;
    };
    evidence.user_only.push_back(
        {count_loop_or_longer(*counter, plain_plan(share(kCountDown))),
         count_loop(*counter, {{}, call_kernel, share(kSystemCallPairs), calling_rounds, repetitions}),
         calling_rounds});
    if (context.effort == Effort::brief) return evidence;
  }
  Event kernel_only = context.generic(PERF_COUNT_HW_INSTRUCTIONS);
  kernel_only.attributes.exclude_kernel = 0;
  kernel_only.attributes.exclude_user = 1;
  if (Counter::refusal_of(kernel_only) == 0) {
    Counter counter(kernel_only);
    evidence.kernel_only = count_loop(counter, plain_plan(kCountDown.instructions));
  }
  return evidence;
}

Finding judge(const Evidence& evidence, const Host&) {
  bool any_counts = false;
  for (const auto& [plain, calling, calling_rounds] : evidence.user_only) {
    if (plain.counts.median() <= 0) continue;
    any_counts = true;
    // Dividing by the plain loop's scale keeps a counter that is merely off from looking like a leak.
    const double scaled = static_cast<double>(calling.counts.median()) / (1 + plain.error());
    const double leaked =
        (scaled - static_cast<double>(calling.expected)) / static_cast<double>(calling_rounds);
    if (leaked > kLeakedPerRound && plain.error() > -0.9) {
      return fail("kernel_leak", fmt::format("Each system call adds {:.0f} {} to a user-only count.",
                                             leaked / 2, calling.label));
    }
  }
  if (!any_counts) return fail("reads_zero", "User-only instructions and branches both read zero.");
  const std::string summary = "User-only events leave out the kernel.";
  if (!evidence.kernel_only) return pass(summary + " This user may not count in the kernel.");
  if (evidence.kernel_only->error() > -0.5)
    return warn(summary + " Kernel-only events also count user mode.");
  return pass(summary + " Kernel-only events leave out user mode.");
}

extern const Probe declaration{
    .id = "mode_filter",
    .question = "Do user-only events leave out the kernel?",
    .how =
        "Counts a loop of system calls, corrected by a plain loop's scale. More than 6 extra events a call "
        "is a leak. Where permitted, a kernel-only event must also ignore a user-mode loop, which only "
        "warns.",
    .decides = Uses::counting | Uses::rr,
    .needs = "perf_access",
    .scope = Scope::each_cpu,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::mode_filter
