#pragma once

#include <array>

#include "probes/host/affinity.h"
#include "probes/host/process.h"
#include "probes/workloads/workloads.h"

namespace pmucheck {

/// A process on the caller's CPU that answers each byte after some work of its own, so that every exchange
/// forces two context switches.
class EchoPartner {
 public:
  explicit EchoPartner(int64_t busy_rounds);

  /// Makes this many exchanges with system_call_pairs().
  void exchange(int64_t rounds) { system_call_pairs(rounds, &calls_, &byte_); }

 private:
  Pipe question_;
  Pipe answer_;
  char byte_ = 0;
  std::array<SystemCall, 2> calls_;
  ChildProcess process_;
};

/// Moves to another CPU and back, with system_call_pairs().
void migrate_and_return(int64_t rounds, const CpuMask& away, const CpuMask& home);

}  // namespace pmucheck
