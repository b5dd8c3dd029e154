// A table of routes is searched just as an access list is. What sets it apart is its order, which
// other functions make.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace llvm {
class Function;
}

namespace offramp {

struct Member {
  std::string structure;
  int16_t offset = 0;

  void serialize(auto& archive) { archive(structure, offset); }
  auto operator<=>(const Member&) const = default;
};

struct Ordering {
  std::vector<Member> sort_keys;  // By these a function asks which of two things comes first.
  std::vector<Member> lengths;    // These it holds against the width of an address.

  void serialize(auto& archive) { archive(sort_keys, lengths); }
};

// Canonical form forgets the types, so this takes a function as it was compiled.
Ordering ordering_of(const llvm::Function& function);

}  // namespace offramp
