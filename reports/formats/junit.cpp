// JUnit XML, in the subset that Jenkins and GitLab both read.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "reports/formats/escaping.h"
#include "reports/formats/formats.h"
#include "reports/formats/test_cases.h"

namespace pmucheck {
namespace {

std::string xml_lines(const std::vector<std::string>& lines, std::string_view separator) {
  std::string text;
  for (const std::string& line : lines) text.append(text.empty() ? "" : separator).append(markup_text(line));
  return text;
}

std::string junit_case(const TestCase& test) {
  constexpr std::array kElements{"", "failure", "skipped", "error"};
  std::string xml = fmt::format("    <testcase classname=\"pmucheck.{}\" name=\"{}\" time=\"{:.6f}\">\n",
                                test.suite, test.name, test.duration_s);
  const std::string message = xml_lines(test.message, "\n");
  if (test.result != TestCase::Result::passed) {
    // Jenkins shows the attribute, and GitLab the text.
    xml +=
        fmt::format("      <{0} message=\"{1}\">{2}</{0}>\n", kElements.at(static_cast<size_t>(test.result)),
                    xml_lines(test.message, "&#10;"), message);
  }
  return xml + fmt::format("      <system-out>{}\n{}</system-out>\n    </testcase>\n", message,
                           xml_lines(test.measurements, "\n"));
}

}  // namespace

std::string render_junit(const Report& report) {
  const std::vector<TestCase> tests = test_cases(report);
  const auto tally = [&](TestCase::Result result) {
    return std::ranges::count(tests, result, &TestCase::result);
  };
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"pmucheck\" hostname=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" "
      "skipped=\"{}\" "
      "time=\"{:.6f}\">\n",
      markup_text(report.host.name.value_or("")), tests.size(), tally(TestCase::Result::failed),
      tally(TestCase::Result::error), tally(TestCase::Result::skipped), report.run.duration_ms / 1000);
  for (const TestCase& test : tests) xml += junit_case(test);
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace pmucheck
