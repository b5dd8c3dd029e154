// Both a route table and an access list can be searched entry by entry, comparing a key under each
// entry's mask. In a route table the mask is a prefix and the longest wins; in a ternary table it
// is any bits, often of several fields.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "scan/evidence/body.h"
#include "scan/evidence/tables.h"

namespace offramp {
namespace {

// ~0 << n, ~(~0 >> n), (1 << n) - 1 or 0xff00 >> n
bool makes_prefix_mask(const Value* value) {
  if (!is_shift(value)) return false;
  const auto* shift = llvm::cast<Instruction>(value);
  const uint64_t ones = constant_of(shift->getOperand(0)).value_or(0);
  return std::popcount(ones) >= 8 && llvm::isShiftedMask_64(ones);
}

// A mask of low bits that is made from a width, (1 << n) - 1, is the complement of a prefix.
bool counts_from_the_top(const Value* value) {
  if (!makes_prefix_mask(value)) return false;
  const auto* shift = llvm::cast<Instruction>(value);
  return shift->getOpcode() != Instruction::Shl ||
         comes_from(
             shift->getOperand(1),
             [](auto source) { return as(Instruction::Sub, source) != nullptr; }, 2);
}

// masks[length]
bool reads_prefix_mask(const Value* value) {
  const auto* load = dyn_cast<llvm::LoadInst>(value);
  const auto* table =
      load ? dyn_cast<llvm::GlobalVariable>(getUnderlyingObject(load->getPointerOperand()))
           : nullptr;
  if (table == nullptr || !table->isConstant() || !table->hasInitializer()) return false;
  const std::vector<uint64_t> masks = flatten(*table->getInitializer()).values;
  return masks.size() >= 8 && llvm::all_of(llvm::seq(1, 8), [&](int i) {
           return std::popcount(masks[i]) == std::popcount(masks[i - 1]) + 1;
         });
}

// memcmp(address, prefix, length / 8), before the bits that are left.
bool compares_whole_bytes(const Value* value) {
  const auto* call = dyn_cast<llvm::CallBase>(value);
  if (call == nullptr ||
      !llvm::is_contained({"memcmp", "bcmp"}, call->getCalledOperand()->getName()))
    return false;
  return call->arg_size() == 3 && comes_from(
                                      call->getArgOperand(2),
                                      [](const Value* size) {
                                        return constant_operand(Instruction::LShr, size) == 3 ||
                                               constant_operand(Instruction::AShr, size) == 3 ||
                                               constant_operand(Instruction::SDiv, size) == 8;
                                      },
                                      1);
}

const llvm::LoadInst* as_field(const Value* value) {
  return dyn_cast<llvm::LoadInst>(unswapped(value));
}

struct MaskedTests {
  size_t prefixes = 0;
  std::vector<const llvm::LoadInst*> masks;  // Those that entries hold.
  bool in_loop = false;
};

// (key & mask) == value, or ((key ^ value) & mask) == 0. Instcombine turns the test of a masked key
// against a masked value into the second.
void add_test(const Body& body, const Instruction& masked, const Value* other, MaskedTests& tests) {
  if (is_bit_pick(&masked)) return;
  llvm::SmallVector<const Value*> parts(masked.operands());
  if (constant_of(other) == 0) {
    const bool difference_first =
        as(Instruction::Xor, parts[0]) && !constant_operand(Instruction::Xor, parts[0]);
    const Instruction* difference = as(Instruction::Xor, parts[difference_first ? 0 : 1]);
    if (difference == nullptr || constant_of(difference->getOperand(1))) return;
    parts = {parts[difference_first ? 1 : 0]};
    other =
        as_field(difference->getOperand(0)) ? difference->getOperand(0) : difference->getOperand(1);
  } else if (constant_of(other) || constant_of(parts[1]) ||
             llvm::any_of(parts, [&](auto part) { return bare(part) == bare(other); })) {
    return;
  }
  const size_t before = tests.prefixes + tests.masks.size();
  if (llvm::any_of(parts, [](const Value* part) {
        return comes_from(part, counts_from_the_top, 4) || comes_from(part, reads_prefix_mask, 2);
      })) {
    ++tests.prefixes;
  } else if (as_field(other) != nullptr || (parts.size() == 1 && body.loops.empty())) {
    for (const Value* part : parts) {
      const llvm::LoadInst* mask = as_field(constant_operand(Instruction::Xor, part)
                                                ? as(Instruction::Xor, part)->getOperand(0)
                                                : part);
      if (mask == nullptr ||
          (body.depth_of(&masked) > 0 && !body.varies(mask->getPointerOperand())) ||
          isa<llvm::GlobalVariable>(mask->getPointerOperand())) {
        continue;
      }
      tests.masks.push_back(mask);
      break;
    }
  }
  tests.in_loop |= tests.prefixes + tests.masks.size() > before && body.depth_of(&masked) > 0;
}

// (key ^ value) >> (32 - length), or the same shift on both sides of a comparison.
bool drops_host_bits(const Value* value) {
  const Instruction* shift = as(Instruction::LShr, value);
  const Instruction* amount = shift ? as(Instruction::Sub, shift->getOperand(1)) : nullptr;
  return amount != nullptr && std::has_single_bit(constant_of(amount->getOperand(0)).value_or(0));
}

// (key | ignored) == (value | ignored)
const llvm::LoadInst* ignored_bits(const llvm::ICmpInst& test) {
  const Instruction* left = as(Instruction::Or, test.getOperand(0));
  const Instruction* right = as(Instruction::Or, test.getOperand(1));
  if (left == nullptr || right == nullptr) return nullptr;
  const auto* shared = llvm::find_if(left->operands(), [&](const Value* part) {
    return llvm::is_contained(right->operands(), part);
  });
  return shared == left->op_end() ? nullptr : as_field(*shared);
}

// The leading zeros of a ^ b, by an instruction or one bit at a time.
bool counts_common_bits(const Body& body, const Value* value) {
  const auto* step = llvm::cast<Instruction>(value);
  const bool counts =
      machine_text(*step).starts_with("llvm.ctlz") ||
      (is_bit_pick(step) && body.depth_of(step) > 0 && body.instructions.size() < 60);
  return counts && llvm::any_of(step->operands(), [](const Value* operand) {
           const Instruction* difference = as(Instruction::Xor, operand);
           return difference != nullptr && llvm::all_of(difference->operands(), as_field);
         });
}

MaskedTests masked_tests(const Body& body) {
  MaskedTests tests;
  for (const Instruction* instruction : body.instructions) {
    // Words of a wide key are often tested together: differs |= (key[i] ^ value[i]) & mask[i].
    if (instruction->getOpcode() == Instruction::Or && body.depth_of(instruction) > 0) {
      for (const Value* side : instruction->operands()) {
        const Instruction* masked = as(Instruction::And, side);
        if (masked && masked->hasOneUse() && !body.writes_memory())
          add_test(body, *masked, llvm::Constant::getNullValue(side->getType()), tests);
      }
    }
    const auto* test = dyn_cast<llvm::ICmpInst>(instruction);
    if (test == nullptr || !test->isEquality()) continue;
    const size_t side = as(Instruction::And, test->getOperand(0)) ? 0 : 1;
    if (const Instruction* masked = as(Instruction::And, test->getOperand(side))) {
      add_test(body, *masked, test->getOperand(1 - side), tests);
    } else if (const llvm::LoadInst* ignored = ignored_bits(*test)) {
      tests.masks.push_back(ignored);
      tests.in_loop |= body.depth_of(test) > 0;
    } else if (drops_host_bits(test->getOperand(0)) &&
               (!constant_of(test->getOperand(1)) ||
                as(Instruction::Xor, as(Instruction::LShr, test->getOperand(0))->getOperand(0)))) {
      ++tests.prefixes;
      tests.in_loop |= body.depth_of(test) > 0;
    }
  }
  const auto bytes = llvm::find_if(body.instructions, compares_whole_bytes);
  if (bytes != body.instructions.end() && tests.prefixes == 0) {
    tests.prefixes = 1;
    tests.in_loop |= body.depth_of(*bytes) > 0;
  }
  return tests;
}

// A value that a loop replaces only now and then.
bool is_kept(const Value* value) {
  const auto* phi = dyn_cast<llvm::PHINode>(value);
  return phi != nullptr && llvm::any_of(phi->incoming_values(), [](const Value* next) {
           return isa<llvm::PHINode, llvm::SelectInst>(next);
         });
}

// if (is_better(entry, best)) best = entry;
bool keeps_an_entry(const Body& body) {
  return body.any([&](const Value* value) {
    const auto* call = dyn_cast<llvm::CallInst>(value);
    return call != nullptr && body.depth_of(call) > 0 && call->getType()->isIntegerTy() &&
           llvm::any_of(call->args(), [&](const Value* best) {
             const auto* phi = dyn_cast<llvm::PHINode>(best);
             return is_kept(best) &&
                    llvm::any_of(phi->incoming_values(), llvm::IsaPred<llvm::ConstantPointerNull>);
           });
  });
}

// for (length = 32; length > 0; length--) find(address & mask(length))
bool tries_each_length(const Body& body) {
  const auto is_counter = [](const Value* value) {
    const auto* phi = dyn_cast<llvm::PHINode>(value);
    return phi != nullptr && llvm::any_of(phi->incoming_values(), [](const Value* start) {
             return constant_of(start) == 32 || constant_of(start) == 128;
           });
  };
  return body.any([&](const Value* value) {
    return counts_from_the_top(value) && body.depth_of(value) > 0 &&
           comes_from(value, is_counter, 3) && flows_to(value, [](const llvm::Use& use) {
             return isa<llvm::CallBase, llvm::GetElementPtrInst>(use.getUser());
           });
  });
}

// The field of an entry that a loop compares with the best so far, if any.
const Value* ranking_field(const Body& body) {
  for (const Instruction* instruction : body.instructions) {
    const auto* test = dyn_cast<llvm::ICmpInst>(instruction);
    if (test == nullptr || test->isEquality() || body.depth_of(test) == 0) continue;
    for (const llvm::Use& side : test->operands()) {
      const Value* best = bare(test->getOperand(1 - side.getOperandNo()));
      const llvm::LoadInst* field = as_field(best);
      if ((field ? comes_from(field->getPointerOperand(), is_kept, 3) : is_kept(best)) &&
          body.depth_of(bare(side)) > 0 && !isa<llvm::PHINode>(bare(side)))
        return bare(side);
    }
  }
  return nullptr;
}

// Whether entries are ranked by the length of their mask, and not by a priority.
bool ranks_by_length(const Body& body, const Value* rank, const llvm::LoadInst* mask) {
  if (comes_from(rank, [&](const Value* source) { return source == mask; }, 3)) return true;
  if (bits_of(mask) != 32) return false;
  return bits_of(rank) == 8 ||
         llvm::any_of(*body.function.getParent(), [](const llvm::Function& other) {
           return llvm::any_of(instructions(other),
                               [](auto& step) { return counts_from_the_top(&step); });
         });
}

}  // namespace

void find_masked_match(const Body& body, Clues& clues) {
  const MaskedTests tests = masked_tests(body);
  const Value* rank = ranking_field(body);
  const size_t fields = tests.prefixes + tests.masks.size();
  // Building a Huffman table compares codes under masks too, but a look-up fills nothing.
  if (body.buffer_stores() > 4) return;
  const bool searches = tests.in_loop && !body.function.getReturnType()->isVoidTy();

  if (fields >= 2 && !tests.masks.empty()) {
    clues.push_back({"ternary", kFair,
                     tests.in_loop ? "searches rules by comparing several fields under masks"
                                   : "compares several fields under a rule's masks"});
  } else if (tests.prefixes >= 2 && searches && rank == nullptr) {
    clues.push_back({"ternary", kFair, "searches rules by comparing several fields under masks"});
  } else if (tests.prefixes > 0 && tests.in_loop) {
    clues.push_back({"lpm",
                     rank       ? kStrong
                     : searches ? kFair
                                : kHint,
                     "searches entries by comparing an address under each one's prefix"});
  } else if (tests.prefixes > 0) {
    clues.push_back({"lpm", kHint, "compares two addresses up to a prefix length"});
  } else if (fields == 1 && tests.in_loop && rank && ranks_by_length(body, rank, tests.masks[0])) {
    clues.push_back(
        {"lpm", kFair, "keeps the longest of the masks under which an address matches"});
  } else if (fields == 1 && tests.in_loop) {
    clues.push_back(
        {"ternary", searches ? kFair : kHint, "compares a key with each value under its mask"});
  } else if (fields == 1 && body.instructions.size() < 60) {
    clues.push_back({"ternary", kTrace, "compares a key with a value under its mask"});
  }
  if (body.any([&](const Value* value) { return counts_common_bits(body, value); }))
    clues.push_back({"lpm", kHint, "counts the leading bits that two addresses share"});
  if (fields == 0 && tries_each_length(body)) {
    clues.push_back({"lpm", kFair, "looks an address up under each prefix length, longest first"});
  } else if (fields == 0 && (rank != nullptr || keeps_an_entry(body)) &&
             body.buffer_stores() == 0) {
    clues.push_back({"lpm", kTrace, "keeps the best of the entries that it passes"});
  }
}

}  // namespace offramp
