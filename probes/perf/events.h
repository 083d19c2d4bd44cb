#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <optional>
#include <string>

#include "reports/host.h"

namespace pmucheck {

/// An event, and how to open it. By default it counts in user mode only, starts disabled and is pinned, so
/// that it either runs all the time or says that it did not.
struct Event {
  Event(std::string event_name, uint32_t type, uint64_t config);

  /// Takes turns with other events when there are too few counters.
  Event flexible() const;
  /// Overflows after `period` events, recording the address and waking any poller.
  Event sampling(int64_t period) const;

  std::string name;
  perf_event_attr attributes{};
};

/// One of the kernel's generic hardware events, on the PMU of this kind of core.
Event generic_event(const Host& host, const Core& core, perf_hw_id id);

Event cache_event(const Host& host, const Core& core, std::string name, perf_hw_cache_id cache,
                  perf_hw_cache_op_id operation, perf_hw_cache_op_result_id result);

/// A raw code means something only on its own vendor's PMU: the caller checks that.
Event raw_event(const Core& core, uint64_t config, std::string name = {});

Event software_event(perf_sw_ids id, std::string name);

/// The path of one of the PMU's files in sysfs.
std::string pmu_file(const Core& core, std::string_view name);

}  // namespace pmucheck
