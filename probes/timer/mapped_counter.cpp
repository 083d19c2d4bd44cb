#include "pmucheck/timer/mapped_counter.h"

#if defined(__aarch64__)

#include <array>
#include <utility>

namespace pmucheck::timer {
namespace {

constexpr uint32_t kCycleCounter = 31;

/// A system register's name is part of the instruction, so each counter needs its own function.
template <uint32_t Counter>
uint64_t read_numbered_register() {
  uint64_t value;
  if constexpr (Counter < kCycleCounter) {
    asm volatile("mrs %0, pmevcntr%c1_el0" : "=r"(value) : "i"(Counter) : "memory");
  } else if constexpr (Counter == kCycleCounter) {
    asm volatile("mrs %0, pmccntr_el0" : "=r"(value) : : "memory");
  } else {
    // PMICNTR_EL0, the instruction counter of Armv9.4, which older assemblers cannot name.
    asm volatile("mrs %0, s3_3_c9_c4_0" : "=r"(value) : : "memory");
  }
  return value;
}

template <uint32_t... Counters>
constexpr auto register_readers(std::integer_sequence<uint32_t, Counters...>) {
  return std::array{read_numbered_register<Counters>...};
}

}  // namespace

uint64_t read_counter_register(uint32_t counter) {
  static constexpr auto kReaders =
      register_readers(std::make_integer_sequence<uint32_t, kCycleCounter + 2>());
  return kReaders.at(counter)();
}

}  // namespace pmucheck::timer

#endif
