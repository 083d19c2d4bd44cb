#include "reports/cpu_set.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "reports/text_utils.h"

namespace pmucheck {

CpuSet::CpuSet(std::initializer_list<int> cpus) {
  for (const int cpu : cpus) insert(cpu);
}

std::optional<CpuSet> CpuSet::parse(std::string_view text) {
  std::vector<std::pair<int, int>> ranges;
  for (const std::string_view range : split(text, ',')) {
    const size_t dash = range.find('-');
    const auto first = parse_integer(range.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parse_integer(range.substr(dash + 1));
    if (!first || !last || range.rfind('-') != dash || *first > *last || *last >= kLimit) return std::nullopt;
    ranges.emplace_back(*first, *last);
  }
  std::ranges::sort(ranges);
  CpuSet set;
  for (const auto& [first, last] : ranges) {
    for (int cpu = set.empty() ? first : std::max(first, set.back() + 1); cpu <= last; ++cpu) {
      set.cpus_.push_back(cpu);
    }
  }
  return set;
}

std::string CpuSet::text() const {
  std::string text;
  for (size_t first = 0, last = 0; first < size(); first = ++last) {
    while (last + 1 < size() && cpus_[last + 1] == cpus_[last] + 1) ++last;
    if (!text.empty()) text += ',';
    text += std::to_string(cpus_[first]);
    if (last > first) text += '-' + std::to_string(cpus_[last]);
  }
  return text;
}

void CpuSet::insert(int cpu) {
  const auto place = std::ranges::lower_bound(cpus_, cpu);
  if (place == cpus_.end() || *place != cpu) cpus_.insert(place, cpu);
}

bool CpuSet::contains(int cpu) const { return std::ranges::binary_search(cpus_, cpu); }

CpuSet CpuSet::operator|(const CpuSet& other) const {
  CpuSet result;
  std::ranges::set_union(cpus_, other.cpus_, std::back_inserter(result.cpus_));
  return result;
}

CpuSet CpuSet::operator&(const CpuSet& other) const {
  CpuSet result;
  std::ranges::set_intersection(cpus_, other.cpus_, std::back_inserter(result.cpus_));
  return result;
}

CpuSet CpuSet::operator-(const CpuSet& other) const {
  CpuSet result;
  std::ranges::set_difference(cpus_, other.cpus_, std::back_inserter(result.cpus_));
  return result;
}

}  // namespace pmucheck
