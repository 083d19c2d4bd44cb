#include "probes/common/overflow.h"
#include "probes/workloads/workloads.h"

namespace pmucheck::probes::software_clocks {

constexpr int64_t kPeriodNs = 50'000;
constexpr int64_t kRoundsBetweenReads = 50'000;
/// Without high-resolution timers a sample waits for the scheduler's tick.
constexpr int64_t kLongestRunNs = 50'000'000;
/// Stolen time passes on both clocks, so time alone does not show that the loop has had its chance.
constexpr int kFewestRuns = 200;

struct Clock {
  std::string name;
  int open_errno = 0;
  int64_t counted_ns = 0;
  bool sampled = false;
};
PMUCHECK_JSON(Clock, name, open_errno, counted_ns, sampled)

struct Evidence {
  std::vector<Clock> clocks;
};
PMUCHECK_JSON(Evidence, clocks)

Clock try_clock(perf_sw_ids id, const char* name) {
  const Event event = software_event(id, name).sampling(kPeriodNs);
  Clock clock{name, perf_call_is_fatal() ? EPERM : Counter::refusal_of(event)};
  if (clock.open_errno != 0) return clock;
  const Counter counter(event);
  Ring ring(counter);
  Reading reading;
  for (int run = 0; !clock.sampled && (run < kFewestRuns || reading.enabled_ns < kLongestRunNs); ++run) {
    counter.run([] { count_down(kRoundsBetweenReads); });
    reading = counter.read().value_or(Reading{.enabled_ns = kLongestRunNs});
    clock.counted_ns = reading.count;
    clock.sampled = !ring.drain().samples.empty();
  }
  return clock;
}

Evidence measure(const Context&) {
  return {
      {try_clock(PERF_COUNT_SW_TASK_CLOCK, "task-clock"), try_clock(PERF_COUNT_SW_CPU_CLOCK, "cpu-clock")}};
}

Finding judge(const Evidence& evidence, const Host&) {
  for (const Clock& clock : evidence.clocks) {
    if (clock.open_errno != 0)
      return not_applicable(fmt::format("{} fails with {}.", clock.name, errno_name(clock.open_errno)));
    if (clock.counted_ns <= 0) return fail("reads_zero", fmt::format("{} reads zero.", clock.name));
    if (!clock.sampled)
      return fail("no_interrupt", fmt::format("{} counts, but gives no samples.", clock.name));
  }
  Finding finding = pass("task-clock and cpu-clock count and sample.");
  finding.headline = "software clocks (perf record -e cpu-clock)";
  return finding;
}

extern const Probe declaration{
    .id = "software_clocks",
    .question = "Do the software clocks, which need no PMU, count and sample?",
    .how =
        "Runs a loop under task-clock and cpu-clock until each has counted and given a sample, for up to 50 "
        "ms or 10 million rounds, whichever is longer.",
    .scope = Scope::once,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::software_clocks
