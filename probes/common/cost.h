#pragma once

#include <algorithm>
#include <cmath>

#include "pmucheck/timer/host.h"
#include "reports/report.h"

namespace pmucheck {

/// What one call costs in the quickest of several batches, since a busy host only ever adds time.
template <typename Call>
double least_cost_ns(int batches, int calls_per_batch, const Call& call) {
  double least_ns = HUGE_VAL;
  for (int batch = 0; batch < batches; ++batch) {
    const auto start = timer::monotonic_raw();
    for (int repetition = 0; repetition < calls_per_batch; ++repetition) call();
    least_ns = std::min(least_ns, static_cast<double>((timer::monotonic_raw() - start).count()));
  }
  return least_ns / calls_per_batch;
}

/// A cost for `diff` to watch. A busy sibling thread or a lower clock can add half to even the best batch.
inline Figure gated_cost(double cost) {
  return {std::round(cost * 10) / 10, std::round(cost * 5) / 10, Gate::doubling};
}

}  // namespace pmucheck
