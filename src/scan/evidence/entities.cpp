#include "scan/evidence/entities.h"

#include <llvm/Analysis/IR2Vec.h>
#include <llvm/IR/InstIterator.h>

namespace offramp {

using LlvmVocabulary = llvm::ir2vec::Vocabulary;

const std::vector<Entity>& entities() {
  static const std::vector<Entity> all = [] {
    constexpr unsigned kFirstType = LlvmVocabulary::MaxOpcodes;
    constexpr unsigned kFirstArgument = kFirstType + LlvmVocabulary::MaxCanonicalTypeIDs;
    std::vector<Entity> list;
    for (unsigned i = 0; i < LlvmVocabulary::getCanonicalSize(); ++i) {
      const std::string key = LlvmVocabulary::getStringKey(i).str();
      list.push_back(i < kFirstType       ? Entity{"Opcodes", key, 1}
                     : i < kFirstArgument ? Entity{"Types", key, 0.5}
                                          : Entity{"Arguments", key, 0.2});
    }
    return list;
  }();
  return all;
}

EntityCounts count_entities(const llvm::Function& function) {
  std::array<uint32_t, LlvmVocabulary::getCanonicalSize()> counts{};
  for (const llvm::Instruction& instruction : instructions(function)) {
    ++counts[LlvmVocabulary::getIndex(instruction.getOpcode())];
    ++counts[LlvmVocabulary::getIndex(instruction.getType()->getTypeID())];
    for (const llvm::Value* operand : instruction.operands()) {
      ++counts[LlvmVocabulary::getIndex(*operand)];
    }
    if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction)) {
      ++counts[LlvmVocabulary::getIndex(comparison->getPredicate())];
    }
  }
  EntityCounts sparse;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0) sparse.emplace_back(i, counts[i]);
  }
  return sparse;
}

void count_triplets(const llvm::Function& function, std::map<Triplet, uint64_t>& counts) {
  enum : uint16_t { kHasType, kIsFollowedBy, kHasFirstOperand };
  for (const llvm::Instruction& instruction : instructions(function)) {
    const auto add = [&](uint16_t relation, uint16_t tail) {
      ++counts[{uint16_t(LlvmVocabulary::getIndex(instruction.getOpcode())), relation, tail}];
    };
    add(kHasType, LlvmVocabulary::getIndex(instruction.getType()->getTypeID()));
    if (const llvm::Instruction* next = instruction.getNextNode()) {
      add(kIsFollowedBy, LlvmVocabulary::getIndex(next->getOpcode()));
    }
    for (const llvm::Use& operand : instruction.operands()) {
      add(std::min(kHasFirstOperand + operand.getOperandNo(), kRelationCount - 1U),
          LlvmVocabulary::getIndex(*operand));
    }
  }
}

}  // namespace offramp
