// The coders that compressors use beside LZ77, or in its place: Huffman's, LZW and range coding.

#include "scan/evidence/body.h"

namespace offramp {
namespace {

// code = (code + count[length]) << 1, which gives the first canonical code of each length.
bool counts_out_codes(const Recurrence& cycle) {
  const auto doubles = [](const Value* step) {
    return as(Instruction::Shl, step) == step && constant_operand(Instruction::Shl, step) == 1;
  };
  const size_t sums = cycle.count(Instruction::Add) + cycle.count(Instruction::Sub);
  const size_t others = cycle.count(Instruction::Xor) + cycle.count(Instruction::Mul) +
                        cycle.count(Instruction::LShr) + cycle.lookups.size();
  return cycle.in_loop && cycle.count(doubles) > 0 && sums > 0 && others == 0 &&
         cycle.data_bits != 8;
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

// while (code > 255) { *--out = suffix[code]; code = prefix[code]; }
bool unwinds_a_phrase(const Body& body, const Recurrence& chain) {
  if (!chain.in_loop || chain.lookups.size() != 1 || bits_of(chain.lookups[0]) < 16 ||
      chain.steps.size() > 8) {
    return false;
  }
  const auto is_code = [&](const Value* value) { return chain.includes(value); };
  return body.any([&](const Value* value) {
    const auto* store = dyn_cast<llvm::StoreInst>(value);
    const auto* suffix = store ? dyn_cast<llvm::LoadInst>(bare(store->getValueOperand())) : nullptr;
    return suffix != nullptr && suffix != chain.lookups[0] &&
           bits_of(store->getValueOperand()) == 8 &&
           suffix->getParent() == chain.lookups[0]->getParent() &&
           comes_from(suffix->getPointerOperand(), is_code, 3);
  });
}

// LZW's codes start after the 256 bytes, and a phrase is keyed by its prefix and its last byte.
bool grows_a_dictionary(const Body& body) {
  const bool starts_after_bytes = body.any([](const Value* value) {
    const auto* next = dyn_cast<llvm::PHINode>(value);
    const auto is_start = [](auto& start) { return constant_of(start).value_or(0) - 256 <= 2; };
    const auto counts_up = [](auto source) {
      return constant_operand(Instruction::Add, source) == 1;
    };
    return next != nullptr && llvm::any_of(next->incoming_values(), is_start) &&
           comes_from(next, counts_up, 3) && llvm::any_of(next->users(), [](const Value* user) {
             return isa<llvm::StoreInst, llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst>(user);
           });
  });
  return starts_after_bytes && body.any([&](const Value* value) {
    return is_text_byte(value) && body.depth_of(value) > 0;
  });
}

// bound = (range >> 11) * probability, with the probability moved by a 32nd after each bit.
bool splits_a_range(const Body& body) {
  const bool splits = body.any([](const Value* value) {
    const Instruction* product = as(Instruction::Mul, value);
    return product != nullptr &&
           llvm::any_of(product->operands(),
                        [](const Value* factor) {
                          return constant_operand(Instruction::LShr, factor).value_or(0) - 11 <= 1;
                        }) &&
           llvm::any_of(product->operands(), [](const Value* factor) {
             return isa<llvm::LoadInst>(bare(factor)) && bits_of(bare(factor)) == 16;
           });
  });
  return splits && body.any([](const Value* value) {
    return constant_operand(Instruction::LShr, value).value_or(0) - 4 <= 1;
  });
}

// bits |= byte << count; count += 8; or the same from the top, or as a writer.
bool packs_bits(const Body& body) {
  const auto is_count = [](const Value* source) {
    const auto step = uint8_t(constant_operand(Instruction::Add, source).value_or(0));
    return step == 8 || step == uint8_t(-8);
  };
  return body.any([&](const Value* value) {
    return is_shift(value) &&
           comes_from(llvm::cast<Instruction>(value)->getOperand(1), is_count, 3);
  });
}

}  // namespace

void find_coders(const Body& body, Clues& clues) {
  if (llvm::any_of(body.recurrences, counts_out_codes)) {
    clues.push_back({"compression", body.any(tallies_lengths) ? kFair : kTrace,
                     "counts out the codes of each length, as for a Huffman table"});
  }
  if (llvm::any_of(body.recurrences, [&](auto& chain) { return unwinds_a_phrase(body, chain); }))
    clues.push_back(
        {"compression", kFair, "spells a phrase backwards by its prefixes, as LZW does"});
  if (grows_a_dictionary(body))
    clues.push_back({"compression", kHint, "numbers new phrases from 256 on, as LZW does"});
  if (splits_a_range(body))
    clues.push_back({"compression", kFair, "splits a range by a probability that it adapts"});
  if (packs_bits(body))
    clues.push_back({"compression", kTrace, "moves codes of varying width through a bit buffer"});
}

}  // namespace offramp
