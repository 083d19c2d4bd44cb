#include "probes/probe.h"

namespace pmucheck {
namespace {

Finding finding_of(Status status, std::string_view cause, std::string summary) {
  Finding finding{.status = status, .summary = std::move(summary)};
  if (!cause.empty()) finding.causes.emplace_back(cause);
  return finding;
}

}  // namespace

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

}  // namespace pmucheck
