#include "reports/formats/test_cases.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "reports/formats/escaping.h"
#include "reports/formats/wording.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

void add_remedy(TestCase& test, const Report& report, std::string_view cause) {
  // Many cases can repeat one remedy, so a long one would make the output far outgrow the report.
  constexpr size_t kMaxBytes = 2000;
  const Explanation* explanation = report.explanation(cause);
  if (explanation == nullptr) return;
  test.message.push_back(fmt::format("{}: {:.{}}", cause, explanation->summary, kMaxBytes));
  for (const auto line : split(std::string_view(explanation->remedy).substr(0, kMaxBytes), '\n')) {
    test.message.emplace_back(line);
  }
}

TestCase case_of_use(const Report& report, const UseOutcome& outcome) {
  TestCase test{.suite = "use", .message = {fmt::format("{}: {}", name_of(outcome.verdict), outcome.note)}};
  for (const std::string& cause : outcome.causes) add_remedy(test, report, cause);
  if (outcome.verdict <= Verdict::limited) return test;
  if (is_required(report, outcome.use)) {
    test.result = outcome.verdict == Verdict::blocked ? TestCase::Result::failed : TestCase::Result::error;
  } else {
    // Most sound hosts lack some feature, such as TSX, and must not fail a build for it.
    test.result = TestCase::Result::skipped;
    test.skip_reason = "not required";
  }
  return test;
}

TestCase case_of_probe(const Report& report, const std::vector<const Finding*>& findings) {
  const Finding& worst = **std::ranges::max_element(
      findings, {}, [](const Finding* finding) { return gravity(finding->status); });
  TestCase test{.suite = "probe", .message = {fmt::format("{}: {}", name_of(worst.status), worst.summary)}};
  add_remedy(test, report, worst.cause());
  if (worst.status == Status::fail) {
    test.result = TestCase::Result::failed;
  } else if (worst.status == Status::error) {
    test.result = TestCase::Result::error;
  } else if (!worst.measured_right()) {
    test.result = TestCase::Result::skipped;
    test.skip_reason = name_of(worst.status);
  }
  for (const Finding* finding : findings) {
    std::string line = fmt::format("CPUs {}: {}", finding->cpus.text(), name_of(finding->status));
    if (!finding->causes.empty()) line += fmt::format(" ({})", listed(finding->causes));
    if (!finding->figures.empty()) line += ", " + figures_text(*finding);
    test.measurements.push_back(std::move(line));
    test.duration_s += finding->duration_ms / 1000;
  }
  return test;
}

}  // namespace

bool is_required(const Report& report, std::string_view use) {
  return std::ranges::count(report.run.required, use) > 0;
}

std::vector<UseOutcome> uses_with_required(const Report& report) {
  std::vector<UseOutcome> uses = report.uses;
  for (const UseEntry& use : kUses) {
    if (is_required(report, use.id) && report.outcome(use.id) == nullptr) {
      uses.push_back({std::string(use.id), Verdict::unknown, {}, "not in this report"});
    }
  }
  return uses;
}

int gravity(Status status) {
  constexpr std::array kOrder{Status::unavailable,  Status::pass,  Status::warn,
                              Status::inconclusive, Status::error, Status::fail};
  return static_cast<int>(std::ranges::find(kOrder, status) - kOrder.begin());
}

std::vector<TestCase> test_cases(const Report& report) {
  std::vector<TestCase> tests;
  std::map<std::string, int> times_named;
  for (const UseOutcome& outcome : uses_with_required(report)) {
    std::string name = plain_name(outcome.use);
    if (const int repeats = times_named[name]++; repeats > 0) name += fmt::format("_dup{}", repeats);
    tests.emplace_back(case_of_use(report, outcome)).name = name;
  }
  std::map<std::string, std::vector<const Finding*>> by_probe;
  for (const Finding& finding : report.findings) by_probe[plain_name(finding.probe)].push_back(&finding);
  for (const auto& [probe, findings] : by_probe)
    tests.emplace_back(case_of_probe(report, findings)).name = probe;
  return tests;
}

}  // namespace pmucheck
