#include "probes/common/ticks.h"

namespace pmucheck::probes::cpuid_ticks {

struct Evidence {
  std::optional<LoopCounts> loop;
};
PMUCHECK_JSON(Evidence, loop)

Evidence measure([[maybe_unused]] const Context& context) {
#if defined(__x86_64__)
  Counter& ticks = own_ticks(context);
  return {count_ticks(context, ticks, kCpuidPairs,
                      {.label = "Ticks across CPUID",
                       .loop = cpuid_pairs,
                       .rounds = context.brief_or_full(5, 20),
                       .repetitions = context.brief_or_full(1, 5)})};
#else
  return {};
#endif
}

Finding judge(const Evidence& evidence, const Host&) {
  if (!evidence.loop) return not_applicable("Only x86 has CPUID.");
  const LoopCounts& loop = *evidence.loop;
  if (loop.counts.min() < loop.expected) {
    return fail("cpuid_hides_branches",
                fmt::format("A loop with {} branches among its CPUIDs counted as few as {}.", loop.expected,
                            loop.counts.min()));
  }
  return judge_exactness(loop).value_or(pass("Branches between CPUIDs are all counted."));
}

extern const Probe declaration{
    .id = "cpuid_ticks",
    .question = "Are branches between two nearby CPUIDs counted?",
    .how =
        "Counts a loop with a branch between each two CPUIDs, which a hypervisor may emulate in one exit. "
        "Every run must be exact.",
    .decides = Uses::rr,
    .needs = "exact_ticks",
    .scope = Scope::each_cpu,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::cpuid_ticks
