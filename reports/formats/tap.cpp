// Flat TAP 13 with the plan first: the one form that Meson, prove, kselftest and LAVA all read.
#include <fmt/format.h>

#include "reports/formats/formats.h"
#include "reports/formats/test_cases.h"
#include "reports/text_utils.h"

namespace pmucheck {

std::string render_tap(const Report& report) {
  const std::vector<TestCase> tests = test_cases(report);
  std::string text = fmt::format("TAP version 13\n1..{}\n", tests.size());
  // The label keeps a host's text from the start of a diagnostic, where kselftest looks for nested results.
  const auto diagnose = [&](std::string_view label, std::string_view line) {
    text += fmt::format("# {}: {}\n", label, printable(line));
  };
  diagnose("host", host_line(report.host));
  size_t number = 0;
  for (const TestCase& test : tests) {
    for (const std::string& line : test.message) diagnose(test.name, line);
    for (const std::string& line : test.measurements) diagnose(test.name, line);
    const bool skipped = test.result == TestCase::Result::skipped;
    text +=
        fmt::format("{} {} {}_{}{}{}\n", skipped || test.result == TestCase::Result::passed ? "ok" : "not ok",
                    ++number, test.suite, test.name, skipped ? " # SKIP " : "", test.skip_reason);
  }
  return text;
}

}  // namespace pmucheck
