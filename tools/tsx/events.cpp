#include "tools/tsx/events.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "probes/cpu/designs.h"
#include "reports/error.h"
#include "reports/text_utils.h"

namespace pmucheck::tsx {
namespace {

/// Every generation has four general counters, and the TX_MEM events can use no others.
constexpr size_t kMostNamedEvents = 4;

constexpr unsigned kToSkylake = haswell | skylake;
constexpr unsigned kToIceLakeServer = kWithHle | ice_lake_server;
constexpr unsigned kEveryGeneration = kToIceLakeServer | sapphire_rapids;

// Codes and generations are those of Intel's perfmon event lists.
constexpr NamedEvent kNamedEvents[] = {
    {"RTM_RETIRED.START", 0x01c9, kEveryGeneration, "Outermost RTM transactions started", "tx-start"},
    {"RTM_RETIRED.COMMIT", 0x02c9, kEveryGeneration, "RTM transactions committed", "tx-commit"},
    {"RTM_RETIRED.ABORTED", 0x04c9, kEveryGeneration, "RTM aborts, from any cause", "tx-abort"},
    {"RTM_RETIRED.ABORTED_MEM", 0x08c9, kEveryGeneration, "RTM aborts from a conflict or lack of capacity",
     "RTM_RETIRED.ABORTED_MISC1"},
    {"RTM_RETIRED.ABORTED_TIMER", 0x10c9, kToSkylake, "RTM aborts from rare causes",
     "RTM_RETIRED.ABORTED_MISC2"},
    {"RTM_RETIRED.ABORTED_UNFRIENDLY", 0x20c9, kEveryGeneration, "RTM aborts from a forbidden instruction",
     "RTM_RETIRED.ABORTED_MISC3"},
    {"RTM_RETIRED.ABORTED_MEMTYPE", 0x40c9, kEveryGeneration, "RTM aborts from an unsuitable type of memory",
     "RTM_RETIRED.ABORTED_MISC4"},
    {"RTM_RETIRED.ABORTED_EVENTS", 0x80c9, kEveryGeneration, "Other RTM aborts, such as from interrupts",
     "RTM_RETIRED.ABORTED_MISC5"},
    {"HLE_RETIRED.START", 0x01c8, kWithHle, "Outermost HLE regions started", "el-start"},
    {"HLE_RETIRED.COMMIT", 0x02c8, kWithHle, "HLE regions committed", "el-commit"},
    {"HLE_RETIRED.ABORTED", 0x04c8, kWithHle, "HLE aborts, from any cause", "el-abort"},
    {"HLE_RETIRED.ABORTED_MEM", 0x08c8, kWithHle, "HLE aborts from a conflict or lack of capacity",
     "HLE_RETIRED.ABORTED_MISC1"},
    {"HLE_RETIRED.ABORTED_TIMER", 0x10c8, kToSkylake, "HLE aborts from rare causes",
     "HLE_RETIRED.ABORTED_MISC2"},
    {"HLE_RETIRED.ABORTED_UNFRIENDLY", 0x20c8, kWithHle, "HLE aborts from a forbidden instruction",
     "HLE_RETIRED.ABORTED_MISC3"},
    {"HLE_RETIRED.ABORTED_MEMTYPE", 0x40c8, kToSkylake, "HLE aborts from an unsuitable type of memory",
     "HLE_RETIRED.ABORTED_MISC4"},
    {"HLE_RETIRED.ABORTED_EVENTS", 0x80c8, kWithHle, "Other HLE aborts, such as from interrupts",
     "HLE_RETIRED.ABORTED_MISC5"},
    {"TX_MEM.ABORT_CONFLICT", 0x0154, kEveryGeneration, "Aborts from a data conflict",
     "tx-conflict el-conflict"},
    {"TX_MEM.ABORT_CAPACITY_WRITE", 0x0254, kEveryGeneration,
     "Aborts from too many writes; on Skylake, also from too many reads",
     "tx-capacity tx-capacity-write TX_MEM.ABORT_CAPACITY"},
    {"TX_MEM.ABORT_HLE_STORE_TO_ELIDED_LOCK", 0x0454, kWithHle,
     "Aborts from a plain store to an elided lock"},
    {"TX_MEM.ABORT_HLE_ELISION_BUFFER_NOT_EMPTY", 0x0854, kWithHle,
     "Aborts because a lock was still elided at the end"},
    {"TX_MEM.ABORT_HLE_ELISION_BUFFER_MISMATCH", 0x1054, kWithHle,
     "Aborts because a release did not match its acquire"},
    {"TX_MEM.ABORT_HLE_ELISION_BUFFER_UNSUPPORTED_ALIGNMENT", 0x2054, kWithHle,
     "Aborts from a misaligned read of an elided lock"},
    {"TX_MEM.HLE_ELISION_BUFFER_FULL", 0x4054, kWithHle, "Locks that there was no room to elide"},
    {"TX_MEM.ABORT_CAPACITY_READ", 0x8054, kEveryGeneration & ~kToSkylake, "Aborts from too many reads",
     "tx-capacity-read"},
    {"TX_EXEC.MISC1", 0x015d, kToSkylake, "Instructions that may abort a transaction, inside one or not"},
    {"TX_EXEC.MISC2", 0x025d, kToIceLakeServer, "Instructions such as vzeroupper inside a transaction"},
    {"TX_EXEC.MISC3", 0x045d, kToIceLakeServer, "Transactions nested beyond the limit"},
    {"TX_EXEC.MISC4", 0x085d, kToSkylake, "xbegin inside an HLE region"},
    {"TX_EXEC.MISC5", 0x105d, kToSkylake, "xacquire inside an RTM transaction"},
};

bool is_missing_from(const NamedEvent& event, std::optional<Generation> generation) {
  return generation && (event.generations & *generation) == 0;
}

const NamedEvent& event_named(std::string_view name) {
  const std::string wanted = lower_case(name);
  for (const NamedEvent& event : kNamedEvents) {
    const std::string spellings = lower_case(fmt::format("{} {}", event.name, event.aliases));
    if (std::ranges::count(split(spellings, ' '), wanted) != 0) return event;
  }
  throw InputError(
      fmt::format("unknown event '{}'; `pmucheck tsx --list` gives the choices", printable(name)));
}

}  // namespace

std::optional<Generation> generation_of(const CoreIdentity& core) {
  using namespace designs;
  if (core.vendor != Vendor::intel) return std::nullopt;
  const CoreDesign* design = core.entry != nullptr ? core.entry->design : nullptr;
  if (design == &kHaswell || design == &kBroadwell) return haswell;
  if (design == &kSkylake || design == &kKabyLake || design == &kCometLake) return skylake;
  const bool server = core.model == 0x6a || core.model == 0x6c;
  if (design == &kTigerLake || (design == &kIceLake && server)) return ice_lake_server;
  return design == &kIceLake || design == &kRocketLake ? ice_lake : sapphire_rapids;
}

std::vector<NamedEvent> events_named(const std::vector<std::string>& names,
                                     std::optional<Generation> generation) {
  if (names.size() > kMostNamedEvents) {
    throw InputError(fmt::format("{} events were named, and at most {} can be counted at once", names.size(),
                                 kMostNamedEvents));
  }
  std::vector<NamedEvent> events;
  for (const std::string& name : names) {
    const NamedEvent& event = event_named(name);
    if (std::ranges::count(events, event.config, &NamedEvent::config) != 0) {
      throw InputError(fmt::format("{} is named twice", event.name));
    }
    if (is_missing_from(event, generation)) {
      throw InputError(
          fmt::format("this CPU has no event {}; `pmucheck tsx --list` gives the choices", event.name));
    }
    events.push_back(event);
  }
  return events;
}

std::string describe_events(std::optional<Generation> generation) {
  std::string text = generation ? "" : "These are Intel's events. This CPU has none of them.\n\n";
  for (const NamedEvent& event : kNamedEvents) {
    text += fmt::format("{} ({:#06x}){}\n    {}.", event.name, event.config,
                        is_missing_from(event, generation) ? ", not on this CPU" : "", event.description);
    if (!event.aliases.empty()) text += fmt::format(" Also: {}.", fmt::join(split(event.aliases, ' '), ", "));
    text += '\n';
  }
  return text;
}

}  // namespace pmucheck::tsx
