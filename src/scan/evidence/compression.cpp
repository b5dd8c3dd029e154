// The LZ77 family compresses by finding where a buffer repeats itself, and expands by copying from
// a distance behind its own output.

#include <llvm/Analysis/ValueTracking.h>

#include "scan/evidence/body.h"

namespace offramp {
namespace {

const Value* moving_address(const Value* value) {
  const auto* load = dyn_cast<llvm::LoadInst>(bare(value));
  const bool moves =
      load != nullptr && load->getType()->isIntegerTy() && is_indexed(load->getOperand(0));
  return moves ? load->getPointerOperand() : nullptr;
}

// Whether the value is compared with a constant, as a character of text is.
bool is_inspected(const Value* byte) {
  const auto inspects = [](const llvm::User* user) {
    return isa<llvm::SwitchInst>(user) ||
           (isa<llvm::ICmpInst>(user) && constant_of(user->getOperand(1)));
  };
  return llvm::any_of(byte->users(), [&](const llvm::User* user) {
    return inspects(user) || (isa<llvm::CastInst>(user) && llvm::any_of(user->users(), inspects));
  });
}

// The address of a byte of data, whatever it holds. The bytes of a string are tested for its end.
const Value* address_of_data(const Value* value) {
  return is_text_byte(value) && !is_inspected(bare(value)) ? moving_address(value) : nullptr;
}

// The addresses in here[n] == there[n], or in here[n] - there[n] == 0.
std::optional<std::array<const Value*, 2>> compared_bytes(const Value* value) {
  const auto* test = dyn_cast<llvm::ICmpInst>(value);
  if (test == nullptr || !test->isEquality()) return {};
  const Instruction* difference = as(Instruction::Sub, test->getOperand(0));
  const Instruction* pair = difference && constant_of(test->getOperand(1)) == 0 ? difference : test;
  const std::array places = {address_of_data(pair->getOperand(0)),
                             address_of_data(pair->getOperand(1))};
  return llvm::is_contained(places, nullptr) ? std::nullopt : std::optional(places);
}

// if (length > best) best = length;
bool is_longest_of(const Value* value, ValueTest is_length) {
  if (!isa<llvm::PHINode>(value)) return false;
  return flows_to(value, [&](const llvm::Use& use) {
    const auto* test = dyn_cast<llvm::ICmpInst>(use.getUser());
    if (test == nullptr || test->isEquality() || bare(use) != value) return false;
    const Value* length = bare(test->getOperand(1 - use.getOperandNo()));
    return !constant_of(length) && comes_from(length, is_length, 3) &&
           comes_from(value, [&](auto source) { return source == length; });
  });
}

// How much a comparison of two bytes is like a search for the longest match.
float likeness_to_a_match_finder(const Body& body, const Instruction* test, bool emits) {
  const llvm::Loop* loop = body.loops.getLoopFor(test->getParent());
  const auto places = compared_bytes(test);
  if (loop == nullptr || !places) return 0;
  const auto both_come_from = [&](ValueTest is_source) {
    return llvm::all_of(*places, [&](auto place) { return comes_from(place, is_source, 12); });
  };
  const auto is_round = [&](const Value* source) {
    return isa<llvm::PHINode>(source) &&
           llvm::cast<Instruction>(source)->getParent() == loop->getHeader();
  };
  const auto ends_the_loop = [&](const llvm::Use& use) {
    const auto* branch = dyn_cast<llvm::BranchInst>(use.getUser());
    return branch != nullptr && loop->contains(branch) && loop->isLoopExiting(branch->getParent());
  };
  const bool in_one_buffer = share_buffer((*places)[0], (*places)[1]);

  // while (here[n] == there[n]) ++n;
  if (loop->isInnermost() && both_come_from(is_round) && flows_to(test, ends_the_loop)) {
    // A trie's search measures too, but compares separate keys and then picks a bit.
    const llvm::Loop* search = loop->getParentLoop();
    const auto is_best = [&](const llvm::PHINode& best) { return is_longest_of(&best, is_round); };
    const auto picks_a_bit = [](const llvm::BasicBlock* block) {
      return llvm::any_of(llvm::make_pointer_range(*block), is_bit_pick);
    };
    const bool keeps_the_longest =
        search != nullptr && llvm::any_of(search->getHeader()->phis(), is_best);
    if (in_one_buffer) return keeps_the_longest || (search != nullptr && emits) ? kFair : kHint;
    return keeps_the_longest && llvm::none_of(search->blocks(), picks_a_bit) ? kFair : 0;
  }
  // if (here[best] != there[best]) continue; since only a longer match is worth measuring.
  const auto is_best = [&](const Value* source) {
    return is_round(source) && source->getType()->isIntegerTy() &&
           is_longest_of(source, llvm::IsaPred<llvm::PHINode, llvm::CallBase>);
  };
  return in_one_buffer && both_come_from(is_best) ? kFair : 0;
}

void find_match_finder(const Body& body, Clues& clues) {
  const bool emits = body.count([&](const Value* value) {
    const auto* store = dyn_cast<llvm::StoreInst>(value);
    return store != nullptr && body.depth_of(store) > 0 && bits_of(store->getValueOperand()) == 8;
  }) >= 2;
  float weight = 0;
  for (const Instruction* test : body.instructions)
    weight = std::max(weight, likeness_to_a_match_finder(body, test, emits));
  if (weight > 0)
    clues.push_back({"compression", weight, "measures how far a buffer repeats itself"});
}

// The same a word at a time: count_trailing_zeros(here ^ there) / 8.
bool measures_by_words(const Body& body, const Value* value) {
  const auto* zeros = dyn_cast<llvm::IntrinsicInst>(value);
  if (zeros == nullptr || zeros->getIntrinsicID() != llvm::Intrinsic::cttz) return false;
  const Instruction* difference = as(Instruction::Xor, zeros->getOperand(0));
  return difference != nullptr && body.repeats &&
         llvm::all_of(difference->operands(), llvm::IsaPred<llvm::LoadInst>);
}

// The place and origin of a copy of bytes, if the instruction is one that a decoder might make.
// Editors look at what they copy, and sorts and shuffles write to where they have read.
std::pair<const Value*, const Value*> copied_bytes(const Value* value) {
  if (const auto* copy = dyn_cast<llvm::MemTransferInst>(value)) {
    return {copy->getRawDest(), copy->getRawSource()};
  }
  const auto* store = dyn_cast<llvm::StoreInst>(value);
  const auto* load = store ? dyn_cast<llvm::LoadInst>(bare(store->getValueOperand())) : nullptr;
  if (load == nullptr || !load->getType()->isIntegerTy(8) || is_inspected(load)) return {};
  const auto overwrites = [&](const llvm::User* user) {
    return isa<llvm::StoreInst>(user) && user->getOperand(1) == load->getPointerOperand();
  };
  if (!is_indexed(load->getPointerOperand()) ||
      llvm::any_of(load->getPointerOperand()->users(), overwrites))
    return {};
  return {store->getPointerOperand(), load->getPointerOperand()};
}

// out[at] = out[at - distance], where the distance changes from one match to the next.
bool copies_from_behind(const Body& body, const Value* value) {
  const auto [place, origin] = copied_bytes(value);
  // Decoders that are written with gotos have cycles that are not loops to LLVM.
  if (place == nullptr || body.loops.empty() || !share_buffer(place, origin)) return false;
  // memmove() opens and closes gaps, but cannot repeat what it has just written.
  if (isa<llvm::MemMoveInst>(value)) return false;
  return comes_from(
      origin,
      [&](const Value* source) {
        const bool negates = constant_operand(Instruction::Xor, source).value_or(0) >= 0xffffffff;
        const Instruction* step = as(negates ? Instruction::Xor : Instruction::Sub, source);
        if (step == nullptr) return false;
        const Value* distance = step->getOperand(negates ? 0 : 1);
        return comes_from(
            distance,
            [&](const Value* part) {
              if (isa<llvm::LoadInst>(part))
                return moving_address(part) != nullptr && bits_of(part) <= 16;
              return body.depth_of(part) > 0 && isa<llvm::CallInst>(part) &&
                     !isa<llvm::IntrinsicInst>(part);
            },
            5);
      },
      7);
}

// The same where the distance comes from elsewhere. Moving a buffer's rest to its front looks
// alike, but there the origin lies ahead.
bool copies_within_a_buffer(const Body& body, const Value* value) {
  const auto [place, origin] = copied_bytes(value);
  if (!isa<llvm::StoreInst>(value) || place == nullptr || body.depth_of(value) == 0 ||
      !share_buffer(place, origin)) {
    return false;
  }
  const auto goes_back = [](const Value* source) {
    const Instruction* step = as(Instruction::Sub, source);
    return step != nullptr && !isa<llvm::PHINode>(bare(step->getOperand(1)));
  };
  return comes_from(origin, goes_back, 5) && !comes_from(place, goes_back, 2);
}

bool is_in_a_tight_loop(const Body& body, const Value* value) {
  const llvm::Loop* loop = body.loops.getLoopFor(llvm::cast<Instruction>(value)->getParent());
  return loop != nullptr && loop->isInnermost() && loop->getNumBlocks() <= 8;
}

// The same within a ring: window[at & mask] = window[(from + n) & mask].
bool copies_within_a_ring(const Body& body, const Value* value) {
  const auto [place, origin] = copied_bytes(value);
  const auto wraps = [](const Value* source) {
    const std::optional<uint64_t> mask = constant_operand(Instruction::And, source);
    if (mask) return *mask > 0xff && llvm::isMask_64(*mask);
    return as(Instruction::And, source) != nullptr || is_remainder(source);
  };
  return isa<llvm::StoreInst>(value) && place != nullptr && is_in_a_tight_loop(body, value) &&
         is_indexed(place) && share_buffer(place, origin) && comes_from(origin, wraps, 4);
}

// Whatever the distance is made of, a decoder copies within its output in a loop within its loop.
bool copies_runs(const Body& body, const Value* value) {
  const auto [place, origin] = copied_bytes(value);
  return isa<llvm::StoreInst>(value) && place != nullptr && body.depth_of(value) >= 2 &&
         is_in_a_tight_loop(body, value) && share_buffer(place, origin) &&
         body.count(is_shift) + body.count(llvm::IsaPred<llvm::CallInst>) > 2;
}

// length = (token & 15) + 3, and the token's other bits go into the distance.
bool splits_a_token(const Body& body, const Value* value) {
  const Instruction* length = as(Instruction::Add, value);
  if (length != value || body.depth_of(value) == 0 ||
      constant_of(length->getOperand(1)).value_or(0) - 2 > 2)
    return false;
  const auto* field = dyn_cast<Instruction>(bare(length->getOperand(0)));
  const auto is_part = [](const Value* part) {
    const uint64_t mask = constant_operand(Instruction::And, part).value_or(0);
    return (mask >= 7 && llvm::isShiftedMask_64(mask)) || constant_operand(Instruction::LShr, part);
  };
  if (field == nullptr || !is_part(field)) return false;
  const auto goes_into_a_place = [&](const llvm::Use& use) {
    const Value* user = use.getUser();
    return as(Instruction::Shl, user) || as(Instruction::Sub, user) || as(Instruction::Or, user);
  };
  const auto is_rest = [&](const llvm::Use& use) {
    return use.getUser() != field && is_part(use.getUser()) &&
           flows_to(use.getUser(), goes_into_a_place);
  };
  const Value* token = bare(field->getOperand(0));
  return comes_from(
             token, [](auto source) { return isa<llvm::CallInst>(source) || is_text_byte(source); },
             3) &&
         flows_to(token, is_rest);
}

// A read at a moving place that need not be aligned, or the address of one for a helper.
bool reads_bytes(const Value* value) {
  if (const auto* load = dyn_cast<llvm::LoadInst>(value))
    return load->getAlign() == 1 && moving_address(load) != nullptr;
  const auto* place = dyn_cast<llvm::GetElementPtrInst>(value);
  return place != nullptr && place->getSourceElementType()->isIntegerTy(8) &&
         !place->hasAllConstantIndices() &&
         llvm::any_of(place->users(), llvm::IsaPred<llvm::CallInst>);
}

// table[hash(next bytes)] = position, after the old position has been read.
bool remembers_positions(const Body& body, const Value* value) {
  const auto* store = dyn_cast<llvm::StoreInst>(value);
  if (store == nullptr || body.depth_of(store) == 0 || bits_of(store->getValueOperand()) == 8)
    return false;
  const Value* slot = store->getPointerOperand();
  const auto is_hash = [](const Value* source) {
    const Instruction* shift = as(Instruction::LShr, source);
    return as(Instruction::Xor, source) != nullptr ||
           (isa<llvm::CallInst>(source) && !isa<llvm::IntrinsicInst>(source) &&
            source->getType()->isIntegerTy()) ||
           (shift != nullptr && constant_operand(Instruction::Mul, shift->getOperand(0)));
  };
  // A table that grows moves its entries much the same way, but follows links to them.
  const auto is_position = [](const Value* source) {
    const auto* place = dyn_cast<llvm::PHINode>(source);
    if (place == nullptr || !place->getType()->isPointerTy()) return place != nullptr;
    return llvm::none_of(place->incoming_values(), llvm::IsaPred<llvm::LoadInst>) ||
           llvm::any_of(place->incoming_values(), llvm::IsaPred<llvm::GetElementPtrInst>);
  };
  return isa<llvm::GetElementPtrInst>(slot) && comes_from(slot, is_hash, 5) &&
         !as(Instruction::Xor, store->getValueOperand()) &&
         comes_from(store->getValueOperand(), is_position, 3) &&
         llvm::any_of(slot->users(), llvm::IsaPred<llvm::LoadInst>);
}

}  // namespace

void find_compression(const Body& body, Clues& clues) {
  const auto has = [&](auto shape) {
    return body.any([&](auto value) { return shape(body, value); });
  };
  find_match_finder(body, clues);
  if (has(measures_by_words))
    clues.push_back({"compression", kHint, "measures how far two buffers agree, a word at a time"});
  if (has(remembers_positions) && body.any(reads_bytes)) {
    clues.push_back(
        {"compression", kHint, "keeps the last position of each hash of the next bytes"});
  }
  if (has(copies_from_behind) || has(copies_within_a_ring)) {
    clues.push_back(
        {"compression", kFair, "copies output from a distance behind, which the input gives"});
  } else if (has(copies_within_a_buffer) || has(copies_runs)) {
    clues.push_back({"compression", kHint, "copies bytes one by one from a distance behind"});
  }
  if (has(splits_a_token))
    clues.push_back(
        {"compression", kFair, "splits a token into a match's length and its distance"});
}

}  // namespace offramp
