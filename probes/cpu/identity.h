#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "probes/cpu/microarchitecture.h"

namespace pmucheck {

/// What a core says that it is. On Arm, `family` is the implementer and `model` the part.
struct CoreIdentity {
  Vendor vendor = Vendor::other;
  std::string vendor_name;  ///< The CPUID vendor string, or the name of the Arm implementer.
  uint32_t family = 0;
  uint32_t model = 0;
  uint32_t stepping = 0;  ///< On Arm, the variant times 16 plus the revision.
  CoreKind kind = CoreKind::any;
  const Microarchitecture* entry = nullptr;  ///< Null if the table does not cover the part.

  /// The entry's name, or a description such as "Intel family 0x6 model 0xfe".
  std::string name() const;

  /// Equal identities are the same kind of core.
  bool operator==(const CoreIdentity&) const = default;
};

/// The row that covers this vendor, family, model, stepping and kind, or null.
const Microarchitecture* find_microarchitecture(const CoreIdentity& core);

/// Decodes the MIDR_EL1 register of an Arm core.
CoreIdentity identify_midr(uint64_t midr);

/// The CPU that the caller is pinned to. An Arm core that hides its MIDR_EL1 has family and model 0.
CoreIdentity identify_running_core();

}  // namespace pmucheck
