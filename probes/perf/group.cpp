#include "probes/perf/group.h"

#include <ctime>

#include "probes/host/files.h"

namespace pmucheck {
namespace {

size_t more_than_half_the_counters(const Event& event) {
  Group everything(event, kAllCounters);
  everything.shrink_until_it_runs();
  return everything.size() / 2 + 1;
}

}  // namespace

Group::Group(const Event& event, size_t size) {
  // Arm leaves a disabled leader out when it checks that a group fits, unless an exec would enable it.
  Event first = event;
  first.attributes.enable_on_exec = 1;
  members_.emplace_back(first);
  while (members_.size() < size) {
    auto member = Counter::if_offered(event, {.leader = &leader()});
    if (!member) break;
    members_.push_back(std::move(*member));
  }
}

void Group::shrink_until_it_runs() {
  for (;;) {
    leader().run([] {});
    if (const auto reading = leader().read();
        reading && (reading->running_ns > 0 || reading->enabled_ns == 0)) {
      return;
    }
    if (size() == 1) throw Obstacle{leader().name(), "schedule"};
    members_.pop_back();
  }
}

RivalGroups::RivalGroups(const Event& event)
    : first(event.flexible(), more_than_half_the_counters(event)), second(event.flexible(), first.size()) {}

int64_t rotation_interval_ns(const Core& core) {
  const int64_t stated_ms = read_host_number(pmu_file(core, "perf_event_mux_interval_ms")).value_or(0);
  if (stated_ms > 0) return stated_ms * 1'000'000;
  // Linux 6.1 shows 0 for all but one of several PMUs. They rotate at the default, which is one tick.
  timespec tick{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return tick.tv_nsec;
}

}  // namespace pmucheck
