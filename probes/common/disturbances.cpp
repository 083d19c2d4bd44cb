#include "probes/common/disturbances.h"

#include <sys/syscall.h>

namespace pmucheck {
namespace {

SystemCall transfer_byte(long number, const UniqueFd& pipe, char* byte) {
  return {number, {pipe.get(), reinterpret_cast<long>(byte), 1}};
}

SystemCall move_to(const CpuMask& mask) {
  return {SYS_sched_setaffinity,
          {0, static_cast<long>(mask.size_bytes()), reinterpret_cast<long>(mask.data())}};
}

}  // namespace

EchoPartner::EchoPartner(int64_t busy_rounds)
    : calls_{transfer_byte(SYS_write, question_.writer, &byte_),
             transfer_byte(SYS_read, answer_.reader, &byte_)},
      process_([&] {
        while (read(question_.reader.get(), &byte_, 1) == 1) {
          count_down(busy_rounds);
          if (write(answer_.writer.get(), &byte_, 1) != 1) break;
        }
        return 0;
      }) {
  question_.reader = {};
  answer_.writer = {};
}

void migrate_and_return(int64_t rounds, const CpuMask& away, const CpuMask& home) {
  const std::array calls{move_to(away), move_to(home)};
  char touched = 0;
  system_call_pairs(rounds, &calls, &touched);
}

}  // namespace pmucheck
