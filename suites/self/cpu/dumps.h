#pragma once

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <string>
#include <string_view>

#include "probes/cpu/cpuid.h"

// Writes small dumps of made-up CPUs.
namespace pmucheck {

/// Twelve characters, as three registers.
inline std::array<uint32_t, 3> signature_words(std::string_view text) {
  std::array<uint32_t, 3> words{};
  std::memcpy(words.data(), text.data(), std::min(text.size(), sizeof words));
  return words;
}

/// One CPU's block of `cpuid -r`. `more` adds leaves to the few that every dump has.
inline std::string cpuid_block(int cpu, std::string_view vendor, uint32_t signature, CpuidLeaves more = {}) {
  const auto name = signature_words(vendor);
  const uint32_t hypervisor_bit = more.contains({0x4000'0000, 0}) ? 1U << 31 : 0;
  more.insert({{{0, 0}, {0x20, name[0], name[2], name[1]}},
               {{1, 0}, {signature, 0, hypervisor_bit, 0}},
               {{0x8000'0000, 0}, {0x8000'0008}},
               {{0x8000'0008, 0}, {0x3030}}});
  std::string text = fmt::format("CPU {}:\n", cpu);
  for (const auto& [leaf, value] : more) {
    text += fmt::format("   {:#010x} {:#04x}: eax={:#010x} ebx={:#010x} ecx={:#010x} edx={:#010x}\n",
                        leaf.first, leaf.second, value.eax, value.ebx, value.ecx, value.edx);
  }
  return text;
}

inline CpuidLeaves::value_type hypervisor_leaf(uint32_t first, uint32_t last, std::string_view signature) {
  const auto words = signature_words(signature);
  return {{first, 0}, {last, words[0], words[1], words[2]}};
}

inline CpuidLeaves::value_type eax_leaf(uint32_t number, uint32_t eax) { return {{number, 0}, {eax}}; }

inline std::string cpuinfo_block(int cpu, uint32_t implementer, uint32_t part) {
  return fmt::format(
      "processor\t: {}\nBogoMIPS\t: 50.00\nCPU implementer\t: {:#04x}\nCPU architecture: 8\n"
      "CPU variant\t: 0x3\nCPU part\t: {:#05x}\nCPU revision\t: 1\n\n",
      cpu, implementer, part);
}

}  // namespace pmucheck
