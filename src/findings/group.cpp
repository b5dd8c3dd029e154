#include "findings/group.h"

#include <algorithm>
#include <map>

namespace offramp {

std::vector<Group> groups_of(const Scan& scan) {
  std::vector<Group> groups;
  std::map<Symbol, size_t> numbers;
  for (const Finding& finding : scan.findings) {
    if (finding.core != finding.symbol) continue;
    numbers[finding.symbol] = groups.size();
    groups.push_back({&finding, {}, finding.cpu_share});
  }
  for (const Finding& finding : scan.findings) {
    if (finding.core == finding.symbol) continue;
    const auto number = numbers.find(finding.core);
    if (number == numbers.end() || groups[number->second].core->algorithm != finding.algorithm) {
      groups.push_back({&finding, {}, finding.cpu_share});
      continue;
    }
    Group& group = groups[number->second];
    group.members.push_back(&finding);
    if (!finding.cpu_share) continue;
    const double before = group.cpu_share.value_or(0);
    group.cpu_share = scan.shares_include_callees ? std::max(before, *finding.cpu_share)
                                                  : before + *finding.cpu_share;
  }
  std::ranges::stable_sort(groups, {}, [](const Group& group) {
    return std::pair(-group.cpu_share.value_or(0), std::string_view(group.core->algorithm));
  });
  return groups;
}

}  // namespace offramp
