#include "probes/common/overflow.h"
#include "probes/workloads/workloads.h"

namespace pmucheck::probes::ioc_period {

/// Well above every minimum period and any sound skid.
constexpr int64_t kPeriod = 40'000;
/// Fewer than the kernel lets through in one tick, even at its lowest usual rate limit.
constexpr int64_t kPeriodsPerRun = 3;
/// A lost interrupt looks like an ignored period, but only once.
constexpr int kAttempts = 3;

struct Run {
  int64_t count = 0;
  int64_t samples = 0;
  bool readable = false;
  bool throttled = false;

  bool overflowed() const { return samples > 0 && readable; }
};
PMUCHECK_JSON(Run, count, samples, readable, throttled)

struct Evidence {
  std::optional<int64_t> minimum_period;
  Run control;  ///< With the endless period and no ioctl.
  Run set_while_enabled;
  Run set_while_disabled;
  std::optional<Run> short_from_the_start;  ///< Only if the ioctl gave no sample.
};
PMUCHECK_JSON(Evidence, minimum_period, control, set_while_enabled, set_while_disabled, short_from_the_start)

enum class Change { none, while_enabled, while_disabled };

/// Runs for several periods. If `await_sample`, goes on for a grace period until one arrives.
Run run_once(const Event& event, Change change, bool await_sample) {
  constexpr int64_t kRoundsBetweenReads = 5000;
  const Counter counter(event);
  Ring ring(counter);
  if (change == Change::while_disabled) counter.set_period(kPeriod);
  Run run;
  counter.run([&] {
    if (change == Change::while_enabled) counter.set_period(kPeriod);
    for (int64_t rounds = 0; rounds < kGraceRounds; rounds += kRoundsBetweenReads) {
      count_down(kRoundsBetweenReads);
      const auto reading = counter.read();
      if (!reading) throw Obstacle{event.name, "schedule"};
      run.count = reading->count;
      run.readable = run.readable || ring.readable();
      if (run.count > kPeriodsPerRun * kPeriod + kPeriod / 2 && (run.readable || !await_sample)) break;
    }
  });
  const Records records = ring.drain();
  run.samples = std::ssize(records.samples);
  run.throttled = records.throttled;
  return run;
}

Run run_until_sampled(const Event& event, Change change) {
  Run run;
  for (int attempt = 0; attempt < kAttempts && !run.overflowed(); ++attempt)
    run = run_once(event, change, true);
  return run;
}

Evidence measure(const Context& context) {
  Evidence evidence;
  Event event = context.generic(PERF_COUNT_HW_CPU_CYCLES).sampling(kEndlessPeriod);
  evidence.control = run_once(event, Change::none, false);
  if (evidence.control.count == 0) {
    // The ioctl is the same for every event, and rr has no need of cycles.
    event = context.generic(PERF_COUNT_HW_INSTRUCTIONS).sampling(kEndlessPeriod);
    evidence.control = run_once(event, Change::none, false);
  }
  // A stray counter write can cause one false overflow.
  if (evidence.control.samples > 0) evidence.control = run_once(event, Change::none, false);
  if (evidence.control.count < kPeriod) return evidence;

  const Counter idle(event);
  for (const int64_t period : {int64_t{1}, int64_t{32}, int64_t{128}, kPeriod}) {
    if (!evidence.minimum_period && idle.set_period(period) == 0) evidence.minimum_period = period;
  }
  evidence.set_while_enabled = run_until_sampled(event, Change::while_enabled);
  evidence.set_while_disabled = run_until_sampled(event, Change::while_disabled);
  if (!evidence.set_while_enabled.overflowed() || !evidence.set_while_disabled.overflowed()) {
    evidence.short_from_the_start = run_until_sampled(event.sampling(kPeriod), Change::none);
  }
  return evidence;
}

Finding judge(const Evidence& evidence, const Host&) {
  const Run& control = evidence.control;
  if (control.count == 0) return fail("reads_zero", "Neither cycles nor instructions count.");
  if (control.count < kPeriod)
    return fail("undercount", fmt::format("A long loop counted only {}.", control.count));
  if (control.samples > 0 || control.readable)
    return fail("early_interrupt", "An endless period overflowed.");
  if (evidence.short_from_the_start && !evidence.short_from_the_start->overflowed()) {
    return fail("no_interrupt",
                "The count passes its period, and no sample comes, with or without the ioctl.");
  }
  const Run& enabled = evidence.set_while_enabled;
  const Run& disabled = evidence.set_while_disabled;
  if (!enabled.overflowed() || !disabled.overflowed()) {
    return fail("period_ignored",
                fmt::format("A period set while the event is {} gives no sample; one given at open does.",
                            enabled.overflowed() ? "disabled" : "enabled"));
  }
  const auto summary = fmt::format(
      "A new period applies at once: {} samples in {} periods if set while enabled, {} in {} while disabled, "
      "and none without it.",
      enabled.samples, enabled.count / kPeriod, disabled.samples, disabled.count / kPeriod);
  const auto near = [](const Run& run) {
    return run.throttled || std::abs(run.samples - run.count / kPeriod) <= 1;
  };
  Finding finding = near(enabled) && near(disabled) ? pass(summary) : warn(summary);
  if (evidence.minimum_period)
    finding.figures["minimum_period"] = {static_cast<double>(*evidence.minimum_period)};
  return finding;
}

extern const Probe declaration{
    .id = "ioc_period",
    .question = "Does PERF_EVENT_IOC_PERIOD take effect at once?",
    .how =
        "Maps a ring buffer, since poll reports POLLHUP without one. A control run with an endless period "
        "must give no sample. After the ioctl, made while enabled and while disabled, POLLIN and a sample "
        "must follow. If they do not, a short initial period tells an ignored ioctl from a missing "
        "interrupt.",
    .decides = Uses::sampling | Uses::rr,
    .needs = "perf_access",
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::ioc_period
