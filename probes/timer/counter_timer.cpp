#include "pmucheck/timer/counter_timer.h"

#include <glob.h>
#include <sys/syscall.h>

#include <algorithm>
#include <fstream>
#include <span>
#include <string>

#include "pmucheck/timer/mapped_counter.h"
#include "pmucheck/timer/reads.h"
#include "probes/host/mapping.h"
#include "probes/host/system_error.h"
#include "probes/host/unique_fd.h"

namespace pmucheck::timer {

/// The counts of a group at one moment, laid out as read() gives them.
class Snapshot {
 public:
  explicit Snapshot(size_t events) : words_(kHeaderWords + events) {}

  void read_by_system_call(int leader) {
    // A pinned group that has lost its counters reads as an empty file.
    const size_t bytes = words_.size() * sizeof(uint64_t);
    valid_ = read(leader, words_.data(), bytes) == static_cast<ssize_t>(bytes) && words_[kTimeRunning] != 0;
    unscheduled_ns_ = words_[kTimeEnabled] - words_[kTimeRunning];
  }

  void read_by_rdpmc(const std::vector<Mapping>& pages) {
    uint64_t* count = &words_[kHeaderWords];
    valid_ = true;
    unscheduled_ns_ = 0;
    instruction_fence();
    for (const Mapping& page : pages) {
      const auto reading = read_mapped_page(page.as<perf_event_mmap_page>());
      valid_ = valid_ && reading;
      if (!valid_) break;
      *count++ = reading->count;
      unscheduled_ns_ += reading->unscheduled_ns;
    }
    instruction_fence();
  }

  void forget() { valid_ = false; }
  bool valid() const { return valid_; }
  uint64_t unscheduled_ns() const { return unscheduled_ns_; }
  std::span<const uint64_t> counts() const { return std::span(words_).subspan(kHeaderWords); }

  bool precedes(const Snapshot& later) const {
    return valid_ && later.valid_ && std::ranges::equal(counts(), later.counts(), std::less_equal());
  }

 private:
  static constexpr size_t kTimeEnabled = 1, kTimeRunning = 2, kHeaderWords = 3;
  std::vector<uint64_t> words_;
  uint64_t unscheduled_ns_ = 0;
  bool valid_ = false;
};

namespace {

/// Leaves the choice of PMU to the kernel.
constexpr uint32_t kDefaultPmu = 0;

/// The types of the core PMUs on a host that has one for each kind of core.
std::vector<uint32_t> core_pmu_types() {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  glob("/sys/bus/event_source/devices/*/cpus", 0, nullptr, &found);
  std::vector<uint32_t> types;
  for (const std::string path : std::span(found.gl_pathv, found.gl_pathc)) {
    uint32_t type = 0;
    if (std::ifstream(path.substr(0, path.rfind('/')) + "/type") >> type) types.push_back(type);
  }
  return types;
}

perf_event_attr attributes_of(Event event, uint32_t pmu, bool leader, CounterAccess access) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = event.type == PERF_TYPE_RAW && pmu != kDefaultPmu ? pmu : event.type;
  const bool generic = event.type == PERF_TYPE_HARDWARE || event.type == PERF_TYPE_HW_CACHE;
  attributes.config = event.config | (generic ? uint64_t{pmu} << 32 : 0);
  attributes.config1 = access == CounterAccess::rdpmc ? kUserReadConfig1 : 0;
  attributes.read_format =
      PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.pinned = leader;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  attributes.exclude_guest = 1;  // Apple's PMU refuses to open without it.
  return attributes;
}

/// Returns the errno that stopped the group from counting, or 0.
int open_group(const std::vector<Event>& events, uint32_t pmu, CounterAccess access,
               std::vector<UniqueFd>& group) {
  group.clear();
  for (const Event& event : events) {
    perf_event_attr attributes = attributes_of(event, pmu, group.empty(), access);
    const int leader = group.empty() ? -1 : group.front().get();
    const long fd = syscall(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0) return errno;
    group.emplace_back(static_cast<int>(fd));
  }
  Snapshot snapshot(events.size());
  snapshot.read_by_system_call(group.front().get());
  return snapshot.valid() ? 0 : EBUSY;
}

/// On a hybrid the default PMU serves one kind of core, so the group goes to whichever PMU runs it here.
std::vector<UniqueFd> open_running_group(const std::vector<Event>& events, CounterAccess access) {
  std::vector<UniqueFd> group;
  const int error = events.empty() ? EINVAL : open_group(events, kDefaultPmu, access, group);
  if (error == 0) return group;
  if (!events.empty()) {
    for (const uint32_t pmu : core_pmu_types()) {
      if (open_group(events, pmu, access, group) == 0) return group;
    }
  }
  throw std::system_error(error, std::generic_category(), "cannot count these perf events");
}

/// Empty unless rdpmc works, and gives counts between those of a read() before and a read() after.
std::vector<Mapping> trustworthy_pages(const std::vector<UniqueFd>& group) {
  std::vector<Mapping> pages;
  pages.reserve(group.size());
  for (const UniqueFd& event : group) {
    if (!pages.emplace_back(event.get(), page_bytes())) return {};
  }
  Snapshot before(group.size()), between(group.size()), after(group.size());
  before.read_by_system_call(group.front().get());
  between.read_by_rdpmc(pages);
  after.read_by_system_call(group.front().get());
  if (!before.precedes(between) || !between.precedes(after)) return {};
  return pages;
}

}  // namespace

struct CounterTimer::State {
  std::vector<UniqueFd> group;
  std::vector<Mapping> pages;  ///< Empty when the group is read by system call.
  Snapshot started;
  Snapshot stopped;

  void take(Snapshot& snapshot) const {
    if (pages.empty()) {
      snapshot.read_by_system_call(group.front().get());
    } else {
      snapshot.read_by_rdpmc(pages);
    }
  }
};

CounterTimer::CounterTimer(const std::vector<Event>& events, CounterAccess preferred)
    : state_(std::make_unique<State>(State{.group = open_running_group(events, preferred),
                                           .started = Snapshot(events.size()),
                                           .stopped = Snapshot(events.size())})) {
  if (preferred == CounterAccess::rdpmc) state_->pages = trustworthy_pages(state_->group);
}

CounterTimer::CounterTimer(CounterTimer&&) noexcept = default;
CounterTimer& CounterTimer::operator=(CounterTimer&&) noexcept = default;
CounterTimer::~CounterTimer() = default;

void CounterTimer::start() {
  state_->stopped.forget();
  state_->take(state_->started);
}

void CounterTimer::stop() { state_->take(state_->stopped); }

std::optional<std::vector<uint64_t>> CounterTimer::elapsed() const {
  const Snapshot& started = state_->started;
  const Snapshot& stopped = state_->stopped;
  if (!started.precedes(stopped) || started.unscheduled_ns() != stopped.unscheduled_ns()) return std::nullopt;
  std::vector<uint64_t> counts(started.counts().size());
  std::ranges::transform(stopped.counts(), started.counts(), counts.begin(), std::minus());
  return counts;
}

CounterAccess CounterTimer::access() const {
  return state_->pages.empty() ? CounterAccess::system_call : CounterAccess::rdpmc;
}

}  // namespace pmucheck::timer
