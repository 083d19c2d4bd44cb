#pragma once

#include <map>
#include <string>
#include <vector>

#include "reports/host.h"

namespace pmucheck {

/// What could explain a change of verdict, as text by name: "kernel", "microcode", each setting, and so on.
using HostFacts = std::map<std::string, std::string>;

HostFacts facts_of(const Host& host);

/// An empty value is one that the report does not give.
struct FactChange {
  std::string fact;
  std::string before;
  std::string after;
};

std::vector<FactChange> changed_facts(const HostFacts& before, const HostFacts& after);

/// The kinds of core, or failing that the marketing name or the architecture.
std::string cpu_of(const Host& host);

/// "AWS c6i.large", "KVM" or "bare metal".
std::string platform_of(const Host& host);

}  // namespace pmucheck
