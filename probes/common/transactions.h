#pragma once

#include "probes/host/files.h"
#include "probes/perf/events.h"

namespace pmucheck {

/// Config bit in_tx: count only inside transactions.
inline constexpr uint64_t kInTransaction = uint64_t{1} << 32;
/// Config bit in_tx_cp: roll the count back when a transaction aborts.
inline constexpr uint64_t kCheckpointed = uint64_t{1} << 33;

/// Without this the kernel silently drops both bits, and "transactional" counts are plain ones.
inline bool has_transaction_filters(const Core& core) {
  return host_file_exists(pmu_file(core, "format/in_tx"));
}

}  // namespace pmucheck
