#include "probes/common/overflow.h"

#include <sys/syscall.h>

#include "probes/workloads/workloads.h"
#include "reports/text_utils.h"

namespace pmucheck {

OverflowTrials::OverflowTrials(const Context& context, Counter counter)
    : counter_(std::move(counter)), ring_(counter_), handler_(SIGIO, stop_spin) {
  counter_.signal_on_overflow(SIGIO, gettid());
  if (const auto peer = context.peer(); peer && context.effort == Effort::soak) {
    hops_ = {CpuMask({*peer}), CpuMask({context.cpu})};
  }
}

Overflow OverflowTrials::trial(int64_t period, int64_t max_rounds) {
  if (const int error = counter_.set_period(period)) throw Obstacle{counter_.name(), "open_sampling", error};
  spin_limit = max_rounds;
  spin_signals = 0;
  const CpuMask* hop = hops_.empty() ? nullptr : &hops_[trials_++ % hops_.size()];
  Overflow overflow;
  counter_.run([&] {
    if (hop != nullptr) syscall(SYS_sched_setaffinity, 0, hop->size_bytes(), hop->data());
    overflow.rounds = spin(&spin_limit);
  });
  overflow.signals = spin_signals;
  overflow.reading = counter_.advance();
  overflow.readable = ring_.readable();
  overflow.records = ring_.drain();
  return overflow;
}

void InterruptTally::add(const Overflow& overflow, int64_t period) {
  // Interrupts add a few far branches to a raw count, which a minus-ticks event then takes off again.
  constexpr int64_t kEarlySlack = 16;
  throttled += overflow.records.throttled ? 1 : 0;
  if (overflow.signals > 0) {
    ++arrived;
    early += overflow.reading.count < period - kEarlySlack ? 1 : 0;
  } else if (overflow.reading.count >= period && !overflow.records.throttled) {
    ++lost;
  } else {
    ++unreached;
  }
}

std::optional<Finding> judge_arrivals(const InterruptTally& tally, std::string_view event) {
  if (tally.arrived == 0 && tally.lost > 0) {
    return fail("no_interrupt",
                fmt::format("The {} count passed its period in {} trials, and no interrupt came.", event,
                            tally.lost));
  }
  if (tally.confirms(tally.lost)) {
    return fail("lost_interrupt",
                fmt::format("{} of {} overflows of {} raised no interrupt in the next {} loops, with no "
                            "throttling.",
                            tally.lost, with_commas(tally.trials()), event, with_commas(kGraceRounds)));
  }
  if (tally.confirms(tally.early)) {
    return fail("early_interrupt", fmt::format("{} of {} interrupts came before {} reached its period.",
                                               tally.early, with_commas(tally.trials()), event));
  }
  if (tally.arrived <= tally.unreached) {
    return fail("undercount", fmt::format("{} did not reach a short period in {} loops.", event,
                                          with_commas(kGraceRounds)));
  }
  return std::nullopt;
}

Records sample_spin(const Event& event, int64_t rounds) {
  const Counter counter(event);
  Ring ring(counter, 2);
  counter.run([&] { spin(&rounds); });
  return ring.drain();
}

bool is_inside_spin(uint64_t address) {
  return address >= reinterpret_cast<uintptr_t>(&spin) && address < reinterpret_cast<uintptr_t>(spin_end);
}

}  // namespace pmucheck
