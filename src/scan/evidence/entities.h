// IR2Vec sees an instruction as its opcode, its type and the kinds of its operands. These are the
// entities of its vocabulary, numbered as LLVM numbers them.

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "scan/evidence/facts.h"

namespace llvm {
class Function;
}

namespace offramp {

struct Entity {
  std::string section;  // Of a vocabulary file: "Opcodes", "Types" or "Arguments".
  std::string key;
  double weight = 1;  // In an instruction's vector.
};

const std::vector<Entity>& entities();

EntityCounts count_entities(const llvm::Function& function);

// A fact from which the vocabulary is learnt: an opcode has a type, is followed by another opcode,
// or has a kind of operand in some position.
struct Triplet {
  uint16_t head;
  uint16_t relation;
  uint16_t tail;

  auto operator<=>(const Triplet&) const = default;
};
constexpr uint16_t kRelationCount = 6;

void count_triplets(const llvm::Function& function, std::map<Triplet, uint64_t>& counts);

}  // namespace offramp
