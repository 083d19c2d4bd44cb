#include "probes/host/machine.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>

#include "probes/cpu/cpuid.h"
#include "probes/host/affinity.h"
#include "probes/host/capabilities.h"
#include "probes/host/files.h"
#include "probes/host/platform.h"
#include "probes/workloads/workloads.h"
#include "reports/error.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

constexpr std::string_view kPmuFolder = "/sys/bus/event_source/devices";
constexpr int kCapPerfmon = 38;

CpuSet chosen_cpus(const std::optional<std::string>& list) {
  CpuSet allowed = allowed_cpus();
  if (!list) return allowed;
  const auto cpus = CpuSet::parse(*list);
  if (!cpus || cpus->empty()) {
    throw InputError(fmt::format("--cpus '{}' is not a list such as 0-3,8", printable(*list)));
  }
  if (const CpuSet beyond = *cpus - allowed; !beyond.empty()) {
    throw InputError(
        fmt::format("--cpus: {} offline, absent or outside this process's affinity; choose from {}",
                    beyond.text(), allowed.text()));
  }
  return *cpus;
}

/// One entry for each core PMU that serves any of the CPUs, and one for those that none serves.
std::vector<Core> cpus_by_pmu(CpuSet cpus) {
  const auto type_of = [](std::string_view pmu) {
    return read_host_number(fmt::format("{}/{}/type", kPmuFolder, pmu));
  };
  if (const auto type = type_of("cpu")) return {{.cpus = cpus, .pmu = "cpu", .pmu_type = *type}};
  std::vector<Core> cores;
  // Names vary, but only core PMUs have a `cpus` file; the others have `cpumask`.
  for (const std::string& pmu :
       list_host_folder(std::string(kPmuFolder)).value_or(std::vector<std::string>())) {
    const auto list = read_host_file(fmt::format("{}/{}/cpus", kPmuFolder, pmu), 1 << 16);
    const CpuSet served = CpuSet::parse(list.value_or("")).value_or(CpuSet()) & cpus;
    if (served.empty()) continue;
    cores.push_back({.cpus = served, .pmu = pmu, .pmu_type = type_of(pmu)});
    cpus = cpus - served;
  }
  if (!cpus.empty()) cores.push_back({.cpus = cpus});
  std::ranges::sort(cores, {}, [](const Core& core) { return core.cpus.front(); });
  return cores;
}

CoreIdentity identify_cpu(int cpu) {
  const auto midr =
      kOnX86
          ? std::nullopt
          : read_host_number(fmt::format("/sys/devices/system/cpu/cpu{}/regs/identification/midr_el1", cpu));
  if (midr) return identify_midr(static_cast<uint64_t>(*midr));
  const ScopedAffinity pinned({cpu});
  return identify_running_core();
}

void add_core(Machine& machine, Core core, const CoreIdentity& identity) {
  for (size_t kind = 0; kind < machine.identities.size(); ++kind) {
    Core& known = machine.host.cores[kind];
    if (known.pmu == core.pmu && machine.identities[kind].name() == identity.name()) {
      known.cpus = known.cpus | core.cpus;
      return;
    }
  }
  machine.host.cores.push_back(std::move(core));
  machine.identities.push_back(identity);
}

void find_cores(Machine& machine, const Cpuid& cpuid) {
  const bool hybrid = (cpuid.leaf(7).edx >> 15 & 1) != 0;
  for (const Core& served : cpus_by_pmu(machine.host.cpus)) {
    if (kOnX86 && !hybrid) {
      add_core(machine, served, identify_core(cpuid));
    } else if (kOnX86 && !served.pmu.empty()) {
      add_core(machine, served, identify_cpu(served.cpus.front()));
    } else {
      // One Arm PMU can serve several kinds of core.
      for (const int cpu : served.cpus) {
        add_core(machine, {.cpus = {cpu}, .pmu = served.pmu, .pmu_type = served.pmu_type}, identify_cpu(cpu));
      }
    }
  }
}

std::map<std::string, std::string> read_settings(const Core& core) {
  std::vector<std::string> paths{"/proc/sys/kernel/perf_event_paranoid",
                                 "/proc/sys/kernel/perf_event_max_sample_rate",
                                 "/proc/sys/kernel/perf_event_mlock_kb",
                                 "/proc/sys/kernel/perf_cpu_time_max_percent",
                                 "/proc/sys/kernel/perf_user_access",
                                 "/proc/sys/kernel/nmi_watchdog",
                                 "/proc/sys/kernel/yama/ptrace_scope",
                                 "/sys/devices/system/clocksource/clocksource0/current_clocksource"};
  if (!core.pmu.empty()) {
    for (const char* file :
         {"rdpmc", "freeze_on_smi", "perf_event_mux_interval_ms", "allow_tsx_force_abort"}) {
      paths.push_back(fmt::format("{}/{}/{}", kPmuFolder, core.pmu, file));
    }
  }
  std::map<std::string, std::string> settings;
  for (const std::string& path : paths) {
    const std::string name = path.substr(path.rfind('/') + 1);
    if (auto value = read_host_file(path))
      settings[name == "current_clocksource" ? "clocksource" : name] = *value;
  }
  return settings;
}

std::string microcode_revision() {
  if (!kOnX86) return {};
  if (auto version = read_host_file("/sys/devices/system/cpu/cpu0/microcode/version")) return *version;
  return field_of(read_host_file("/proc/cpuinfo", 512).value_or(""), "microcode").value_or("");
}

}  // namespace

Machine survey_machine(const SurveyOptions& options) {
  const Microarchitecture* forced =
      options.microarch ? &microarchitecture_named(*options.microarch) : nullptr;
  const LiveCpuid cpuid;
  utsname system{};
  uname(&system);
  Machine machine{{.name = system.nodename,
                   .kernel = system.release,
                   .kernel_flavour = contains(system.version, "Ubuntu")   ? "ubuntu"
                                     : contains(system.version, "Debian") ? "debian"
                                                                          : "",
                   .arch = system.machine,
                   .cpu = brand_string(cpuid),
                   .microcode = microcode_revision(),
                   .hypervisor = hypervisor_name(cpuid).value_or(""),
                   .container = container_runtime(),
                   .cpus = chosen_cpus(options.cpus),
                   .cap_perfmon = has_capability(kCapPerfmon),
                   .cap_sys_admin = has_capability(CAP_SYS_ADMIN)}};
  Host& host = machine.host;
  apply_firmware_identity(host, read_firmware_identity());
  find_cores(machine, cpuid);
  for (size_t kind = 0; kind < host.cores.size(); ++kind) {
    CoreIdentity& identity = machine.identities[kind];
    if (forced != nullptr) identity.entry = forced;
    host.cores[kind].microarchitecture = identity.name();
    host.cores[kind].vendor = identity.vendor_name;
  }
  if (host.cpu.empty()) host.cpu = host.microarchitectures();
  host.settings = read_settings(host.cores.front());
  return machine;
}

std::optional<int64_t> read_max_sample_rate() {
  return read_host_number("/proc/sys/kernel/perf_event_max_sample_rate");
}

}  // namespace pmucheck
