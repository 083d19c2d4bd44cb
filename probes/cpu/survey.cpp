#include "probes/cpu/survey.h"

#include <algorithm>

#include "probes/host/affinity.h"

namespace pmucheck {

void CpuSurvey::add(int cpu, const CoreIdentity& identity) {
  const auto known = std::ranges::find(cores, identity, &SurveyedCore::identity);
  (known != cores.end() ? *known : cores.emplace_back(SurveyedCore{.identity = identity})).cpus.insert(cpu);
}

void CpuSurvey::add(int cpu, const Cpuid& cpuid) {
  if (cores.empty()) {
    hypervisor = hypervisor_name(cpuid);
    tsc_hz = stated_tsc_hz(cpuid);
  }
  const size_t kinds_before = cores.size();
  add(cpu, identify_core(cpuid));
  if (cores.size() > kinds_before) cores.back().brand = brand_string(cpuid);
}

CpuSurvey survey_allowed_cpus() {
  CpuSurvey survey;
  const CpuSet cpus = allowed_cpus();
  const ScopedAffinity restore_afterwards(cpus);
  for (const int cpu : cpus) {
    run_on({cpu});
#ifdef __x86_64__
    survey.add(cpu, LiveCpuid());
#else
    survey.add(cpu, identify_running_core());
#endif
  }
  return survey;
}

}  // namespace pmucheck
