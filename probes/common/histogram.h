#pragma once

#include <cstdint>
#include <map>

#include "reports/json.h"

namespace pmucheck {

/// Every repetition of a measurement, as how often each value came. All its statistics are 0 while empty.
struct Histogram {
  std::map<int64_t, int64_t> tallies;

  void add(int64_t value) { ++tallies[value]; }
  int64_t size() const;
  int64_t count_of(int64_t value) const;
  int64_t count_above(int64_t limit) const;
  /// The smallest value that at least this share of the repetitions do not exceed.
  int64_t quantile(double share) const;
  int64_t median() const { return quantile(0.5); }
  int64_t min() const { return quantile(0); }
  int64_t max() const { return quantile(1); }
  int64_t spread() const { return max() - min(); }
};

void to_json(Json& json, const Histogram& histogram);
void from_json(const Json& json, Histogram& histogram);

}  // namespace pmucheck
