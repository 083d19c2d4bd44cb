#include "reports/host.h"

#include <utility>

#include "reports/text_utils.h"

namespace pmucheck {

std::optional<int64_t> Host::numeric_setting(const std::string& key) const {
  const auto setting = settings.find(key);
  return setting == settings.end() ? std::nullopt : parse_integer(setting->second);
}

bool Host::kernel_at_least(int major, int minor) const {
  const auto parts = split(std::string_view(kernel).substr(0, kernel.find_first_not_of("0123456789.")), '.');
  if (parts.size() < 2) return false;
  return std::pair(parse_integer(parts[0]).value_or(0), parse_integer(parts[1]).value_or(0)) >=
         std::pair<int64_t, int64_t>(major, minor);
}

std::string Host::microarchitectures() const {
  std::string names;
  for (const Core& core : cores) {
    if (contains(names, core.microarchitecture)) continue;
    names += (names.empty() ? "" : " + ") + core.microarchitecture;
  }
  return names;
}

}  // namespace pmucheck
