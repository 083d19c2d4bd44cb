#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "probes/cpu/identity.h"

namespace pmucheck {

struct CpuidRegisters {
  uint32_t eax = 0, ebx = 0, ecx = 0, edx = 0;
};

/// The CPUID leaves of one CPU, live or from a dump.
class Cpuid {
 public:
  virtual ~Cpuid() = default;
  /// All zero for a leaf beyond the advertised maximum, or absent from a dump.
  virtual CpuidRegisters leaf(uint32_t number, uint32_t subleaf = 0) const = 0;
};

/// The CPU that the caller is running on. Each leaf is read once, since CPUID exits from a VM.
/// On arm64 every leaf is zero.
class LiveCpuid;

CoreIdentity identify_core(const Cpuid& cpuid);

std::string brand_string(const Cpuid& cpuid);

/// "KVM", "VMware", "Hyper-V", "Xen", "VirtualBox", "Parallels", "QEMU" and so on, or "unknown" when only
/// the hypervisor bit is set. Nothing on bare metal.
std::optional<std::string> hypervisor_name(const Cpuid& cpuid);

}  // namespace pmucheck
