#include <linux/futex.h>
#include <sys/syscall.h>

#include <atomic>
#include <thread>

#include "pmucheck/timer/host.h"
#include "pmucheck/timer/reads.h"
#include "probes/host/affinity.h"
#include "probes/probe.h"
#include "probes/workloads/workloads.h"
#include "reports/text_utils.h"

namespace pmucheck::probes::timer_sync {

using namespace std::chrono_literals;

constexpr int64_t kRoundTrips = 50;
/// Any round trip bounds the offset; more only tighten the bound. A busy host gets this long for them.
constexpr auto kPatience = 20ms;
constexpr int64_t kFewestRoundTrips = 5;
/// Some tens of microseconds, after which the other side is unlikely to be running.
constexpr int kSpinsBeforeSleep = 2000;

/// Stamps passed between the first CPU and another.
struct Exchange {
  int cpu = 0;
  int64_t round_trips = 0;
  /// The least that each side's reading exceeded the stamp that it had just been handed.
  int64_t least_ticks_out = INT64_MAX;
  int64_t least_ticks_back = INT64_MAX;
  bool repeated = false;  ///< A first exchange ran backwards, and this is the stricter second one.

  int64_t backwards_ticks() const { return -std::min(least_ticks_out, least_ticks_back); }
};
PMUCHECK_JSON(Exchange, cpu, round_trips, least_ticks_out, least_ticks_back, repeated)

struct Evidence {
  int first_cpu = 0;
  std::vector<Exchange> exchanges;
};
PMUCHECK_JSON(Evidence, first_cpu, exchanges)

/// Shared between two threads, which write to it in strict turns.
struct alignas(128) Baton {
  enum Side : int { prober, echo };
  std::atomic<int> holder = prober;
  std::atomic<int> sleepers = 0;
  uint64_t stamp = 0;
  std::atomic<bool> distrust_fences = false;

  /// Waits for the baton, and reads the timer on receiving it.
  uint64_t await(Side side) {
    for (int spins = 0; holder != side; ++spins) {
      relax();
      if (spins < kSpinsBeforeSleep) continue;
      ++sleepers;
      syscall(SYS_futex, &holder, FUTEX_WAIT_PRIVATE, 1 - side, nullptr);
      --sleepers;
    }
    // The read must not run ahead of the load that saw the baton. Emulators, and AMD guests of a host that
    // has not made lfence wait, drop the fence; a system call always orders, at the cost of a looser bound.
    if (distrust_fences) syscall(SYS_getppid);
    return timer::read_ordered();
  }

  void hand_to(Side side) {
    holder = side;
    if (sleepers > 0) syscall(SYS_futex, &holder, FUTEX_WAKE_PRIVATE, 1);
  }
};

Exchange exchange_stamps(Baton& baton, Exchange exchange) {
  baton.distrust_fences = exchange.repeated;
  const auto give_up = timer::monotonic_raw_by_system_call() + kPatience;
  while (exchange.round_trips < kFewestRoundTrips ||
         (exchange.round_trips < kRoundTrips && timer::monotonic_raw_by_system_call() < give_up)) {
    const uint64_t sent = timer::read_ordered();
    baton.hand_to(Baton::echo);
    const uint64_t returned = baton.await(Baton::prober);
    exchange.least_ticks_out = std::min(exchange.least_ticks_out, static_cast<int64_t>(baton.stamp - sent));
    exchange.least_ticks_back =
        std::min(exchange.least_ticks_back, static_cast<int64_t>(returned - baton.stamp));
    ++exchange.round_trips;
  }
  return exchange;
}

Evidence measure(const Context& context) {
  Evidence evidence{context.cpu};
  const CpuSet others = context.host.cpus - CpuSet{context.cpu};
  if (others.empty()) return evidence;
  Baton baton;
  // The echo inherits this, and stays.
  run_on({context.cpu});
  const std::jthread echo([&](const std::stop_token& stop) {
    const std::stop_callback end_the_wait(stop, [&] { baton.hand_to(Baton::echo); });
    while (!stop.stop_requested()) {
      baton.stamp = baton.await(Baton::echo);
      baton.hand_to(Baton::prober);
    }
  });
  for (const int cpu : others) {
    run_on({cpu});
    Exchange exchange = exchange_stamps(baton, {cpu});
    if (exchange.backwards_ticks() > 0) exchange = exchange_stamps(baton, {.cpu = cpu, .repeated = true});
    evidence.exchanges.push_back(exchange);
  }
  return evidence;
}

/// The smaller side of the divide, which is the first CPU's if most of the others share one offset from it.
CpuSet odd_ones_out(const Evidence& evidence, const CpuSet& skewed) {
  CpuSet with_the_first{evidence.first_cpu};
  int64_t least_out = INT64_MAX;
  int64_t least_back = INT64_MAX;
  for (const Exchange& exchange : evidence.exchanges) {
    if (!skewed.contains(exchange.cpu)) {
      with_the_first.insert(exchange.cpu);
      continue;
    }
    least_out = std::min(least_out, exchange.least_ticks_out);
    least_back = std::min(least_back, exchange.least_ticks_back);
  }
  // An exchange puts the offset between -least_ticks_out and least_ticks_back.
  const bool one_offset_fits_all = -least_out <= least_back;
  return one_offset_fits_all && with_the_first.size() < skewed.size() ? with_the_first : skewed;
}

Finding judge(const Evidence& evidence, const Host&) {
  if (evidence.exchanges.empty()) return not_applicable("This run has only one CPU.");
  CpuSet skewed;
  std::string example;
  int64_t bound_ticks = 0;
  for (const Exchange& exchange : evidence.exchanges) {
    bound_ticks = std::max({bound_ticks, exchange.least_ticks_out, exchange.least_ticks_back});
    if (exchange.backwards_ticks() <= 0) continue;
    skewed.insert(exchange.cpu);
    example = fmt::format("CPU {}'s timer is at least {} ticks {} CPU {}'s.", exchange.cpu,
                          with_commas(exchange.backwards_ticks()),
                          exchange.least_ticks_out < 0 ? "ahead of" : "behind", evidence.first_cpu);
  }
  if (!skewed.empty()) {
    Finding finding = fail("tsc_skew", example);
    finding.cpus = odd_ones_out(evidence, skewed);
    return finding;
  }
  const auto bound = fmt::format("Any offset between CPUs is below {} ticks.", with_commas(bound_ticks));
  Finding finding = std::ranges::any_of(evidence.exchanges, &Exchange::repeated)
                        ? warn(bound +
                               " Stamps ran backwards unless a system call came before each read, so fences "
                               "may not order it.")
                        : pass(bound + " No stamp ran backwards.");
  finding.figures["offset_bound_ticks"] = {static_cast<double>(bound_ticks)};
  return finding;
}

extern const Probe declaration{
    .id = "timer_sync",
    .question = "Is the timer in step across CPUs?",
    .how =
        "Passes fenced stamps between the first CPU and each other one in strict turns, 50 times each way (5 "
        "at least on a busy host). None may arrive before it was sent; one that does is confirmed with a "
        "system call in place of the fence. The quickest handover bounds the offset.",
    .decides = Uses::timing,
    .needs = "timer_read",
    .scope = Scope::once,
    .method = method_of<measure, judge>(),
};

}  // namespace pmucheck::probes::timer_sync
