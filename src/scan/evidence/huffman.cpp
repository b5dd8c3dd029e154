// Huffman's codes are built as a tree or from their lengths, and are read by a table or bit by bit.

#include <llvm/Analysis/ValueTracking.h>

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

// The node of which an address is a field, and the field's offset.
std::pair<const Value*, int64_t> field_at(const Body& body, const Value* address) {
  int64_t offset = 0;
  return {GetPointerBaseWithConstantOffset(address, offset, body.function.getDataLayout()), offset};
}

// parent->weight = lightest->weight + next->weight, where the nodes are linked or in one array.
bool joins_two_weights(const Body& body, const Value* value) {
  const auto* store = dyn_cast<llvm::StoreInst>(value);
  const Instruction* sum = store ? as(Instruction::Add, store->getValueOperand()) : nullptr;
  if (sum == nullptr || bits_of(sum) < 16) return false;
  const auto [parent, field] = field_at(body, store->getPointerOperand());
  // Neighbours are summed by filters, and entries under a mask by generators of random numbers.
  const auto is_computed = [](const Value* source) {
    return constant_operand(Instruction::Add, source) || constant_operand(Instruction::And, source);
  };
  const auto is_stored_in = [&](const Value* link, const Value* node) {
    return llvm::any_of(link->users(), [&](const llvm::User* user) {
      return isa<llvm::StoreInst>(user) && user->getOperand(0) == link &&
             field_at(body, user->getOperand(1)).first == node;
    });
  };
  const auto is_child = [&](const Value* term) {
    const llvm::LoadInst* weight = as_field(term);
    if (weight == nullptr) return false;
    const auto [child, its_field] = field_at(body, weight->getPointerOperand());
    if (its_field != field || child == parent || isa<llvm::Constant>(child) ||
        isa<llvm::Constant>(parent))
      return false;
    return is_stored_in(child, parent) || is_stored_in(parent, child) ||
           (body.depth_of(child) > 0 && is_indexed(child) && share_buffer(child, parent) &&
            !comes_from(child, is_computed, 1));
  };
  return llvm::all_of(sum->operands(), is_child);
}

// bits = bits << length[byte] | code[byte], or bits |= code[byte] << used; used += length[byte];
bool appends_a_code(const Body& body, const Value* value) {
  if (!is_shift(value) || body.depth_of(value) == 0) return false;
  const auto is_of_a_byte = [](const Value* source) {
    const auto* entry = dyn_cast<llvm::LoadInst>(bare(source));
    return entry != nullptr && comes_from(entry->getPointerOperand(), is_text_byte, 3);
  };
  const auto counts_bits = [&](const Value* source) {
    return (as(Instruction::Add, source) || as(Instruction::Sub, source)) &&
           llvm::any_of(llvm::cast<Instruction>(bare(source))->operands(), is_of_a_byte);
  };
  const Value* amount = llvm::cast<Instruction>(value)->getOperand(1);
  return (is_of_a_byte(amount) || comes_from(amount, counts_bits, 5)) &&
         flows_to(value, [&](const llvm::Use& use) {
           return as(Instruction::Or, use.getUser()) && comes_from(use.getUser(), is_of_a_byte, 2);
         });
}

// node = node->child[next bit], or the same by half a byte; if (node->is_leaf) *out++ =
// node->symbol;
bool decodes_by_a_tree(const Body& body, const Recurrence& walk) {
  const auto is_on_walk = [&](const Value* source) { return walk.includes(source); };
  const auto emits = [&](const Value* value) {
    const auto* store = dyn_cast<llvm::StoreInst>(value);
    return store != nullptr && bits_of(store->getValueOperand()) == 8 &&
           is_indexed(store->getPointerOperand()) &&
           is_looked_up_from(store->getValueOperand(), is_on_walk, 2);
  };
  // However it writes, it then starts again from the root, in the middle of its input.
  const auto restarts = [&](const Value* root) {
    return root->getType()->isPointerTy() && llvm::count_if(root->users(), [&](const Value* user) {
                                               return isa<llvm::PHINode, llvm::SelectInst>(user) &&
                                                      walk.includes(user);
                                             }) >= 2;
  };
  return walk.in_loop && !walk.lookups.empty() && walk.steps.size() <= 30 &&
         walk.count(Instruction::Xor) == 0 &&
         (walk.takes_in_single_bits() || llvm::any_of(walk.inputs, is_nibble)) &&
         (body.any(emits) || llvm::any_of(walk.inputs, restarts));
}

// get_bit(stream), which differs each time although its arguments do not.
bool is_asked_of_a_stream(const llvm::Loop& loop, const Value* input) {
  const bool is_tested = constant_operand(Instruction::ICmp, input).value_or(2) <= 1;
  const auto* call = dyn_cast<llvm::CallBase>(
      unmasked(is_tested ? as(Instruction::ICmp, input)->getOperand(0) : input));
  return call != nullptr && !isa<llvm::IntrinsicInst>(call) && call->getType()->isIntegerTy() &&
         loop.contains(call) && loop.hasLoopInvariantOperands(call) && !call->hasByValArgument() &&
         llvm::none_of(call->users(), llvm::IsaPred<llvm::StoreInst>);
}

// A stream's buffer or place, which is taken from memory and put back. A trie's search picks the
// bits of a key, and leaves no trace.
bool is_kept_between_calls(const Value* value) {
  const auto* field = dyn_cast<llvm::LoadInst>(value);
  if (field == nullptr || !field->getType()->isIntegerTy() ||
      is_indexed(field->getPointerOperand()))
    return false;
  return isa<llvm::GlobalVariable>(field->getPointerOperand()) ||
         flows_to(field, [&](const llvm::Use& use) {
           const auto* store = dyn_cast<llvm::StoreInst>(use.getUser());
           return store != nullptr && store->getPointerOperand() == field->getPointerOperand();
         });
}

// while (!node->is_leaf) node = get_bit(stream) ? node->right : node->left;
bool reads_its_way_down(const Body& body, const Recurrence& walk) {
  if (walk.lookups.empty() || walk.steps.size() > 20 || walk.count(Instruction::Xor) > 0)
    return false;
  const llvm::Loop* loop = body.loops.getLoopFor(walk.lookups[0]->getParent());
  if (loop == nullptr || loop->getNumBlocks() > 12) return false;
  if (!forks(body, walk)) return false;
  const bool picks_bits = walk.takes_in_single_bits();
  return llvm::any_of(walk.inputs, [&](const Value* input) {
    return is_asked_of_a_stream(*loop, input) || (input->getType()->isIntegerTy() && picks_bits &&
                                                  comes_from(input, is_kept_between_calls, 8));
  });
}

// entry = table[bits & mask]; bits >>= entry.length; or the same with a count of the bits left.
// A trie's next table depends on the entry as well.
bool decodes_by_a_table(const Recurrence& buffer) {
  const auto is_entry = [&](const Value* source) {
    const auto* entry = dyn_cast<llvm::LoadInst>(source);
    if (entry == nullptr || !buffer.includes(entry)) return false;
    const auto* slot = dyn_cast<llvm::GetElementPtrInst>(
        entry->getPointerOperand()->stripInBoundsConstantOffsets());
    if (slot == nullptr || buffer.includes(slot->getPointerOperand())) return false;
    const Value* peek = slot->getOperand(slot->getNumOperands() - 1);
    return as(Instruction::And, peek) || as(Instruction::LShr, peek) || as(Instruction::AShr, peek);
  };
  const auto drops_a_code = [&](const Value* step) {
    if (!is_shift(step)) return false;
    const auto* shift = llvm::cast<Instruction>(step);
    return !constant_of(shift->getOperand(0)) && comes_from(shift->getOperand(1), is_entry, 4);
  };
  return !buffer.lookups.empty() && buffer.count(drops_a_code) > 0;
}

// do code = code << 1 | next bit; while (code > last[++length]);
bool lengthens_a_code(const Body& body, const Recurrence& code) {
  const auto doubles = [](auto step) { return constant_operand(Instruction::Shl, step) == 1; };
  if (!code.in_loop || code.steps.size() > 8 || code.count(doubles) == 0 ||
      code.count(Instruction::Or) + code.count(Instruction::Add) == 0 ||
      code.count(Instruction::Xor) + code.count(Instruction::Call) > 0 || code.inputs.empty() ||
      code.count(is_shift) > code.count(doubles))
    return false;
  const auto is_code = [&](const Value* source) { return code.includes(source); };
  const auto is_bound = [&](const Value* source) {
    const auto* bound = dyn_cast<llvm::LoadInst>(bare(source));
    return bound != nullptr && body.depth_of(bound->getPointerOperand()) > 0 &&
           is_indexed(bound->getPointerOperand()) &&
           !comes_from(bound->getPointerOperand(), is_code, 3);
  };
  return llvm::any_of(code.steps, [&](const Value* step) {
    return flows_to(step, [&](const llvm::Use& use) {
      const auto* test = dyn_cast<llvm::ICmpInst>(use.getUser());
      return test != nullptr && !test->isEquality() && body.depth_of(test) > 0 &&
             comes_from(test, is_code, 2) && comes_from(test, is_bound, 2);
    });
  });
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
        {"compression", kFair, "joins two weights in a new node, as for a Huffman tree"});
  if (body.any([&](auto value) { return appends_a_code(body, value); }))
    clues.push_back(
        {"compression", kFair, "appends each byte's code, of a length that a table gives"});
  if (llvm::any_of(body.recurrences, [&](auto& walk) { return decodes_by_a_tree(body, walk); }))
    clues.push_back({"compression", kFair, "follows bits down a tree, and writes out its leaves"});
  else if (llvm::any_of(body.recurrences,
                        [&](auto& walk) { return reads_its_way_down(body, walk); }))
    clues.push_back({"compression", kFair, "reads bits from a stream until they lead to a leaf"});
  if (llvm::any_of(body.recurrences, decodes_by_a_table))
    clues.push_back(
        {"compression", kFair, "looks the next bits up, and drops as many as the entry says"});
  if (llvm::any_of(body.recurrences, [&](auto& code) { return lengthens_a_code(body, code); }))
    clues.push_back(
        {"compression", kFair, "lengthens a code until it is among those of its length"});
}

}  // namespace offramp
