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
  uint32_t stepping = 0;
  CoreKind kind = CoreKind::any;
  const Microarchitecture* entry = nullptr;  ///< Null if the table does not cover the part.

  /// The entry's name, or a description such as "Intel family 0x6 model 0xfe".
  std::string name() const;
};

/// Decodes the MIDR_EL1 register of an Arm core.
CoreIdentity identify_midr(uint64_t midr);

}  // namespace pmucheck
