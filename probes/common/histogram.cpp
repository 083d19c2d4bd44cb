#include "probes/common/histogram.h"

#include <string>

namespace pmucheck {

int64_t Histogram::size() const { return count_above(INT64_MIN); }

int64_t Histogram::count_of(int64_t value) const {
  const auto found = tallies.find(value);
  return found == tallies.end() ? 0 : found->second;
}

int64_t Histogram::count_above(int64_t limit) const {
  int64_t count = 0;
  for (auto entry = tallies.upper_bound(limit); entry != tallies.end(); ++entry) count += entry->second;
  return count;
}

int64_t Histogram::quantile(double share) const {
  const double wanted = share * static_cast<double>(size());
  int64_t seen = 0;
  for (const auto& [value, tally] : tallies) {
    seen += tally;
    if (static_cast<double>(seen) >= wanted) return value;
  }
  return 0;
}

void to_json(Json& json, const Histogram& histogram) {
  json = Json::object();
  for (const auto& [value, tally] : histogram.tallies) json[std::to_string(value)] = tally;
}

void from_json(const Json& json, Histogram& histogram) {
  histogram.tallies.clear();
  for (const auto& [value, tally] : json.items()) histogram.tallies[std::stoll(value)] = tally;
}

}  // namespace pmucheck
