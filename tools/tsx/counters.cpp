#include "tools/tsx/counters.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <cstring>

#include "probes/common/transactions.h"
#include "probes/cpu/cpuid.h"
#include "probes/host/system_error.h"

namespace pmucheck::tsx {
namespace {

/// Opens the configs as one group, each with the attributes of `model`. Throws an Obstacle.
std::vector<Counter> open_members(Event model, const std::vector<uint64_t>& configs, Target target) {
  std::vector<Counter> members;
  members.reserve(configs.size());
  for (const uint64_t config : configs) {
    model.attributes.config = config;
    members.emplace_back(model, target);
    target.leader = &members.front();
  }
  return members;
}

/// The trial is pinned, so it fails only if no turn would ever come.
bool runs_as_a_group(const Core& core, const std::vector<uint64_t>& configs) {
  try {
    const std::vector<Counter> members = open_members(raw_event(core, 0), configs, {});
    members.front().run([] {});
    return members.front().read().has_value();
  } catch (const Obstacle& obstacle) {
    if (obstacle.error == EINVAL) return false;
    throw std::system_error(obstacle.error, std::generic_category(), "cannot open the events");
  }
}

Event monitoring_event(const Core& core, bool follows_program) {
  Event event = raw_event(core, 0).flexible();
  perf_event_attr& attributes = event.attributes;
  attributes.read_format |= PERF_FORMAT_GROUP;
  attributes.inherit = attributes.enable_on_exec = attributes.exclude_kernel = follows_program;
  attributes.exclude_guest = attributes.exclude_hv = follows_program;
  return event;
}

/// Six events on each of 170 CPUs would pass the usual soft limit.
void allow_more_open_files() {
  rlimit limit{};
  checked(getrlimit(RLIMIT_NOFILE, &limit), "getrlimit");
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::string refusal_text(int error, int cpu, bool follows_program) {
  if ((error == EACCES || error == EPERM) && !follows_program) {
    return "counting the whole machine needs CAP_PERFMON, or kernel.perf_event_paranoid=0 or lower. "
           "Any user can follow a program: pmucheck tsx -- PROGRAM";
  }
  return fmt::format("cannot open the events on CPU {}: {}{}", cpu, std::strerror(error),
                     error == EMFILE ? "; raise ulimit -Hn" : "");
}

/// One read for the whole group, so that differences between its counts are of the same moment.
CpuReading read_members(int cpu, const std::vector<Counter>& members) {
  constexpr size_t kEnabledWord = 1, kRunningWord = 2, kFirstCountWord = 3;
  constexpr int kMostRetries = 1'000;
  constexpr useconds_t kRetryPauseUs = 1'000;
  std::vector<uint64_t> words(kFirstCountWord + members.size());
  for (int retries = 0; ::read(members.front().fd(), words.data(), words.size() * sizeof(uint64_t)) < 0;
       ++retries) {
    // The kernel answers ECHILD while a thread that is starting or ending has only part of the group.
    if (errno != ECHILD || retries == kMostRetries) {
      throw std::system_error(errno, std::generic_category(),
                              fmt::format("cannot read the events of CPU {}", cpu));
    }
    usleep(kRetryPauseUs);
  }
  return {cpu, words[kEnabledWord], words[kRunningWord], {words.begin() + kFirstCountWord, words.end()}};
}

}  // namespace

PmuAbilities examine_pmu(const Host& host, Generation generation) {
  const Core& core = host.cores.front();
  const bool has_rtm = has_transaction_filters(core);
  const bool hle_advertised = (LiveCpuid().leaf(7).ebx >> 4 & 1) != 0;
  return {.has_rtm = has_rtm,
          .has_hle = has_rtm && hle_advertised && (generation & kWithHle) != 0,
          .force_abort = host.numeric_setting("allow_tsx_force_abort").has_value(),
          .nmi_watchdog = host.numeric_setting("nmi_watchdog") == 1,
          .can_schedule = [core](const auto& configs) { return runs_as_a_group(core, configs); }};
}

CpuCounters::CpuCounters(const Host& host, const std::vector<uint64_t>& configs,
                         std::optional<pid_t> program) {
  allow_more_open_files();
  const Event model = monitoring_event(host.cores.front(), program.has_value());
  // Not only our own CPUs: the program may widen its affinity.
  const auto online = CpuSet::parse(read_host_file("/sys/devices/system/cpu/online", 1 << 16).value_or(""));
  for (const int cpu : online.value_or(CpuSet()) | host.cpus) {
    try {
      groups_.push_back({cpu, open_members(model, configs, {.pid = program.value_or(-1), .cpu = cpu})});
    } catch (const Obstacle& obstacle) {
      throw Refusal(refusal_text(obstacle.error, cpu, program.has_value()));
    }
    if (!program) groups_.back().members.front().enable();
  }
}

std::vector<CpuReading> CpuCounters::read() const {
  std::vector<CpuReading> readings;
  readings.reserve(groups_.size());
  for (const auto& [cpu, members] : groups_) readings.push_back(read_members(cpu, members));
  return readings;
}

}  // namespace pmucheck::tsx
