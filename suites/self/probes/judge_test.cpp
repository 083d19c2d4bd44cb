// Every judge, on evidence recorded in the lab and on evidence written from field reports and limits.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "probes/catalogue.h"
#include "probes/common/known_loop.h"
#include "reports/text_utils.h"
#include "suites/self/support/command.h"

namespace pmucheck {
namespace {

std::vector<Json> cases_in(const char* file) {
  std::vector<Json> cases;
  const std::string text = file_text(source_root / "suites/self/probes" / file);
  for (const std::string_view line : split(text, '\n')) cases.push_back(Json::parse(line));
  return cases;
}

Finding judge_case(const Json& test) {
  Json report{{"host", test.value("host", Json::object())},
              {"uses", Json::object()},
              {"causes", Json::object()},
              {"findings", Json::array()}};
  report["host"].emplace("arch", "x86_64");
  return judge_stored(probe_named(test.at("probe").get<std::string>()), test.at("evidence"),
                      report.get<Report>().host);
}

/// `expect` is a status and then the causes; `says` is part of the summary or advice; `cpus` are those
/// blamed.
void expect_cases(const char* file) {
  const std::vector<Json> cases = cases_in(file);
  ASSERT_FALSE(cases.empty());
  for (const Json& test : cases) {
    SCOPED_TRACE(fmt::format("{}: {}", test.value("probe", ""), test.value("about", "")));
    const Finding finding = judge_case(test);
    EXPECT_EQ(trim(fmt::format("{} {}", name_of(finding.status), fmt::join(finding.causes, " "))),
              test.value("expect", ""))
        << finding.summary;
    EXPECT_THAT(finding.summary + finding.advice, testing::HasSubstr(test.value("says", "")));
    if (test.contains("cpus")) {
      EXPECT_EQ(finding.cpus.text(), test.value("cpus", ""));
    }
  }
}

TEST(Judges, OnRecordedEvidence) { expect_cases("recorded.jsonl"); }

TEST(Judges, OnWrittenEvidence) { expect_cases("written.jsonl"); }

TEST(Judges, EachHasRecordedEvidence) {
  std::set<std::string> recorded;
  for (const Json& test : cases_in("recorded.jsonl")) recorded.insert(test.value("probe", ""));
  for (const Probe* probe : catalogue()) EXPECT_TRUE(recorded.contains(std::string(probe->id))) << probe->id;
}

TEST(Judges, AMinorityOfWildRunsNeverMovesTheVerdictOfCounting) {
  std::mt19937_64 random(20270103);
  for (int trial = 0; trial < 500; ++trial) {
    const auto expected = static_cast<int64_t>(10'000 + random() % 1'000'000);
    const double scale = std::array{0.0, 0.001, 0.98, 0.995, 1.0, 1.005, 1.02, 16.0}[random() % 8];
    LoopCounts loop{"event", expected};
    for (int run = 0; run < 101; ++run) loop.counts.add(std::llround(static_cast<double>(expected) * scale));
    for (int run = 0; run < 100; ++run) loop.counts.add(static_cast<int64_t>(random() % 100'000'000));
    const std::string_view truth = scale == 0     ? "reads_zero"
                                   : scale < 0.99 ? "undercount"
                                   : scale > 1.01 ? "overcount"
                                                  : "";
    EXPECT_EQ(judge_median(loop).value_or(Finding{}).cause(), truth) << loop.text();
  }
}

TEST(Judges, OneInexactRunAlwaysFailsExactness) {
  std::mt19937_64 random(7);
  for (int trial = 0; trial < 500; ++trial) {
    const auto expected = static_cast<int64_t>(1000 + random() % 1'000'000);
    LoopCounts loop{"ticks", expected, {{{expected, static_cast<int64_t>(2 + random() % 1000)}}}};
    EXPECT_FALSE(judge_exactness(loop));
    loop.counts.add(expected + (random() % 2 == 0 ? 1 : -1) * static_cast<int64_t>(1 + random() % 500));
    EXPECT_EQ(judge_exactness(loop).value_or(Finding{}).cause(), "nondeterministic");
  }
}

}  // namespace
}  // namespace pmucheck
