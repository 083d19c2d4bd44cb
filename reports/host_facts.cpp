#include "reports/host_facts.h"

#include "reports/text_utils.h"

namespace pmucheck {

HostFacts facts_of(const Host& host) {
  HostFacts facts{
      {"arch", host.arch},
      {"cap_perfmon", host.cap_perfmon ? "yes" : "no"},
      {"cap_sys_admin", host.cap_sys_admin ? "yes" : "no"},
      {"cloud", host.cloud},
      {"container", host.container},
      {"cpu", host.cpu},
      {"cpus", host.cpus.text()},
      {"hypervisor", host.hypervisor},
      {"instance_type", host.instance_type},
      {"kernel", host.kernel},
      {"microarchitecture", host.microarchitectures()},
      {"microcode", host.microcode},
  };
  facts.insert(host.settings.begin(), host.settings.end());
  return facts;
}

std::vector<FactChange> changed_facts(const HostFacts& before, const HostFacts& after) {
  std::map<std::string_view, FactChange> by_name;
  for (const auto& [fact, value] : before) by_name[fact].before = value;
  for (const auto& [fact, value] : after) by_name[fact].after = value;
  std::vector<FactChange> changes;
  for (const auto& [fact, change] : by_name) {
    if (change.before != change.after) changes.push_back({std::string(fact), change.before, change.after});
  }
  return changes;
}

std::string cpu_of(const Host& host) {
  if (std::string cores = host.microarchitectures(); !cores.empty()) return cores;
  return host.cpu.empty() ? host.arch : host.cpu;
}

std::string platform_of(const Host& host) {
  if (!host.instance_type.empty()) return std::string(trim(host.cloud + ' ' + host.instance_type));
  return host.hypervisor.empty() ? "bare metal" : host.hypervisor;
}

}  // namespace pmucheck
