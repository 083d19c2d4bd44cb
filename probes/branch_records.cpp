#include "probes/common/overflow.h"
#include "probes/host/system_error.h"

namespace pmucheck::probes::branch_records {

constexpr int64_t kPeriod = 100'000;
constexpr int64_t kRounds = 10 * kPeriod;
/// The records of a sample may begin before the loop, or end in the interrupt.
constexpr double kShareInside = 0.5;

struct Evidence {
  int open_errno = 0;
  int64_t records = 0;
  int64_t inside = 0;
};
PMUCHECK_JSON(Evidence, open_errno, records, inside)

Evidence measure(const Context& context) {
  Event event = context.generic(PERF_COUNT_HW_CPU_CYCLES).sampling(kPeriod);
  event.attributes.sample_type = PERF_SAMPLE_BRANCH_STACK;
  event.attributes.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY;
  Evidence evidence{Counter::refusal_of(event)};
  if (evidence.open_errno != 0) return evidence;
  // A sample is a number of records, then the source, the target and the flags of each.
  for (const auto& words : sample_spin(event, kRounds).samples) {
    for (size_t source = 1; source + 2 < words.size(); source += 3) {
      ++evidence.records;
      evidence.inside += is_inside_spin(words[source]) && is_inside_spin(words[source + 1]) ? 1 : 0;
    }
  }
  return evidence;
}

Finding judge(const Evidence& evidence, const Host&) {
  if (evidence.open_errno != 0) {
    return not_applicable(
        fmt::format("Branch records are not offered ({}).", errno_name(evidence.open_errno)));
  }
  if (evidence.records == 0)
    return not_applicable("The event opens, but its samples hold no branch records.");
  const auto summary = fmt::format("{} of {} branch records hold the known loop's addresses.",
                                   evidence.inside, evidence.records);
  return static_cast<double>(evidence.inside) >= kShareInside * static_cast<double>(evidence.records)
             ? pass(summary)
             : warn(summary);
}

extern const Probe declaration{
    .id = "branch_records",
    .question = "Do branch records hold the addresses of a known loop?",
    .how = "Samples cycles with a branch stack. Half the records must have both ends inside the loop.",
    .informs = Uses::sampling,
    .needs = "overflow_samples",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::branch_records
