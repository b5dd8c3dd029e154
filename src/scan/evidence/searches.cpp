// A look-up is often spread over several functions: one walks the entries, another compares, and a
// third makes the mask. So each ingredient is counted by itself, and scan/detect/look_ups.h puts
// them together.

#include <llvm/Analysis/ValueTracking.h>
#include <sys/socket.h>

#include "scan/evidence/body.h"
#include "scan/evidence/masks.h"
#include "scan/evidence/owners.h"

namespace offramp {
namespace {

// What a value is compared with.
struct Comparisons {
  bool with_constant = false;
  bool with_datum = false;
  size_t bounds = 0;

  void add_those_of(const Value* value) {
    for (const llvm::Use& use : value->uses()) {
      if (isa<llvm::CastInst>(use.getUser())) add_those_of(use.getUser());
      const auto* test = dyn_cast<llvm::ICmpInst>(use.getUser());
      if (test == nullptr) continue;
      const Value* other = test->getOperand(1 - use.getOperandNo());
      with_constant |= test->isEquality() && constant_of(other);
      with_datum |= test->isEquality() && is_datum(other);
      bounds += !test->isEquality() && as_field(other) != nullptr;
    }
  }
};

void measure_comparisons(const Value* value, Measures& measures) {
  if (!value->getType()->isIntegerTy()) return;
  measures[kSplitLengths] += splits_a_length(value);
  if (!is_datum(value) || bare(value) != value) return;
  Comparisons seen;
  seen.add_those_of(value);
  // rule->port == ANY || rule->port == port
  measures[kWildcardTests] += seen.with_constant && seen.with_datum && isa<llvm::LoadInst>(value);
  measures[kRangeTests] += seen.bounds == 2;
}

// node->left = other
bool links_nodes(const Value* value) {
  const auto* store = dyn_cast<llvm::StoreInst>(value);
  return store != nullptr && store->getValueOperand()->getType()->isPointerTy() &&
         !isa<llvm::Argument, llvm::AllocaInst>(getUnderlyingObject(store->getPointerOperand()));
}

bool may_become(const Value* value, ValueTest test) {
  const auto* phi = dyn_cast<llvm::PHINode>(value);
  return phi != nullptr && llvm::any_of(phi->incoming_values(), test);
}

// A value that a loop replaces only now and then.
bool is_kept(const Value* value) {
  return may_become(value, llvm::IsaPred<llvm::PHINode, llvm::SelectInst>);
}

// if (is_better(entry, best)) best = entry;
bool keeps_an_entry(const Body& body) {
  return body.any([&](const Value* value) {
    const auto* call = dyn_cast<llvm::CallInst>(value);
    return call != nullptr && body.depth_of(call) > 0 && call->getType()->isIntegerTy() &&
           llvm::any_of(call->args(), [](const Value* best) {
             return is_kept(best) && may_become(best, llvm::IsaPred<llvm::ConstantPointerNull>);
           });
  });
}

// What a loop compares with the best so far, if anything.
const Value* find_rank(const Body& body) {
  for (const Instruction* instruction : body.instructions) {
    const auto* test = dyn_cast<llvm::ICmpInst>(instruction);
    if (test == nullptr || test->isEquality() || body.depth_of(test) == 0) continue;
    for (const llvm::Use& side : test->operands()) {
      const Value* best = bare(test->getOperand(1 - side.getOperandNo()));
      if (is_kept(owner_of(best, body.loops)) && body.depth_of(bare(side)) > 0 &&
          !isa<llvm::PHINode>(bare(side)))
        return bare(side);
    }
  }
  return nullptr;
}

// A route's length or mask both ranks it and says what to compare. A rule's priority only ranks.
bool is_a_length(const Body& body, const Value* rank) {
  const llvm::LoadInst* field = as_field(rank);
  if (field == nullptr) return isa<llvm::CallBase, llvm::BinaryOperator>(unswapped(rank));
  const auto is_call = [](const Value* value) {
    return isa<llvm::CallBase>(bare(value)) && !isa<llvm::IntrinsicInst>(bare(value));
  };
  const auto shapes_the_match = [&](const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    return is_masking(user) || is_shift(user) || is_call(user) ||
           (isa<llvm::ICmpInst>(user) && llvm::any_of(user->operands(), is_call));
  };
  return bits_of(field) == 8 || body.any([&](const Value* value) {
    const auto* same = dyn_cast<llvm::LoadInst>(value);
    return same != nullptr && same->getPointerOperand() == field->getPointerOperand() &&
           flows_to(same, shapes_the_match);
  });
}

bool is_decrement(const Value* value) {
  return uint8_t(constant_operand(Instruction::Add, value).value_or(0)) == uint8_t(-1);
}

bool counts_down_lengths(const Value* value) {
  const auto is_longest = [](const Value* start) {
    return llvm::is_contained({32, 33, 64, 128, 129}, constant_of(start).value_or(0));
  };
  return may_become(value, is_longest) && may_become(value, is_decrement);
}

// for (length = 32; length > 0; length--) find(address & mask(length)), or with mask <<= 1.
bool tries_each_length(const Value* mask) {
  const bool shortens =
      is_prefix_mask(mask)
          ? comes_from(mask, counts_down_lengths, 3)
          : may_become(mask, [](auto start) { return constant_of(start) == 0xffffffff; }) &&
                may_become(mask,
                           [](auto next) { return constant_operand(Instruction::Shl, next) == 1; });
  return shortens && flows_to(mask, [](const llvm::Use& use) {
           return isa<llvm::CallBase, llvm::GetElementPtrInst, llvm::StoreInst>(use.getUser());
         });
}

// The same where a helper applies the mask: find(table, address, length).
bool hands_on_each_length(const Value* value) {
  const auto* call = dyn_cast<llvm::CallBase>(value);
  return call != nullptr && !isa<llvm::IntrinsicInst>(call) && call->getType()->isPointerTy() &&
         call->arg_size() >= 2 && llvm::any_of(call->args(), [](const Value* argument) {
           return comes_from(argument, counts_down_lengths, 1);
         });
}

// A loop that ends only with its count or its list has one way out, on a plain test.
bool ends_on_a_match(const Body& body, const llvm::Loop& loop) {
  const llvm::BasicBlock* last = loop.getExitingBlock();
  return last == nullptr || comes_from(
                                last->getTerminator()->getOperand(0),
                                [&](auto source) {
                                  const auto* step = dyn_cast<Instruction>(source);
                                  return step != nullptr && is_masked_test(body, *step);
                                },
                                3);
}

// while (!(found = find(table, key, length))) --length; return found;
bool tries_shorter_keys(const Body& body, const Value* value) {
  const auto* call = dyn_cast<llvm::CallInst>(value);
  const llvm::Loop* loop = call ? body.loops.getLoopFor(call->getParent()) : nullptr;
  if (loop == nullptr || !call->getType()->isPointerTy() || call->arg_size() < 2 ||
      !is_returned(call) || body.instructions.size() > 120)
    return false;
  const auto shortens = [](const Value* next) { return comes_from(next, is_decrement, 1); };
  const auto shapes_the_key = [&](const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    return user == call || is_shift(user) || isa<llvm::StoreInst>(user) ||
           (isa<llvm::GetElementPtrInst>(user) &&
            llvm::any_of(user->users(), llvm::IsaPred<llvm::StoreInst>));
  };
  const auto shortens_in_place = [&](const Value* step) {
    const auto* store = dyn_cast<llvm::StoreInst>(step);
    return store != nullptr && loop->contains(store) && shortens(store->getValueOperand()) &&
           llvm::is_contained(call->args(), getUnderlyingObject(store->getPointerOperand()));
  };
  return body.any(shortens_in_place) ||
         llvm::any_of(loop->getHeader()->phis(), [&](const llvm::PHINode& length) {
           return may_become(&length, shortens) && flows_to(&length, shapes_the_key);
         });
}

// ntohl(), inet_pton() and their kin.
bool converts_an_address(const Instruction& step) {
  const auto* call = dyn_cast<llvm::CallBase>(&step);
  const llvm::StringRef callee = call == nullptr ? "" : call->getCalledOperand()->getName();
  return llvm::is_contained(
      {"llvm.bswap.i32", "inet_pton", "inet_ntop", "inet_aton", "inet_ntoa", "inet_addr"}, callee);
}

}  // namespace

void measure_searches(const Body& body, Measures& measures) {
  for (const Value& parameter : body.function.args()) measure_comparisons(&parameter, measures);
  for (const Instruction* step : body.instructions) {
    measure_comparisons(step, measures);
    measures[kMaskedTests] += is_masked_test(body, *step);
    measures[kAddressUses] += converts_an_address(*step);
    const bool in_loop = body.depth_of(step) > 0;
    measures[kMaskedCopies] += is_masked_copy(step);
    measures[kPrefixMasks] += is_prefix_mask(step);
    measures[kLengthProbes] += in_loop && (tries_each_length(step) || hands_on_each_length(step));
    measures[kShorterTries] += tries_shorter_keys(body, step);
    measures[kLinksMade] += links_nodes(step);
  }
  for (const llvm::Loop* loop : body.loops) measures[kEarlyExits] += ends_on_a_match(body, *loop);
  // Code for both families of address tests for AF_INET and AF_INET6, or has both their lengths.
  measures[kAddressUses] += (body.literals.compared[AF_INET] && body.literals.compared[AF_INET6]) +
                            (body.has_literal(32) && body.has_literal(128));
  measures[kLengthLoops] = body.any(counts_down_lengths);
  const Value* rank = find_rank(body);
  measures[kRankings] = rank != nullptr || keeps_an_entry(body);
  measures[kRankingsByLength] = rank != nullptr && is_a_length(body, rank);
}

}  // namespace offramp
