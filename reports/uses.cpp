#include "reports/uses.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "reports/error.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

Uses parse_use(std::string_view word) {
  const std::string id = as_id(word);
  if (id == "none") return Uses::none;
  if (id == "all") return Uses::all;
  const auto* entry = std::ranges::find(kUses, id, &UseEntry::id);
  if (entry != kUses.end()) return entry->use;
  throw InputError(fmt::format("unknown use '{}'; choose from {}, all, none", printable(word),
                               fmt::join(use_ids(Uses::all), ", ")));
}

}  // namespace

Uses parse_uses(std::string_view list) {
  const auto words = split(list, ',');
  // An empty list is usually an unset shell variable, and must not switch a gate off.
  if (words.empty()) return parse_use(list);
  Uses uses = Uses::none;
  for (const std::string_view word : words) uses = uses | parse_use(word);
  return uses;
}

std::vector<std::string> use_ids(Uses uses) {
  std::vector<std::string> ids;
  for (const UseEntry& entry : kUses) {
    if (overlap(uses, entry.use)) ids.emplace_back(entry.id);
  }
  return ids;
}

}  // namespace pmucheck
