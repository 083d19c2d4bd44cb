#pragma once

#include <fmt/ranges.h>

#include <chrono>
#include <string>
#include <string_view>

#include "probes/cpu/identity.h"
#include "probes/equipment.h"
#include "probes/perf/events.h"
#include "probes/perf/obstacle.h"
#include "reports/causes.h"
#include "reports/report.h"

namespace pmucheck {

enum class Scope {
  once,       ///< Once for the host, free to move among its CPUs.
  each_kind,  ///< Pinned to one CPU of each kind of core.
  each_cpu,   ///< As each_kind, then briefly on every other CPU, and in full wherever that differs.
};

enum class Effort {
  brief,  ///< The sweep: just enough to notice that this CPU differs from the last.
  full,
  soak,  ///< As full, with forced migration; a single failure counts.
};

/// Where and how hard a probe is to measure.
struct Context {
  const Host& host;
  const Core& core;
  const CoreIdentity& identity;
  const CpuSet& sound_cpus;  ///< Those of this kind on which the probes that this one needs measured right.
  Equipment& equipment;      ///< Empty at first, except that a brief look finds what the last CPU left.
  int cpu = 0;               ///< The one that the probe is pinned to, unless its scope is `once`.
  Effort effort = Effort::full;

  /// Another sound CPU of this kind, if there is one.
  std::optional<int> peer() const;
  Event generic(perf_hw_id id) const { return generic_event(host, core, id); }

  template <typename Amount>
  Amount brief_or_full(Amount brief, Amount full) const {
    return effort == Effort::brief ? brief : full;
  }
};

/// A probe's two functions, behind the type of its evidence.
struct Method {
  /// Measures and judges. The finding carries its evidence unless the effort was brief.
  Finding (*run)(const Context&);
  Finding (*judge)(const Json& evidence, const Host&);
};

struct Probe {
  std::string_view id;
  std::string_view question;
  std::string_view how;       ///< The method and its tolerances, for the manual.
  Uses decides = Uses::none;  ///< The uses whose verdicts rest on it.
  Uses informs = Uses::none;  ///< The uses to which it only adds detail.
  std::string_view needs;  ///< Ids of the earlier probes that must have measured right, separated by spaces.
  Scope scope = Scope::each_kind;
  bool soaks = false;  ///< `--soak` repeats it.
  /// Long enough for a niced run on a saturated host; it exists only to end a hang.
  std::chrono::milliseconds deadline = std::chrono::seconds(30);
  Method method;
};

/// Joins `Evidence measure(const Context&)`, which touches the host and never prints, asserts or exits,
/// to `Finding judge(const Evidence&, const Host&)`, which is pure.
template <auto measure, auto judge>
constexpr Method method_of() {
  using Evidence = decltype(measure(std::declval<const Context&>()));
  return {
      .run =
          [](const Context& context) {
            const Evidence evidence = measure(context);
            Finding finding = judge(evidence, context.host);
            if (context.effort != Effort::brief) finding.evidence = evidence;
            return finding;
          },
      .judge = [](const Json& evidence, const Host& host) { return judge(evidence.get<Evidence>(), host); }};
}

/// Measures and judges, here and now. A counter that cannot be used, or an exhausted resource, becomes the
/// same finding whichever probe meets it.
Finding run_probe(const Probe& probe, const Context& context);

/// Judges the evidence of a stored finding again.
Finding judge_stored(const Probe& probe, const Json& evidence, const Host& host);

/// The finding for an exception that stopped a probe: the host's resource limit, or else our own error.
Finding finding_for_exception(const std::exception& error);

// The findings that a judge can return. The runner fills in the probe's id and, if left empty, the CPUs.
Finding pass(std::string summary);
Finding warn(std::string summary);
/// Right numbers, under a restriction.
Finding warn(Cause cause, std::string summary);
Finding fail(Cause cause, std::string summary);
/// The host lacks or forbids the feature.
Finding unavailable(Cause cause, std::string summary);
/// The question does not arise on this host, or no use depends on the answer.
Finding not_applicable(std::string summary);
Finding inconclusive(Cause cause, std::string summary);
Finding probe_error(std::string summary);

/// The finding for a counter that could not be used.
Finding judge_obstacle(const Obstacle& obstacle);

/// Whether even a brief look proves this. Such a fault may be too rare to show again in a full measurement.
bool is_conclusive(const Finding& finding);

/// One finding with the causes and summaries of all that are present, and the status of the first.
std::optional<Finding> combined(std::initializer_list<std::optional<Finding>> findings);

}  // namespace pmucheck
