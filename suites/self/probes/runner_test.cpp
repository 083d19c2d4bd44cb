// The runner, on probes written to misbehave.
#include "fixtures/runner.h"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <csignal>

#include "fixtures/soak.h"
#include "fixtures/sweep.h"
#include "probes/host/mapping.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

Probe probe_of(std::string_view id, Finding (*run)(const Context&), std::string_view needs = {}) {
  return {.id = id, .decides = Uses::counting, .needs = needs, .scope = Scope::once, .method = {run}};
}

Finding passes(const Context&) { return pass("fine"); }

Finding hangs(const Context&) {
  for (;;) pause();
}

template <int signal>
Finding dies(const Context&) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  return pass("survived");
}

/// Runs the probe, then a sound one, and returns the first one's finding.
Finding run_beside_a_sound_probe(const Probe& probe) {
  const Probe sound = probe_of("sound", passes);
  const std::array probes{&probe, &sound};
  const Machine machine = survey_machine();
  Runner runner(machine, probes);
  Report report = start_report(machine, Uses::counting);
  for (const Probe* each : probes) report.findings.push_back(runner.findings_of(*each).front());
  finish_report(report, Uses::counting, probes);
  EXPECT_EQ(report.findings[1].status, Status::pass);
  EXPECT_EQ(report.findings[0].cpus, machine.host.cpus);
  if (report.findings[0].status == Status::error) {
    EXPECT_EQ(report.uses[0].verdict, Verdict::unknown);
    EXPECT_THAT(report.uses[0].causes, ElementsAre("probe_error"));
  }
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a process outlived its probe";
  return report.findings[0];
}

TEST(Runner, ACrashIsAnError) {
  const Finding finding = run_beside_a_sound_probe(probe_of("crash", dies<SIGSEGV>));
  EXPECT_EQ(finding.status, Status::error);
  EXPECT_THAT(finding.summary, HasSubstr("Segmentation fault"));
}

TEST(Runner, AKillIsAnError) {
  EXPECT_EQ(run_beside_a_sound_probe(probe_of("killed", dies<SIGKILL>)).status, Status::error);
}

TEST(Runner, ASilentExitIsAnError) {
  EXPECT_EQ(run_beside_a_sound_probe(probe_of("exits", [](const Context&) -> Finding { _exit(0); })).status,
            Status::error);
}

TEST(Runner, AHangIsAnError) {
  Probe probe = probe_of("hang", hangs);
  probe.deadline = 100ms;
  const Finding finding = run_beside_a_sound_probe(probe);
  EXPECT_EQ(finding.status, Status::error);
  EXPECT_THAT(finding.summary, HasSubstr("deadline"));
}

TEST(Runner, AStrayGrandchildNeitherHoldsUpNorOutlivesTheRun) {
  const auto strays = [](const Context& context) {
    return fork() == 0 ? hangs(context) : pass("left one behind");
  };
  EXPECT_EQ(run_beside_a_sound_probe(probe_of("strays", strays)).status, Status::pass);
  const auto strays_and_dies = [](const Context& context) {
    return fork() == 0 ? hangs(context) : dies<SIGKILL>(context);
  };
  EXPECT_THAT(run_beside_a_sound_probe(probe_of("strays", strays_and_dies)).summary, HasSubstr("Killed"));
}

TEST(Runner, AnExhaustedResourceIsTheHostsLimitAndNotAnError) {
  const auto starved = [](const Context&) -> Finding {
    throw std::system_error(EMFILE, std::generic_category(), "pipe");
  };
  const Finding finding = run_beside_a_sound_probe(probe_of("starved", starved));
  EXPECT_EQ(finding.status, Status::inconclusive);
  EXPECT_EQ(finding.cause(), "resource_limit");
}

TEST(Runner, AnUnmetNeedIsUnavailableForTheSameCause) {
  const Probe root = probe_of("root", [](const Context&) { return fail("reads_zero", "Nothing counts."); });
  const Probe middle = probe_of("middle", hangs, "root");
  const Probe leaf = probe_of("leaf", hangs, "middle");
  const std::array probes{&root, &middle, &leaf};
  const Machine machine = survey_machine();
  const Finding finding = Runner(machine, probes).findings_of(leaf).front();
  EXPECT_EQ(finding.status, Status::unavailable);
  EXPECT_EQ(finding.cause(), "reads_zero");
  EXPECT_EQ(finding.summary, "Not run, because of root: Nothing counts.");
}

TEST(Runner, EachProbeNeedsOnlyEarlierOnes) {
  std::vector<std::string_view> earlier;
  for (const Probe* probe : catalogue()) {
    for (const std::string_view need : split(probe->needs, ' '))
      EXPECT_THAT(earlier, testing::Contains(need)) << probe->id;
    earlier.push_back(probe->id);
  }
}

TEST(Soak, AddsUpTrialsAndCatchesARareFault) {
  static const Mapping shared = Mapping::anonymous(page_bytes(), MAP_SHARED);
  Probe probe = probe_of("rare", [](const Context&) {
    const bool strikes = ++*shared.as<int>() == 3;
    Finding finding = strikes ? fail("nondeterministic", "once") : pass("fine");
    finding.trials = {100, strikes ? 1 : 0};
    return finding;
  });
  probe.soaks = true;
  const std::array<const Probe*, 1> probes{&probe};
  Machine machine = survey_machine();
  machine = survey_machine({.cpus = std::to_string(machine.host.cpus.front())});
  Runner runner(machine, probes);
  Report report{.findings = runner.findings_of(probe)};
  *shared.as<int>() = 1;
  while (*shared.as<int>() < 3) soak(runner, report, 0.05, [](double, const Trials&) {}, probes);
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].cause(), "nondeterministic");
  EXPECT_EQ(report.findings[0].trials->count, 100 * *shared.as<int>());
  EXPECT_EQ(report.findings[0].trials->failures, 1);
}

struct Swept {
  std::vector<std::string> findings;
  int full_measurements = 0;
};

Swept sweep_of(Scope scope, const CpuSet& faulty, const CpuSet& false_alarms = {}) {
  Swept swept;
  const auto measure = [&](int cpu, Effort effort) {
    swept.full_measurements += effort == Effort::full ? 1 : 0;
    const bool alarm = faulty.contains(cpu) || (effort == Effort::brief && false_alarms.contains(cpu));
    return alarm ? fail("undercount", "") : pass("");
  };
  for (const Finding& finding : sweep(*CpuSet::parse("0-2047"), scope, measure)) {
    swept.findings.push_back(fmt::format("{} {}", name_of(finding.status), finding.cpus.text()));
  }
  return swept;
}

TEST(Sweep, MeasuresInFullOnlyWhereACpuDiffers) {
  const Swept swept = sweep_of(Scope::each_cpu, {5, 1500});
  EXPECT_THAT(swept.findings, ElementsAre("pass 0-4,6-1499,1501-2047", "fail 5,1500"));
  EXPECT_EQ(swept.full_measurements, 2);
}

TEST(Sweep, AFalseAlarmAccusesNobodyAndExcusesNobody) {
  EXPECT_THAT(sweep_of(Scope::each_cpu, {9}, {3}).findings, ElementsAre("pass 0-8,10-2047", "fail 9"));
}

TEST(Sweep, AnImpossibleCountStandsWithoutASecondLook) {
  const auto measure = [](int cpu, Effort effort) {
    return cpu == 2 && effort == Effort::brief ? judge_obstacle({.step = "count"}) : pass("");
  };
  const std::vector<Finding> findings = sweep({0, 1, 2, 3}, Scope::each_cpu, measure);
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[1].cause(), "erratic_count");
  EXPECT_EQ(findings[1].cpus.text(), "2");
}

TEST(Sweep, AFaultyFirstCpuDoesNotCondemnItsKind) {
  for (const Scope scope : {Scope::each_kind, Scope::each_cpu}) {
    EXPECT_THAT(sweep_of(scope, {0}).findings, ElementsAre("fail 0", "pass 1-2047"));
  }
}

}  // namespace
}  // namespace pmucheck
