#include "probes/cpu/cpuid.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "reports/text_utils.h"

namespace pmucheck {
namespace {

constexpr uint32_t kFirstHypervisorLeaf = 0x4000'0000;
/// A hypervisor that imitates Hyper-V puts its own leaves one block further on.
constexpr uint32_t kHypervisorBlock = 0x100;

/// The characters in some registers, up to the first NUL.
std::string register_text(std::initializer_list<uint32_t> registers) {
  std::string text;
  for (const uint32_t value : registers) {
    for (int shift = 0; shift < 32; shift += 8) text += static_cast<char>(value >> shift);
  }
  return text.substr(0, text.find('\0'));
}

bool has_hypervisor_bit(const Cpuid& cpuid) { return (cpuid.leaf(1).ecx >> 31) != 0; }

Vendor vendor_named(std::string_view name) {
  if (name == "GenuineIntel") return Vendor::intel;
  if (name == "AuthenticAMD") return Vendor::amd;
  if (name == "HygonGenuine") return Vendor::hygon;
  if (name == "CentaurHauls" || name == "  Shanghai  ") return Vendor::zhaoxin;
  return Vendor::other;
}

/// Leaf 0x1A has no type for a low-power core. It is Crestmont, on a part that has a row for it.
void identify_intel_kind(const Cpuid& cpuid, CoreIdentity& core) {
  constexpr uint32_t kAtomType = 0x20;
  constexpr uint32_t kCrestmont = kAtomType << 24 | 2;
  const uint32_t native_model = cpuid.leaf(0x1a).eax;
  if (native_model == kCrestmont) {
    core.kind = CoreKind::low_power;
    core.entry = find_microarchitecture(core);
  }
  if (core.entry == nullptr) {
    // A hybrid model that shows no type is sold, or virtualised, with performance cores alone.
    core.kind = native_model >> 24 == kAtomType ? CoreKind::efficiency : CoreKind::performance;
    core.entry = find_microarchitecture(core);
  }
  if (core.entry != nullptr) {
    core.kind = core.entry->kind;
  } else if (const bool hybrid = (cpuid.leaf(7).edx >> 15 & 1) != 0; !hybrid) {
    core.kind = CoreKind::any;
  }
}

CoreKind amd_kind(const Cpuid& cpuid) {
  const CpuidRegisters topology = cpuid.leaf(0x8000'0026);
  if (const bool heterogeneous = (topology.eax >> 30 & 1) != 0; !heterogeneous) return CoreKind::any;
  return topology.ebx >> 28 == 0 ? CoreKind::performance : CoreKind::efficiency;
}

struct HypervisorLeaves {
  std::string_view name = "unknown";
  uint32_t first = kFirstHypervisorLeaf;
};

HypervisorLeaves find_hypervisor_leaves(const Cpuid& cpuid) {
  static constexpr std::pair<std::string_view, std::string_view> kSignatures[] = {
      {"KVMKVMKVM", "KVM"},        {"Linux KVM Hv", "KVM"},         {"VMwareVMware", "VMware"},
      {"Microsoft Hv", "Hyper-V"}, {"XenVMMXenVMM", "Xen"},         {"VBoxVBoxVBox", "VirtualBox"},
      {"prl hyperv", "Parallels"}, {"lrpepyh  vr", "Parallels"},    {"TCGTCGTCGTCG", "QEMU"},
      {"bhyve bhyve", "bhyve"},    {"ACRNACRNACRN", "ACRN"},        {"QNXQVMBSQG", "QNX"},
      {"Jailhouse", "Jailhouse"},  {"OpenBSDVMM58", "OpenBSD vmm"}, {"Apple VZ", "Apple Virtualization"},
  };
  HypervisorLeaves found;
  for (const uint32_t first : {kFirstHypervisorLeaf, kFirstHypervisorLeaf + kHypervisorBlock}) {
    const CpuidRegisters registers = cpuid.leaf(first);
    const std::string signature = register_text({registers.ebx, registers.ecx, registers.edx});
    for (const auto& [known, name] : kSignatures) {
      if (trim(signature) == known) found = {name, first};
    }
    if (found.name != "Hyper-V") break;
  }
  return found;
}

uint32_t hypervisor_tsc_khz(const Cpuid& cpuid) {
  const auto [name, first] = find_hypervisor_leaves(cpuid);
  if (name == "Xen") return cpuid.leaf(first + 3).ecx;
  return name == "unknown" || name == "Hyper-V" ? 0 : cpuid.leaf(first + 0x10).eax;
}

}  // namespace

CpuidRegisters BoundedCpuid::leaf(uint32_t number, uint32_t subleaf) const {
  const bool hypervisors = number >> 28 == kFirstHypervisorLeaf >> 28;
  if (hypervisors && !has_hypervisor_bit(*this)) return {};
  const uint32_t first = number & (hypervisors ? ~(kHypervisorBlock - 1) : 0xffff'0000);
  if (number != first) {
    const uint32_t last = unchecked_leaf(first, 0).eax;
    if (number > last || last >> 16 != first >> 16) return {};
  }
  return unchecked_leaf(number, subleaf);
}

CpuidRegisters LiveCpuid::unchecked_leaf(uint32_t number, uint32_t subleaf) const {
  [[maybe_unused]] const auto [place, is_new] = read_so_far_.try_emplace({number, subleaf});
  CpuidRegisters& registers = place->second;
#ifdef __x86_64__
  if (is_new) {
    asm volatile("cpuid"
                 : "=a"(registers.eax), "=b"(registers.ebx), "=c"(registers.ecx), "=d"(registers.edx)
                 : "a"(number), "c"(subleaf));
  }
#endif
  return registers;
}

CpuidRegisters RecordedCpuid::unchecked_leaf(uint32_t number, uint32_t subleaf) const {
  const auto place = leaves.find({number, subleaf});
  return place == leaves.end() ? CpuidRegisters{} : place->second;
}

CoreIdentity identify_core(const Cpuid& cpuid) {
  const CpuidRegisters vendor = cpuid.leaf(0);
  const uint32_t signature = cpuid.leaf(1).eax;
  CoreIdentity core{.vendor_name = register_text({vendor.ebx, vendor.edx, vendor.ecx}),
                    .family = signature >> 8 & 0xf,
                    .model = signature >> 4 & 0xf,
                    .stepping = signature & 0xf};
  core.vendor = vendor_named(core.vendor_name);
  // As Linux folds them. Intel's manual extends the model only in families 6 and 15, but Zhaoxin's is 7.
  if (core.family == 0xf) core.family += signature >> 20 & 0xff;
  if (core.family >= 6) core.model |= signature >> 12 & 0xf0;

  if (core.vendor == Vendor::intel) {
    identify_intel_kind(cpuid, core);
  } else {
    if (core.vendor == Vendor::amd) core.kind = amd_kind(cpuid);
    core.entry = find_microarchitecture(core);
  }
  return core;
}

std::string brand_string(const Cpuid& cpuid) {
  std::string brand;
  for (uint32_t number = 0x8000'0002; number <= 0x8000'0004; ++number) {
    const CpuidRegisters registers = cpuid.leaf(number);
    const std::string part = register_text({registers.eax, registers.ebx, registers.ecx, registers.edx});
    brand += part;
    if (part.size() < sizeof registers) break;
  }
  return std::string(trim(brand));
}

std::optional<std::string> hypervisor_name(const Cpuid& cpuid) {
  if (!has_hypervisor_bit(cpuid)) return std::nullopt;
  return std::string(find_hypervisor_leaves(cpuid).name);
}

std::optional<uint64_t> stated_tsc_hz(const Cpuid& cpuid) {
  // The hypervisor comes first, since it may scale the TSC and pass leaf 0x15 through unchanged.
  if (const uint64_t khz = hypervisor_tsc_khz(cpuid); khz != 0) return khz * 1000;
  const CpuidRegisters crystal = cpuid.leaf(0x15);
  if (crystal.eax == 0 || crystal.ebx == 0 || crystal.ecx == 0) return std::nullopt;
  return uint64_t{crystal.ecx} * crystal.ebx / crystal.eax;
}

}  // namespace pmucheck
