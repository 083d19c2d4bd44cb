#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <exception>

#include "reports/error.h"
#include "tools/command_line.h"

namespace {

constexpr int kBadInput = 2;
constexpr int kUnknown = 3;

/// If a standard stream is closed, the next file opened takes its number and receives its text. A
/// read-only placeholder keeps the number taken, and writes to it still fail.
void reserve_standard_streams() {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (fcntl(fd, F_GETFD) < 0) open("/", O_RDONLY);
  }
}

}  // namespace

int main(int argc, char** argv) {
  reserve_standard_streams();
  try {
    const int status = pmucheck::run_command_line(argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    std::fprintf(stderr, "pmucheck: cannot write to standard output: %s\n", std::strerror(errno));
    return kBadInput;
  } catch (const pmucheck::InputError& error) {
    std::fprintf(stderr, "pmucheck: %s\n", error.what());
    return kBadInput;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "pmucheck: %s\n", error.what());
    return kUnknown;
  }
}
