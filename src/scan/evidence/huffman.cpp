// Huffman's codes are built as a tree or from their lengths, and are read by a table or bit by bit.

#include "scan/evidence/body.h"

namespace offramp {
namespace {

// code = (code + count[length]) << 1, which gives the first canonical code of each length.
bool counts_out_codes(const Recurrence& cycle) {
  const auto doubles = [](const Value* step) {
    return is_shift(step) && constant_of(llvm::cast<Instruction>(step)->getOperand(1)) == 1;
  };
  const size_t sums = cycle.count(Instruction::Add) + cycle.count(Instruction::Sub);
  const size_t others = cycle.count(Instruction::Xor) + cycle.count(Instruction::Mul) +
                        cycle.count(is_shift) - cycle.count(doubles) + cycle.lookups.size();
  return cycle.in_loop && cycle.count(doubles) > 0 && sums > 0 && others == 0 &&
         cycle.data_bits > 8;
}

// ++count[lengths[symbol]]
bool tallies_lengths(const Value* value) {
  const auto* store = dyn_cast<llvm::StoreInst>(value);
  if (store == nullptr || constant_operand(Instruction::Add, store->getValueOperand()) != 1)
    return false;
  const auto* slot = dyn_cast<llvm::GetElementPtrInst>(store->getPointerOperand());
  const auto* length =
      slot ? dyn_cast<llvm::LoadInst>(bare(slot->getOperand(slot->getNumOperands() - 1))) : nullptr;
  return length != nullptr && is_indexed(length->getPointerOperand());
}

// 1 << (longest - length), the share of a table that a code takes.
bool is_share_of_a_code(const Value* value) {
  const Instruction* share = as(Instruction::Shl, value);
  const Instruction* rest = share ? as(Instruction::Sub, share->getOperand(1)) : nullptr;
  return share == value && rest != nullptr && !isa<llvm::Argument>(bare(rest->getOperand(1))) &&
         llvm::any_of(share->users(), [](const Value* user) {
           return as(Instruction::Add, user) || as(Instruction::Sub, user);
         });
}

// for (i = code; i < size; i += 1 << length) table[i] = symbol;
bool fills_by_stride(const Recurrence& place) {
  const auto is_power = [](const Value* input) {
    const Instruction* power = as(Instruction::Shl, input);
    return power != nullptr && constant_of(power->getOperand(0)) == 1;
  };
  const auto is_filled = [](const llvm::Use& use) {
    return isa<llvm::GetElementPtrInst>(use.getUser()) &&
           llvm::any_of(use.getUser()->users(), llvm::IsaPred<llvm::StoreInst>);
  };
  return place.steps.size() <= 3 && place.in_loop && llvm::any_of(place.inputs, is_power) &&
         flows_to(place.steps.front(), is_filled);
}

// Whether two addresses are of one array, or of two structures of one type.
bool lie_in_like_places(const Value* one, const Value* other) {
  const auto* first = dyn_cast<llvm::GetElementPtrInst>(one);
  const auto* second = dyn_cast<llvm::GetElementPtrInst>(other);
  if (first == nullptr || second == nullptr) return false;
  const bool are_of_one_type = first->getSourceElementType()->isStructTy() &&
                               first->getSourceElementType() == second->getSourceElementType();
  return are_of_one_type || (share_buffer(one, other) && !first->hasAllConstantIndices());
}

// weight[parent] = weight[lightest] + weight[next], in arrays or in nodes.
bool joins_two_weights(const Body& body, const Value* value) {
  const auto* store = dyn_cast<llvm::StoreInst>(value);
  const Instruction* sum = store ? as(Instruction::Add, store->getValueOperand()) : nullptr;
  if (sum == nullptr || body.depth_of(store) == 0 || bits_of(sum) < 16) return false;
  const Value* parent = store->getPointerOperand();
  const auto is_child = [&](const Value* term) {
    const llvm::LoadInst* weight = as_field(term);
    if (weight == nullptr || weight->getPointerOperand() == parent) return false;
    const auto is_counted = [](const Value* source) {
      return constant_operand(Instruction::Add, source).has_value();
    };
    return body.depth_of(weight->getPointerOperand()) > 0 &&
           !comes_from(weight->getPointerOperand(), is_counted, 1) &&
           lie_in_like_places(weight->getPointerOperand(), parent);
  };
  return llvm::all_of(sum->operands(), is_child);
}

// bits = bits << length[byte] | code[byte]
bool appends_a_code(const Body& body, const Value* value) {
  if (!is_shift(value) || body.depth_of(value) == 0) return false;
  const auto is_of_a_byte = [](const Value* source) {
    const auto* entry = dyn_cast<llvm::LoadInst>(source);
    return entry != nullptr && comes_from(entry->getPointerOperand(), is_text_byte, 2);
  };
  return comes_from(llvm::cast<Instruction>(value)->getOperand(1), is_of_a_byte, 2) &&
         flows_to(value, [&](const llvm::Use& use) {
           return as(Instruction::Or, use.getUser()) && comes_from(use.getUser(), is_of_a_byte, 2);
         });
}

// node = node->child[next bit]; if (node->is_leaf) *out++ = node->symbol;
bool decodes_by_a_tree(const Body& body, const Recurrence& walk) {
  const auto is_on_walk = [&](const Value* source) { return walk.includes(source); };
  const auto emits = [&](const Value* value) {
    const auto* store = dyn_cast<llvm::StoreInst>(value);
    return store != nullptr && bits_of(store->getValueOperand()) == 8 &&
           is_indexed(store->getPointerOperand()) &&
           is_looked_up_from(store->getValueOperand(), is_on_walk, 2);
  };
  return walk.in_loop && !walk.lookups.empty() && walk.steps.size() <= 30 &&
         walk.count(Instruction::Xor) == 0 && walk.takes_in_single_bits() && body.any(emits);
}

}  // namespace

void find_huffman(const Body& body, Clues& clues) {
  if (llvm::any_of(body.recurrences, counts_out_codes)) {
    clues.push_back({"compression", body.any(tallies_lengths) ? kFair : kTrace,
                     "counts out the codes of each length, as for a Huffman table"});
  }
  if (llvm::any_of(body.recurrences, fills_by_stride) ||
      body.any([&](auto value) { return body.depth_of(value) > 0 && is_share_of_a_code(value); })) {
    clues.push_back({"compression", body.any(tallies_lengths) ? kFair : kHint,
                     "gives each code its share of a table, by its length"});
  }
  if (body.any([&](auto value) { return joins_two_weights(body, value); }))
    clues.push_back(
        {"compression", kHint, "joins two weights in a new node, as for a Huffman tree"});
  if (body.any([&](auto value) { return appends_a_code(body, value); }))
    clues.push_back(
        {"compression", kFair, "appends each byte's code, of a length that a table gives"});
  if (llvm::any_of(body.recurrences, [&](auto& walk) { return decodes_by_a_tree(body, walk); }))
    clues.push_back({"compression", kFair, "follows bits down a tree, and writes out its leaves"});
}

}  // namespace offramp
