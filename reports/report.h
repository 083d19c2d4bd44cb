#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/cpu_set.h"
#include "reports/host.h"
#include "reports/json.h"
#include "reports/uses.h"

namespace pmucheck {

inline constexpr int kSchemaVersion = 1;

enum class Status { pass, warn, fail, unavailable, inconclusive, error };

/// From best to worst.
enum class Verdict { ready, limited, unknown, blocked };

std::string_view name_of(Status status);
std::string_view name_of(Verdict verdict);

/// How `diff` treats a change in a figure.
enum class Gate {
  none,
  doubling,  ///< A cost or a skid: twice as much is a regression.
  drift,     ///< A frequency: 0.1% either way is a regression.
  drop,      ///< A capacity: any less is a regression.
};

/// A number worth comparing between runs. Its name carries its unit.
struct Figure {
  double value = 0;
  double noise = 0;  ///< How far the value can move between runs on an unchanged host.
  Gate gate = Gate::none;
};

/// What a finding offers for plotting, so that no format has to know a probe's evidence.
struct Chart {
  enum class Kind {
    histogram,  ///< Points are buckets in rising order: `reference` is the lower edge, `value` the tally.
    bars,       ///< One labelled `value` for each point.
    pairs,      ///< For each point, a measured `value` against an expected `reference`.
  };
  struct Point {
    std::string label;
    double value = 0;
    double reference = 0;
  };
  Kind kind = Kind::bars;
  std::string title;
  std::string unit;
  std::vector<Point> points;
  std::optional<double> limit;  ///< An allowance, on the axis of `unit`.
};

/// The strength of a claim that something always holds.
struct Trials {
  int64_t count = 0;
  int64_t failures = 0;

  /// The exact (Clopper-Pearson) one-sided 95% upper bound on the rate of failures.
  double fault_rate_upper_95() const;
};

/// What one probe found on a set of CPUs.
struct Finding {
  std::string probe;
  CpuSet cpus;
  Status status = Status::error;
  std::vector<std::string> causes;  ///< Stored as `cause` and `further_causes`.
  std::string summary;              ///< What was seen, with its numbers.
  std::string advice;               ///< What this finding adds to its cause's remedy.
  std::string headline;             ///< A few words to print beside the verdict of the probe's uses.
  std::map<std::string, Figure> figures;
  std::optional<Chart> chart;
  std::optional<Trials> trials;
  double duration_ms = 0;
  Json evidence = Json::object();

  std::string_view cause() const { return causes.empty() ? std::string_view() : causes.front(); }
  bool measured_right() const { return status == Status::pass || status == Status::warn; }
};

struct UseOutcome {
  std::string use;
  Verdict verdict = Verdict::unknown;
  std::vector<std::string> causes;  ///< Root cause first.
  std::string note;
};

/// A cause as it applies to this host.
struct Explanation {
  std::string cause;
  std::string summary;
  std::string seen;
  std::string remedy;  ///< May hold several lines.
  CpuSet cpus;
};

struct Run {
  std::string id;  ///< Tells the probe binaries of one `meson test` from those of the last.
  std::string version;
  int64_t started_unix_s = 0;
  double duration_ms = 0;
  std::vector<std::string> required;
  /// Sampling in a VM can make the kernel lower this limit; `Host::settings` has it from before the run.
  std::optional<int64_t> max_sample_rate_after;
  std::optional<double> soak_s;
  bool interrupted = false;
};

struct Report {
  Host host;
  Run run;
  std::vector<UseOutcome> uses;     ///< In the order of kUses, then any that this release does not know.
  std::vector<Explanation> causes;  ///< In rank order, then any that this release does not know.
  std::vector<Finding> findings;

  const UseOutcome* outcome(std::string_view use) const;
  const Explanation* explanation(std::string_view cause) const;
};

/// These throw a Json::exception or an InputError on a value of the wrong type or an unknown status.
void to_json(Json& json, const Finding& finding);
void from_json(const Json& json, Finding& finding);
void to_json(Json& json, const Report& report);
void from_json(const Json& json, Report& report);

}  // namespace pmucheck
