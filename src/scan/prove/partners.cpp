#include "scan/prove/partners.h"

#include <algorithm>

namespace offramp::proof {

Partners partners_within(Program& program, size_t unit, std::span<const Finding* const> related) {
  constexpr size_t kMost = 48;
  const std::vector<const Function*> all = program.functions_in(unit);
  std::vector<size_t> distances(all.size(), all.size());
  for (const Finding* finding : related) {
    if (finding->symbol.unit != unit) continue;
    const ptrdiff_t home = std::ranges::find(all, program.find(finding->symbol)) - all.begin();
    for (ptrdiff_t i = 0; i < std::ssize(all); ++i) {
      distances[i] = std::min<size_t>(distances[i], std::abs(i - home));
    }
  }
  Partners partners;
  for (size_t distance = 0; distance < kMost; ++distance) {
    for (size_t i = 0; i < all.size() && partners.functions.size() < kMost; ++i) {
      if (distances[i] == distance) partners.functions.push_back(all[i]);
    }
  }
  return partners;
}

Partners partners_around(Program& program, const Project& project, size_t unit,
                         std::vector<const Finding*> related) {
  constexpr size_t kMostFiles = 5;
  const std::string& home = project.units()[unit].source.native();
  std::erase_if(related, [&](const Finding* finding) { return finding->symbol.unit == unit; });
  // In the same folder, a file with a core of its own comes before one with a like name.
  std::ranges::stable_sort(related, std::greater(), [&](const Finding* finding) {
    const std::string& path = project.units()[finding->symbol.unit].source.native();
    const bool is_core = finding->role == Role::kCore && finding->confidence >= kShownConfidence;
    return std::tuple(shared_depth(home, path), is_core, std::ranges::mismatch(home, path).in1);
  });
  Partners partners;
  std::set<size_t> units;
  for (const Finding* finding : related) {
    if (units.size() < kMostFiles) units.insert(finding->symbol.unit);
    if (!units.contains(finding->symbol.unit)) continue;
    if (const Function* function = program.find(finding->symbol))
      partners.functions.push_back(function);
  }
  return partners;
}

}  // namespace offramp::proof
