#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/report.h"

namespace pmucheck {

/// A use or a probe as CI systems see it. They follow a test by name from run to run, so a name holds no
/// CPU or measured value, and a skip's reason comes from a fixed set.
struct TestCase {
  enum class Result { passed, failed, skipped, error };
  std::string_view suite;  ///< "use" or "probe".
  std::string name;        ///< Unique in its suite.
  Result result = Result::passed;
  std::string_view skip_reason;
  std::vector<std::string> message;  ///< Lines: the outcome, then causes and remedies.
  std::vector<std::string> measurements;
  double duration_s = 0;
};

/// The report's uses, and as `unknown` each required one that it lacks.
std::vector<UseOutcome> uses_with_required(const Report& report);

bool is_required(const Report& report, std::string_view use);

/// From harmless to serious: what speaks for a probe or a CPU that has several findings.
int gravity(Status status);

/// One case for each use, then one for each probe.
std::vector<TestCase> test_cases(const Report& report);

}  // namespace pmucheck
