#include "findings/group.h"

#include <algorithm>
#include <map>

#include "findings/algorithms.h"

namespace offramp {

namespace {

// A cipher's key schedule goes wherever its block function goes, so a file's cipher is one group.
std::map<Symbol, const Finding*> leaders_of(const Scan& scan) {
  std::map<Symbol, const Finding*> leaders;
  std::map<std::pair<Path, std::string>, std::vector<const Finding*>> ciphers;
  for (const Finding& finding : scan.findings) {
    if (finding.core != finding.symbol) continue;
    leaders[finding.symbol] = &finding;
    if (family_of(finding.algorithm) == Family::kCipher && !finding.near_miss) {
      ciphers[{finding.file, finding.algorithm}].push_back(&finding);
    }
  }
  for (const auto& [place, cores] : ciphers) {
    const Finding* leader = std::ranges::max(cores, {}, [](const Finding* core) {
      return std::pair(find_parameter(*core, "mode") != nullptr, core->last_line - core->line);
    });
    for (const Finding* core : cores) leaders[core->symbol] = leader;
  }
  return leaders;
}

}  // namespace

std::vector<Group> groups_of(const Scan& scan) {
  const std::map<Symbol, const Finding*> leaders = leaders_of(scan);
  std::vector<Group> groups;
  std::map<const Finding*, size_t> numbers;
  for (const auto& [core, leader] : leaders) {
    if (numbers.emplace(leader, groups.size()).second)
      groups.push_back({leader, {}, leader->cpu_share});
  }
  for (const Finding& finding : scan.findings) {
    if (numbers.contains(&finding)) continue;

    const auto leader = leaders.find(finding.core);
    if (leader == leaders.end() || leader->second->algorithm != finding.algorithm) {
      groups.push_back({&finding, {}, finding.cpu_share});
      continue;
    }
    Group& group = groups[numbers.at(leader->second)];
    group.members.push_back(&finding);
    if (!finding.cpu_share) continue;
    const double before = group.cpu_share.value_or(0);
    group.cpu_share = scan.shares_include_callees ? std::max(before, *finding.cpu_share)
                                                  : before + *finding.cpu_share;
  }
  std::ranges::stable_sort(groups, {}, [](const Group& group) {
    return std::tuple(-group.cpu_share.value_or(0), std::string_view(group.core->algorithm),
                      group.core);
  });
  return groups;
}

}  // namespace offramp
