#include "probes/cpu/microarchitecture.h"

#include <algorithm>
#include <string>
#include <vector>

#include "probes/cpu/designs.h"
#include "reports/error.h"
#include "reports/text_utils.h"

namespace pmucheck {
namespace {

using Rows = std::vector<const Microarchitecture*>;

/// "Cortex-A76", "cortex a76" and "CortexA76" are one name.
std::string squeezed(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char letter) { return contains(" -_()", {&letter, 1}); });
  return letters;
}

bool is_whole_name(std::string_view name, const std::string& wanted) {
  const std::string_view without_maker = name.substr(name.find(' ') + 1);
  return squeezed(name) == wanted || squeezed(without_maker) == wanted;
}

/// Lower is closer. Of the rows that share one of rr's names, one that also bears it comes first.
enum class Closeness {
  whole_name,
  whole_rr_name_in_name,
  whole_rr_name,
  part_of_name,
  part_of_rr_name,
  none
};

Closeness closeness(const Microarchitecture& row, const std::string& wanted) {
  const std::string_view rr_name = row.design->rr_name;
  const bool in_name = contains(squeezed(row.name), wanted);
  if (is_whole_name(row.name, wanted)) return Closeness::whole_name;
  if (is_whole_name(rr_name, wanted)) {
    return in_name ? Closeness::whole_rr_name_in_name : Closeness::whole_rr_name;
  }
  if (in_name) return Closeness::part_of_name;
  return contains(squeezed(rr_name), wanted) ? Closeness::part_of_rr_name : Closeness::none;
}

/// Every row, if none matches.
Rows closest_rows(const std::string& wanted, Closeness& best) {
  Rows rows;
  best = Closeness::none;
  for (const Microarchitecture& row : microarchitectures()) {
    const Closeness found = wanted.empty() ? Closeness::none : closeness(row, wanted);
    if (found < best) rows.clear();
    if (found <= best) rows.push_back(&row);
    best = std::min(best, found);
  }
  return rows;
}

std::string list_of_choices(const Rows& rows) {
  std::string list;
  std::vector<std::string_view> listed;
  for (const Microarchitecture* row : rows) {
    if (std::ranges::find(listed, row->name) != listed.end()) continue;
    list.append(listed.empty() ? "" : "; ").append(row->name);
    listed.push_back(row->name);
  }
  return list;
}

}  // namespace

std::span<const CoreDesign* const> candidate_designs(Vendor vendor) {
  using namespace designs;
  static constexpr const CoreDesign* kIntel[] = {&kSapphireRapids, &kGracemont, &kArrowLake, &kSkylake,
                                                 &kCougarCove};
  static constexpr const CoreDesign* kAmd[] = {&kZen, &kFamily15h};
  static constexpr const CoreDesign* kArm[] = {&kCortexA78, &kFirestorm};
  switch (vendor) {
    // Zhaoxin's PMU follows Intel's architectural one, and the experiment discards what does not count.
    case Vendor::intel:
    case Vendor::zhaoxin: return kIntel;
    case Vendor::amd:
    case Vendor::hygon: return kAmd;
    case Vendor::arm: return kArm;
    case Vendor::other: break;
  }
  return {};
}

const Microarchitecture& microarchitecture_named(std::string_view name) {
  Closeness best = Closeness::none;
  const Rows rows = closest_rows(squeezed(name), best);
  const CoreDesign& first = *rows.front()->design;
  const bool one_design = std::ranges::all_of(rows, [&](const Microarchitecture* row) {
    return row->vendor == rows.front()->vendor && row->design->rr_name == first.rr_name &&
           row->design->tick_event == first.tick_event;
  });
  if (best != Closeness::none && one_design) return *rows.front();
  throw InputError("--microarch '" + printable(name) +
                   (best == Closeness::none ? "' matches no microarchitecture" : "' is ambiguous") +
                   ". Choose from: " + list_of_choices(rows));
}

}  // namespace pmucheck
