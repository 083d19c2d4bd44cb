#pragma once

#include <algorithm>
#include <string_view>

#include "reports/cause_catalogue.h"

namespace pmucheck {

/// The cause's place in the catalogue. Ids that this release does not know come last.
constexpr size_t rank_of(std::string_view id) {
  return static_cast<size_t>(std::ranges::find(kCauses, id, &CauseEntry::id) - kCauses.begin());
}

/// Null for an id that this release does not know.
constexpr const CauseEntry* find_cause(std::string_view id) {
  return rank_of(id) < kCauses.size() ? &kCauses[rank_of(id)] : nullptr;
}

/// A cause's id, checked against the catalogue when the code is compiled.
struct Cause {
  consteval Cause(const char* text) : id(kCauses.at(rank_of(text)).id) {}
  std::string_view id;
};

}  // namespace pmucheck
