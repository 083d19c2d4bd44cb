// One line for a node health check, whose start survives where a drain reason is cut short.
#include <fmt/format.h>

#include <algorithm>

#include "reports/formats/formats.h"
#include "reports/formats/test_cases.h"
#include "reports/formats/wording.h"
#include "reports/text_utils.h"

namespace pmucheck {

std::string render_line(const Report& report) {
  std::vector<UseOutcome> uses = uses_with_required(report);
  const bool is_survey = report.run.required.empty();
  if (!is_survey) std::erase_if(uses, [&](const UseOutcome& use) { return !is_required(report, use.use); });
  if (!is_survey) std::ranges::stable_sort(uses, std::greater(), &UseOutcome::verdict);

  std::vector<std::string> parts;
  parts.reserve(uses.size());
  for (const UseOutcome& use : uses) parts.push_back(use.use + ' ' + verdict_with_cause(use));
  std::string line = listed(parts);
  const Verdict worst = is_survey || uses.empty() ? Verdict::ready : uses.front().verdict;
  if (worst != Verdict::ready) {
    if (const Explanation* cause = report.explanation(root_cause(uses.front())))
      line += ": " + cause->summary;
  }
  const char* result = worst == Verdict::blocked ? "FAIL" : worst == Verdict::unknown ? "UNKNOWN" : "OK";
  return fmt::format("pmucheck {}: {}\n", is_survey ? "SURVEY" : result, printable(line));
}

}  // namespace pmucheck
