#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace pmucheck {

enum class Vendor { intel, amd, hygon, zhaoxin, arm, other };

/// On an Intel hybrid these are served by the PMUs cpu_core, cpu_atom and cpu_lowpower. AMD's dense cores
/// are `efficiency` too, but share one PMU with the rest.
enum class CoreKind { any, performance, efficiency, low_power };

/// The branches that a tick event counts.
enum class TickSemantics { conditional, taken, all };

enum class RrSupport {
  yes,            ///< rr picks a right encoding, by design or by luck.
  unknown,        ///< rr refuses to start without --microarch.
  misidentified,  ///< rr takes the part for another, and picks a wrong encoding.
  rejected,       ///< rr knows that the part's counter is unreliable.
};

/// How a family of cores counts branches. Events are raw configs without the enable and privilege bits;
/// 0 means that no source gives one.
struct CoreDesign {
  std::string_view rr_name;  ///< The `rr --microarch` entry with this encoding; empty if rr has none.
  uint64_t tick_event = 0;
  uint64_t minus_ticks_event = 0;
  uint64_t llsc_event = 0;
  TickSemantics semantics = TickSemantics::conditional;
  int skid_allowance_ticks = 0;
  uint64_t conditional_event = 0;
  uint64_t taken_event = 0;      ///< Taken branches, unconditional ones included.
  uint64_t not_taken_event = 0;  ///< Conditional branches that fall through.
  bool needs_freeze_on_smi = false;
  bool has_speclockmap = false;
};

/// One row of the CPU table. On Arm, `family` is the implementer and the models are the part.
struct Microarchitecture {
  Vendor vendor;
  uint32_t family;
  uint32_t first_model;
  uint32_t last_model;
  CoreKind kind;
  std::string_view name;  ///< With its maker: "Intel Ice Lake server".
  RrSupport rr_support;
  const CoreDesign* design;  ///< Never null.
  uint32_t first_stepping = 0;
};

/// Every row. The first that covers a part is its entry, so narrow rows come before wide ones.
std::span<const Microarchitecture> microarchitectures();

/// The designs worth trying, likeliest first, on a part of this vendor that the table does not cover.
std::span<const CoreDesign* const> candidate_designs(Vendor vendor);

/// The row that `--microarch` names, by any part of its name or rr's, in any case, with or without
/// spaces. A whole name, with or without its maker, wins over names that only contain it.
/// Throws an InputError that lists the choices if none matches, or if the matches differ in design.
const Microarchitecture& microarchitecture_named(std::string_view name);

}  // namespace pmucheck
