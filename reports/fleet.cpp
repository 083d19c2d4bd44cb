#include "reports/fleet.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <unordered_map>

#include "reports/causes.h"
#include "reports/error.h"
#include "reports/formats/wording.h"
#include "reports/stored_report.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

/// An outcome stands out once the usual one is this many times as common. So a split fleet blames
/// neither half, and one host in three is singled out.
constexpr size_t kUsualFactor = 2;

/// Equal for equal verdicts and causes.
std::string outcome_key(const std::vector<UseOutcome>& uses) {
  std::string key;
  for (const UseOutcome& use : uses) {
    key.append(use.use).append(1, '\0').append(name_of(use.verdict));
    for (const std::string& cause : use.causes) key.append(1, '\0').append(cause);
    key += '\n';
  }
  return key;
}

void keep_shared(HostFacts& shared, const HostFacts& facts) {
  std::erase_if(shared, [&](const auto& fact) {
    const auto other = facts.find(fact.first);
    return other == facts.end() || other->second != fact.second;
  });
}

HostFacts verdicts_of(const FleetGroup& group) {
  HostFacts verdicts;
  for (const UseOutcome& use : group.uses) {
    verdicts[use.use] = name_of(use.verdict);
    if (!use.causes.empty()) verdicts[use.use] += fmt::format(" ({})", listed(use.causes));
  }
  return verdicts;
}

/// Peers may run any kernel, so that the one host that was upgraded still has some.
void mark_deviations(std::span<FleetGroup> peers) {
  std::map<std::string, size_t> hosts_by_outcome;
  for (const FleetGroup& group : peers) hosts_by_outcome[outcome_key(group.uses)] += group.hosts.size();
  const auto usual =
      std::ranges::max_element(hosts_by_outcome, {}, [](const auto& entry) { return entry.second; });
  HostFacts usual_verdicts;
  std::optional<HostFacts> usual_facts;
  for (const FleetGroup& group : peers) {
    if (outcome_key(group.uses) != usual->first) continue;
    usual_verdicts = verdicts_of(group);
    if (!usual_facts) usual_facts = group.shared_facts;
    keep_shared(*usual_facts, group.shared_facts);
  }
  for (FleetGroup& group : peers) {
    if (hosts_by_outcome[outcome_key(group.uses)] * kUsualFactor > usual->second) continue;
    Deviation deviation{usual->second, changed_facts(usual_verdicts, verdicts_of(group))};
    for (const auto& [fact, value] : group.shared_facts) {
      const auto theirs = usual_facts->find(fact);
      if (theirs != usual_facts->end() && theirs->second != value)
        deviation.facts.push_back({fact, theirs->second, value});
    }
    group.deviation = std::move(deviation);
  }
}

void label_hosts(std::vector<FleetGroup>& groups) {
  std::unordered_map<std::string_view, size_t> times_named;
  std::optional<std::string_view> shared_start;
  for (const FleetGroup& group : groups) {
    for (const FleetHost& host : group.hosts) {
      ++times_named[host.name];
      const std::string_view start = shared_start.value_or(host.file);
      shared_start = std::string_view(start.begin(), std::ranges::mismatch(start, host.file).in1);
    }
  }
  const size_t shared_folder_bytes = shared_start.value_or("").rfind('/') + 1;
  for (FleetGroup& group : groups) {
    for (FleetHost& host : group.hosts) {
      const bool name_is_enough = !host.name.empty() && times_named[host.name] == 1;
      host.label = name_is_enough ? host.name : host.file.substr(shared_folder_bytes);
    }
  }
}

std::vector<FleetCause> ranked_causes(std::map<std::string, FleetCause> by_id, const Fleet& fleet) {
  for (size_t place = 0; place < fleet.groups.size(); ++place) {
    for (const UseOutcome& use : fleet.groups[place].uses) {
      for (const std::string& id : use.causes) {
        FleetCause& cause = by_id[id];
        if (std::ranges::count(cause.uses, use.use) == 0) cause.uses.push_back(use.use);
        if (!cause.groups.empty() && cause.groups.back() == place) continue;
        cause.groups.push_back(place);
        cause.hosts += fleet.groups[place].hosts.size();
      }
    }
  }
  std::vector<FleetCause> causes;
  for (auto& [id, cause] : by_id) {
    if (cause.hosts > 0) causes.emplace_back(std::move(cause)).id = id;
  }
  std::ranges::sort(causes, [](const FleetCause& left, const FleetCause& right) {
    return std::forward_as_tuple(right.hosts, rank_of(left.id), left.id) <
           std::forward_as_tuple(left.hosts, rank_of(right.id), right.id);
  });
  return causes;
}

}  // namespace

const UseOutcome* FleetGroup::outcome(std::string_view use) const {
  const auto found = std::ranges::find(uses, use, &UseOutcome::use);
  return found == uses.end() ? nullptr : &*found;
}

size_t Fleet::hosts_with(std::string_view use, Verdict verdict) const {
  size_t count = 0;
  for (const FleetGroup& group : groups) {
    const UseOutcome* outcome = group.outcome(use);
    if ((outcome == nullptr ? Verdict::unknown : outcome->verdict) == verdict) count += group.hosts.size();
  }
  return count;
}

size_t Fleet::hosts_with(ExitStatus wanted) const {
  size_t count = 0;
  for (const FleetGroup& group : groups) count += group.status == wanted ? group.hosts.size() : 0;
  return count;
}

ExitStatus Fleet::status() const {
  if (!unreadable.empty()) return ExitStatus::bad_input;
  if (hosts_with(ExitStatus::not_met) > 0) return ExitStatus::not_met;
  return hosts_with(ExitStatus::unknown) > 0 ? ExitStatus::unknown : ExitStatus::met;
}

FleetSurvey::FleetSurvey(Uses required) : required_(required) {
  fleet_.uses = fleet_.required = use_ids(required);
}

void FleetSurvey::note_uses(const std::string& file, const Report& report) {
  std::vector<std::string> uses = fleet_.uses;
  for (const UseOutcome& use : report.uses) {
    if (std::ranges::count(uses, use.use) == 0) uses.push_back(use.use);
  }
  if (uses.size() > kMaxUses) {
    throw InputError(fmt::format("{}: takes the fleet past the limit of {} uses", printable(file), kMaxUses));
  }
  fleet_.uses = std::move(uses);
}

void FleetSurvey::add(const std::string& file, const Report& report) {
  const Host& host = report.host;
  const std::tuple key(cpu_of(host), platform_of(host), host.kernel, outcome_key(report.uses));
  if (!groups_.contains(key)) {
    note_uses(file, report);
    FleetGroup& group = groups_[key] = {std::get<0>(key), std::get<1>(key), host.kernel, report.uses};
    for (UseOutcome& use : group.uses) use.note.clear();
    group.shared_facts = facts_of(host);
    group.status = exit_status(report, required_);
    for (const Explanation& explanation : report.causes) {
      FleetCause& cause = causes_[explanation.cause];
      if (cause.summary.empty()) cause.summary = explanation.summary;
      cause.remedies.emplace(group.kind_of_host(), explanation.remedy);
    }
  }
  FleetGroup& group = groups_[key];
  keep_shared(group.shared_facts, facts_of(host));
  group.hosts.push_back({host.name.value_or(""), file});
  ++fleet_.hosts;
}

void FleetSurvey::add_unreadable(const std::string& file, const std::string& error) {
  fleet_.unreadable.push_back({file, error});
}

Fleet FleetSurvey::finish() && {
  std::vector<FleetGroup>& groups = fleet_.groups;
  for (auto& [key, group] : groups_) groups.push_back(std::move(group));
  for (auto first = groups.begin(); first != groups.end();) {
    const auto last = std::find_if(first, groups.end(), [&](const FleetGroup& group) {
      return group.cpu != first->cpu || group.platform != first->platform;
    });
    std::stable_sort(first, last, [](const FleetGroup& left, const FleetGroup& right) {
      return left.hosts.size() > right.hosts.size();
    });
    mark_deviations({first, last});
    first = last;
  }
  label_hosts(groups);
  std::ranges::stable_sort(
      fleet_.uses, {}, [](const std::string& use) { return std::ranges::find(kUses, use, &UseEntry::id); });
  fleet_.causes = ranked_causes(std::move(causes_), fleet_);
  return std::move(fleet_);
}

}  // namespace pmucheck
