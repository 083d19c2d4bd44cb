#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "probes/cpu/identity.h"

namespace pmucheck::tsx {

/// The cores that share one list of transaction events. The values are bits, so that they combine.
enum Generation : unsigned {
  haswell = 1,           ///< And Broadwell.
  skylake = 2,           ///< To Comet Lake and Cascade Lake.
  ice_lake = 4,          ///< Client parts, and Rocket Lake.
  ice_lake_server = 8,   ///< And Tiger Lake.
  sapphire_rapids = 16,  ///< And later. Its events are those that every generation has, and one more.
};

inline constexpr unsigned kWithHle = haswell | skylake | ice_lake;

/// Nothing for another vendor's CPU, where these raw codes mean something else. An Intel CPU that is not
/// known to have TSX gets the newest list.
std::optional<Generation> generation_of(const CoreIdentity& core);

struct NamedEvent {
  std::string_view name;
  uint64_t config;
  unsigned generations;
  std::string_view description;
  std::string_view aliases = {};  ///< perf's names and Intel's older ones, separated by spaces.
};

/// The events that `-e` names, in any case. Throws an InputError for too many, an unknown or repeated one,
/// or one that this generation lacks.
std::vector<NamedEvent> events_named(const std::vector<std::string>& names,
                                     std::optional<Generation> generation);

/// The text of `--list`.
std::string describe_events(std::optional<Generation> generation);

}  // namespace pmucheck::tsx
