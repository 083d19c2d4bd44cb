#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "probes/common/transactions.h"
#include "tools/tsx/events.h"
#include "tools/tsx/refusal.h"

// Chooses the events that one run counts.
namespace pmucheck::tsx {

/// Raw configs. The kernel confines the checkpointed one to counter 2.
inline constexpr uint64_t kInstructionsEvent = 0xc0;
inline constexpr uint64_t kCyclesEvent = 0x3c;
inline constexpr uint64_t kTransactionalCyclesEvent = kCyclesEvent | kInTransaction;
inline constexpr uint64_t kCommittedCyclesEvent = kTransactionalCyclesEvent | kCheckpointed;
inline constexpr uint64_t kRtmStartsEvent = 0x01c9;
inline constexpr uint64_t kHleStartsEvent = 0x01c8;

struct PmuAbilities {
  bool has_rtm = false;  ///< Without it the kernel drops in_tx, and so would count all cycles.
  bool has_hle = false;
  bool force_abort = false;   ///< Any event on counter 3 makes every transaction abort.
  bool nmi_watchdog = false;  ///< It holds the fixed counter for cycles, so ours takes a general one.
  /// Whether these events get counters when opened as one group.
  std::function<bool(const std::vector<uint64_t>&)> can_schedule;
};

struct CountingPlan {
  std::vector<uint64_t> configs;   ///< One group, in the order of its counts.
  std::vector<NamedEvent> named;   ///< Empty for the default metrics.
  std::vector<std::string> notes;  ///< What was left out, and why.
};

/// Counts the named events or, if there are none, as many of the default metrics as fit.
/// Throws a Refusal if that is too few, or an InputError if counting them would abort transactions.
CountingPlan plan_counting(const std::vector<NamedEvent>& named, const PmuAbilities& pmu);

}  // namespace pmucheck::tsx
