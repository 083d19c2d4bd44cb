#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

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

/// Hides the leaves beyond each range's maximum, where Intel CPUs answer with another leaf's data.
class BoundedCpuid : public Cpuid {
 public:
  CpuidRegisters leaf(uint32_t number, uint32_t subleaf = 0) const final;

 private:
  virtual CpuidRegisters unchecked_leaf(uint32_t number, uint32_t subleaf) const = 0;
};

/// Registers by leaf and subleaf.
using CpuidLeaves = std::map<std::pair<uint32_t, uint32_t>, CpuidRegisters>;

/// The CPU that the caller is running on. Each leaf is read once, since CPUID exits from a VM.
/// On arm64 every leaf is zero.
class LiveCpuid : public BoundedCpuid {
 private:
  CpuidRegisters unchecked_leaf(uint32_t number, uint32_t subleaf) const override;
  mutable CpuidLeaves read_so_far_;
};

/// One CPU of a dump.
class RecordedCpuid : public BoundedCpuid {
 public:
  CpuidLeaves leaves;

 private:
  CpuidRegisters unchecked_leaf(uint32_t number, uint32_t subleaf) const override;
};

CoreIdentity identify_core(const Cpuid& cpuid);

std::string brand_string(const Cpuid& cpuid);

/// "KVM", "VMware", "Hyper-V", "Xen", "VirtualBox", "Parallels", "QEMU" and so on, or "unknown" when only
/// the hypervisor bit is set. Nothing on bare metal.
std::optional<std::string> hypervisor_name(const Cpuid& cpuid);

/// The TSC's frequency as the hypervisor states it, else as leaf 0x15's crystal and ratio give it. It is a
/// claim, not a measurement. Leaf 0x16 and the brand string give only a rounded core clock, and are not used.
std::optional<uint64_t> stated_tsc_hz(const Cpuid& cpuid);

}  // namespace pmucheck
