#include "probes/common/ticks.h"

namespace pmucheck {
NLOHMANN_JSON_SERIALIZE_ENUM(RrSupport, {{RrSupport::unknown, "unknown"},
                                         {RrSupport::yes, "yes"},
                                         {RrSupport::misidentified, "misidentified"},
                                         {RrSupport::rejected, "rejected"}})
}

namespace pmucheck::probes::tick_event {

struct Evidence {
  std::string cpu;
  RrSupport rr_support = RrSupport::unknown;
  bool by_experiment = false;
  std::string rr_name;
  std::optional<LoopCounts> loop;  ///< Absent if there is no encoding to try.
};
PMUCHECK_JSON(Evidence, cpu, rr_support, by_experiment, rr_name, loop)

Evidence measure(const Context& context) {
  const Microarchitecture* entry = context.identity.entry;
  Evidence evidence{context.core.microarchitecture,
                    entry != nullptr ? entry->rr_support : RrSupport::unknown};
  const CoreDesign* design = evidence.rr_support == RrSupport::rejected ? nullptr : tick_design(context);
  if (design == nullptr) return evidence;
  evidence.by_experiment = entry == nullptr || entry->design != design;
  evidence.rr_name = design->rr_name;
  Counter ticks = open_ticks(context);
  evidence.loop = count_loop_or_longer(ticks, {.loop = branch_mix,
                                               .per_round = ticks_in(kBranchMix, design->semantics),
                                               .rounds = 2000,
                                               .repetitions = 5});
  return evidence;
}

Finding judge(const Evidence& evidence, const Host&) {
  if (!evidence.loop)
    return unavailable("cpu_unsupported", fmt::format("rr has no tick event for {}.", evidence.cpu));
  const LoopCounts& loop = *evidence.loop;
  if (auto failure = judge_median(loop)) {
    if (evidence.by_experiment) failure->summary.insert(0, "No known encoding is right. The closest is ");
    return *failure;
  }
  const auto summary = fmt::format("{} counts the known loop rightly on {}{}.", loop.label, evidence.cpu,
                                   evidence.by_experiment ? ", as found by experiment" : "");
  if (evidence.rr_support == RrSupport::yes) return pass(summary);
  if (evidence.rr_name.empty())
    return unavailable("cpu_unsupported", summary + " No entry of rr's uses that event.");
  const bool misidentified = evidence.rr_support == RrSupport::misidentified;
  Finding finding = warn("cpu_unknown",
                         summary + (misidentified ? " rr takes this CPU for another, and picks a wrong event."
                                                  : " rr's table lacks this CPU."));
  finding.advice =
      fmt::format("Run: rr --microarch '{}' record PROGRAM, and the same for replay.", evidence.rr_name);
  return finding;
}

extern const Probe declaration{
    .id = "tick_event",
    .question = "Which event gives rr its ticks, and does rr know that?",
    .how =
        "Takes the event from the CPU table or, for a part that is not in it, tries the vendor's known "
        "encodings on a loop in which each class of branch has a different count. The median must be within "
        "1%.",
    .decides = Uses::rr,
    .needs = "perf_access",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::tick_event
