#include "probes/host/affinity.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <climits>

#include "probes/host/system_error.h"

namespace pmucheck {
namespace {

constexpr int kWordBits = sizeof(unsigned long) * CHAR_BIT;

long apply(const CpuMask& mask) { return syscall(SYS_sched_setaffinity, 0, mask.size_bytes(), mask.data()); }

}  // namespace

CpuMask::CpuMask(const CpuSet& cpus) : words_(cpus.empty() ? 1 : cpus.back() / kWordBits + 1) {
  for (const int cpu : cpus) words_[cpu / kWordBits] |= 1UL << (cpu % kWordBits);
}

CpuSet allowed_cpus() {
  std::vector<unsigned long> words(CpuSet::kLimit / kWordBits);
  const long bytes = checked(syscall(SYS_sched_getaffinity, 0, CpuSet::kLimit / CHAR_BIT, words.data()),
                             "sched_getaffinity");
  CpuSet cpus;
  for (int word = 0; word * static_cast<long>(sizeof(unsigned long)) < bytes; ++word) {
    for (unsigned long bits = words[word]; bits != 0; bits &= bits - 1) {
      cpus.insert(word * kWordBits + std::countr_zero(bits));
    }
  }
  return cpus;
}

void run_on(const CpuSet& cpus) { checked(apply(CpuMask(cpus)), "sched_setaffinity"); }

ScopedAffinity::ScopedAffinity(const CpuSet& cpus) : previous_(allowed_cpus()) { run_on(cpus); }

ScopedAffinity::~ScopedAffinity() { apply(previous_); }

}  // namespace pmucheck
