#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "reports/error.h"
#include "reports/text_utils.h"
#include "suites/self/support/command.h"
#include "tools/tsx/session.h"
#include "tools/tsx/table.h"

namespace pmucheck::tsx {
namespace {

using testing::HasSubstr;
using testing::Not;
using namespace std::chrono_literals;

PmuAbilities roomy_pmu() {
  return {.has_rtm = true, .has_hle = true, .can_schedule = [](const auto&) { return true; }};
}

CountingPlan starts_only() { return plan_counting(events_named({"tx-start"}, skylake), roomy_pmu()); }

/// The CSV of readings that began at zero.
std::string csv_of(const CountingPlan& plan, const std::vector<CpuReading>& after, Scope scope) {
  const std::vector<CpuReading> before(after.size(), {.counts = std::vector<uint64_t>(plan.configs.size())});
  return render_csv_rows(plan, counts_between(before, after, scope), 1);
}

std::optional<Generation> generation_of_intel_model(uint32_t model) {
  CoreIdentity core{.vendor = Vendor::intel, .family = 6, .model = model};
  core.entry = find_microarchitecture(core);
  return generation_of(core);
}

TEST(TsxEvents, FollowTheGeneration) {
  EXPECT_EQ(generation_of_intel_model(0x4f), haswell);
  EXPECT_EQ(generation_of_intel_model(0x55), skylake);
  EXPECT_EQ(generation_of_intel_model(0x7e), ice_lake);
  EXPECT_EQ(generation_of_intel_model(0x6a), ice_lake_server);
  EXPECT_EQ(generation_of_intel_model(0xfe), sapphire_rapids);
  EXPECT_FALSE(generation_of({.vendor = Vendor::amd}));

  EXPECT_EQ(events_named({"rtm_retired.aborted_misc3"}, haswell).at(0).config, 0x20c9U);
  EXPECT_EQ(events_named({"TX_MEM.ABORT_CAPACITY_READ"}, ice_lake).at(0).config, 0x8054U);
  EXPECT_THROW(events_named({"TX_MEM.ABORT_CAPACITY_READ"}, skylake), InputError);
  EXPECT_THROW(events_named({"HLE_RETIRED.START"}, ice_lake_server), InputError);
}

TEST(TsxPlan, StaysOffCounterThreeWhereThatAbortsTransactions) {
  PmuAbilities pmu = roomy_pmu();
  EXPECT_EQ(plan_counting({}, pmu).configs.size(), 6U);
  pmu.force_abort = true;
  EXPECT_THAT(plan_counting({}, pmu).configs,
              testing::AllOf(testing::SizeIs(5), Not(testing::Contains(kHleStartsEvent))));
  pmu.nmi_watchdog = true;
  const CountingPlan plan = plan_counting({}, pmu);
  EXPECT_THAT(plan.configs, testing::ElementsAre(kInstructionsEvent, kCyclesEvent, kTransactionalCyclesEvent,
                                                 kRtmStartsEvent));
  EXPECT_THAT(plan.notes.back(), HasSubstr("aborted cycles are not counted: using counter 3"));
  EXPECT_THROW(
      plan_counting(events_named({"tx-start", "tx-commit", "tx-abort", "tx-conflict"}, skylake), pmu),
      InputError);
}

TEST(TsxPlan, LeavesOutWhatHasNoCounterAndSaysSo) {
  PmuAbilities pmu = roomy_pmu();
  pmu.can_schedule = [](const auto& configs) { return configs.size() <= 5; };
  EXPECT_THAT(plan_counting({}, pmu).notes, testing::ElementsAre(HasSubstr("HLE starts are not counted")));
  pmu.can_schedule = [](const auto&) { return false; };
  EXPECT_THROW(plan_counting({}, pmu), Refusal);
}

TEST(TsxPlan, NeverUsesInTxWhereTheKernelDropsIt) {
  PmuAbilities pmu = roomy_pmu();
  pmu.has_rtm = pmu.has_hle = false;
  EXPECT_THAT(csv_of(plan_counting({}, pmu), {{0, 10, 10, {300, 200}}}, Scope::whole_machine),
              HasSubstr(",0,1.50,300,200,,,,,,,,100.0\n"));
  EXPECT_THROW(plan_counting(events_named({"tx-start"}, skylake), pmu), Refusal);
}

TEST(TsxMetrics, AreWorkedOutForEachCpuAndFromTheSums) {
  const CountingPlan plan = plan_counting({}, roomy_pmu());
  EXPECT_EQ(render_csv_header(plan),
            "time_s,cpu,ipc,instructions,cycles,tx_cycles,tx_cycles_percent,aborted_cycles,"
            "aborted_cycles_percent,rtm_starts,hle_starts,cycles_per_tx,counted_percent\n");
  EXPECT_EQ(csv_of(plan,
                   {{0, 10, 10, {2000, 1000, 400, 300, 6, 2}},
                    {2, 10, 10, {1000, 3000, 0, 0, 0, 0}},
                    {3, 10, 10, {0, 0, 0, 0, 0, 0}}},
                   Scope::whole_machine),
            "1.000000,0,2.00,2000,1000,400,40.00,100,10.00,6,2,50.00,100.0\n"
            "1.000000,2,0.33,1000,3000,0,0.00,0,0.00,0,0,,100.0\n"
            "1.000000,3,,0,0,0,,0,,0,0,,100.0\n"
            "1.000000,total,0.75,3000,4000,400,10.00,100,2.50,6,2,50.00,100.0\n");
}

TEST(TsxMetrics, DoNotHideACheckpointedCountThatIsTooHigh) {
  EXPECT_THAT(
      csv_of(plan_counting({}, roomy_pmu()), {{0, 1, 1, {1, 1000, 100, 150, 1, 0}}}, Scope::whole_machine),
      HasSubstr(",-50,-5.00,"));
}

TEST(TsxCounts, TellUnscheduledAndMultiplexedFromZero) {
  EXPECT_EQ(
      csv_of(starts_only(), {{0, 100, 100, {0}}, {1, 100, 0, {0}}, {2, 100, 25, {10}}, {3, 0, 0, {0}}},
             Scope::whole_machine),
      "1.000000,0,0,100.0\n1.000000,1,,0.0\n1.000000,2,40,25.0\n1.000000,3,,0.0\n1.000000,total,40,31.2\n");
}

TEST(TsxCounts, OfAProgramAreWholeWhenItsCpusTogetherFillTheTime) {
  EXPECT_EQ(
      csv_of(starts_only(), {{0, 100, 30, {3}}, {1, 100, 70, {7}}, {2, 100, 0, {0}}}, Scope::one_program),
      "1.000000,0,3,100.0\n1.000000,1,7,100.0\n1.000000,2,0,100.0\n1.000000,total,10,100.0\n");
  EXPECT_EQ(csv_of(starts_only(), {{0, 100, 50, {3}}, {1, 100, 0, {0}}}, Scope::one_program),
            "1.000000,0,6,50.0\n1.000000,1,,0.0\n1.000000,total,6,50.0\n");
  EXPECT_THAT(csv_of(starts_only(), {{0, 100, 0, {0}}}, Scope::one_program), HasSubstr("total,,0.0\n"));
}

TEST(TsxTable, MarksEstimates) {
  EXPECT_EQ(render_table(starts_only(), {{"0", 0.5, {{1234}}}, {"1", 0}}, 2),
            "\nAt 2.000 s\n"
            "CPU  RTM_RETIRED.START  Counted\n"
            "  0             ~1,234    50.0%\n"
            "  1                n/a     0.0%\n"
            "The events had counters for only part of the time; ~ marks an estimate.\n");
}

TEST(TsxTable, CsvRowsMatchTheHeaderWhateverWasCounted) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    PmuAbilities pmu = roomy_pmu();
    pmu.has_rtm = random() % 2;
    pmu.force_abort = random() % 2;
    const CountingPlan plan = trial % 3 == 0 ? starts_only() : plan_counting({}, pmu);
    CpuReading reading{.enabled_ns = 2, .running_ns = random() % 3};
    while (reading.counts.size() < plan.configs.size())
      reading.counts.push_back(random() % 2 * (random() >> 10));
    const std::string csv = csv_of(plan, {reading}, Scope::whole_machine);
    for (const std::string_view line : split(csv, '\n')) {
      ASSERT_EQ(std::ranges::count(line, ','), std::ranges::count(render_csv_header(plan), ',')) << line;
      ASSERT_FALSE(contains(line, "nan") || contains(line, "inf")) << line;
    }
  }
}

TEST(TsxSession, DeadlinesDoNotDriftAndSkipWhatWasMissed) {
  const Clock::time_point start = Clock::now();
  EXPECT_EQ(next_deadline(start, 1s, start), start + 1s);
  EXPECT_EQ(next_deadline(start, 1s, start + 1300ms), start + 2s);
  EXPECT_EQ(next_deadline(start, 1s, start + 5s), start + 6s);
}

/// In a process of its own, because a session keeps signals blocked. A failed exec gives its errno.
int status_of_following(const std::vector<std::string>& program) {
  ChildProcess follower([&] {
    Session session(program);
    const int error = session.release();
    return error != 0 ? error : session.wait_until(std::nullopt).value();
  });
  const int status = follower.wait();
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

TEST(TsxSession, EndsAsItsProgramDoes) {
  EXPECT_EQ(status_of_following({"sh", "-c", "exit 42"}), 42);
  EXPECT_EQ(status_of_following({"sh", "-c", "kill -KILL $$"}), 128 + SIGKILL);
  EXPECT_EQ(status_of_following({"sh", "-c", "kill -TERM $PPID; exec sleep 20"}), 128 + SIGTERM);
  EXPECT_EQ(status_of_following({"/no/such/program"}), ENOENT);
}

TEST(TsxCommand, ListsEveryEventWithoutHardware) {
  const CommandResult result = Workspace().run("pmucheck tsx --list | grep -c '(0x....)'");
  EXPECT_EQ(result.out, "29\n") << result;
}

TEST(TsxCommand, NamesTheCauseOfBadUsageAndRunsNothing) {
  const Workspace workspace;
  const std::pair<std::string, const char*> cases[] = {
      {"0", "the interval must be"},
      {"nan", "interval"},
      {"-e $'no\\e'", "unknown event 'no\\x1b'"},
      {"-e tx-start -e RTM_RETIRED.START", "named twice"},
      {"-e a -e b -e c -e d -e e", "at most 4"},
  };
  for (const auto& [arguments, message] : cases) {
    const CommandResult result = workspace.run("pmucheck tsx " + arguments + " -- touch ran");
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
  EXPECT_FALSE(std::filesystem::exists(workspace.path("ran")));
}

TEST(TsxCommand, CountsTheProgramOrExplainsWhyNot) {
  const Workspace workspace;
  const CommandResult result = workspace.run("pmucheck tsx -csv=counts.csv -- sh -c 'exit 42'");
  if (result.status == 42) {
    EXPECT_THAT(workspace.read("counts.csv"), HasSubstr(",total,"));
  } else {
    EXPECT_EQ(result.status, 1) << result;
    EXPECT_FALSE(result.err.empty());
    EXPECT_FALSE(std::filesystem::exists(workspace.path("counts.csv")));
  }
}

}  // namespace
}  // namespace pmucheck::tsx
