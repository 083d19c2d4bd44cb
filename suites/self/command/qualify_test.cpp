// The command and the probe binaries on this host, whatever it is.
#include <gmock/gmock.h>

#include "reports/json.h"
#include "suites/self/support/command.h"

namespace pmucheck {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Qualify : public testing::Test {
 protected:
  CommandResult run(const std::string& command) const {
    return workspace_.run("PATH=$PATH:$BUILD_ROOT/suites/self/command; host=$BUILD_ROOT/suites/host\n" +
                          command);
  }

  /// The report on standard output. No finding may be an error.
  Json report_of(const std::string& command) const {
    const CommandResult result = run(command);
    Json report = Json::parse(result.out, nullptr, false);
    EXPECT_TRUE(report.is_object()) << command << ": " << result;
    if (!report.is_object()) return Json::object();
    for (const Json& finding : report["findings"])
      EXPECT_NE(finding["status"], "error") << command << finding;
    return report;
  }

  static Json verdicts(const Json& report) {
    Json uses = report.value("uses", Json::object());
    for (Json& use : uses) use.erase("note");
    // Sampling in a VM can make the kernel lower its rate limit between two runs.
    uses.erase("sampling");
    return uses;
  }

  static std::vector<std::string> probes_in(const Json& report) {
    std::vector<std::string> probes;
    for (const Json& finding : report.value("findings", Json::array())) {
      if (probes.empty() || probes.back() != finding.value("probe", "")) probes.push_back(finding["probe"]);
    }
    return probes;
  }

  Workspace workspace_;
};

TEST_F(Qualify, TheExitStatusFollowsTheRequiredUses) {
  const Json report = report_of("pmucheck --format json");
  EXPECT_EQ(report["uses"].size(), 7U);
  for (const auto& [use, outcome] : report["uses"].items()) {
    const int status = outcome["verdict"] == "blocked" ? 1 : outcome["verdict"] == "unknown" ? 3 : 0;
    EXPECT_EQ(run("pmucheck --only " + use).status, status) << use;
    if (use == "counting") {
      EXPECT_EQ(run("pmucheck").status, status);
    }
  }
  EXPECT_EQ(run("pmucheck --require none").status, 0);
}

TEST_F(Qualify, EveryReportFitsTheSchema) {
  const CommandResult result = run(R"(
    pmucheck -o whole.json; pmucheck --anonymous --only timing -o part.json; pmucheck --soak 10ms -o soak.json
    confine filter-refuses pmucheck -o refused.json; $host/xray; $host/verdict
    "$SOURCE_ROOT/suites/validate-reports" whole.json part.json soak.json refused.json pmucheck-*.json)");
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, HasSubstr("5 passed, 0 failed"));
}

TEST_F(Qualify, AMistakeExitsTwoAndListsTheChoices) {
  const std::pair<std::string, std::string> mistakes[] = {{"--frob", "--require"},
                                                          {"--require countng", "counting, sampling"},
                                                          {"--require ''", "counting"},
                                                          {"--only ''", "counting"},
                                                          {"--cpus ''", "such as"},
                                                          {"--baseline ''", "No such file"},
                                                          {"--only none", "at least one"},
                                                          {"--probe nope", "branch_loop"},
                                                          {"--format yaml", "junit"},
                                                          {"--cpus 60000", "choose from"},
                                                          {"--cpus 1-", "such as"},
                                                          {"--microarch lake", "ambiguous"},
                                                          {"--soak 0", "above zero"},
                                                          {"--soak soon", "--soak"},
                                                          {"explain nope", "no_pmu"},
                                                          {"lst", "list"},
                                                          {"--require rr list", "after the command"},
                                                          {"--baseline absent.json", "absent.json"},
                                                          {"-o absent/r.json", "absent/r"},
                                                          {"-o .", "Is a directory"}};
  for (const auto& [arguments, hint] : mistakes) {
    const CommandResult result = run("pmucheck " + arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.err, HasSubstr(hint)) << arguments;
    EXPECT_EQ(result.out, "") << arguments;
  }
}

TEST_F(Qualify, ASubsetLeavesNoStaleFindingsAndQualifiesNothingElse) {
  const Json report = report_of(
      "pmucheck -o r.json >/dev/null; pmucheck --probe Timer-Read -o r.json >/dev/null; cat r.json");
  EXPECT_THAT(probes_in(report), ElementsAre("timer_read"));
  EXPECT_EQ(report["uses"]["counting"]["verdict"], "unknown");
  EXPECT_EQ(report["uses"]["timing"]["verdict"], "unknown");
}

TEST_F(Qualify, TheBinariesLeaveTheSameVerdictsAsTheCommand) {
  const Json by_command = report_of("pmucheck --format json");
  std::string script;
  for (const std::string& probe : probes_in(by_command)) script += "$host/" + probe + "; ";
  const Json by_binaries = report_of("{ " + script + "$host/verdict; } >log; cat pmucheck-*.json");
  EXPECT_EQ(verdicts(by_binaries), verdicts(by_command));
  EXPECT_EQ(probes_in(by_binaries), probes_in(by_command));
}

TEST_F(Qualify, ANewMesonRunDiscardsTheLastEvenUnderAWrapper) {
  workspace_.write("meson", "for probe; do timeout 60 $BUILD_ROOT/suites/host/$probe; done >log; exit\n");
  const Json report = report_of("sh meson xray rtm; sh meson timer_read clocksource; cat pmucheck-*.json");
  EXPECT_THAT(probes_in(report), ElementsAre("timer_read", "clocksource"));
}

TEST_F(Qualify, WhatTheHostLacksIsASkipAndFailsTheVerdict) {
  EXPECT_EQ(run("confine filter-refuses $host/branch_loop").status, 77);
  const CommandResult verdict = run("confine filter-refuses $host/perf_access; $host/verdict");
  EXPECT_EQ(verdict.status, 1);
  EXPECT_THAT(verdict.out,
              AllOf(HasSubstr("the host's result"), HasSubstr("Report: /"), HasSubstr("seccomp")));
  EXPECT_EQ(run("PMUCHECK_REQUIRE=none $host/verdict").status, 0);
  EXPECT_EQ(run("PMUCHECK_REQUIRE=nonsense $host/verdict").status, 99);
}

TEST_F(Qualify, ListingTestsTouchesNothing) {
  const CommandResult result = run("$host/branch_loop --gtest_list_tests && ls");
  EXPECT_EQ(result.out, "Host.\n  branch_loop\n");
}

TEST_F(Qualify, ABaselineGatesAndIsNeverOverwritten) {
  run("pmucheck --only timing -o base.json; cp base.json copy.json; ln -s base.json link.json");
  EXPECT_EQ(run("pmucheck --only timing --require none --baseline base.json").status, 0);
  const CommandResult fewer = run("pmucheck --probe timer_read --require none --baseline base.json");
  EXPECT_EQ(fewer.status, 1);
  EXPECT_THAT(fewer.out, HasSubstr("timer_frequency"));
  EXPECT_EQ(run("pmucheck --baseline base.json -o link.json").status, 2);
  EXPECT_EQ(workspace_.read("base.json"), workspace_.read("copy.json"));

  EXPECT_EQ(run("export PMUCHECK_REQUIRE=none; $host/xray; PMUCHECK_BASELINE=base.json $host/verdict").status,
            1);
  EXPECT_EQ(run("PMUCHECK_REQUIRE=none PMUCHECK_BASELINE=absent.json $host/verdict").status, 99);
  EXPECT_EQ(run("PMUCHECK_BASELINE=$(ls pmucheck-*.json) $host/xray").status, 99);
}

TEST_F(Qualify, AnAnonymousReportHoldsNoNameOrEnvironment) {
  const Json report = report_of("PRIVATE=hunter2 pmucheck --anonymous --format json");
  EXPECT_TRUE(report["host"]["name"].is_null());
  EXPECT_THAT(report.dump(), AllOf(Not(HasSubstr("hunter2")), Not(HasSubstr(workspace_.path().string()))));
}

TEST_F(Qualify, SandboxesAreNamed) {
  for (const auto& [how, cause] :
       {std::pair("filter-refuses", "seccomp"), std::pair("filter-kills", "seccomp"),
        std::pair("like-gvisor", "gvisor")}) {
    Json report = report_of(std::string("confine ") + how + " pmucheck --format json");
    EXPECT_EQ(report["uses"]["counting"]["verdict"], "blocked") << how;
    EXPECT_THAT(report["uses"]["counting"]["causes"], testing::Contains(cause)) << how;
    EXPECT_NE(report["uses"]["timing"]["verdict"], "unknown") << how;
  }
  EXPECT_EQ(report_of("RUNNING_UNDER_RR=1 pmucheck --format json")["uses"]["rr"]["causes"][0], "under_rr");
}

TEST_F(Qualify, InheritedStateChangesNoVerdict) {
  const Json usual = verdicts(report_of("pmucheck --format json"));
  for (const std::string prefix :
       {"confine sigchld-ignored", "confine signals-blocked", "nice -n 19", "exec 0<&- 2>&-;"}) {
    EXPECT_EQ(verdicts(report_of(prefix + " pmucheck --format json")), usual) << prefix;
  }
}

TEST_F(Qualify, TooFewFilesLeaveUsesUnknownForThatReason) {
  Json report = report_of("ulimit -n 4; pmucheck --format json");
  EXPECT_EQ(report["uses"]["counting"]["verdict"], "unknown");
  EXPECT_EQ(report["uses"]["counting"]["causes"][0], "resource_limit");
}

TEST_F(Qualify, AFullOrClosedOutputIsAnErrorAndTheFileIsStillWritten) {
  for (const std::string redirection : {">/dev/full", ">&-"}) {
    const CommandResult result = run("rm -f r.json; pmucheck --require none -o r.json " + redirection);
    EXPECT_EQ(result.status, 2) << redirection;
    EXPECT_THAT(result.err, HasSubstr("standard output"));
    EXPECT_TRUE(Json::accept(workspace_.read("r.json")));
  }
}

TEST_F(Qualify, NoProcessOutlivesASignalAndThePreviousReportStays) {
  // The pipe closes only when every process that inherited it is gone.
  const CommandResult result = run(R"(
    for signal in INT TERM KILL; do for delay in 0.002 0.006 0.012; do
      echo previous >r.json
      { confine interruptible pmucheck -o r.json & sleep $delay; kill -$signal $!; wait; } 2>/dev/null |
        timeout 20 cat >/dev/null || exit 1
      [[ $(cat r.json) == previous ]] || pmucheck show r.json >/dev/null || exit 2
    done; done)");
  EXPECT_EQ(result.status, 0) << result;
}

TEST_F(Qualify, StoppingAndContinuingChangesNoVerdict) {
  const Json report = report_of(R"(
    pmucheck --format json & run=$!
    while kill -STOP $run 2>/dev/null; do sleep 0.01; kill -CONT $run; sleep 0.003; done; wait)");
  EXPECT_EQ(verdicts(report), verdicts(report_of("pmucheck --format json")));
}

TEST_F(Qualify, TheManualsGeneratedPagesAreCurrent) {
  EXPECT_EQ(run("pmucheck list --format markdown").out, file_text(source_root / "docs/probes.md"));
  EXPECT_EQ(run("pmucheck explain --format markdown").out, file_text(source_root / "docs/causes.md"));
  EXPECT_THAT(run("pmucheck explain No-PMU").out, HasSubstr("will not help"));
}

}  // namespace
}  // namespace pmucheck
