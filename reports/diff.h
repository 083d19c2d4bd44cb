#pragma once

#include <string>
#include <vector>

#include "reports/host_facts.h"
#include "reports/report.h"

namespace pmucheck {

struct Change {
  enum class Kind { verdict, finding, figure };
  Kind kind = Kind::verdict;
  std::string subject;  ///< A use, a probe, or "probe.figure".
  CpuSet cpus;          ///< Empty for a verdict.
  std::string before;   ///< A verdict, a status, "absent" or a number.
  std::string after;
  std::vector<std::string> causes;  ///< Those of the later report.
  std::string detail;
};

struct Diff {
  std::string before_host;
  std::string after_host;
  bool different_machines = false;
  std::vector<FactChange> host;
  std::vector<Change> worse;
  std::vector<Change> better;
  std::vector<Change> other;        ///< Neither: a new probe, a noisy run, one cause in place of another.
  std::vector<Explanation> causes;  ///< Those behind `worse`, with their remedies.

  bool regressed() const { return !worse.empty(); }
};

Diff diff_reports(const Report& before, const Report& after);

std::string render_diff_text(const Diff& diff, bool colour);
std::string render_diff_json(const Diff& diff);

}  // namespace pmucheck
