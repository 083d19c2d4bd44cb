#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/cpu_set.h"

namespace pmucheck {

/// One kind of core, and the PMU that serves it.
struct Core {
  std::string microarchitecture;
  std::string vendor;  ///< The CPUID vendor string, or the name of the Arm implementer.
  CpuSet cpus;         ///< Those of this kind that the run may use.
  std::string pmu;     ///< Its name in sysfs; empty if the kernel shows none.
  std::optional<uint32_t> pmu_type;
};

/// The facts that judges and remedies may use. Nothing here identifies a person: reports get published.
struct Host {
  std::optional<std::string> name;  ///< Absent from an anonymous report.
  std::string kernel;
  std::string kernel_flavour;  ///< "debian" or "ubuntu", whose paranoid levels differ from mainline's.
  std::string arch;
  std::string cpu;  ///< The marketing name.
  std::string microcode;
  std::string hypervisor;  ///< Empty on bare metal.
  std::string cloud;
  std::string instance_type;
  std::string container;  ///< The container runtime; empty outside one.
  CpuSet cpus;            ///< Those that the run may use.
  std::vector<Core> cores;
  bool cap_perfmon = false;  ///< Capabilities count only in the initial user namespace.
  bool cap_sys_admin = false;
  /// Sysctls and sysfs switches by short name, such as "perf_event_paranoid". Unreadable ones are absent.
  std::map<std::string, std::string> settings;

  std::optional<int64_t> numeric_setting(const std::string& key) const;
  bool kernel_at_least(int major, int minor) const;
  /// "Intel Ice Lake server", or each kind of core joined by " + ".
  std::string microarchitectures() const;
};

}  // namespace pmucheck
