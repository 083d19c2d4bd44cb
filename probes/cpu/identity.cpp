#include "probes/cpu/identity.h"

#include <fmt/format.h>
#include <sched.h>
#include <sys/auxv.h>

#include "probes/cpu/cpuid.h"
#include "probes/host/files.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

/// The first word of a row's name is its maker.
std::string arm_implementer_name(uint32_t implementer) {
  for (const Microarchitecture& row : microarchitectures()) {
    if (row.vendor == Vendor::arm && row.family == implementer) {
      return std::string(row.name.substr(0, row.name.find(' ')));
    }
  }
  return fmt::format("Arm implementer {:#04x}", implementer);
}

std::string maker_name(const CoreIdentity& core) {
  switch (core.vendor) {
    case Vendor::intel: return "Intel";
    case Vendor::amd: return "AMD";
    case Vendor::hygon: return "Hygon";
    default: return printable(trim(core.vendor_name));
  }
}

#ifdef __aarch64__
uint64_t running_midr() {
  const auto path = fmt::format("/sys/devices/system/cpu/cpu{}/regs/identification/midr_el1", sched_getcpu());
  if (const auto midr = read_host_number(path)) return static_cast<uint64_t>(*midr);
  uint64_t midr = 0;
  // The read traps, and the kernel answers it only if it advertises so.
  if ((getauxval(AT_HWCAP) & HWCAP_CPUID) != 0) asm volatile("mrs %0, midr_el1" : "=r"(midr));
  return midr;
}
#endif

}  // namespace

std::string CoreIdentity::name() const {
  if (entry != nullptr) return std::string(entry->name);
  if (vendor == Vendor::arm) return fmt::format("{} part {:#05x}", vendor_name, model);
  return fmt::format("{} family {:#x} model {:#x}", maker_name(*this), family, model);
}

const Microarchitecture* find_microarchitecture(const CoreIdentity& core) {
  for (const Microarchitecture& row : microarchitectures()) {
    const bool same_kind = row.kind == CoreKind::any || core.kind == CoreKind::any || row.kind == core.kind;
    if (row.vendor == core.vendor && row.family == core.family && row.first_model <= core.model &&
        core.model <= row.last_model && row.first_stepping <= core.stepping && same_kind) {
      return &row;
    }
  }
  return nullptr;
}

CoreIdentity identify_midr(uint64_t midr) {
  const auto low = static_cast<uint32_t>(midr);
  CoreIdentity core{.vendor = Vendor::arm,
                    .vendor_name = arm_implementer_name(low >> 24),
                    .family = low >> 24,
                    .model = low >> 4 & 0xfff,
                    .stepping = (low >> 16 & 0xf0) | (low & 0xf)};
  core.entry = find_microarchitecture(core);
  if (core.entry != nullptr) core.kind = core.entry->kind;
  return core;
}

CoreIdentity identify_running_core() {
#ifdef __aarch64__
  return identify_midr(running_midr());
#else
  return identify_core(LiveCpuid());
#endif
}

}  // namespace pmucheck
