// timer_cases CASE [ARGUMENT...]: one check of the timer library, for a host in the lab. Exits 0 if it holds.

#include <pmucheck/timer.h>
#include <sched.h>
#include <sys/prctl.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <system_error>

#include "suites/self/timer/keeps_time.h"

namespace {

using namespace pmucheck::timer;

constexpr uint64_t kRounds = 1'000'000;
/// Each interrupt adds an instruction and a branch, and the timer's own code adds a few hundred.
constexpr double kTolerance = 0.001;

/// Two instructions a round, one of them a branch.
void known_loop(uint64_t rounds) {
#ifdef __x86_64__
  asm volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
#else
  asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(rounds) : : "cc");
#endif
}

bool is_near(const char* what, uint64_t count, uint64_t truth) {
  std::printf("%s: %lu, truly %lu\n", what, count, truth);
  return std::abs(static_cast<double>(count) / static_cast<double>(truth) - 1) <= kTolerance;
}

CounterAccess access_named(std::string_view name) {
  return name == "rdpmc" ? CounterAccess::rdpmc : CounterAccess::system_call;
}

bool move_to(int cpu) {
  cpu_set_t cpus{};
  CPU_SET(cpu, &cpus);
  return sched_setaffinity(0, sizeof cpus, &cpus) == 0;
}

bool ticks_come_from(std::string_view words) {
  const std::string description(host_clock().description());
  std::printf("%s, %.0f Hz\n", description.c_str(), host_clock().hz);
  return description.find(words) != std::string::npos && keeps_time(host_clock());
}

/// The sleep takes the events off the PMU and puts them back, with new offsets.
bool counts_the_loop(CounterAccess preferred, CounterAccess expected) {
#ifdef __x86_64__
  CounterTimer timer({kInstructions, kCycles, kBranches}, preferred);
#else
  CounterTimer timer({kInstructions, kCycles}, preferred);  // QEMU's Arm PMU counts no branches.
#endif
  timer.start();
  known_loop(kRounds);
  usleep(1000);
  known_loop(kRounds);
  timer.stop();
  const std::vector<uint64_t> counts = timer.elapsed().value();

  CycleTimer cycles(preferred);
  cycles.start();
  known_loop(kRounds);
  cycles.stop();
  return timer.access() == expected && cycles.access() == expected &&
         is_near("instructions", counts[0], 4 * kRounds) &&
         is_near("cycles of half the work, doubled", 2 * cycles.elapsed().value().count(), counts[1]) &&
         (counts.size() < 3 || is_near("branches", counts[2], 2 * kRounds));
}

bool discards_a_visit_to_another_kind_of_core(CounterAccess access) {
  if (!move_to(0)) return false;
  CycleTimer timer(access);
  timer.start();
  if (!move_to(1)) return false;
  known_loop(kRounds);
  if (!move_to(0)) return false;
  timer.stop();
  const bool discarded = !timer.elapsed();
  timer.start();
  known_loop(kRounds);
  timer.stop();
  return discarded && timer.elapsed();
}

bool refuses_more_events_than_counters() {
  try {
    const CounterTimer timer(std::vector<Event>(40, kInstructions));
    return false;
  } catch (const std::system_error& error) {
    return error.code() == std::errc::invalid_argument;
  }
}

bool dead_counter_gives_nothing() {
  CycleTimer timer;
  timer.start();
  known_loop(kRounds);
  timer.stop();
  return !timer.elapsed();
}

bool holds(const std::vector<std::string_view>& words) {
  const std::string_view name = words.at(0);
  if (name == "ticks") return ticks_come_from(words.at(1));
  if (name == "forbidden") return prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0 && ticks_come_from("PR_SET_TSC");
  if (name == "counts") return counts_the_loop(access_named(words.at(1)), access_named(words.at(2)));
  if (name == "migrates") return discards_a_visit_to_another_kind_of_core(access_named(words.at(1)));
  if (name == "too-many") return refuses_more_events_than_counters();
  return name == "dead" && dead_counter_gives_nothing();
}

}  // namespace

int main(int argc, char** argv) { return holds({argv + 1, argv + argc}) ? EXIT_SUCCESS : EXIT_FAILURE; }
