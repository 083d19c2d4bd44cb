#include "probes/common/overflow.h"
#include "probes/workloads/workloads.h"

namespace pmucheck::probes::precise_ip {

constexpr int64_t kPeriod = 50'000;
constexpr int64_t kRounds = 10 * kPeriod;

struct Level {
  int precise_ip = 0;
  int open_errno = 0;
  int64_t samples_inside = 0;
};
PMUCHECK_JSON(Level, precise_ip, open_errno, samples_inside)

struct Evidence {
  std::vector<Level> levels;  ///< From the highest down to the first that delivers.
};
PMUCHECK_JSON(Evidence, levels)

Evidence measure(const Context& context) {
  Evidence evidence;
  for (int precise_ip = kOnX86 ? 3 : 0; precise_ip > 0; --precise_ip) {
    Event event = context.generic(PERF_COUNT_HW_CPU_CYCLES).sampling(kPeriod);
    event.attributes.precise_ip = precise_ip & 3;
    // AMD serves precise events with IBS, which takes no filters.
    if (context.identity.vendor == Vendor::amd && Counter::refusal_of(event) != 0) {
      event.attributes.exclude_kernel = event.attributes.exclude_hv = event.attributes.exclude_guest = 0;
    }
    Level& level = evidence.levels.emplace_back(Level{precise_ip, Counter::refusal_of(event)});
    if (level.open_errno != 0) continue;
    for (const auto& sample : sample_spin(event, kRounds).samples)
      level.samples_inside += is_inside_spin(sample.front()) ? 1 : 0;
    if (level.samples_inside > 0) break;
  }
  return evidence;
}

Finding judge(const Evidence& evidence, const Host& host) {
  const auto delivering = std::ranges::find_if(evidence.levels, &Level::samples_inside);
  const bool any_opens = std::ranges::count(evidence.levels, 0, &Level::open_errno) > 0;
  if (host.arch == "aarch64") return not_applicable("Arm's PMU accepts precise_ip and ignores it.");
  if (delivering == evidence.levels.end()) {
    return any_opens ? warn("Precise events open, but deliver no samples.")
                     : not_applicable("No precise_ip above 0 is offered.");
  }
  Finding finding =
      pass(fmt::format("precise_ip {} is the highest that delivers samples.", delivering->precise_ip));
  finding.figures["highest_precise_ip"] = {.value = static_cast<double>(delivering->precise_ip),
                                           .gate = Gate::drop};
  return finding;
}

extern const Probe declaration{
    .id = "precise_ip",
    .question = "What is the highest precise_ip that really delivers samples?",
    .how = "Samples cycles at each level from 3 down, until samples land inside the loop.",
    .informs = Uses::sampling,
    .needs = "overflow_samples",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::precise_ip
