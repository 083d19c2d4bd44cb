#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "probes/perf/counter.h"
#include "tools/tsx/counts.h"
#include "tools/tsx/plan.h"

namespace pmucheck::tsx {

PmuAbilities examine_pmu(const Host& host, Generation generation);

/// One group of events on every online CPU.
class CpuCounters {
 public:
  /// With a program, counts it and its descendants in user mode from its next exec, which needs no
  /// privilege. Without, counts everything from now. Throws a Refusal, naming the remedy.
  CpuCounters(const Host& host, const std::vector<uint64_t>& configs, std::optional<pid_t> program);

  std::vector<CpuReading> read() const;

 private:
  struct CpuGroup {
    int cpu;
    std::vector<Counter> members;
  };
  std::vector<CpuGroup> groups_;
};

}  // namespace pmucheck::tsx
