// Each core remembers the classes that it last worked out.
//
// The key is not a packet's fields but its rows, which are the same for all packets that no
// question of the model tells apart. Real traffic has few such kinds, so a forest of any size
// mostly costs what its feature tables cost. The whole key is compared, so the answer is always the
// model's.

#pragma once

#include <cstdint>
#include <functional>

#include "target/xdp/assembler.h"
#include "target/xdp/numbers.h"

namespace offramp {

inline constexpr uint64_t kMostKeys = uint64_t{1} << 47;

// Leaves in r0 the class of the key in r3. Where that is not remembered, it runs the instructions
// that `work_out` adds.
void recall_or(const std::function<void()>& work_out, Assembler& assembler, Numbers& numbers);

}  // namespace offramp
