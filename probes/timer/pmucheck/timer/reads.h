#pragma once

#include <cstdint>

// Each way to read the hardware timer. They check nothing: see host.h
// for whether they may run. Each is a compiler barrier, so loads and stores stay on their side of it.
namespace pmucheck::timer {

#if defined(__x86_64__)

/// Waits for earlier instructions and holds later ones back. Linux makes this true on AMD too.
[[gnu::always_inline]] inline void instruction_fence() { asm volatile("lfence" ::: "memory"); }

/// Waits for earlier stores as well.
[[gnu::always_inline]] inline void memory_fence() { asm volatile("mfence" ::: "memory"); }

/// A full barrier that costs thousands of ticks in a VM, where it exits to the hypervisor.
[[gnu::always_inline]] inline void cpuid_fence() {
  uint32_t leaf = 0, subleaf = 0;
  asm volatile("cpuid" : "+a"(leaf), "+c"(subleaf) : : "rbx", "rdx", "memory");
}

/// Does not wait for earlier work.
[[gnu::always_inline]] inline uint64_t read_bare() {
  uint64_t low, high;
  asm volatile("rdtsc" : "=a"(low), "=d"(high) : : "memory");
  return high << 32 | low;
}

/// Waits for earlier work, but lets later work start. Linux puts the CPU in bits 11:0 of `tsc_aux`.
[[gnu::always_inline]] inline uint64_t read_rdtscp(uint32_t& tsc_aux) {
  uint64_t low, high;
  asm volatile("rdtscp" : "=a"(low), "=d"(high), "=c"(tsc_aux) : : "memory");
  return high << 32 | low;
}

[[gnu::always_inline]] inline uint64_t read_rdtscp() {
  uint32_t tsc_aux;
  return read_rdtscp(tsc_aux);
}

#elif defined(__aarch64__)

[[gnu::always_inline]] inline void instruction_fence() { asm volatile("isb" ::: "memory"); }

/// Waits for earlier loads and stores as well.
[[gnu::always_inline]] inline void memory_fence() { asm volatile("dsb sy" ::: "memory"); }

/// Does not wait for earlier work.
[[gnu::always_inline]] inline uint64_t read_bare() {
  uint64_t ticks;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
  return ticks;
}

/// The rate that firmware states, which can be wrong. PR_SET_TSC forbids this read too.
inline uint64_t read_cntfrq_hz() {
  uint64_t hz;
  asm volatile("mrs %0, cntfrq_el0" : "=r"(hz));
  return hz;
}

#else
#error "pmucheck-timer supports x86-64 and arm64"
#endif

template <void Fence(), uint64_t Read()>
[[gnu::always_inline]] inline uint64_t fence_then_read() {
  Fence();
  return Read();
}

template <uint64_t Read(), void Fence()>
[[gnu::always_inline]] inline uint64_t read_then_fence() {
  const uint64_t ticks = Read();
  Fence();
  return ticks;
}

/// "lfence; rdtsc" or "isb; mrs": waits for earlier work, but lets later work start.
[[gnu::always_inline]] inline uint64_t read_after_fence() {
  return fence_then_read<instruction_fence, read_bare>();
}

/// "mfence; lfence; rdtsc" or "dsb; isb; mrs": also waits for earlier stores.
[[gnu::always_inline]] inline uint64_t read_after_memory_fence() {
  return fence_then_read<memory_fence, read_after_fence>();
}

/// Fenced on both sides, and needs no rdtscp.
[[gnu::always_inline]] inline uint64_t read_ordered() {
  return read_then_fence<read_after_fence, instruction_fence>();
}

#if defined(__x86_64__)
[[gnu::always_inline]] inline uint64_t read_rdtscp_lfence() {
  return read_then_fence<read_rdtscp, instruction_fence>();
}
[[gnu::always_inline]] inline uint64_t read_cpuid_rdtsc() {
  return fence_then_read<cpuid_fence, read_bare>();
}
[[gnu::always_inline]] inline uint64_t read_rdtsc_cpuid() {
  return read_then_fence<read_bare, cpuid_fence>();
}
[[gnu::always_inline]] inline uint64_t read_cpuid_rdtscp() {
  return fence_then_read<cpuid_fence, read_rdtscp>();
}
[[gnu::always_inline]] inline uint64_t read_rdtscp_cpuid() {
  return read_then_fence<read_rdtscp, cpuid_fence>();
}
#endif

}  // namespace pmucheck::timer
