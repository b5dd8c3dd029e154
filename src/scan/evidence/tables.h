// What a constant table gives away. Most tests are of a table's algebra and not of its bytes, so
// they hold for any polynomial, byte order, element width or mask.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "scan/evidence/clue.h"

namespace llvm {
class Constant;
}

namespace offramp {

struct Numbers {
  std::vector<uint64_t> values;
  unsigned bits = 0;  // Of the last of them.
};

// The integers of a constant, in order, through any arrays and structures.
Numbers flatten(const llvm::Constant& constant);

// Whether t[i ^ j] = t[i] ^ t[j] ^ t[0], but for a damaged entry or two. The size is a power of
// two.
bool is_linear(std::span<const uint64_t> table);

Clues clues_in_table(const Numbers& table);

}  // namespace offramp
