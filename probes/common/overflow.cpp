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
  Histogram overheads;
  for (int run = context.brief_or_full(1, 3); run > 0; --run) {
    const Reading reading = trial(kEndlessPeriod, 1).reading;
    if (reading.possible()) overheads.add(reading.count);
  }
  overhead_ = overheads.median();
}

Overflow OverflowTrials::trial(int64_t period, int64_t max_rounds) {
  Overflow overflow = arm_and_spin(period, max_rounds);
  // From Linux 6.10 any record that crosses the ring's watermark signals, even the one that ends throttling.
  const bool false_signal =
      overflow.signals > 0 && overflow.records.unthrottled && overflow.records.samples.empty();
  return false_signal ? arm_and_spin(period, max_rounds) : overflow;
}

Overflow OverflowTrials::arm_and_spin(int64_t period, int64_t max_rounds) {
  if (const int error = counter_.set_period(period)) throw Obstacle{counter_.name(), "open_sampling", error};
  spin_limit = static_cast<double>(max_rounds);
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

void OverflowTrials::run(InterruptTally& tally, int64_t trials, PeriodRange periods,
                         const std::function<void(const Overflow&)>& observe) {
  // Spreads the periods evenly, in an order that no fault is likely to keep step with.
  constexpr int64_t kPrimeStride = 7919;
  // A PMU that leaks the kernel counts its own interrupt handler, and a short period would then storm.
  const int64_t least = std::max(periods.least, 10 * overhead_);
  for (int64_t done = 0; done < trials; ++done) {
    const int64_t period = least + done * kPrimeStride % (periods.most - periods.least);
    const Overflow overflow = trial(period, kGraceRounds);
    tally.add(overflow, period);
    observe(overflow);
    const bool on_time = overflow.signals > 0 && overflow.reading.count - period <= tally.allowance;
    if (!on_time && tally.settled()) return;
  }
}

void InterruptTally::add(const Overflow& overflow, int64_t period) {
  const int64_t beyond_period = overflow.reading.count - period;
  throttled += overflow.records.throttled ? 1 : 0;
  if (overflow.signals > 0) {
    // Rounding keeps the evidence small. It is upwards, and finer than 1% of the allowance.
    const int64_t grain = std::max<int64_t>(allowance / 100, 1);
    lateness.add(beyond_period > 0 ? (beyond_period + grain - 1) / grain * grain : beyond_period);
  } else if (beyond_period >= 0 && !overflow.records.throttled) {
    ++silent;
  } else {
    ++unreached;
    zero += overflow.reading.count == 0 ? 1 : 0;
  }
}

int64_t InterruptTally::early() const {
  // Interrupts add a few far branches to a raw count, which a minus-ticks event then takes off again.
  constexpr int64_t kEarlySlack = 16;
  return arrived() - lateness.count_above(-kEarlySlack - 1);
}

int64_t InterruptTally::overdue_after() const {
  // Even a long skid keeps all its interrupts within a small factor of each other.
  constexpr int64_t kOverdueFactor = 20;
  return kOverdueFactor * std::max(allowance, lateness.quantile(0.25));
}

Histogram InterruptTally::skid() const {
  return {{lateness.tallies.begin(), lateness.tallies.upper_bound(overdue_after())}};
}

std::optional<Finding> judge_arrivals(const InterruptTally& tally, std::string_view event) {
  if (tally.arrived() == 0 && tally.lost() > 0) {
    return fail("no_interrupt",
                fmt::format("The {} count passed its period in {} trials, and no interrupt came.", event,
                            tally.lost()));
  }
  if (tally.confirms(tally.lost())) {
    return fail(
        "lost_interrupt",
        fmt::format(
            "{} of {} overflows of {} raised no interrupt in the next {} loops, or only once a context "
            "switch had armed the counter again. Throttling is not the reason.",
            tally.lost(), with_commas(tally.trials()), event, with_commas(kGraceRounds)));
  }
  if (tally.confirms(tally.early())) {
    return fail("early_interrupt", fmt::format("{} of {} interrupts came before {} reached its period.",
                                               tally.early(), with_commas(tally.trials()), event));
  }
  if (tally.zero > 0) return fail("reads_zero", fmt::format("Armed to overflow, {} counts nothing.", event));
  if (tally.arrived() <= tally.unreached) {
    return fail("undercount", fmt::format("{} did not reach a short period in {} loops.", event,
                                          with_commas(kGraceRounds)));
  }
  return std::nullopt;
}

Records sample_spin(const Event& event, int64_t rounds) {
  const Counter counter(event);
  Ring ring(counter, 2);
  const auto limit = static_cast<double>(rounds);
  counter.run([&] { spin(&limit); });
  return ring.drain();
}

bool is_inside_spin(uint64_t address) {
  return address >= reinterpret_cast<uintptr_t>(&spin) && address < reinterpret_cast<uintptr_t>(spin_end);
}

}  // namespace pmucheck
