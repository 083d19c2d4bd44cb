#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probes/cpu/identity.h"
#include "reports/host.h"

namespace pmucheck {

/// The host as the report describes it, and what the probes need beyond that.
struct Machine {
  Host host;
  std::vector<CoreIdentity> identities;  ///< One for each of `host.cores`.
};

struct SurveyOptions {
  std::optional<std::string> cpus;       ///< A list that narrows those that the affinity allows.
  std::optional<std::string> microarch;  ///< A table entry to use for every core.
};

/// Gathers the facts, and opens no perf event. Throws an InputError on a bad option.
Machine survey_machine(const SurveyOptions& options = {});

std::optional<int64_t> read_max_sample_rate();

}  // namespace pmucheck
