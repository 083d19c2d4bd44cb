#pragma once

#include <vector>

#include "reports/cpu_set.h"

namespace pmucheck {

/// CPUs in the form that sched_setaffinity takes, of any size.
class CpuMask {
 public:
  explicit CpuMask(const CpuSet& cpus);
  const unsigned long* data() const { return words_.data(); }
  size_t size_bytes() const { return words_.size() * sizeof(unsigned long); }

 private:
  std::vector<unsigned long> words_;
};

/// The online CPUs that the calling thread's affinity and cpuset allow.
CpuSet allowed_cpus();

/// Confines the calling thread, which has moved by the time this returns. Throws std::system_error.
void run_on(const CpuSet& cpus);

/// Confines the calling thread until the end of the scope.
class ScopedAffinity {
 public:
  explicit ScopedAffinity(const CpuSet& cpus);
  ScopedAffinity(const ScopedAffinity&) = delete;
  ScopedAffinity& operator=(const ScopedAffinity&) = delete;
  ~ScopedAffinity();

 private:
  CpuMask previous_;
};

}  // namespace pmucheck
