#include <gtest/gtest.h>
#include <pmucheck/timer.h>
#include <pmucheck/timer/calibration.h>
#include <pmucheck/timer/mapped_counter.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <random>
#include <system_error>

#include "probes/host/affinity.h"
#include "probes/host/process.h"
#include "suites/self/timer/keeps_time.h"

namespace pmucheck::timer {
namespace {

template <typename Left, typename Right>
concept Addable = requires(Left left, Right right) { left + right; };

static_assert(Addable<Ticks, Ticks> && !Addable<Ticks, CoreCycles> && !Addable<Ticks, Nanoseconds> &&
              !Addable<Ticks, uint64_t>);

TEST(TickTimer, KeepsTimeOnThisHost) { EXPECT_TRUE(keeps_time(host_clock())); }

TEST(TickTimer, KeepsTimeOnEitherEmulatedCounter) {
  EXPECT_TRUE(keeps_time({.source = TickSource::monotonic_clock}));
  EXPECT_TRUE(keeps_time({.source = TickSource::system_call}));
}

TEST(TickTimer, WouldBeCaughtAtAWrongFrequency) {
  EXPECT_FALSE(keeps_time({.source = TickSource::system_call, .hz = 1e6}));
}

TEST(TickTimer, FallsBackWhereTheTimerIsForbidden) {
  constexpr int kCannotForbid = 77;
  ChildProcess child([] {
    if (prctl(PR_SET_TSC, PR_TSC_SIGSEGV) != 0) return kCannotForbid;
    const HostClock clock = check_host();
    const bool fell_back =
        clock.source == TickSource::system_call && clock.reason == FallbackReason::forbidden;
    const bool right = fell_back && !calibrate() && keeps_time(clock);
    prctl(PR_SET_TSC, PR_TSC_ENABLE);
    return right ? 0 : 1;
  });
  const int status = child.wait();
  if (WIFEXITED(status) && WEXITSTATUS(status) == kCannotForbid)
    GTEST_SKIP() << "this kernel lacks PR_SET_TSC";
  EXPECT_EQ(status, 0);
}

TEST(Calibration, AgreesWithALongerOneWithinTheirBounds) {
  const ScopedAffinity pinned({sched_getcpu()});
  const auto brief = calibrate(std::chrono::milliseconds(1));
  const auto longer = calibrate(std::chrono::milliseconds(30));
  ASSERT_TRUE(brief && longer);
  EXPECT_GE(brief->interval, std::chrono::milliseconds(1));
  EXPECT_NEAR((brief->hz / longer->hz - 1) * 1e6, 0, brief->error_ppm + longer->error_ppm);
}

TEST(MappedCounter, GivesNothingRatherThanZeroOffThePmu) {
  perf_event_mmap_page page{};
  page.offset = 1234;
  page.cap_bit0_is_deprecated = 1;
  page.cap_user_rdpmc = 1;
  EXPECT_FALSE(read_mapped_counter(&page));
  page.index = 1;
  page.cap_user_rdpmc = 0;
  EXPECT_FALSE(read_mapped_counter(&page));
}

TEST(MappedCounter, RecoversTheCountAtAnyWidthAndAcrossAnOverflow) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 10'000; ++trial) {
    const unsigned width_bits = std::array{32U, 40U, 48U, 64U}[random() % 4];
    const uint64_t earlier = random() >> 20, period = random() >> 33, since = random() >> 33;
    const uint64_t raw = (since - period) & (~uint64_t{0} >> (64 - width_bits));
    ASSERT_EQ(count_from_register(raw, width_bits, static_cast<int64_t>(earlier + period)), earlier + since);
  }
}

/// The offset is the one that Linux 6.12 published in the lab, for a page mapped after a read().
TEST(MappedCounter, AllowsForAnOffsetThatIsOneWrapShort) {
  EXPECT_EQ(count_from_register(0xffff'8000'0001 + 7560, 48, static_cast<int64_t>(0xffff'0000'7fff'ffff)),
            7560U);
}

TEST(CounterTimer, RefusesEventsThatCannotBeCounted) {
  EXPECT_THROW(CounterTimer({}), std::system_error);
  EXPECT_THROW(CounterTimer({{PERF_TYPE_SOFTWARE, 0xffff}}), std::system_error);
}

/// A software event has no register, so it takes the fallback on any host.
TEST(CounterTimer, FallsBackToReadAndReportsOnlyAWholeRegion) {
  std::optional<CounterTimer> timer;
  try {
    timer.emplace(std::vector<Event>{{PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK}});
  } catch (const std::system_error& error) {
    GTEST_SKIP() << error.what();
  }
  EXPECT_EQ(timer->access(), CounterAccess::system_call);
  timer->start();
  EXPECT_FALSE(timer->elapsed());
  timer->stop();
  EXPECT_GT(timer->elapsed().value().at(0), 0U);
  timer->start();
  EXPECT_FALSE(timer->elapsed());
}

}  // namespace
}  // namespace pmucheck::timer
