#include "reports/formats/formats.h"
#include "suites/self/reports/stored_test.h"

namespace pmucheck {
namespace {

using ReportOutput = StoredTest;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST_F(ReportOutput, ShowGatesOnlyWhenAsked) {
  EXPECT_THAT(run("pmucheck show bad.json"), prints(0, "undercount"));
  EXPECT_THAT(run("pmucheck show good.json --require counting --format line"),
              prints(0, "pmucheck OK: counting ready\n"));
  EXPECT_THAT(run("pmucheck show bad.json --require sampling,counting --format line"),
              prints(1, "pmucheck FAIL: counting blocked (undercount), sampling ready: Counts are low\n"));
  EXPECT_THAT(run("pmucheck show good.json --require rr --format line"),
              prints(3, "pmucheck UNKNOWN: rr unknown\n"));
}

TEST_F(ReportOutput, AUseFailsInCiOnlyIfItIsRequired) {
  EXPECT_THAT(run("pmucheck show good.json --format tap"), prints(0, "\nok 3 use_tsx # SKIP not required\n"));
  EXPECT_THAT(run("pmucheck show good.json --format tap --require tsx"), prints(1, "\nnot ok 3 use_tsx\n"));
  EXPECT_THAT(run("pmucheck show good.json --format tap --require rr"), prints(3, "\nnot ok 4 use_rr\n"));
}

TEST_F(ReportOutput, AFileTakesItsPrefixThenTheFlagThenItsExtensionThenJson) {
  EXPECT_THAT(run("pmucheck show good.json -o a.xml -o tap:b.xml -o at-12:00"), prints(0, "  counting "));
  EXPECT_THAT(read("a.xml"), StartsWith("<?xml"));
  EXPECT_THAT(read("b.xml"), StartsWith("TAP"));
  EXPECT_THAT(read("at-12:00"), StartsWith("{"));
  EXPECT_EQ(run("pmucheck show good.json --format tap -o c.xml -o line:-").out,
            "pmucheck OK: counting ready\n");
  EXPECT_THAT(read("c.xml"), StartsWith("TAP"));
}

TEST_F(ReportOutput, ABadOutputIsRefusedBeforeAnyIsWritten) {
  const std::string show = "pmucheck show good.json -o first.json ";
  EXPECT_THAT(run(show + "-o yaml:x"), is_refused("unknown format 'yaml'; choose from text, json"));
  EXPECT_THAT(run(show + "-o missing/x"), is_refused("cannot write 'missing/x'"));
  EXPECT_THAT(run(show + "-o tap:./first.json"), is_refused("two outputs"));
  EXPECT_THAT(run(show + "-o tap:- -o json:-"), is_refused("two outputs"));
  EXPECT_THAT(run("ln good.json twin && " + show + "-o tap:twin"), is_refused("is an input"));
  EXPECT_FALSE(std::filesystem::exists(path("first.json")));
}

TEST_F(ReportOutput, AFailedOrKilledWriteLeavesThePreviousFileWhole) {
  write("page.html", "previous");
  const std::string past_size_limit = "ulimit -c 0 -f 1; pmucheck show good.json -o page.html";
  EXPECT_THAT(run("trap '' XFSZ; " + past_size_limit), is_refused("cannot write 'page.html'"));
  EXPECT_NE(run(past_size_limit).status, 0);
  EXPECT_EQ(read("page.html"), "previous");
  EXPECT_THAT(run("pmucheck show good.json -o kept.json >/dev/full"), is_refused("No space left"));
  EXPECT_THAT(read("kept.json"), StartsWith("{"));
}

TEST_F(ReportOutput, AnonymousDropsTheNameFromEveryFormat) {
  for (const auto& format : report_formats()) {
    const CommandResult result =
        run("pmucheck show good.json --anonymous --format " + std::string(format.name));
    EXPECT_THAT(result, prints(0, "counting"));
    EXPECT_THAT(result.out, Not(HasSubstr("node-1"))) << format.name;
  }
}

TEST_F(ReportOutput, NodeLabelsAreValidWhateverTheReportHolds) {
  Report report = undercounting_report();
  report.uses.push_back({"-new use+\n", Verdict::limited, {std::string(100, 'x') + " y"}});
  store("odd.json", report);
  const std::string labels = run("pmucheck show odd.json --format nfd").out;
  const std::string word = "[a-z0-9]([a-z0-9_.-]{0,61}[a-z0-9])?";
  EXPECT_THAT(labels,
              testing::MatchesRegex("(feature\\.node\\.kubernetes\\.io/" + word + "=" + word + "\n)+"));
  EXPECT_THAT(labels, HasSubstr("/pmucheck-counting.usable=false\n"));
  EXPECT_THAT(labels, HasSubstr("/pmucheck-counting.cause=undercount\n"));
}

TEST_F(ReportOutput, TextFromAHostStaysText) {
  const std::string odd = "<script>\"'\nnot ok 9 | \x1b[2J\u202e";
  Report report = undercounting_report(odd);
  report.host.kernel = report.host.cpu = report.host.settings[odd] = report.run.version = odd;
  report.uses[0].note = report.uses[0].causes[0] = report.uses[1].use = odd;
  report.causes[0] = {odd, odd, odd, "fix \x1b[2J"};
  report.findings[0] = {
      odd, {0}, Status::fail, {odd}, odd, odd, odd, {{odd, {}}}, Chart{Chart::Kind::bars, odd, odd, {{odd}}}};
  store("odd.json", report);
  std::vector<std::pair<std::string, std::string_view>> runs;
  for (const auto& format : report_formats()) runs.emplace_back("show -v odd.json", format.name);
  for (const auto& format : diff_formats()) runs.emplace_back("diff good.json odd.json", format.name);
  for (const auto& format : fleet_formats()) runs.emplace_back("fleet good.json odd.json", format.name);
  for (const auto& [command, format] : runs) {
    SCOPED_TRACE(command + ' ' + std::string(format));
    const std::string text = run("pmucheck " + command + " --format " + std::string(format)).out;
    EXPECT_THAT(text, HasSubstr("counting"));
    EXPECT_THAT(text, Not(testing::AnyOf(HasSubstr("\x1b"), HasSubstr("\u202e"), HasSubstr("\nnot ok 9"))));
    if (format == "html" || format == "junit" || format == "markdown") {
      EXPECT_THAT(text, Not(HasSubstr("<script>\"")));
    }
  }
}

}  // namespace
}  // namespace pmucheck
