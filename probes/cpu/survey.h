#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "probes/cpu/cpuid.h"
#include "reports/cpu_set.h"

namespace pmucheck {

/// The CPUs that are one kind of core.
struct SurveyedCore {
  CoreIdentity identity;
  std::string brand;  ///< Empty on Arm.
  CpuSet cpus;
};

/// What the CPUs of one machine say about themselves.
struct CpuSurvey {
  std::optional<std::string> hypervisor;
  std::optional<uint64_t> tsc_hz;
  std::vector<SurveyedCore> cores;  ///< In order of first appearance.

  void add(int cpu, const CoreIdentity& identity);
  void add(int cpu, const Cpuid& cpuid);
};

/// Visits every CPU that the calling thread may run on.
CpuSurvey survey_allowed_cpus();

}  // namespace pmucheck
