#include "scan/evidence/order.h"

#include <llvm/IR/InstIterator.h>

#include "scan/evidence/parties.h"

namespace offramp {
namespace {

// The field that a load or a store uses.
std::optional<Member> member_of(const Instruction& access) {
  const Value* place = getLoadStorePointerOperand(&access);
  const auto* address = dyn_cast<llvm::GEPOperator>(place);
  int16_t offset = offset_of(place, access.getDataLayout());
  while (address != nullptr && address->hasAllConstantIndices()) {
    const auto* outer = dyn_cast<llvm::GEPOperator>(address->getPointerOperand());
    if (outer == nullptr || !outer->hasAllConstantIndices()) break;
    // container_of() steps back by bytes, from a link to the start of its entry.
    if (!outer->getSourceElementType()->isAggregateType()) {
      offset -= offset_of(outer, access.getDataLayout());
      break;
    }
    address = outer;
  }
  const auto* type =
      address ? dyn_cast<llvm::StructType>(address->getSourceElementType()) : nullptr;
  if (type == nullptr || !type->hasName()) return std::nullopt;
  return Member{type->getName().str(), offset};
}

// Also through a function of one argument, such as ntohl().
const Value* unconverted(const Value* value) {
  const auto* call = dyn_cast<llvm::CallBase>(bare(value));
  return bare(call != nullptr && call->arg_size() == 1 ? call->getArgOperand(0) : value);
}

std::optional<Member> member_read_by(const Value* value) {
  const llvm::LoadInst* load = as_field(unconverted(value));
  return load != nullptr ? member_of(*load) : std::nullopt;
}

// entry->length < fresh->length, or their difference as the answer to a sort.
void note_sort_keys(const Instruction& step, std::vector<Member>& keys) {
  const auto* test = dyn_cast<llvm::ICmpInst>(&step);
  if (test != nullptr ? test->isEquality()
                      : step.getOpcode() != Instruction::Sub || !is_returned(&step))
    return;
  const std::array sides = {member_read_by(step.getOperand(0)), member_read_by(step.getOperand(1))};
  for (const int side : {0, 1}) {
    const bool is_newcomers = isa<llvm::Argument>(unconverted(step.getOperand(1 - side)));
    if (sides[side] && (is_newcomers || sides[side] == sides[1 - side]))
      keys.push_back(*sides[side]);
  }
}

bool is_width_of_an_address(const Value* value) {
  return llvm::is_contained({32, 128}, constant_of(value).value_or(0));
}

// entry->length = 32, entry->length > 128 or 32 - entry->length
std::optional<Member> length_in(const Instruction& step) {
  if (isa<llvm::StoreInst>(step) && is_width_of_an_address(step.getOperand(0)))
    return member_of(step);
  if (isa<llvm::ICmpInst>(step) && is_width_of_an_address(step.getOperand(1)))
    return member_read_by(step.getOperand(0));
  if (step.getOpcode() == Instruction::Sub && is_width_of_an_address(step.getOperand(0)))
    return member_read_by(step.getOperand(1));
  return std::nullopt;
}

}  // namespace

Ordering ordering_of(const llvm::Function& function) {
  Ordering ordering;
  for (const Instruction& step : instructions(function)) {
    note_sort_keys(step, ordering.sort_keys);
    if (auto length = length_in(step)) ordering.lengths.push_back(std::move(*length));
  }
  return ordering;
}

}  // namespace offramp
