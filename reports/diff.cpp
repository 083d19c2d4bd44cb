#include "reports/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <unordered_map>

#include "reports/causes.h"
#include "reports/formats/text.h"

namespace pmucheck {
namespace {

/// Costs and skids move by tens of percent with load and core frequency; a new trap or exit multiplies them.
constexpr double kDoublingFactor = 2;
/// Twice the 500 ppm by which NTP may slew the clock that a calibration leans on.
constexpr double kDriftFraction = 0.001;
constexpr std::string_view kAbsent = "absent";
constexpr Cause kRateCapped = "sample_rate_capped";

enum class Trend { same, worse, better, other };

using CauseIds = std::vector<std::string>;

bool has_all(const CauseIds& causes, const CauseIds& wanted) {
  const std::set<std::string_view> present(causes.begin(), causes.end());
  return std::ranges::all_of(wanted, [&](const std::string& cause) { return present.contains(cause); });
}

/// With the verdict or status unchanged, a further cause is a further fault.
Trend trend_of(const CauseIds& before, const CauseIds& after) {
  const bool gained = !has_all(before, after);
  const bool lost = !has_all(after, before);
  if (gained) return lost ? Trend::other : Trend::worse;
  return lost ? Trend::better : Trend::same;
}

Trend trend_of(const UseOutcome& before, const UseOutcome& after) {
  if (after.verdict > before.verdict) return Trend::worse;
  // Losing sight of a fault does not mend it.
  if (after.verdict < before.verdict) return after.verdict == Verdict::unknown ? Trend::other : Trend::better;
  // Whether a changed cause matters is for the findings to say: they can tell a fault from a noisy run.
  return before.causes == after.causes ? Trend::same : Trend::other;
}

bool gave_result(const Finding& finding) {
  return finding.measured_right() || finding.status == Status::fail;
}

Trend trend_of(const Finding& before, const Finding& after) {
  // Noise is no regression. Where it leaves a use unknown, the verdict is.
  if (after.status == Status::inconclusive) return before.status == after.status ? Trend::same : Trend::other;
  if (before.status == after.status) {
    // A probe that ran neither time has lost nothing, whatever stops it now.
    if (!gave_result(after)) return before.causes == after.causes ? Trend::same : Trend::other;
    return trend_of(before.causes, after.causes);
  }
  if (gave_result(before) && gave_result(after))
    return after.status > before.status ? Trend::worse : Trend::better;
  if (after.measured_right()) return before.status == Status::inconclusive ? Trend::other : Trend::better;
  const bool never_ran = before.status == Status::error && after.status == Status::unavailable;
  return never_ran ? Trend::other : Trend::worse;
}

Trend trend_of(const Figure& before, const Figure& after) {
  const double change = after.value - before.value;
  if (std::abs(change) <= std::max({before.noise, after.noise, 0.0})) return Trend::same;
  switch (after.gate) {
    case Gate::doubling:
      if (change > 0) return after.value >= kDoublingFactor * before.value ? Trend::worse : Trend::same;
      return before.value >= kDoublingFactor * after.value ? Trend::better : Trend::same;
    case Gate::drift:
      return std::abs(change) >= kDriftFraction * std::abs(before.value) ? Trend::worse : Trend::same;
    case Gate::drop: return change < 0 ? Trend::worse : Trend::better;
    case Gate::none: break;
  }
  return Trend::same;
}

/// Whether the limit fell on a host whose kernel lowers it by itself. Such a kernel does so under a run's own
/// thousands of interrupts, or has done so before the baseline. Elsewhere, somebody changed the setting.
bool kernel_lowered_sample_rate(const Report& before, const Report& after) {
  constexpr int64_t kDefaultRateHz = 100'000;
  const std::string key = "perf_event_max_sample_rate";
  const auto was = before.host.numeric_setting(key);
  const auto now = after.host.numeric_setting(key);
  const auto fell = [](std::optional<int64_t> from, std::optional<int64_t> to) {
    return from && to && *to < *from;
  };
  const bool lowers_itself = fell(kDefaultRateHz, was) || fell(was, before.run.max_sample_rate_after) ||
                             fell(now, after.run.max_sample_rate_after);
  return lowers_itself && fell(was, now);
}

bool are_different_machines(const Host& before, const Host& after) {
  return (before.name && after.name && before.name != after.name) || before.arch != after.arch ||
         before.cpu != after.cpu || before.instance_type != after.instance_type;
}

using ProbeFindings = std::vector<const Finding*>;

/// The finding that the baseline offers for a CPU on which the probe did not run: a fault that was
/// already on the host is then not new.
const Finding* least_sound(const ProbeFindings& findings) {
  return *std::ranges::max_element(
      findings, {}, [](const Finding* finding) { return std::pair(gave_result(*finding), finding->status); });
}

class Comparison {
 public:
  Comparison(const Report& before, const Report& after, Diff& diff)
      : before_(before),
        after_(after),
        diff_(diff),
        rate_lowered_(kernel_lowered_sample_rate(before, after)) {}

  void compare_uses() {
    for (const UseOutcome& was : before_.uses) {
      const UseOutcome* now = after_.outcome(was.use);
      Change change{
          Change::Kind::verdict, was.use, {}, std::string(name_of(was.verdict)), std::string(kAbsent)};
      if (now == nullptr) {
        change.detail = "no longer checked";
        record(Trend::worse, std::move(change));
        continue;
      }
      change.after = name_of(now->verdict);
      change.causes = now->causes;
      const bool excused = now->verdict == Verdict::limited && only_capped(was.causes, now->causes);
      record(excused ? Trend::other : trend_of(was, *now), std::move(change));
    }
    for (const UseOutcome& now : after_.uses) {
      if (before_.outcome(now.use) != nullptr) continue;
      record(Trend::other, {Change::Kind::verdict,
                            now.use,
                            {},
                            std::string(kAbsent),
                            std::string(name_of(now.verdict)),
                            now.causes});
    }
  }

  void compare_findings() {
    std::map<std::string_view, std::pair<ProbeFindings, ProbeFindings>> by_probe;
    for (const Finding& finding : before_.findings) by_probe[finding.probe].first.push_back(&finding);
    for (const Finding& finding : after_.findings) by_probe[finding.probe].second.push_back(&finding);
    for (const auto& [probe, findings] : by_probe) {
      const auto& [was, now] = findings;
      if (was.empty()) {
        for (const Finding* finding : now) record_finding(Trend::other, nullptr, finding, finding->cpus);
      } else if (now.empty()) {
        for (const Finding* finding : was) record_loss(*finding, finding->cpus);
      } else {
        compare_probe(was, now);
      }
    }
  }

 private:
  /// Sampling in a VM makes the kernel lower its own limit, so any earlier run may be to blame.
  bool only_capped(CauseIds before, const CauseIds& after) const {
    before.emplace_back(kRateCapped.id);
    return rate_lowered_ && std::ranges::count(after, kRateCapped.id) > 0 && has_all(before, after);
  }

  /// Compares CPU by CPU, since the sets of one probe split and merge between runs.
  void compare_probe(const ProbeFindings& was, const ProbeFindings& now) {
    std::unordered_map<int, const Finding*> unmatched;
    for (const Finding* finding : was) {
      for (const int cpu : finding->cpus) unmatched.emplace(cpu, finding);
    }
    const auto by_cpu = unmatched;
    const Finding* stand_in = least_sound(was);
    for (const Finding* finding : now) {
      std::map<const Finding*, CpuSet> counterparts;
      for (const int cpu : finding->cpus) {
        if (const auto match = by_cpu.find(cpu); match != by_cpu.end())
          counterparts[match->second].insert(cpu);
        unmatched.erase(cpu);
      }
      if (counterparts.empty()) counterparts[stand_in] = finding->cpus;
      for (const auto& [counterpart, cpus] : counterparts) compare_pair(*counterpart, *finding, cpus);
    }
    // A probe that moved to other CPUs still ran, and a CPU that the run may not use is a host change.
    if (unmatched.size() == by_cpu.size()) return;
    for (const Finding* finding : was) {
      CpuSet lost;
      for (const int cpu : finding->cpus) {
        if (unmatched.contains(cpu) && after_.host.cpus.contains(cpu)) lost.insert(cpu);
      }
      if (!lost.empty()) record_loss(*finding, lost);
    }
  }

  void compare_pair(const Finding& was, const Finding& now, const CpuSet& cpus) {
    const Trend trend = trend_of(was, now);
    if (only_capped(was.causes, now.causes)) {
      if (trend != Trend::same) record_finding(Trend::other, &was, &now, cpus);
      return;
    }
    record_finding(trend, &was, &now, cpus);
    if (!gave_result(was) || !gave_result(now)) return;
    for (const auto& [name, figure] : now.figures) {
      const auto earlier = was.figures.find(name);
      if (earlier == was.figures.end()) continue;
      const Trend figure_trend = trend_of(earlier->second, figure);
      if (figure_trend == Trend::same) continue;
      const double from = earlier->second.value;
      record(figure_trend, {Change::Kind::figure,
                            now.probe + '.' + name,
                            cpus,
                            fmt::format("{:.10g}", from),
                            fmt::format("{:.10g}", figure.value),
                            {},
                            from > 0 ? fmt::format("{:+.2f}%", 100 * (figure.value - from) / from) : ""});
    }
  }

  void record_loss(const Finding& was, const CpuSet& cpus) {
    record_finding(was.status == Status::unavailable ? Trend::other : Trend::worse, &was, nullptr, cpus);
  }

  void record_finding(Trend trend, const Finding* was, const Finding* now, const CpuSet& cpus) {
    if (trend == Trend::same) return;
    const auto status = [](const Finding* finding) {
      return std::string(finding == nullptr ? kAbsent : name_of(finding->status));
    };
    record(trend,
           {Change::Kind::finding, (now == nullptr ? was : now)->probe, cpus, status(was), status(now),
            now == nullptr ? CauseIds() : now->causes, now == nullptr ? "no longer ran" : now->summary});
  }

  /// The same change on many CPUs is told once.
  void record(Trend trend, Change change) {
    if (trend == Trend::same) return;
    auto& changes = trend == Trend::worse ? diff_.worse : trend == Trend::better ? diff_.better : diff_.other;
    const auto key =
        std::tuple(trend, change.kind, change.subject, change.before, change.after, change.causes);
    const auto [place, is_new] = places_.emplace(key, changes.size());
    if (is_new) {
      changes.push_back(std::move(change));
    } else {
      for (const int cpu : change.cpus) changes[place->second].cpus.insert(cpu);
    }
  }

  const Report& before_;
  const Report& after_;
  Diff& diff_;
  bool rate_lowered_;
  std::map<std::tuple<Trend, Change::Kind, std::string, std::string, std::string, CauseIds>, size_t> places_;
};

}  // namespace

Diff diff_reports(const Report& before, const Report& after) {
  Diff diff{.before_host = host_line(before.host),
            .after_host = host_line(after.host),
            .different_machines = are_different_machines(before.host, after.host),
            .host = changed_facts(facts_of(before.host), facts_of(after.host))};
  Comparison comparison(before, after, diff);
  comparison.compare_uses();
  comparison.compare_findings();
  std::set<std::string_view> blamed;
  for (const Change& change : diff.worse) blamed.insert(change.causes.begin(), change.causes.end());
  std::ranges::copy_if(after.causes, std::back_inserter(diff.causes),
                       [&](const Explanation& item) { return blamed.contains(item.cause); });
  return diff;
}

}  // namespace pmucheck
