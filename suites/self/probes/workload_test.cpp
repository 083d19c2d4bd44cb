// Proves the counts that workloads.h states, by single-stepping each loop and decoding what it executes.
#include <elf.h>
#include <gtest/gtest.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <csignal>
#include <functional>
#include <optional>

#include "probes/workloads/workloads.h"

namespace pmucheck {
namespace {

struct Instruction {
  bool conditional = false;
  bool unconditional = false;
  uintptr_t length = 0;  ///< Known only for conditional branches.
};

#if defined(__x86_64__)
uintptr_t program_counter(const user_regs_struct& registers) { return registers.rip; }

Instruction decode(uint64_t bytes) {
  const uint64_t first = bytes & 0xff;
  const uint64_t second = bytes >> 8 & 0xff;
  if ((first & 0xf0) == 0x70) return {.conditional = true, .length = 2};
  if (first == 0x0f && (second & 0xf0) == 0x80) return {.conditional = true, .length = 6};
  return {.unconditional = first == 0xeb || first == 0xe9 || first == 0xe8 || first == 0xc3};
}
#else
uintptr_t program_counter(const user_regs_struct& registers) { return registers.pc; }

Instruction decode(uint64_t bytes) {
  const auto word = static_cast<uint32_t>(bytes);
  const bool on_flags = (word & 0xff00'0000) == 0x5400'0000;
  const bool on_register = (word & 0x7c00'0000) == 0x3400'0000;
  const bool immediate = (word & 0x7c00'0000) == 0x1400'0000;
  const bool indirect = (word & 0xfe00'0000) == 0xd600'0000;
  return {on_flags || on_register, immediate || indirect, 4};
}
#endif

uintptr_t where_is(pid_t child) {
  user_regs_struct registers{};
  iovec buffer{&registers, sizeof registers};
  ptrace(PTRACE_GETREGSET, child, NT_PRSTATUS, &buffer);
  return program_counter(registers);
}

/// Everything that a child executes from its first stop to its exit. Nothing if it may not be traced.
std::optional<RoundCounts> single_step(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0) kill(getpid(), SIGSTOP);
    work();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (!WIFSTOPPED(status)) return std::nullopt;
  RoundCounts counts;
  for (;;) {
    const uintptr_t address = where_is(child);
    const Instruction instruction =
        decode(static_cast<uint64_t>(ptrace(PTRACE_PEEKTEXT, child, address, nullptr)));
    ptrace(PTRACE_SINGLESTEP, child, nullptr, 0);
    waitpid(child, &status, 0);
    if (!WIFSTOPPED(status)) return counts;
    // After a system call, arm64 stops once more without having moved.
    if (where_is(child) == address) continue;
    const bool fell_through = instruction.conditional && where_is(child) == address + instruction.length;
    ++counts.instructions;
    counts.conditional += instruction.conditional ? 1 : 0;
    counts.not_taken += fell_through ? 1 : 0;
    counts.taken += instruction.unconditional || (instruction.conditional && !fell_through) ? 1 : 0;
  }
}

void expect_per_round(const RoundCounts& stated, const std::function<void(int64_t)>& workload) {
  constexpr int64_t kExtraRounds = 17;
  workload(1);
  const auto small = single_step([&] { workload(3); });
  const auto large = single_step([&] { workload(3 + kExtraRounds); });
  if (!small || !large) GTEST_SKIP() << "ptrace is not allowed here";
  EXPECT_EQ(large->instructions - small->instructions, kExtraRounds * stated.instructions);
  EXPECT_EQ(large->conditional - small->conditional, kExtraRounds * stated.conditional);
  EXPECT_EQ(large->not_taken - small->not_taken, kExtraRounds * stated.not_taken);
  EXPECT_EQ(large->taken - small->taken, kExtraRounds * stated.taken);
}

TEST(Workload, BranchMix) { expect_per_round(kBranchMix, branch_mix); }

TEST(Workload, CountDown) { expect_per_round(kCountDown, count_down); }

TEST(Workload, Spin) {
  expect_per_round(kSpin, [](int64_t rounds) {
    const auto limit = static_cast<double>(rounds);
    spin(&limit);
  });
  const double limit = 1234;
  EXPECT_EQ(spin(&limit), 1234);
}

TEST(Workload, SystemCallPairs) {
  const std::array<SystemCall, 2> calls{{{SYS_getppid}, {SYS_getpid}}};
  char touched = 0;
  expect_per_round(kSystemCallPairs, [&](int64_t rounds) { system_call_pairs(rounds, &calls, &touched); });
  EXPECT_NE(touched, 0);
}

TEST(Workload, LockedAdds) {
  if (!has_atomics()) GTEST_SKIP() << "this CPU has no LSE atomics";
  int64_t word = 0;
  locked_adds(40, &word);
  EXPECT_EQ(word, 40);
  expect_per_round(kLockedAdds, [&](int64_t rounds) { locked_adds(rounds, &word); });
}

TEST(Workload, TheSignalHandlerHasNoConditionalBranch) {
  spin_limit = 5;
  spin_signals = 0;
  stop_spin(0);
  EXPECT_EQ(+spin_limit, 0);
  EXPECT_EQ(+spin_signals, 1);
  const auto once = single_step([] { stop_spin(0); });
  const auto twice = single_step([] {
    stop_spin(0);
    stop_spin(0);
  });
  if (!once || !twice) GTEST_SKIP() << "ptrace is not allowed here";
  EXPECT_EQ(twice->conditional, once->conditional);
}

#if defined(__x86_64__)
// Some hypervisors swallow the single-step trap after an instruction that they emulate, so the step runs on
// into the next. That is never a branch here, so only the branches are compared.
TEST(Workload, CpuidPairs) {
  const auto small = single_step([] { cpuid_pairs(3); });
  const auto large = single_step([] { cpuid_pairs(13); });
  if (!small || !large) GTEST_SKIP() << "ptrace is not allowed here";
  EXPECT_EQ(large->conditional - small->conditional, 10 * kCpuidPairs.conditional);
  EXPECT_EQ(large->not_taken - small->not_taken, 10 * kCpuidPairs.not_taken);
  EXPECT_EQ(large->taken - small->taken, 10 * kCpuidPairs.taken);
}
#endif

}  // namespace
}  // namespace pmucheck
