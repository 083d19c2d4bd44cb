// A feature file, which Kubernetes Node Feature Discovery turns into node labels.
#include <fmt/format.h>

#include "reports/formats/escaping.h"
#include "reports/formats/formats.h"
#include "reports/formats/wording.h"

namespace pmucheck {

std::string render_nfd(const Report& report) {
  std::string text;
  for (const UseOutcome& outcome : report.uses) {
    const std::string label = "feature.node.kubernetes.io/pmucheck-" + plain_name(outcome.use);
    text += fmt::format("{0}={1}\n{0}.usable={2}\n", label, name_of(outcome.verdict),
                        outcome.verdict <= Verdict::limited);
    if (!outcome.causes.empty()) text += fmt::format("{}.cause={}\n", label, plain_name(root_cause(outcome)));
  }
  return text;
}

}  // namespace pmucheck
