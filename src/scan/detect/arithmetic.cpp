#include "scan/detect/arithmetic.h"

#include <algorithm>

namespace offramp {

bool Operation::may_multiply() const {
  if (callee == nullptr) return true;
  const bool adds_in_loops =
      callee->has_within(2, kLoops) &&
      (callee->has_within(2, kBitPicks) || callee->has_within(2, kVariableShifts)) &&
      callee->has_within(2, kSums);
  const bool hands_over = callee->facts->calls.size() <= 16 &&
                          callee->measure(kInstructions) < 200 && callee->foreign_calls > 0;
  return to.formula > 1 && to.power > 1 &&
         (to.product <= 4 || callee->has_within(2, kProducts) ||
          callee->has_within(2, kLimbProducts) || callee->has_within(2, kFloatingPoint) ||
          adds_in_loops || hands_over);
}

bool Operation::squares_beside(const Operation& product) const {
  if (call == product.call) return false;
  const bool takes_a_word = call->pointers == 2 && call->arguments == 3;
  if (is_same_as(product)) {
    return has(Call::kRepeatsInput) ? !product.has(Call::kRepeatsInput)
                                    : has(Call::kRepeatsArgument) && !takes_a_word &&
                                          !product.has(Call::kRepeatsArgument);
  }
  const int more =
      product.call->arguments - call->arguments;  // An operand, and perhaps its length.
  return product.call->pointers == call->pointers + !works_on_words(*call) &&
         (more == 1 || more == 2) && call->arguments <= 5;
}

Steps steps_after(const Operation& step, Steps steps, size_t most) {
  const Steps rest = steps.subspan(&step - steps.data() + 1);
  return rest.first(std::min(most, rest.size()));
}

size_t count_calls_of(const Operation& operation, Steps steps) {
  return std::ranges::count_if(steps, [&](auto& step) { return step.is_same_as(operation); });
}

}  // namespace offramp
