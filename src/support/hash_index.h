#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <optional>

namespace offramp {

// Finds items in a list that the caller keeps, so that the table holds no second copy of them.
// `is_wanted(number)` says whether the item at that place in the list is the one sought.
class HashIndex {
 public:
  template <typename IsWanted>
  std::optional<uint32_t> find(uint32_t hash, const IsWanted& is_wanted) const {
    for (auto entry = numbers_.find(hash); entry != numbers_.end(); entry = numbers_.find(++hash)) {
      if (is_wanted(entry->second)) return entry->second;
    }
    return std::nullopt;
  }

  // Enters the item that the caller adds to the end of its list, and returns its number.
  uint32_t add(uint32_t hash) {
    const auto number = static_cast<uint32_t>(numbers_.size());
    while (!numbers_.try_emplace(hash, number).second) ++hash;
    return number;
  }

  void clear() { numbers_.clear(); }

 private:
  tsl::robin_map<uint32_t, uint32_t> numbers_;  // An item whose hash is taken has the next one.
};

}  // namespace offramp
