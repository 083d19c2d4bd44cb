#pragma once

#include "reports/cause_catalogue.h"
#include "reports/report.h"

namespace pmucheck {

/// The cause's summary and its least-privileged remedy, narrowed to this hypervisor, cloud, container
/// runtime and kernel.
Explanation explain_for_host(const CauseEntry& cause, const Host& host);

}  // namespace pmucheck
