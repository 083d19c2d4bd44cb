#include "probes/perf/events.h"

#include <fmt/format.h>

#include <array>

#include "probes/host/files.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

struct GenericName {
  std::string_view perf;
  std::string_view arm;  ///< Its name among the events of an Arm PMU in sysfs.
};

/// In the order of perf_hw_id.
constexpr auto kGenericNames = std::to_array<GenericName>({
    {"cycles", "cpu_cycles"},
    {"instructions", "inst_retired"},
    {"cache-references", "l1d_cache"},
    {"cache-misses", "l1d_cache_refill"},
    {"branches", "br_retired"},
    {"branch-misses", "br_mis_pred"},
    {"bus-cycles", "bus_cycles"},
    {"stalled-cycles-frontend", "stall_frontend"},
    {"stalled-cycles-backend", "stall_backend"},
    {"ref-cycles", "ref-cycles"},
});

/// With several PMUs, a generic event that names none is given to just one of them.
uint64_t pmu_selector(const Host& host, const Core& core) {
  const bool several = host.cores.size() > 1 || (!core.pmu.empty() && core.pmu != "cpu");
  return several ? uint64_t{core.pmu_type.value_or(0)} << PERF_PMU_TYPE_SHIFT : 0;
}

std::optional<int64_t> listed_code(const Core& core, std::string_view alias) {
  constexpr std::string_view kPrefix = "event=";
  const auto text = read_host_file(pmu_file(core, fmt::format("events/{}", alias)));
  return text && text->starts_with(kPrefix) ? parse_integer(text->substr(kPrefix.size())) : std::nullopt;
}

}  // namespace

Event::Event(std::string event_name, uint32_t type, uint64_t config) : name(std::move(event_name)) {
  attributes.size = sizeof attributes;
  attributes.type = type;
  attributes.config = config;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.disabled = 1;
  attributes.pinned = 1;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  attributes.exclude_guest = 1;
}

Event Event::flexible() const {
  Event event = *this;
  event.attributes.pinned = 0;
  return event;
}

Event Event::sampling(int64_t period) const {
  Event event = *this;
  event.attributes.sample_period = static_cast<uint64_t>(period);
  event.attributes.sample_type = PERF_SAMPLE_IP;
  event.attributes.wakeup_events = 1;
  return event;
}

Event generic_event(const Host& host, const Core& core, perf_hw_id id) {
  const GenericName& names = kGenericNames.at(id);
  std::string name(names.perf);
  // Arm's drivers accept a PMU's number in a generic event only from Linux 6.6.
  if (host.arch == "aarch64" && !host.kernel_at_least(6, 6)) {
    for (const std::string_view alias : {names.arm, names.perf}) {
      if (const auto code = listed_code(core, alias)) return raw_event(core, *code, name);
    }
    if (host.cores.size() == 1) return {name, PERF_TYPE_HARDWARE, id};
  }
  return {name, PERF_TYPE_HARDWARE, id | pmu_selector(host, core)};
}

Event cache_event(const Host& host, const Core& core, std::string name, perf_hw_cache_id cache,
                  perf_hw_cache_op_id operation, perf_hw_cache_op_result_id result) {
  const bool plain = host.arch == "aarch64" && host.cores.size() == 1;
  const uint64_t config = uint64_t{cache} | uint64_t{operation} << 8 | uint64_t{result} << 16;
  return {std::move(name), PERF_TYPE_HW_CACHE, config | (plain ? 0 : pmu_selector(host, core))};
}

Event raw_event(const Core& core, uint64_t config, std::string name) {
  return {name.empty() ? fmt::format("raw {:#x}", config) : std::move(name),
          core.pmu_type.value_or(PERF_TYPE_RAW), config};
}

Event software_event(perf_sw_ids id, std::string name) { return {std::move(name), PERF_TYPE_SOFTWARE, id}; }

std::string pmu_file(const Core& core, std::string_view name) {
  return fmt::format("/sys/bus/event_source/devices/{}/{}", core.pmu, name);
}

}  // namespace pmucheck
