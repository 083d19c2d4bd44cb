#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "reports/host_facts.h"
#include "reports/report.h"
#include "reports/rules.h"

namespace pmucheck {

struct FleetHost {
  std::string name;  ///< Empty in an anonymous report.
  std::string file;
  std::string label;  ///< The name, or the file where the name is missing or shared.
};

/// How a group departs from most hosts with the same CPU and platform.
struct Deviation {
  size_t peers = 0;               ///< The hosts with the usual outcome.
  std::vector<FactChange> uses;   ///< `before` is the peers' verdict, and `after` this group's.
  std::vector<FactChange> facts;  ///< Those on which each side agrees within itself.
};

/// Hosts with the same CPU, platform, kernel and outcome.
struct FleetGroup {
  std::string cpu;
  std::string platform;
  std::string kernel;
  std::vector<UseOutcome> uses;  ///< Without notes, which hold each host's own figures.
  std::vector<FleetHost> hosts;
  HostFacts shared_facts;
  ExitStatus status = ExitStatus::met;  ///< Against the required uses.
  std::optional<Deviation> deviation;

  const UseOutcome* outcome(std::string_view use) const;
  /// What peers have in common: "AMD Zen 3 · KVM".
  std::string kind_of_host() const { return cpu + " · " + platform; }
};

struct FleetCause {
  std::string id;
  std::string summary;
  size_t hosts = 0;
  std::vector<std::string> uses;
  std::vector<size_t> groups;  ///< Places in Fleet::groups.
  /// By kind of host, since the fix depends on it. Each is from the first such host.
  std::map<std::string, std::string> remedies;
};

struct UnreadableReport {
  std::string file;
  std::string error;  ///< Names the file too.
};

struct Fleet {
  size_t hosts = 0;
  std::vector<std::string> required;
  std::vector<std::string> uses;   ///< Those that any host reports.
  std::vector<FleetGroup> groups;  ///< By CPU and platform, then the largest first.
  std::vector<FleetCause> causes;  ///< The most hosts first.
  std::vector<UnreadableReport> unreadable;

  size_t hosts_with(std::string_view use, Verdict verdict) const;
  size_t hosts_with(ExitStatus wanted) const;
  /// An unreadable report outweighs a blocked host, and that an unknown one.
  ExitStatus status() const;
};

/// Takes reports one at a time, and keeps little more than each host's name.
class FleetSurvey {
 public:
  explicit FleetSurvey(Uses required);

  /// Throws an InputError if the report would take the fleet past kMaxUses different uses.
  void add(const std::string& file, const Report& report);
  void add_unreadable(const std::string& file, const std::string& error);

  Fleet finish() &&;

 private:
  void note_uses(const std::string& file, const Report& report);

  Uses required_;
  Fleet fleet_;
  std::map<std::tuple<std::string, std::string, std::string, std::string>, FleetGroup> groups_;
  std::map<std::string, FleetCause> causes_;
};

}  // namespace pmucheck
