#include "reports/diff.h"

#include <random>

#include "suites/self/reports/stored_test.h"

namespace pmucheck {
namespace {

using DiffCommand = StoredTest;

/// "worse", "better", "other" or "same".
std::string trend_between(const Report& before, const Report& after) {
  const Diff diff = diff_reports(before, after);
  return diff.regressed()       ? "worse"
         : !diff.better.empty() ? "better"
         : !diff.other.empty()  ? "other"
                                : "same";
}

Report with_findings(std::vector<Finding> findings) {
  Report report = sample_report();
  report.findings = std::move(findings);
  return report;
}

TEST_F(DiffCommand, TellsTheHostChangeThenTheRegressionAndItsRemedy) {
  Report after = undercounting_report();
  after.host.kernel = "6.12.3";
  after.host.microcode = "0x2";
  store("after.json", after);
  const CommandResult result = run("pmucheck diff good.json after.json -o diff.json");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out,
              testing::ContainsRegex("kernel +6.1.0 -> 6.12.3.*microcode.*Worse.*counting +ready -> blocked"
                                     ".*loop +pass -> fail.*Mend the hypervisor.*2 regressions"));
  EXPECT_THAT(result.out, testing::Not(testing::HasSubstr("different machines")));
  const Json json = Json::parse(read("diff.json"));
  EXPECT_EQ(json["regressed"], true);
  EXPECT_EQ(json["host_changes"]["kernel"]["after"], "6.12.3");
  EXPECT_EQ(json["worse"][0]["causes"][0], "undercount");
  EXPECT_THAT(run("pmucheck diff after.json good.json"), prints(0, "Better"));
}

TEST_F(DiffCommand, WarnsOfAnotherMachine) {
  store("other.json", sample_report("node-2"));
  EXPECT_THAT(run("pmucheck diff good.json other.json"), prints(0, "different machines"));
}

TEST_F(DiffCommand, NeverPassesWithoutItsBaselineOrOverwritesIt) {
  EXPECT_THAT(run("pmucheck diff none.json good.json"), is_refused("none.json"));
  const std::string baseline = read("good.json");
  EXPECT_THAT(run("ln -s good.json link && pmucheck diff good.json bad.json -o link"),
              is_refused("is an input"));
  EXPECT_EQ(read("good.json"), baseline);
}

TEST(DiffRules, Verdicts) {
  using enum Verdict;
  const std::vector<std::tuple<Verdict, Verdict, std::string>> cases{
      {ready, limited, "worse"},   {ready, unknown, "worse"},    {unknown, blocked, "worse"},
      {blocked, unknown, "other"}, {blocked, limited, "better"}, {blocked, blocked, "same"}};
  for (const auto& [was, now, trend] : cases) {
    Report before = sample_report();
    Report after = before;
    before.uses[0].verdict = was;
    after.uses[0].verdict = now;
    EXPECT_EQ(trend_between(before, after), trend) << name_of(was) << " -> " << name_of(now);
  }
  Report fewer = sample_report();
  fewer.uses.erase(fewer.uses.begin());
  EXPECT_EQ(trend_between(sample_report(), fewer), "worse");
  EXPECT_EQ(trend_between(fewer, sample_report()), "other");
}

TEST(DiffRules, Findings) {
  using enum Status;
  const std::vector<std::tuple<Status, Status, std::string>> cases{
      {pass, warn, "worse"},         {warn, fail, "worse"},         {pass, unavailable, "worse"},
      {fail, unavailable, "worse"},  {pass, error, "worse"},        {unavailable, fail, "worse"},
      {inconclusive, fail, "worse"}, {pass, inconclusive, "other"}, {inconclusive, pass, "other"},
      {fail, warn, "better"},        {unavailable, pass, "better"}, {fail, fail, "same"}};
  for (const auto& [was, now, trend] : cases) {
    EXPECT_EQ(trend_between(with_findings({{"loop", {0}, was}}), with_findings({{"loop", {0}, now}})), trend)
        << name_of(was) << " -> " << name_of(now);
  }
  const Report one_fault = with_findings({{"loop", {0}, fail, {"long_skid"}}});
  EXPECT_EQ(trend_between(one_fault, with_findings({{"loop", {0}, fail, {"long_skid", "lost_interrupt"}}})),
            "worse");
  EXPECT_EQ(trend_between(one_fault, with_findings({})), "worse");
  const Report never_ran = with_findings({{"loop", {0}, unavailable}});
  EXPECT_EQ(trend_between(never_ran, with_findings({})), "other");
  EXPECT_EQ(trend_between(never_ran, with_findings({{"loop", {0}, unavailable, {"paranoid"}}})), "other");
}

TEST(DiffRules, AFigureMustMoveByItsStatedSizeAndBeyondItsNoise) {
  using enum Gate;
  const std::vector<std::tuple<Gate, double, double, std::string>> moves_from_1000{
      {doubling, 1999, 0, "same"}, {doubling, 2000, 0, "worse"}, {doubling, 2000, 1000, "same"},
      {doubling, 501, 0, "same"},  {doubling, 500, 0, "better"}, {drift, 1000.9, 0, "same"},
      {drift, 1001.1, 0, "worse"}, {drift, 998.9, 0, "worse"},   {drift, 1002, 3, "same"},
      {drop, 999, 0, "worse"},     {drop, 1001, 0, "better"},    {none, 1e9, 0, "same"}};
  for (const auto& [gate, value, noise, trend] : moves_from_1000) {
    Report before = sample_report();
    Report after = before;
    before.findings[0].figures["x"] = {1000, 0, gate};
    after.findings[0].figures["x"] = {value, noise, gate};
    EXPECT_EQ(trend_between(before, after), trend) << value;
    std::swap(before.findings[0].figures["x"].noise, after.findings[0].figures["x"].noise);
    EXPECT_EQ(trend_between(before, after), trend) << value << ", with the noise in the baseline";
  }
}

TEST(DiffRules, ASampleRateThatTheKernelLoweredIsAHostChange) {
  Report before = sample_report();
  before.host.settings["perf_event_max_sample_rate"] = "100000";
  Report after = before;
  after.uses[1] = {"sampling", Verdict::limited, {"sample_rate_capped"}};
  after.findings[0] = {"loop", after.host.cpus, Status::warn, {"sample_rate_capped"}};
  after.host.settings["perf_event_max_sample_rate"] = "1000";
  EXPECT_EQ(trend_between(before, after), "worse") << "sampling left the limit alone, so somebody set it";
  before.run.max_sample_rate_after = 25'000;
  EXPECT_EQ(trend_between(before, after), "other");
  EXPECT_EQ(diff_reports(before, after).host.at(0).fact, "perf_event_max_sample_rate");
  after.uses[1].causes.emplace_back("lost_interrupt");
  EXPECT_EQ(trend_between(before, after), "worse");
}

TEST(DiffRules, ACpuThatAProbeLeftOutCountsOnlyIfTheRunCouldUseIt) {
  const Report before = with_findings({{"loop", {0, 1, 2, 3}, Status::pass}});
  Report after = with_findings({{"loop", {0, 1}, Status::pass}});
  EXPECT_EQ(diff_reports(before, after).worse.at(0).cpus.text(), "2-3");
  after.host.cpus = {0, 1};
  EXPECT_EQ(trend_between(before, after), "same");
}

TEST(DiffRules, BlamesExactlyTheCpusThatGotWorseHoweverTheyAreGrouped) {
  std::mt19937 random(1);
  const auto grouped_at_random = [&](const std::vector<Status>& by_cpu) {
    std::map<std::pair<Status, unsigned>, CpuSet> groups;
    for (size_t cpu = 0; cpu < by_cpu.size(); ++cpu)
      groups[{by_cpu[cpu], random() % 3}].insert(static_cast<int>(cpu));
    Report report;
    for (const auto& [key, cpus] : groups) report.findings.push_back({"loop", cpus, key.first});
    std::ranges::shuffle(report.findings, random);
    return report;
  };
  for (int round = 0; round < 200; ++round) {
    std::vector<Status> was;
    std::vector<Status> now;
    CpuSet expected;
    for (int cpu = 0; cpu < 8; ++cpu) {
      was.push_back(static_cast<Status>(random() % 3));
      now.push_back(random() % 4 == 0 ? static_cast<Status>(random() % 3) : was.back());
      if (now.back() > was.back()) expected.insert(cpu);
    }
    CpuSet blamed;
    for (const Change& change : diff_reports(grouped_at_random(was), grouped_at_random(now)).worse)
      blamed = blamed | change.cpus;
    ASSERT_EQ(blamed.text(), expected.text());
  }
}

}  // namespace
}  // namespace pmucheck
