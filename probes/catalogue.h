#pragma once

#include <span>
#include <vector>

#include "probes/probe.h"
#include "reports/rules.h"

namespace pmucheck {

using ProbeList = std::span<const Probe* const>;

/// Every probe, in running order.
ProbeList catalogue();

/// Throws an InputError that lists the probes.
const Probe& probe_named(std::string_view id, ProbeList probes = catalogue());

std::vector<ProbeRole> roles_of(ProbeList probes);

}  // namespace pmucheck
