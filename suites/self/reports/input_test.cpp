#include <random>

#include "reports/diff.h"
#include "reports/error.h"
#include "reports/formats/formats.h"
#include "reports/stored_report.h"
#include "suites/self/reports/stored_test.h"

namespace pmucheck {
namespace {

using ReportInput = StoredTest;

Json sample_with(const std::string& pointer, const Json& value) {
  Json document = sample_report();
  document[Json::json_pointer(pointer)] = value;
  return document;
}

TEST_F(ReportInput, RefusalsNameTheFileAndTheCause) {
  const std::string good = read("good.json");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "the file is empty"},
      {good.substr(0, good.size() / 2), "the JSON is cut short"},
      {"<html>", "not JSON: parse error at line 1"},
      {good + good, "not JSON"},
      {good + std::string("\0x", 2), "not JSON in UTF-8"},
      {"[1]", "not a pmucheck report"},
      {R"({"schema": 1, "host": {}})", "not a pmucheck report: it has no 'uses'"},
      {R"({"schema": 2})", "schema 2 is newer"},
      {R"({"uses": {},)" + good.substr(1), "the key 'uses' appears twice"},
      {sample_with("/uses/counting/verdict", "fine").dump(), "unknown verdict 'fine'"},
      {sample_with("/host/kernel", 6).dump(), "a field of host does not fit the schema"},
      {sample_with("/findings/1/summary", 6).dump(), "a field of findings[1] does not fit"},
      {sample_with("/host/cpus", "3-1").dump(), "'3-1' is not a list of CPUs"},
      {std::string(kMaxReportDepth + 1, '['), "nested deeper than the limit of 64"},
      {sample_with("/more", std::vector(65, Json{{"cpus", "0-65535"}})).dump(), "its CPU lists hold more"},
      {sample_with("/uses/tsx/causes", std::vector<std::string>(kMaxCauses + 1, "x")).dump(),
       "more than the limit of 256 causes"},
  };
  for (const auto& [text, cause] : cases) {
    write("odd.json", text);
    EXPECT_THAT(run("pmucheck show odd.json"), is_refused("odd.json: " + cause));
  }
  EXPECT_THAT(run("pmucheck show none.json"), is_refused("none.json: No such file"));
  EXPECT_THAT(run("pmucheck show ."), is_refused(".: Is a directory"));
  EXPECT_THAT(run("pmucheck show /dev/zero"), is_refused("larger than the limit"));
}

TEST_F(ReportInput, NestingUpToTheLimitIsRead) {
  const size_t levels = kMaxReportDepth - 1;
  store("deep.json", sample_with("/more", Json::parse(std::string(levels, '[') + std::string(levels, ']'))));
  store("text.json", sample_with("/more", '"' + std::string(2 * levels, '[')));
  EXPECT_EQ(run("pmucheck show deep.json && pmucheck show text.json").status, 0);
}

TEST_F(ReportInput, ABomLineEndsAndKeyOrderChangeNothing) {
  std::string text = "\xef\xbb\xbf{";
  const Json document = undercounting_report();
  for (auto entry = document.rbegin(); entry != document.rend(); ++entry) {
    text += "\r\n\t\"" + entry.key() + "\" : " + entry->dump(4) + ',';
  }
  text.back() = '}';
  write("windows.json", text + "\r\n");
  for (const auto& format : report_formats()) {
    const std::string show = "pmucheck show --format " + std::string(format.name);
    EXPECT_EQ(run(show + " - <windows.json").out, run(show + " bad.json").out) << format.name;
  }
}

TEST_F(ReportInput, WhatALaterReleaseAddsSurvives) {
  Json document = sample_with("/host/rack", {{"row", 7}});
  document["uses"]["tracing"] = {{"verdict", "blocked"}, {"causes", {"no_tracer"}}};
  document["causes"]["no_tracer"] = {{"summary", "No tracer"}, {"remedy", "Buy one."}};
  document["findings"].push_back({{"probe", "trace"}, {"status", "fail"}, {"bytes", 18446744073709551615U}});
  store("later.json", document);
  EXPECT_EQ(Json::parse(run("pmucheck show later.json --format json").out), document);
  EXPECT_THAT(run("pmucheck show later.json"), prints(0, "Buy one."));
}

// schema1.json came from an emulated host with long skid. Never regenerate it: users keep such files as
// baselines, and every release must go on reading them.
TEST_F(ReportInput, ASchemaOneReportStillOpens) {
  const std::string file = source_root / "suites/self/reports/schema1.json";
  const auto [report, document] = load_report(file);
  EXPECT_EQ(report.outcome("counting")->verdict, Verdict::ready);
  EXPECT_EQ(report.outcome("rr")->causes.at(0), "long_skid");
  EXPECT_EQ(report.findings.size(), document["findings"].size());
  EXPECT_FALSE(diff_reports(report, report).regressed());
  for (const auto& format : report_formats()) {
    EXPECT_THAT(run("pmucheck show '" + file + "' --require rr --format " + std::string(format.name)),
                prints(1, "long_skid"));
  }
}

TEST_F(ReportInput, NoPartOfAReportPassesForTheWhole) {
  const std::string text = read("bad.json");
  for (size_t length = 0; length < text.size(); ++length) {
    ASSERT_THROW(parse_report(text.substr(0, length), "part"), InputError) << length;
    ASSERT_THROW(parse_report(text.substr(0, length), "part", Findings::skip), InputError) << length;
  }
}

TEST_F(ReportInput, DamageIsRefusedOrReadAsTheJsonLibraryReadsIt) {
  const std::string whole = read("bad.json");
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string text = whole;
    text[random() % text.size()] = whole[random() % whole.size()];
    try {
      const StoredReport stored = parse_report(text, "damaged");
      ASSERT_EQ(stored.document, Json::parse(text));
      ASSERT_EQ(Json(parse_report(text, "damaged", Findings::skip).report)["uses"],
                Json(stored.report)["uses"]);
      ++accepted;
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), testing::StartsWith("damaged: "));
    }
  }
  EXPECT_GT(accepted, 100);
  EXPECT_LT(accepted, 900);
}

}  // namespace
}  // namespace pmucheck
