#include "scan/evidence/sifting.h"

#include <llvm/IR/Module.h>

#include "scan/evidence/masks.h"
#include "scan/evidence/parties.h"

namespace offramp {
namespace {

// x << (32 - length), or the same to the right.
bool shifts_by_the_rest(const Instruction& step) {
  const Instruction* rest = step.isShift() ? as(Instruction::Sub, step.getOperand(1)) : nullptr;
  return rest != nullptr &&
         llvm::is_contained({8, 32, 64}, constant_of(rest->getOperand(0)).value_or(0));
}

bool is_decisive(const Value* result) {
  return flows_to(result, [](const llvm::Use& use) {
    return isa<llvm::ICmpInst, llvm::BranchInst, llvm::SwitchInst, llvm::ReturnInst>(use.getUser());
  });
}

class Sifter {
 public:
  explicit Sifter(const Body& body) : body_(body), tracer_(body) {}

  Sifting find() {
    for (const Value& parameter : body_.function.args()) {
      if (splits_a_length(&parameter)) note(Sift::kBitCount, &parameter);
    }
    for (const Instruction* step : body_.instructions) {
      at_ = step;
      if (is_prefix_mask(step) || splits_a_length(step)) note(Sift::kBitCount, step);
      if (shifts_by_the_rest(*step)) note(Sift::kBitCount, step->getOperand(1));
      if (is_masked_test(body_, *step)) {
        note_masked_test(*step);
      } else if (is_masked_copy(step)) {
        for (const Value* part : step->operands()) note(Sift::kMask, part);
      } else if (const auto* call = dyn_cast<llvm::CallBase>(step)) {
        note_call(*call);
      } else if (const auto* test = dyn_cast<llvm::ICmpInst>(step)) {
        note_test(*test);
      }
    }
    return std::move(sifting_);
  }

 private:
  Source source_of(const Value* value) const { return tracer_.source_of(value, *at_); }

  void note(const Sift& sift) {
    const auto has_owner = [](const Source& source) { return (source.parties & ~kElement) != 0; };
    if (has_owner(sift.one) && (!sift.is_comparison() || has_owner(sift.other)))
      sifting_.sifts.push_back(sift);
  }

  void note(Sift::Kind kind, const Value* one, const Value* other = nullptr) {
    note({kind, source_of(one), other ? source_of(other) : Source()});
  }

  void note_test(const llvm::ICmpInst& test) {
    if (test.getOperand(0)->getType()->isPointerTy()) return;
    note(test.isEquality() ? Sift::kEquality : Sift::kOrder, test.getOperand(0),
         test.getOperand(1));
    // common_bits(key, entry->address) >= entry->length
    for (const llvm::Use& side : test.operands()) {
      const auto* call = dyn_cast<llvm::CallBase>(bare(test.getOperand(1 - side.getOperandNo())));
      if (as_field(side) != nullptr && call != nullptr && call->arg_size() >= 2 &&
          !isa<llvm::IntrinsicInst>(call))
        note(Sift::kByteCount, side);
    }
  }

  void take_apart(const Instruction& step, int depth, llvm::SmallVectorImpl<const Value*>& parts) {
    for (const Value* operand : step.operands()) {
      const auto* inner = dyn_cast<Instruction>(unswapped(operand));
      const bool joins = inner != nullptr && !is_prefix_mask(inner) &&
                         (inner->isBitwiseLogicOp() || inner->getOpcode() == Instruction::LShr);
      if (joins && depth > 0) {
        take_apart(*inner, depth - 1, parts);
      } else if (source_of(operand).parties != 0) {
        parts.push_back(operand);
      }
    }
  }

  void note_masked_test(const Instruction& test) {
    llvm::SmallVector<const Value*> parts;
    take_apart(test, 2, parts);
    const auto count_alike = [&](const Value* part) {
      return llvm::count_if(
          parts, [&](auto other) { return source_of(other).parties == source_of(part).parties; });
    };
    const auto* other = llvm::find_if(parts, [&](auto part) {
      return source_of(part).parties != source_of(parts.front()).parties;
    });
    if (other != parts.end()) {
      // Three parameters may turn out to be an entry's value, its mask and a key, in any order.
      Source rest = source_of(*other);
      if (count_alike(parts.back()) == 1)
        rest.parties |= source_of(parts.back()).parties & kAnyParameter;
      note({Sift::kMaskedEquality, source_of(parts.front()), rest});
    }

    // In (a & b) == c, the mask is the one that has the same owner as another, if any has.
    const bool are_all_apart =
        llvm::all_of(parts, [&](auto part) { return count_alike(part) == 1; });
    const auto note_mask = [&](const Value* side) {
      const auto* masked = dyn_cast<llvm::BinaryOperator>(unswapped(side));
      if (masked == nullptr || masked->getOpcode() == Instruction::Xor) return;
      if (masked->isShift()) return note(Sift::kBitCount, masked->getOperand(1));
      const bool masks_a_difference = llvm::any_of(masked->operands(), is_difference);
      for (const Value* part : masked->operands()) {
        if (masks_a_difference ? !is_difference(part) : are_all_apart || count_alike(part) > 1)
          note(Sift::kMask, part);
      }
    };
    if (isa<llvm::ICmpInst>(test)) {
      llvm::for_each(test.operands(), note_mask);
    } else {
      note_mask(&test);
    }
  }

  void note_call(const llvm::CallBase& call) {
    if (isa<llvm::IntrinsicInst>(call) || call.isInlineAsm()) return;
    const llvm::StringRef callee = call.getCalledOperand()->getName();
    if (llvm::is_contained({"memcmp", "bcmp", "strncmp"}, callee) && call.arg_size() == 3) {
      note(Sift::kEquality, call.getArgOperand(0), call.getArgOperand(1));
      note(Sift::kByteCount, call.getArgOperand(2));
      return;
    }
    Referral referral{.callee = callee.str(), .decides = is_decisive(&call)};
    Parties all = 0;
    for (const Value* argument : call.args()) {
      referral.arguments.push_back(source_of(argument));
      all |= referral.arguments.back().parties;
    }
    if (call.arg_size() < 2) return;
    if (!referral.decides) note_twin_maskings(call);
    if (std::popcount(all) >= 2) sifting_.referrals.push_back(std::move(referral));
  }

  // network_of(&rule->address, rule->length), and the same for the key's address.
  void note_twin_maskings(const llvm::CallBase& call) {
    const llvm::CallBase* twin = std::exchange(last_step_, &call);
    if (twin == nullptr || twin->getCalledOperand() != call.getCalledOperand() ||
        call.arg_size() != twin->arg_size() || call.arg_size() > 4)
      return;
    const auto source_at = [&](const llvm::CallBase& site, unsigned place) {
      return source_of(site.getArgOperand(place));
    };
    const unsigned last = call.arg_size() - 1;
    const Source mask = source_at(call, last);
    if (mask.field == 0 || mask != source_at(*twin, last)) return;
    for (unsigned place = 0; place < last; ++place) {
      const std::array sides = {source_at(call, place), source_at(*twin, place)};
      if (llvm::count_if(sides, [&](auto& side) { return side.parties == mask.parties; }) != 1)
        continue;
      note({Sift::kMaskedEquality, sides[0], sides[1]});
      return note({Sift::kBitCount, mask});
    }
  }

  const Body& body_;
  const PartyTracer tracer_;
  const Instruction* at_ = body_.instructions.front();
  const llvm::CallBase* last_step_ = nullptr;  // The last call that decided nothing.
  Sifting sifting_;
};

}  // namespace

Sifting sifting_of(const Body& body) {
  return body.instructions.size() > kLargestSearch ? Sifting() : Sifter(body).find();
}

}  // namespace offramp
