#pragma once

#include "probes/cpu/microarchitecture.h"

/// The ways of counting branches that the rows of the CPU table share. Skid allowances are rr's.
namespace pmucheck::designs {

constexpr CoreDesign conditional_ticks(std::string_view rr_name, uint64_t event, int skid_allowance_ticks) {
  return {.rr_name = rr_name,
          .tick_event = event,
          .skid_allowance_ticks = skid_allowance_ticks,
          .conditional_event = event};
}

constexpr CoreDesign with_directions(CoreDesign design, uint64_t taken_event, uint64_t not_taken_event = 0) {
  design.taken_event = taken_event;
  design.not_taken_event = not_taken_event;
  return design;
}

/// Firmware may run SMI handlers in ring 3, where their branches count as the user's.
constexpr CoreDesign with_ring3_smi(CoreDesign design) {
  design.needs_freeze_on_smi = true;
  return design;
}

constexpr CoreDesign like_sandy_bridge(std::string_view rr_name) {
  return with_directions(conditional_ticks(rr_name, 0x01c4, 100), 0x20c4, 0x10c4);
}

/// From Ice Lake, 0x01c4 counts only the conditional branches that are taken.
constexpr CoreDesign like_ice_lake(std::string_view rr_name, int skid_allowance_ticks) {
  return with_ring3_smi(
      with_directions(conditional_ticks(rr_name, 0x11c4, skid_allowance_ticks), 0x20c4, 0x10c4));
}

/// Bit 40 is the second unit mask, which Linux 6.12 accepts and 6.1 silently drops.
constexpr CoreDesign like_lion_cove(std::string_view rr_name) {
  return with_ring3_smi(conditional_ticks(rr_name, 0x100'0000'11c4, 125));
}

constexpr CoreDesign like_atom(std::string_view rr_name, uint64_t taken_event = 0) {
  return with_ring3_smi(with_directions(conditional_ticks(rr_name, 0x7ec4, 100), taken_event));
}

constexpr CoreDesign like_zen(std::string_view rr_name) {
  CoreDesign design = with_directions(conditional_ticks(rr_name, 0xd1, 10'000), 0xc4);
  design.has_speclockmap = true;
  return design;
}

/// BR_RETIRED counts branches whether or not they are taken, although rr labels it "taken".
constexpr CoreDesign like_arm(std::string_view rr_name, int skid_allowance_ticks,
                              uint64_t llsc_event = 0x6f) {
  return {.rr_name = rr_name,
          .tick_event = 0x21,
          .llsc_event = llsc_event,
          .semantics = TickSemantics::all,
          .skid_allowance_ticks = skid_allowance_ticks};
}

constexpr CoreDesign like_apple(std::string_view rr_name) {
  return {.rr_name = rr_name,
          .tick_event = 0x90,
          .semantics = TickSemantics::taken,
          .skid_allowance_ticks = 1'000,
          .conditional_event = 0x94,
          .taken_event = 0x90};
}

/// No source gives a tick event; it has to be found by experiment.
inline constexpr CoreDesign kUnsourced;

inline constexpr CoreDesign kMerom{.rr_name = "Intel Merom"};
inline constexpr CoreDesign kPenryn{.rr_name = "Intel Penryn"};
inline constexpr CoreDesign kNehalem = conditional_ticks("Intel Nehalem", 0x01c4, 100);
inline constexpr CoreDesign kWestmere = conditional_ticks("Intel Westmere", 0x01c4, 100);
inline constexpr CoreDesign kSandyBridge = like_sandy_bridge("Intel Sandy Bridge");
inline constexpr CoreDesign kIvyBridge = like_sandy_bridge("Intel Ivy Bridge");
inline constexpr CoreDesign kHaswell = like_sandy_bridge("Intel Haswell");
inline constexpr CoreDesign kBroadwell = like_sandy_bridge("Intel Broadwell");
inline constexpr CoreDesign kSkylake = like_sandy_bridge("Intel Skylake");
inline constexpr CoreDesign kKabyLake = like_sandy_bridge("Intel Kaby Lake");
inline constexpr CoreDesign kCometLake = with_ring3_smi(like_sandy_bridge("Intel Comet Lake"));
inline constexpr CoreDesign kIceLake = like_ice_lake("Intel Ice Lake", 100);
inline constexpr CoreDesign kTigerLake = like_ice_lake("Intel Tiger Lake", 100);
inline constexpr CoreDesign kRocketLake = like_ice_lake("Intel Rocket Lake", 100);
inline constexpr CoreDesign kAlderLake = like_ice_lake("Intel Alder Lake", 125);
inline constexpr CoreDesign kRaptorLake = like_ice_lake("Intel Raptor Lake", 125);
inline constexpr CoreDesign kMeteorLake = like_ice_lake("Intel Meteor Lake", 125);
inline constexpr CoreDesign kSapphireRapids = like_ice_lake("Intel Sapphire Rapids", 125);
inline constexpr CoreDesign kEmeraldRapids = like_ice_lake("Intel Emerald Rapids", 125);
inline constexpr CoreDesign kGraniteRapids = like_ice_lake("Intel Granite Rapids", 125);
inline constexpr CoreDesign kLunarLake = like_lion_cove("Intel Lunar Lake");
inline constexpr CoreDesign kArrowLake = like_lion_cove("Intel Arrow Lake");
inline constexpr CoreDesign kCougarCove = with_ring3_smi(conditional_ticks("", 0x07c4, 125));

inline constexpr CoreDesign kSilvermont = like_atom("Intel Silvermont", 0x80c4);
inline constexpr CoreDesign kKnights = like_atom("Intel Silvermont");
inline constexpr CoreDesign kGoldmont = like_atom("Intel Goldmont", 0x80c4);
inline constexpr CoreDesign kTremont = like_atom("Intel Tremont");
inline constexpr CoreDesign kGracemont = like_atom("Intel Gracemont", 0xc0c4);
inline constexpr CoreDesign kCrestmont = like_atom("Intel Crestmont");
inline constexpr CoreDesign kSkymont = like_atom("Intel Skymont");
inline constexpr CoreDesign kDarkmont = with_ring3_smi(conditional_ticks("", 0x07c4, 100));

inline constexpr CoreDesign kEarlyAmd{.taken_event = 0xc4};
/// Taken branches include far transfers such as interrupts, so those are subtracted.
inline constexpr CoreDesign kFamily15h{.rr_name = "AMD Family 15h",
                                       .tick_event = 0xc4,
                                       .minus_ticks_event = 0xc6,
                                       .semantics = TickSemantics::taken,
                                       .skid_allowance_ticks = 250,
                                       .taken_event = 0xc4};
inline constexpr CoreDesign kZen = like_zen("AMD Zen");
inline constexpr CoreDesign kZen2 = like_zen("AMD Zen 2");
inline constexpr CoreDesign kZen3 = like_zen("AMD Zen 3");
inline constexpr CoreDesign kZen4 = like_zen("AMD Zen 4");
inline constexpr CoreDesign kZen5 = like_zen("AMD Zen 5");
/// Derived from Zen, but no event list confirms Zen's encoding.
inline constexpr CoreDesign kHygon{.has_speclockmap = true};

inline constexpr CoreDesign kCortexA55{.rr_name = "ARM Cortex A55"};
inline constexpr CoreDesign kCortexA75{.rr_name = "ARM Cortex A75"};
inline constexpr CoreDesign kCortexA520{.rr_name = "ARM Cortex A520"};
inline constexpr CoreDesign kNeoverseE1{.rr_name = "ARM Neoverse E1"};
inline constexpr CoreDesign kCortexA76 = like_arm("ARM Cortex A76", 10'000);
inline constexpr CoreDesign kCortexA77 = like_arm("ARM Cortex A77", 10'000);
inline constexpr CoreDesign kCortexA78 = like_arm("ARM Cortex A78", 10'000);
inline constexpr CoreDesign kCortexA720 = like_arm("ARM Cortex A720", 1'000);
inline constexpr CoreDesign kCortexX1 = like_arm("ARM Cortex X1", 10'000);
/// The small cores that list BR_RETIRED but no store-exclusive event.
inline constexpr CoreDesign kLittleArm = like_arm("ARM Cortex A78", 10'000, 0);
inline constexpr CoreDesign kNeoverseN1 = like_arm("ARM Neoverse N1", 1'000);
inline constexpr CoreDesign kNeoverseN2 = like_arm("ARM Neoverse N2", 1'000);
inline constexpr CoreDesign kNeoverseN3 = like_arm("ARM Neoverse N3", 1'000);
inline constexpr CoreDesign kNeoverseV1 = like_arm("ARM Neoverse V1", 1'000);
inline constexpr CoreDesign kNeoverseV2 = like_arm("ARM Neoverse V2", 1'000);
inline constexpr CoreDesign kNeoverseV3 = like_arm("ARM Neoverse V3", 1'000);
inline constexpr CoreDesign kNeoverseV3AE = like_arm("ARM Neoverse V3AE", 1'000);
inline constexpr CoreDesign kAmpereOne = like_arm("AmpereOne", 1'000);
inline constexpr CoreDesign kOryonX1 = like_arm("Qualcomm Oryon X1", 10'000);
inline constexpr CoreDesign kIcestorm = like_apple("Apple M1 Icestorm");
inline constexpr CoreDesign kFirestorm = like_apple("Apple M1 Firestorm");
inline constexpr CoreDesign kBlizzard = like_apple("Apple M2 Blizzard");
inline constexpr CoreDesign kAvalanche = like_apple("Apple M2 Avalanche");

}  // namespace pmucheck::designs
