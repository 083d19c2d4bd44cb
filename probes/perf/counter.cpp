#include "probes/perf/counter.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "probes/host/process.h"
#include "probes/host/system_error.h"

namespace pmucheck {
namespace {

/// An 8-wide core at 6 GHz retires 48 instructions a nanosecond.
constexpr int64_t kMostCountsPerNs = 128;
/// Covers a coarse scheduler clock, and is far below the 2^31 that a stray counter write adds.
constexpr int64_t kCountsInNoTime = 10'000'000;

UniqueFd open_event(const Event& event, Target target, unsigned long flags = 0) {
  perf_event_attr attributes = event.attributes;
  if (target.leader != nullptr) attributes.disabled = attributes.pinned = attributes.enable_on_exec = 0;
  const int leader = target.leader != nullptr ? target.leader->fd() : -1;
  return UniqueFd(static_cast<int>(TEMP_FAILURE_RETRY(syscall(
      SYS_perf_event_open, &attributes, target.pid, target.cpu, leader, flags | PERF_FLAG_FD_CLOEXEC))));
}

[[noreturn]] void refuse_event(const Event& event, int error) {
  throw Obstacle{event.name, event.attributes.sample_period != 0 ? "open_sampling" : "open", error};
}

}  // namespace

bool perf_call_is_fatal() {
  if (prctl(PR_GET_SECCOMP) <= 0) return false;
  ChildProcess canary([] {
    prctl(PR_SET_DUMPABLE, 0);
    return static_cast<int>(syscall(SYS_perf_event_open, nullptr, 0, -1, -1, 0));
  });
  return WIFSIGNALED(canary.wait());
}

bool Reading::possible() const {
  return count >= 0 && count <= kCountsInNoTime + running_ns * kMostCountsPerNs;
}

Counter::Counter(const Event& event, Target target) : name_(event.name), fd_(open_event(event, target)) {
  if (!fd_) refuse_event(event, errno);
}

std::optional<Counter> Counter::if_offered(const Event& event, Target target) {
  if (UniqueFd fd = open_event(event, target)) return Counter(event.name, std::move(fd));
  if (errno == ENOENT || errno == EINVAL || errno == EOPNOTSUPP || errno == ENXIO) return std::nullopt;
  refuse_event(event, errno);
}

int Counter::refusal_of(const Event& event, unsigned long flags) {
  return open_event(event, {}, flags) ? 0 : errno;
}

void Counter::subtract(const Event& event, pid_t pid) {
  subtracted_ = std::make_unique<Counter>(event, Target{.pid = pid, .leader = this});
}

int Counter::set_period(int64_t period) const {
  return ioctl(fd(), PERF_EVENT_IOC_PERIOD, &period) == 0 ? 0 : errno;
}

void Counter::signal_on_overflow(int signal, pid_t thread) const {
  const f_owner_ex owner{F_OWNER_TID, thread};
  checked(fcntl(fd(), F_SETOWN_EX, &owner), "F_SETOWN_EX");
  checked(fcntl(fd(), F_SETSIG, signal), "F_SETSIG");
  checked(fcntl(fd(), F_SETFL, O_ASYNC), "F_SETFL");
}

std::optional<Reading> Counter::read() const {
  Reading reading;
  const ssize_t length = ::read(fd(), &reading, sizeof reading);
  if (length < 0) throw Obstacle{name_, "read", errno};
  if (length != sizeof reading) return std::nullopt;
  if (subtracted_) {
    const auto other = subtracted_->read();
    if (!other) return std::nullopt;
    reading.count -= other->count;
  }
  return reading;
}

Reading Counter::advance() {
  const auto total = read();
  if (!total) throw Obstacle{name_, "schedule"};
  const Reading added = *total - std::exchange(last_, *total);
  if (added.running_ns < added.enabled_ns)
    throw Obstacle{name_, "schedule", 0, added.count, added.running_ns};
  return added;
}

int64_t Counter::checked_advance() {
  const Reading added = advance();
  if (!added.possible()) throw Obstacle{name_, "count", 0, added.count, added.running_ns};
  return added.count;
}

}  // namespace pmucheck
