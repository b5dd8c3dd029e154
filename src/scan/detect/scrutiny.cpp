#include "scan/detect/scrutiny.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "scan/detect/graph.h"

namespace offramp {
namespace {

using Sifts = std::vector<Sift>;

constexpr Parties kKey = kAnyParameter | kVariable;

bool is_of_entry(const Source& source) { return (source.parties & kEntry) != 0; }

// A callee's source, in the terms of its caller.
Source translate(const Source& source, const Referral& referral) {
  Source outer{Parties(source.parties & (kVariable | kConstantTable)), source.field};
  for (size_t i = 0; i < std::min<size_t>(referral.arguments.size(), kMostParties); ++i) {
    if ((source.parties >> i & 1) == 0) continue;
    if ((outer.parties & kAnyParameter) == 0)
      outer.field = int16_t(source.field + referral.arguments[i].field);
    outer.parties |= referral.arguments[i].parties;
  }
  return outer;
}

// compare(key, &entry->address, entry->length)
void guess_at(const Referral& referral, Sifts& sifts) {
  const std::vector<Source>& given = referral.arguments;
  if (!referral.decides || given.size() > 4 || given[0].parties == 0 || given[1].parties == 0)
    return;
  const Source& other = given[given.size() > 2 && given[1].parties == given[0].parties ? 2 : 1];
  sifts.push_back({Sift::kUnseen, given[0], other});
  if (given.size() > 2 && is_of_entry(given[2]) && is_of_entry(given[0]) != is_of_entry(given[1]))
    sifts.push_back({Sift::kByteCount, given[2]});
}

Sifts with_helpers(const CallGraph& graph, FunctionId id, std::span<const Sifts> known) {
  constexpr size_t kMost = 96;
  constexpr double kLargestTest = 3000;
  constexpr double kLargestMasking = 250;
  const Sifting& own = graph[id].facts->sifting;
  Sifts sifts = own.sifts;
  for (const Referral& referral : own.referrals) {
    if (sifts.size() > kMost) break;
    const auto site = std::ranges::find(graph[id].sites, referral.callee,
                                        [](const Site& one) -> auto& { return one.call->callee; });
    if (site == graph[id].sites.end()) {
      guess_at(referral, sifts);
      continue;
    }
    if (graph[site->callee].reach > (referral.decides ? kLargestTest : kLargestMasking)) continue;
    for (const Sift& sift : known[site->callee]) {
      // What a callee does with entries of its own is its own search.
      if (is_of_entry(sift.one) || is_of_entry(sift.other) ||
          (sift.is_comparison() && !referral.decides))
        continue;
      const Sift outer{sift.kind, translate(sift.one, referral), translate(sift.other, referral)};
      const bool is_whole =
          outer.one.parties != 0 && (!sift.is_comparison() || outer.other.parties != 0);
      if (is_whole && std::ranges::count(sifts, outer) == 0) sifts.push_back(outer);
    }
  }
  return sifts;
}

// Whether one side is of an entry and the other of a key. An array of plain numbers holds entries
// where the key stands still.
bool sets_entry_against_key(const Source& entry, const Source& key) {
  const bool is_element =
      (entry.parties & kElement) != 0 && (key.parties & (kElement | kEntry)) == 0;
  const bool is_of_a_burst =
      (entry.parties & kInner) != 0 && (key.parties & (kEntry | kInner)) == kEntry;
  return is_of_a_burst || ((is_of_entry(entry) || is_element) && (key.parties & kKey) != 0);
}

bool is_of_a_search(const Sift& sift) {
  return sets_entry_against_key(sift.one, sift.other) ||
         sets_entry_against_key(sift.other, sift.one);
}

bool is_between_parameters(const Sift& sift) {
  const Parties one = sift.one.parties & kKey;
  const Parties other = sift.other.parties & kKey;
  return one != 0 && other != 0 && one != other;
}

Scrutiny count(const Sifts& sifts) {
  Scrutiny found;
  Parties compared = 0;
  float comparisons = 0;
  bool has_elements = false;
  for (const Sift& sift : sifts) {
    if (!sift.is_comparison() || !(is_of_a_search(sift) || is_between_parameters(sift))) continue;
    ++(is_of_a_search(sift) ? found.of_entries : found.of_parameters)[sift.kind];
    if (sift.kind == Sift::kOrder) continue;
    const Parties both = sift.one.parties | sift.other.parties;
    compared |= both;
    has_elements |= is_of_a_search(sift) && (both & kEntry) == 0;
    ++comparisons;
    found.like_fields +=
        sift.kind == Sift::kEquality && sift.one.field == sift.other.field && sift.one.field != 0;
  }
  found.like_fields /= std::max(comparisons, 1.0F);
  found.of_constants = (compared & kConstantTable) != 0;
  for (const Sift& sift : sifts) {
    if (sift.is_comparison()) continue;
    const Parties owner = sift.one.parties;
    if (is_of_entry(sift.one) || (has_elements && (owner & kElement) != 0)) {
      ++found.of_entries[sift.kind];
    } else if ((owner & compared & kKey) != 0) {
      ++found.of_parameters[sift.kind];
    } else if (sift.kind != Sift::kByteCount) {
      ++((owner & kAnyParameter) != 0 ? found.foreign_masks : found.fixed_masks);
    }
  }
  return found;
}

// It moves or links entries, or else is the comparison that a sort is given.
bool may_sort(const FunctionNode& node, const Scrutiny& scrutiny) {
  return node.measure(kLinksMade) + node.measure(kCopies) + node.measure(kIndexedStores) > 0 ||
         (node.measure(kLoops) == 0 && scrutiny.of_parameters.masks() == 0);
}

// What the whole program shows of how its tables are kept.
class Orders {
 public:
  void add(FunctionId id, const Ordering& ordering, bool may_sort) {
    lengths_.insert(ordering.lengths.begin(), ordering.lengths.end());
    if (!may_sort) return;
    for (const Member& key : ordering.sort_keys) sorters_[key] = id;
  }

  // By the mask itself, or by a prefix length that is kept beside it.
  bool is_sorted_by(const Sift& mask, const std::string& structure, FunctionId search) const {
    const auto keys = std::ranges::subrange(sorters_.lower_bound({structure, INT16_MIN}),
                                            sorters_.upper_bound({structure, INT16_MAX}));
    return std::ranges::any_of(keys, [&](const auto& entry) {
      const auto& [key, sorter] = entry;
      return sorter != search &&
             (key.offset == mask.one.field || (mask.kind == Sift::kMask && lengths_.contains(key)));
    });
  }

 private:
  std::map<Member, FunctionId> sorters_;
  std::set<Member> lengths_;
};

// A route's length or mask both ranks it and says what to compare. A rule's priority only ranks.
void find_order(const CallGraph& graph, FunctionId id, const Sifts& sifts, const Orders& orders,
                Scrutiny& found) {
  for (const Sift& mask : sifts) {
    if (mask.is_comparison() || !is_of_entry(mask.one)) continue;
    const auto is_mask = [&](const Source& side) {
      return is_of_entry(side) && side.field == mask.one.field;
    };
    found.ranks_by_mask |= std::ranges::any_of(sifts, [&](const Sift& sift) {
      return sift.kind == Sift::kOrder && is_mask(sift.one) && is_mask(sift.other);
    });
    for (const std::string& structure : graph[id].facts->structures)
      found.is_sorted_by_mask |= orders.is_sorted_by(mask, structure, id);
  }
}

}  // namespace

std::vector<Scrutiny> scrutinise(const CallGraph& graph) {
  std::vector<Sifts> sifts(graph.size());
  std::vector<Scrutiny> all(graph.size());
  Orders orders;
  for (const FunctionId id : std::views::join(graph.bottom_up())) {
    sifts[id] = with_helpers(graph, id, sifts);
    all[id] = count(sifts[id]);
    orders.add(id, graph[id].facts->ordering, may_sort(graph[id], all[id]));
  }
  for (FunctionId id = 0; id < graph.size(); ++id)
    find_order(graph, id, sifts[id], orders, all[id]);
  return all;
}

}  // namespace offramp
