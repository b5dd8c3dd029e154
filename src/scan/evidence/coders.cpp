// The coders that compressors use beside LZ77, or in its place: LZW, and range or arithmetic
// coding.

#include "scan/evidence/body.h"

namespace offramp {
namespace {

// while (code > 255) { *--out = suffix[code]; code = prefix[code]; }
bool unwinds_a_phrase(const Body& body, const Recurrence& chain) {
  if (!chain.in_loop || chain.lookups.size() - 1 > 1 || bits_of(chain.lookups[0]) < 16 ||
      chain.steps.size() > 12 || chain.takes_in_single_bits()) {
    return false;
  }
  const auto is_code = [&](const Value* value) { return chain.includes(value); };
  return body.any([&](const Value* value) {
    const auto* store = dyn_cast<llvm::StoreInst>(value);
    const auto* suffix = store ? dyn_cast<llvm::LoadInst>(bare(store->getValueOperand())) : nullptr;
    return suffix != nullptr && !chain.includes(suffix) &&
           (bits_of(store->getValueOperand()) == 8 || body.has_operand(1 << 12)) &&
           is_indexed(store->getPointerOperand()) &&
           body.loops.getLoopFor(suffix->getParent()) ==
               body.loops.getLoopFor(chain.lookups[0]->getParent()) &&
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

// if (next_code > largest) largest = 1 << ++width;
bool widens_codes(const Value* value) {
  const Instruction* wider = as(Instruction::Add, value);
  if (wider != value || constant_of(wider->getOperand(1)) != 1) return false;
  const auto is_limit = [](const llvm::User* user) {
    const uint64_t bound = constant_operand(Instruction::ICmp, user).value_or(0);
    return bound >= 11 && bound <= 16;
  };
  const auto is_power = [](const llvm::User* user) {
    return is_shift(user) && constant_of(user->getOperand(0)).has_value();
  };
  const auto is_used = [&](auto how) {
    return llvm::any_of(wider->users(), how) || llvm::any_of(wider->getOperand(0)->users(), how);
  };
  const llvm::BasicBlock* block = wider->getParent();
  const bool is_kept = llvm::any_of(wider->users(), llvm::IsaPred<llvm::StoreInst>);
  return block->getSinglePredecessor() != nullptr && is_used(is_power) &&
         (is_kept || is_used(is_limit));
}

// bound = (range >> 11) * probability, with the probability moved by a 32nd after each bit.
bool splits_a_range(const Body& body) {
  const auto is_scaled = [](const Value* factor) {
    return llvm::is_contained({11, 12, 15, 16},
                              constant_operand(Instruction::LShr, factor).value_or(0));
  };
  return body.any([&](const Value* value) {
    const Instruction* product = as(Instruction::Mul, value);
    if (product == nullptr || !llvm::any_of(product->operands(), is_scaled)) return false;
    const Value* chance = bare(product->getOperand(is_scaled(product->getOperand(0)) ? 1 : 0));
    return is_datum(chance) && flows_to(chance, [&](const llvm::Use& use) {
             const auto* step = llvm::cast<Instruction>(use.getUser());
             return step->isShift() && constant_of(step->getOperand(1)).value_or(0) - 4 <= 1 &&
                    !comes_from(step, [&](auto source) { return source == product; }, 3);
           });
  });
}

// if (range < 1 << 24) range <<= 8; or without carries, if ((low ^ (low + range)) < 1 << 24) low
// <<= 8;
bool refills_a_range(const Value* value) {
  const uint64_t bound = constant_operand(Instruction::ICmp, value).value_or(0);
  if (bound != 1 << 24 && bound != 0xffffff) return false;
  const auto is_shifted = [](const Value* range) {
    return llvm::any_of(range->users(),
                        [](auto user) { return constant_operand(Instruction::Shl, user) == 8; });
  };
  const Value* range = as(Instruction::ICmp, value)->getOperand(0);
  const Instruction* spread = as(Instruction::Xor, range);
  return is_shifted(range) || (spread != nullptr && !constant_of(spread->getOperand(1)) &&
                               llvm::any_of(spread->operands(), is_shifted));
}

// low <<= 1; high = high << 1 | 1; or the same by a byte, once the two bounds agree at the top.
bool widens_an_interval(const Body& body, const Value* value) {
  const Instruction* filled = as(Instruction::Or, value);
  if (filled != value || body.depth_of(value) == 0) return false;
  const uint64_t step = constant_operand(Instruction::Shl, filled->getOperand(0)).value_or(0);
  if ((step != 1 && step != 8) ||
      uint8_t(constant_of(filled->getOperand(1)).value_or(0)) != (1U << step) - 1)
    return false;
  const auto is_bound = [&](const Value* shift) {
    return llvm::any_of(body.recurrences, [&](auto& cycle) { return cycle.includes(shift); });
  };
  const Instruction* high = as(Instruction::Shl, filled->getOperand(0));
  const auto is_low = [&](const Instruction& other) {
    return other.getOpcode() == Instruction::Shl && constant_of(other.getOperand(1)) == step &&
           other.getOperand(0) != high->getOperand(0) && is_bound(&other);
  };
  // The interval's width is scaled by a symbol's share.
  const auto narrows = [](const Value* other) {
    const Instruction* product = as(Instruction::Mul, other);
    return product != nullptr &&
           comes_from(
               product, [](auto width) { return as(Instruction::Sub, width) != nullptr; }, 4);
  };
  return is_bound(high) && llvm::any_of(*filled->getParent(), is_low) &&
         (step == 8 || body.any(narrows));
}

// bits |= byte << count; count += 8; or the same from the top, or as a writer.
bool packs_bits(const Body& body) {
  const auto is_count = [](const Value* source) {
    const auto step = uint8_t(constant_operand(Instruction::Add, source).value_or(0));
    return step == 8 || step == uint8_t(-8);
  };
  // (key[i] ^ other[i]) >> spare compares two prefixes, and key[i] >> place picks a bit of one.
  const auto cuts_a_key = [](const Value* value) {
    const auto* shift = llvm::cast<Instruction>(value);
    const Instruction* difference = as(Instruction::Xor, shift->getOperand(0));
    return shift->getOpcode() != Instruction::Shl &&
           (difference != nullptr ? llvm::all_of(difference->operands(), is_text_byte)
                                  : is_text_byte(shift->getOperand(0)));
  };
  return body.any([&](const Value* value) {
    return is_shift(value) && !cuts_a_key(value) &&
           comes_from(llvm::cast<Instruction>(value)->getOperand(1), is_count, 3);
  });
}

}  // namespace

void find_coders(const Body& body, Clues& clues) {
  if (llvm::any_of(body.recurrences, [&](auto& chain) { return unwinds_a_phrase(body, chain); }))
    clues.push_back(
        {"compression", kFair, "spells a phrase backwards by its prefixes, as LZW does"});
  if (grows_a_dictionary(body))
    clues.push_back({"compression", kFair, "numbers new phrases from 256 on, as LZW does"});
  if (body.any(widens_codes))
    clues.push_back({"compression", kHint, "widens its codes by a bit when they run out"});
  // Counting leading zeros shifts the same way, but reads and writes nothing.
  const auto moves_data = [](const Value* value) {
    const Value* address = getLoadStorePointerOperand(value);
    return address ? bits_of(value) == 8 || !isa<llvm::Argument>(address)
                   : isa<llvm::CallInst>(value) && !isa<llvm::IntrinsicInst>(value);
  };
  if (body.any(refills_a_range) && body.any(moves_data))
    clues.push_back({"compression", kFair, "widens a range by a byte when it falls below 2^24"});
  if (body.any([&](auto value) { return widens_an_interval(body, value); }))
    clues.push_back({"compression", kStrong, "shifts settled bits out of a low and a high bound"});
  if (splits_a_range(body))
    clues.push_back({"compression", kFair, "splits a range by a probability that it adapts"});
  if (packs_bits(body))
    clues.push_back({"compression", kTrace, "moves codes of varying width through a bit buffer"});
}

}  // namespace offramp
