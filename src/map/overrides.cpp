#include "map/overrides.h"

#include <algorithm>
#include <iterator>

namespace offramp {

Overrides fewest_overrides(std::span<const Node> nodes) {
  // Upwards: the values that, inherited from above, leave a subtree the fewest entries.
  std::vector<std::vector<uint32_t>> best(nodes.size());
  for (size_t i = nodes.size(); i-- > 0;) {
    const Node& node = nodes[i];
    if (node.is_leaf()) {
      best[i] = {node.index};
      continue;
    }
    const auto into = std::back_inserter(best[i]);
    std::ranges::set_intersection(best[node.left], best[node.right], into);
    if (best[i].empty()) std::ranges::set_union(best[node.left], best[node.right], into);
  }

  // Downwards: a node needs an entry only where it inherits none of them.
  Overrides overrides{best[0].front()};
  std::vector<uint32_t> inherited(nodes.size(), overrides.otherwise);
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    if (!std::ranges::binary_search(best[i], inherited[i])) {
      inherited[i] = best[i].front();
      overrides.entries.push_back({i, inherited[i]});
    }
    if (!nodes[i].is_leaf()) inherited[nodes[i].left] = inherited[nodes[i].right] = inherited[i];
  }
  std::ranges::reverse(overrides.entries);
  return overrides;
}

}  // namespace offramp
