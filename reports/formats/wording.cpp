#include "reports/formats/wording.h"

#include <fmt/ranges.h>

#include "reports/text_utils.h"

namespace pmucheck {

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(static_cast<int64_t>(count)), noun, count == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& items) { return fmt::to_string(fmt::join(items, ", ")); }

std::string_view root_cause(const UseOutcome& outcome) {
  return outcome.causes.empty() ? std::string_view() : outcome.causes.front();
}

std::string verdict_with_cause(const UseOutcome& outcome) {
  if (outcome.causes.empty()) return std::string(name_of(outcome.verdict));
  return fmt::format("{} ({})", name_of(outcome.verdict), root_cause(outcome));
}

std::string figures_text(const Finding& finding) {
  std::vector<std::string> figures;
  figures.reserve(finding.figures.size());
  for (const auto& [name, figure] : finding.figures)
    figures.push_back(fmt::format("{}={:.10g}", name, figure.value));
  return listed(figures);
}

std::string_view fact_text(std::string_view value) { return value.empty() ? "(none)" : value; }

}  // namespace pmucheck
