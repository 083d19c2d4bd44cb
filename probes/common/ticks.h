#pragma once

#include "probes/common/known_loop.h"
#include "probes/workloads/workloads.h"

namespace pmucheck {

/// The encoding that counts rr's ticks on this kind of core: the table's, or else the vendor's known
/// encoding that comes closest on the known-branch loop. Null if there is nothing to try.
const CoreDesign* tick_design(const Context& context);

/// Opens the tick event, less the minus-ticks event where the design has one. A `period` makes it overflow.
/// Only for probes that need `tick_event`, which has shown that there is a design.
Counter open_ticks(const Context& context, int64_t period = 0, pid_t pid = 0);

/// The tick event of this thread, from the probe's equipment.
Counter& own_ticks(const Context& context);

int64_t ticks_in(const RoundCounts& round, TickSemantics semantics);

/// Counts a workload's ticks.
LoopCounts count_ticks(const Context& context, Counter& ticks, const RoundCounts& round, LoopPlan plan);

}  // namespace pmucheck
