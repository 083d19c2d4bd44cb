#include "probes/perf/group.h"

#include <ctime>

#include "probes/host/files.h"

namespace pmucheck {
namespace {

size_t more_than_half_the_counters(const Event& event) {
  Group everything(event, kAllCounters);
  everything.fit();
  return everything.size() / 2 + 1;
}

}  // namespace

Group::Group(Event event, size_t size) : event_(std::move(event)) {
  // Arm leaves a disabled leader out when it checks that a group fits, unless an exec would enable it.
  event_.attributes.enable_on_exec = 1;
  members_.emplace_back(event_);
  grow(size);
  opened_ = members_.size();
}

void Group::grow(size_t size) {
  while (members_.size() < size) {
    auto member = Counter::if_offered(event_, {.leader = &leader()});
    if (!member) break;
    members_.push_back(std::move(*member));
  }
}

bool Group::runs() {
  const Reading before = leader().read().value_or(Reading{});
  leader().run([] {});
  const auto after = leader().read();
  return after && (after->running_ns > before.running_ns || after->enabled_ns == before.enabled_ns);
}

void Group::fit() {
  // The last CPU may have had fewer counters free than this one.
  grow(opened_);
  while (!runs()) {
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
