#include <fmt/format.h>

#include <cstdio>
#include <cstring>
#include <memory>

#include "probes/host/machine.h"
#include "reports/error.h"
#include "reports/text_utils.h"
#include "tools/commands.h"
#include "tools/preflight.h"
#include "tools/tsx/counters.h"
#include "tools/tsx/session.h"
#include "tools/tsx/table.h"

namespace pmucheck {
namespace tsx {
namespace {

using Seconds = std::chrono::duration<double>;

/// Reading every CPU takes about as long as the shortest; the longest is a day.
constexpr double kShortestIntervalS = 0.001;
constexpr double kLongestIntervalS = 86'400;
constexpr double kDefaultIntervalS = 1;

/// As a shell gives them.
constexpr int kCannotExecuteStatus = 126;
constexpr int kNotFoundStatus = 127;

/// Nothing for a single report, when the program ends.
std::optional<Clock::duration> report_interval(const TsxOptions& options) {
  if (!options.interval_s && !options.program.empty()) return std::nullopt;
  const double seconds = options.interval_s.value_or(kDefaultIntervalS);
  if (!(seconds >= kShortestIntervalS && seconds <= kLongestIntervalS)) {
    throw InputError(fmt::format("the interval must be from {} to {} seconds, not {}", kShortestIntervalS,
                                 kLongestIntervalS, seconds));
  }
  return std::chrono::round<Clock::duration>(Seconds(seconds));
}

/// Standard output or the CSV file, flushed after each report so that a reader can follow it.
class Output {
 public:
  explicit Output(const std::optional<std::string>& csv) {
    if (!csv || csv->empty()) return;
    name_ = printable(*csv);
    file_.reset(std::fopen(csv->c_str(), "we"));
    if (!file_) reject();
  }

  void write(const std::string& text) const {
    std::FILE* stream = file_ ? file_.get() : stdout;
    if (std::fputs(text.c_str(), stream) < 0 || std::fflush(stream) != 0) reject();
  }

 private:
  [[noreturn]] void reject() const {
    throw InputError(fmt::format("cannot write to {}: {}", name_, std::strerror(errno)));
  }

  std::string name_ = "standard output";
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

int monitor(const TsxOptions& options, const Host& host, const CountingPlan& plan,
            std::optional<Clock::duration> interval) {
  Session session(options.program);
  const CpuCounters counters(host, plan.configs, session.pid());
  const Scope scope = session.pid() ? Scope::one_program : Scope::whole_machine;
  const Output output(options.csv);
  if (options.csv) output.write(render_csv_header(plan));

  std::vector<CpuReading> before = counters.read();
  const Clock::time_point start = Clock::now();
  if (const int error = session.release(); error != 0) {
    fmt::print(stderr, "pmucheck: cannot run {}: {}\n", printable(options.program.front()),
               std::strerror(error));
    return error == ENOENT ? kNotFoundStatus : kCannotExecuteStatus;
  }
  std::optional<int> status;
  while (!status) {
    status = session.wait_until(interval ? std::optional(next_deadline(start, *interval, Clock::now()))
                                         : std::nullopt);
    const double time_s = Seconds(Clock::now() - start).count();
    std::vector<CpuReading> after = counters.read();
    const std::vector<IntervalCounts> rows = counts_between(before, after, scope);
    output.write(options.csv ? render_csv_rows(plan, rows, time_s) : render_table(plan, rows, time_s));
    before = std::move(after);
  }
  return *status;
}

}  // namespace
}  // namespace tsx

int tsx_command(const TsxOptions& options) {
  const Machine machine = survey_machine();
  const std::optional<tsx::Generation> generation = tsx::generation_of(machine.identities.front());
  if (options.list) {
    fmt::print("{}", tsx::describe_events(generation));
    return static_cast<int>(ExitStatus::met);
  }
  const auto interval = tsx::report_interval(options);
  const std::vector<tsx::NamedEvent> named = tsx::events_named(options.events, generation);
  if (!require_tsx_counters(options.force)) return static_cast<int>(ExitStatus::not_met);
  try {
    if (!generation)
      throw tsx::Refusal("only Intel CPUs have TSX events; here their codes would count something else");
    const tsx::CountingPlan plan = tsx::plan_counting(named, tsx::examine_pmu(machine.host, *generation));
    for (const std::string& note : plan.notes) fmt::print(stderr, "pmucheck: {}\n", note);
    return tsx::monitor(options, machine.host, plan, interval);
  } catch (const tsx::Refusal& refusal) {
    fmt::print(stderr, "pmucheck: {}\n", refusal.what());
    return static_cast<int>(ExitStatus::not_met);
  }
}

}  // namespace pmucheck
