#include "reports/report.h"

#include <algorithm>
#include <cmath>

namespace pmucheck {
namespace {

/// The chance of seeing at most `failures` in `count` trials at the given rate.
double binomial_at_most(int64_t failures, int64_t count, double rate) {
  const auto n = static_cast<double>(count);
  double chance = 0;
  for (int64_t seen = failures; seen >= 0; --seen) {
    const auto k = static_cast<double>(seen);
    const double term = std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) +
                                 k * std::log(rate) + (n - k) * std::log1p(-rate));
    chance += term;
    // Callers ask only about rates above the observed one, where the terms shrink from here on.
    if (term <= chance * 1e-12) break;
  }
  return chance;
}

}  // namespace

double Trials::fault_rate_upper_95() const {
  if (count <= 0 || failures < 0 || failures >= count) return 1;
  if (failures == 0) return -std::expm1(std::log(0.05) / static_cast<double>(count));
  // Beyond this the exact sum is slow, and a normal approximation is a close upper bound.
  constexpr int64_t kManyFailures = 1000;
  if (failures > kManyFailures) {
    const auto seen = static_cast<double>(failures);
    return std::min((seen + 2 + 1.645 * std::sqrt(seen)) / static_cast<double>(count), 1.0);
  }
  double low = static_cast<double>(failures) / static_cast<double>(count);
  double high = 1;
  while (high - low > high * 1e-6) {
    const double middle = (low + high) / 2;
    (binomial_at_most(failures, count, middle) > 0.05 ? low : high) = middle;
  }
  return high;
}

const UseOutcome* Report::outcome(std::string_view use) const {
  const auto found = std::ranges::find(uses, use, &UseOutcome::use);
  return found == uses.end() ? nullptr : &*found;
}

const Explanation* Report::explanation(std::string_view cause) const {
  const auto found = std::ranges::find(causes, cause, &Explanation::cause);
  return found == causes.end() ? nullptr : &*found;
}

}  // namespace pmucheck
