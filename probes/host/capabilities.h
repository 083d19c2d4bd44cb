#pragma once

#include <linux/capability.h>

namespace pmucheck {

/// Whether the process holds the capability in the initial user namespace, the only place where perf
/// events honour it. Root in a rootless container does not.
bool has_capability(int capability);

}  // namespace pmucheck
