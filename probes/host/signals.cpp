#include "probes/host/signals.h"

#include <csetjmp>

#include "probes/host/system_error.h"

namespace pmucheck {
namespace {

sigjmp_buf recovery_point;

void recover(int signal) { siglongjmp(recovery_point, signal); }

}  // namespace

ScopedHandler::ScopedHandler(int signal, void (*handler)(int), int flags) : signal_(signal) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  checked(sigaction(signal, &action, &previous_), "sigaction");
}

ScopedHandler::~ScopedHandler() { sigaction(signal_, &previous_, nullptr); }

int signal_raised_by(const std::function<void()>& code) {
  const ScopedHandler illegal(SIGILL, recover);
  const ScopedHandler forbidden(SIGSEGV, recover);
  switch (sigsetjmp(recovery_point, 1)) {
    case 0: code(); return 0;
    case SIGILL: return SIGILL;
    default: return SIGSEGV;
  }
}

}  // namespace pmucheck
