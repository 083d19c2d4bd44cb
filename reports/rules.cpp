#include "reports/rules.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "reports/causes.h"
#include "reports/remedies.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

/// One cause, as one finding saw it.
struct Sighting {
  const CauseEntry* cause;
  const Finding* finding;  ///< Null when the cause is that there is no finding.
  Uses decides;
  CpuSet cpus;
};

Verdict effect_on(Uses use, const Sighting& sighting) {
  const CauseEntry& cause = *sighting.cause;
  if (cause.local && !overlap(sighting.decides, use)) return Verdict::ready;
  if (overlap(cause.blocks, use)) return Verdict::blocked;
  if (overlap(cause.obscures, use)) return Verdict::unknown;
  return overlap(cause.limits, use) ? Verdict::limited : Verdict::ready;
}

/// A zero is a dead counter if the same probe counts on other CPUs, or other counters count on this one.
bool only_some_counters_read_zero(const Finding& zero, const Report& report) {
  return std::ranges::any_of(report.findings, [&](const Finding& other) {
    return (other.probe == zero.probe && other.measured_right()) ||
           (other.cause() == "dead_counter" && !(other.cpus & zero.cpus).empty());
  });
}

std::vector<Sighting> sightings_in(const Report& report, std::span<const ProbeRole> roles) {
  std::vector<Sighting> sightings;
  for (const ProbeRole& role : roles) {
    // A probe that only adds detail lowers no verdict.
    if (role.decides == Uses::none) continue;
    bool has_finding = false;
    for (const Finding& finding : report.findings) {
      if (finding.probe != role.probe) continue;
      has_finding = true;
      for (std::string_view id : finding.causes) {
        if (id == "reads_zero" && only_some_counters_read_zero(finding, report)) id = "dead_counter";
        if (const CauseEntry* cause = find_cause(id)) {
          sightings.push_back({cause, &finding, role.decides, finding.cpus});
        }
      }
    }
    if (!has_finding) sightings.push_back({find_cause("not_measured"), nullptr, role.decides, {}});
  }
  return sightings;
}

/// A cause hides one that it explains, provided that it is at least as bad and strikes the same CPUs.
bool is_hidden(Uses use, const Sighting& sighting, const std::vector<Sighting>& sightings) {
  CpuSet explained;
  for (const Sighting& other : sightings) {
    const auto hidden = split(other.cause->hides, ' ');
    if (std::ranges::count(hidden, sighting.cause->id) > 0 &&
        effect_on(use, other) >= effect_on(use, sighting)) {
      explained = explained | other.cpus;
    }
  }
  return !explained.empty() && (sighting.cpus - explained).empty();
}

/// A finding that is not right, and whose causes say nothing about the use, still must not qualify it.
bool leaves_gap(Uses use, const Finding& finding, const std::vector<Sighting>& sightings) {
  const bool does_not_apply = finding.status == Status::unavailable && finding.causes.empty();
  return !finding.measured_right() && !does_not_apply &&
         std::ranges::none_of(sightings, [&](const Sighting& sighting) {
           return sighting.finding == &finding && effect_on(use, sighting) != Verdict::ready;
         });
}

bool decides(std::span<const ProbeRole> roles, const Finding& finding, Uses use) {
  const auto role = std::ranges::find(roles, finding.probe, &ProbeRole::probe);
  return role != roles.end() && overlap(role->decides, use);
}

/// The sightings that shape the verdict of a use: the worst effect first, and then by rank.
std::vector<Sighting> bearing_on(Uses use, const Report& report, const std::vector<Sighting>& sightings,
                                 std::span<const ProbeRole> roles) {
  std::vector<Sighting> bearing;
  for (const Sighting& sighting : sightings) {
    if (effect_on(use, sighting) != Verdict::ready && !is_hidden(use, sighting, sightings)) {
      bearing.push_back(sighting);
    }
  }
  for (const Finding& finding : report.findings) {
    if (decides(roles, finding, use) && leaves_gap(use, finding, sightings)) {
      bearing.push_back({find_cause("not_measured"), &finding, use, finding.cpus});
    }
  }
  std::ranges::stable_sort(bearing, [&](const Sighting& left, const Sighting& right) {
    return std::tuple(effect_on(use, right), left.cause) < std::tuple(effect_on(use, left), right.cause);
  });
  if (!bearing.empty() && effect_on(use, bearing.front()) == Verdict::blocked) {
    std::erase_if(bearing, [](const Sighting& sighting) { return sighting.cause->id == "not_measured"; });
  }
  return bearing;
}

std::string note_for(const UseEntry& use, const UseOutcome& outcome, const Report& report,
                     std::span<const ProbeRole> roles) {
  std::vector<std::string_view> headlines;
  std::vector<std::string_view> probes;
  for (const Finding& finding : report.findings) {
    if (outcome.verdict > Verdict::limited || finding.headline.empty()) continue;
    if (!decides(roles, finding, use.use) || std::ranges::count(probes, finding.probe) > 0) continue;
    probes.emplace_back(finding.probe);
    headlines.emplace_back(finding.headline);
  }
  if (headlines.empty()) return std::string(use.purpose);
  const bool cannot_count = use.use == Uses::tsx && outcome.verdict == Verdict::limited;
  return fmt::format("{}{}", fmt::join(headlines, ", "), cannot_count ? ", but cannot be counted" : "");
}

/// `sound` holds the CPUs on which the uses that this cause touches have no trouble at all.
Explanation explain(const std::vector<Sighting>& sightings, const Host& host, const CpuSet& sound) {
  Explanation explanation = explain_for_host(*sightings.front().cause, host);
  // The probe that measured the cause speaks before those that it merely stopped.
  const auto witness = std::ranges::max_element(sightings, {}, [](const Sighting& sighting) {
    const Finding* finding = sighting.finding;
    return finding == nullptr ? -1
                              : 2 * (finding->cause() == sighting.cause->id) + !finding->evidence.empty();
  });
  if (const Finding* finding = witness->finding) {
    explanation.seen = finding->summary;
    if (!finding->advice.empty() && finding->cause() == explanation.cause) {
      // Where the event does not exist at all, only the probe knows what can take its place.
      explanation.remedy =
          finding->advice + (explanation.cause == "event_absent" ? "" : '\n' + explanation.remedy);
    }
  }
  for (const Sighting& sighting : sightings) explanation.cpus = explanation.cpus | sighting.cpus;
  if (!sound.empty() && !explanation.cpus.empty() && sightings.front().cause->obscures == Uses::none) {
    explanation.remedy +=
        fmt::format("\nThis affects only CPU{} {}. Pin to the others: taskset -c {} PROGRAM",
                    explanation.cpus.size() > 1 ? "s" : "", explanation.cpus.text(), sound.text());
  }
  return explanation;
}

/// What needs no PMU: the headlines of the probes on which no use depends.
std::string fallbacks_in(const Report& report, std::span<const ProbeRole> roles) {
  std::vector<std::string_view> working;
  for (const Finding& finding : report.findings) {
    if (!finding.headline.empty() && !decides(roles, finding, Uses::all))
      working.emplace_back(finding.headline);
  }
  return working.empty() ? ""
                         : fmt::format("\nThese work here all the same: {}.", fmt::join(working, " and "));
}

}  // namespace

void conclude(Report& report, Uses uses, std::span<const ProbeRole> roles) {
  const std::vector<Sighting> sightings = sightings_in(report, roles);
  struct Tally {
    std::vector<Sighting> sightings;
    CpuSet troubled;
  };
  std::map<const CauseEntry*, Tally> by_rank;
  report.uses.clear();
  for (const UseEntry& use : kUses) {
    if (!overlap(uses, use.use)) continue;
    const std::vector<Sighting> bearing = bearing_on(use.use, report, sightings, roles);
    UseOutcome outcome{std::string(use.id),
                       bearing.empty() ? Verdict::ready : effect_on(use.use, bearing[0])};
    // The worst effects come first, so this grows to cover every CPU that is no better than the one at hand.
    CpuSet troubled;
    for (const Sighting& sighting : bearing) {
      for (const Sighting& peer : bearing) {
        if (effect_on(use.use, peer) == effect_on(use.use, sighting)) troubled = troubled | peer.cpus;
      }
      Tally& tally = by_rank[sighting.cause];
      tally.sightings.push_back(sighting);
      tally.troubled = tally.troubled | troubled;
      if (std::ranges::count(outcome.causes, sighting.cause->id) == 0) {
        outcome.causes.emplace_back(sighting.cause->id);
      }
    }
    outcome.note = note_for(use, outcome, report, roles);
    report.uses.push_back(std::move(outcome));
  }
  report.causes.clear();
  for (const auto& [cause, tally] : by_rank) {
    report.causes.push_back(explain(tally.sightings, report.host, report.host.cpus - tally.troubled));
    if (cause->id == "no_pmu") report.causes.back().remedy += fallbacks_in(report, roles);
  }
}

ExitStatus exit_status(const Report& report, Uses required) {
  Verdict worst = Verdict::ready;
  for (const std::string& use : use_ids(required)) {
    const UseOutcome* outcome = report.outcome(use);
    worst = std::max(worst, outcome == nullptr ? Verdict::unknown : outcome->verdict);
  }
  if (worst == Verdict::blocked) return ExitStatus::not_met;
  return worst == Verdict::unknown ? ExitStatus::unknown : ExitStatus::met;
}

}  // namespace pmucheck
