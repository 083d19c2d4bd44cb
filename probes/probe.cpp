#include "probes/probe.h"

#include "probes/host/system_error.h"
#include "reports/text_utils.h"

namespace pmucheck {

PMUCHECK_JSON(Obstacle, event, step, error, count, running_ns)

namespace {

Finding finding_of(Status status, std::string_view cause, std::string summary) {
  Finding finding{.status = status, .summary = std::move(summary)};
  if (!cause.empty()) finding.causes.emplace_back(cause);
  return finding;
}

}  // namespace

Finding judge_obstacle(const Obstacle& obstacle) {
  if (obstacle.step == "count") {
    return fail("erratic_count", fmt::format("{} counted {} in {} ns.", obstacle.event,
                                             with_commas(obstacle.count), with_commas(obstacle.running_ns)));
  }
  if (obstacle.step == "find_pmu") return unavailable("no_pmu", "No PMU serves this kind of core.");
  if (obstacle.step == "schedule" || obstacle.error == EBUSY) {
    return unavailable("counters_taken", fmt::format("{} finds no free counter.", obstacle.event));
  }
  const std::string error = errno_name(obstacle.error);
  if (obstacle.step == "map") {
    return inconclusive("resource_limit",
                        fmt::format("Mapping the {} event fails with {}.", obstacle.event, error));
  }
  const bool sampling = obstacle.step == "open_sampling";
  auto summary =
      fmt::format("{} {} fails with {}.", sampling ? "Sampling" : "Counting", obstacle.event, error);
  if (is_resource_limit(obstacle.error)) return inconclusive("resource_limit", summary);
  if (obstacle.error == EACCES || obstacle.error == EPERM) return unavailable("security_policy", summary);
  if (sampling && obstacle.error == EOPNOTSUPP) {
    return unavailable("no_interrupt", summary + " The kernel knows of no interrupt for this PMU.");
  }
  return unavailable("event_absent", summary);
}

bool is_conclusive(const Finding& finding) { return finding.cause() == Cause("erratic_count").id; }

std::optional<int> Context::peer() const {
  if (sound_cpus.size() < 2) return std::nullopt;
  const auto next = std::ranges::upper_bound(sound_cpus, cpu);
  return next == sound_cpus.end() ? sound_cpus.front() : *next;
}

Finding run_probe(const Probe& probe, const Context& context) {
  if (context.effort != Effort::brief) context.equipment.clear();
  try {
    return probe.method.run(context);
  } catch (Obstacle& obstacle) {
    // A counter may have been left running, or in error state.
    context.equipment.clear();
    // An event that names no PMU opens on another kind of core's, and then never runs here.
    if (obstacle.step == "schedule" && context.core.pmu.empty() && context.host.cores.size() > 1)
      obstacle.step = "find_pmu";
    Finding finding = judge_obstacle(obstacle);
    finding.evidence["obstacle"] = obstacle;
    return finding;
  } catch (const std::exception& error) {
    context.equipment.clear();
    return finding_for_exception(error);
  }
}

Finding judge_stored(const Probe& probe, const Json& evidence, const Host& host) {
  if (evidence.contains("obstacle")) return judge_obstacle(evidence["obstacle"].get<Obstacle>());
  return probe.method.judge(evidence, host);
}

Finding finding_for_exception(const std::exception& error) {
  const auto* failed_call = dynamic_cast<const std::system_error*>(&error);
  const bool exhausted = failed_call != nullptr ? is_resource_limit(failed_call->code().value())
                                                : dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  const auto summary = fmt::format("The probe stopped at {}.", error.what());
  return exhausted ? inconclusive("resource_limit", summary) : probe_error(summary);
}

Finding pass(std::string summary) { return finding_of(Status::pass, {}, std::move(summary)); }
Finding warn(std::string summary) { return finding_of(Status::warn, {}, std::move(summary)); }
Finding warn(Cause cause, std::string summary) {
  return finding_of(Status::warn, cause.id, std::move(summary));
}
Finding fail(Cause cause, std::string summary) {
  return finding_of(Status::fail, cause.id, std::move(summary));
}

Finding unavailable(Cause cause, std::string summary) {
  return finding_of(Status::unavailable, cause.id, std::move(summary));
}

Finding not_applicable(std::string summary) {
  return finding_of(Status::unavailable, {}, std::move(summary));
}

Finding inconclusive(Cause cause, std::string summary) {
  return finding_of(Status::inconclusive, cause.id, std::move(summary));
}

Finding probe_error(std::string summary) {
  return finding_of(Status::error, Cause("probe_error").id, std::move(summary));
}

std::optional<Finding> combined(std::initializer_list<std::optional<Finding>> findings) {
  std::optional<Finding> all;
  for (const auto& finding : findings) {
    if (finding && all) {
      all->causes.insert(all->causes.end(), finding->causes.begin(), finding->causes.end());
      all->summary += ' ' + finding->summary;
    } else if (finding) {
      all = finding;
    }
  }
  return all;
}

}  // namespace pmucheck
