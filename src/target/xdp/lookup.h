#pragma once

#include <cstdint>
#include <span>

#include "target/xdp/assembler.h"
#include "target/xdp/trie.h"

namespace offramp {

// target = answers[the entry of the trie that the packet hits]. Spoils r1.
void look_up(Assembler& assembler, Register target, Trie trie, std::span<const uint32_t> answers);

}  // namespace offramp
