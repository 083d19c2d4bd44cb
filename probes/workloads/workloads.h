#pragma once

#include <sys/auxv.h>

#include <array>
#include <cstdint>

// Loops in assembly whose counts are known. Each takes a number of rounds, at least 1. The counts are for
// one round: the difference between two sizes cancels the entry and the exit. The self-tests prove them by
// single-stepping.
namespace pmucheck {

struct RoundCounts {
  int64_t instructions = 0;
  int64_t conditional = 0;
  int64_t not_taken = 0;
  int64_t taken = 0;  ///< Unconditional branches included.

  constexpr int64_t branches() const { return taken + not_taken; }
  bool operator==(const RoundCounts&) const = default;
};

struct SystemCall {
  long number = 0;
  std::array<long, 3> arguments{};
};

#if defined(__x86_64__)
inline constexpr bool kOnX86 = true;
#else
inline constexpr bool kOnX86 = false;
#endif

/// Every class of branch has its own count here, so that no event can pass for another.
inline constexpr RoundCounts kBranchMix{.instructions = 7, .conditional = 3, .not_taken = 1, .taken = 4};
inline constexpr RoundCounts kCountDown{.instructions = 2, .conditional = 1, .taken = 1};
inline constexpr RoundCounts kSpin{.instructions = kOnX86 ? 3 : 4, .conditional = 1, .taken = 1};
inline constexpr RoundCounts kSystemCallPairs{.instructions = kOnX86 ? 13 : 9, .conditional = 1, .taken = 1};
inline constexpr RoundCounts kLockedAdds{.instructions = 3, .conditional = 1, .taken = 1};
inline constexpr RoundCounts kCpuidPairs{.instructions = 8, .conditional = 2, .not_taken = 1, .taken = 1};

/// Whether locked_adds() can run.
inline bool has_atomics() {
  constexpr unsigned long kArmLseCapability = 1UL << 8;
  return kOnX86 || (getauxval(AT_HWCAP) & kArmLseCapability) != 0;
}

/// Belongs in every spin-wait: it lets a sibling thread, or another virtual CPU, run.
inline void relax() {
#if defined(__x86_64__)
  asm volatile("pause");
#else
  asm volatile("yield");
#endif
}

extern "C" {

void branch_mix(int64_t rounds);
void count_down(int64_t rounds);

/// Goes round until `*limit` rounds are done, and returns how many were. Lowering the limit ends it.
int64_t spin(const volatile double* limit);
/// The address just after spin().
extern const char spin_end[];

/// A signal handler with no conditional branch: zeroes `spin_limit` and adds one to `spin_signals`.
void stop_spin(int signal);
extern volatile double spin_limit;
extern volatile int64_t spin_signals;

/// Each round makes both calls, then writes to `*touched`.
void system_call_pairs(int64_t rounds, const std::array<SystemCall, 2>* calls, void* touched);

/// Atomic additions: `lock add`, or LSE on arm64.
void locked_adds(int64_t rounds, void* word);

/// Each round evicts, loads and stores one word of the next page, then branches at random. The number of
/// pages must be a power of two. Its counts are not exact.
void miss_everything(int64_t rounds, void* pages, int64_t page_count);

/// A chain of multiplications, each of which waits for the last.
void dependent_chain(int64_t rounds);

#if defined(__x86_64__)
/// A conditional branch between each two CPUIDs.
void cpuid_pairs(int64_t rounds);
/// One short transaction a round; returns how many committed.
int64_t committing_transactions(int64_t rounds);
/// The same, except that each transaction aborts itself.
int64_t aborting_transactions(int64_t rounds);
/// One HLE lock and unlock a round; returns how many ran as transactions.
int64_t elided_locks(int64_t rounds, void* word);
#else
/// Atomic additions with load- and store-exclusive, which retry unpredictably.
void exclusive_adds(int64_t rounds, void* word);
#endif
}

}  // namespace pmucheck
