#pragma once

namespace pmucheck {

/// Runs the probes behind the `tsx` use. If it is not ready, prints the same causes and remedies as a
/// qualification would, to standard error, and returns false. With `force` it returns true all the same,
/// provided that hardware events open. Signal handling is left as it was found.
bool require_tsx_counters(bool force);

}  // namespace pmucheck
