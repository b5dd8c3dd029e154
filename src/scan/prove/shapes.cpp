#include "scan/prove/shapes.h"

#include <algorithm>

namespace offramp::proof {

std::vector<Step> steps_for(const Function& function, const Choices& pointers,
                            const Choices& integers) {
  constexpr size_t kMostParameters = 8;
  constexpr size_t kMostSteps = 2000;
  if (function.parameters.size() > kMostParameters) return {};
  std::vector<Step> steps = {{&function, {}}};
  for (const Type type : function.parameters) {
    if (type.kind == Type::kOther) return {};
    std::vector<Step> longer;
    for (const Step& step : steps) {
      for (const Argument& choice : type.is_pointer() ? pointers : integers) {
        const bool repeats = choice.use >= Use::kConstant;
        if ((!repeats && step.find(choice.use)) || longer.size() == kMostSteps) continue;
        if (choice.use == Use::kConstant && choice.value > ones(type.width)) continue;
        if (choice.use == Use::kScratch && type.width != 64) continue;
        longer.push_back(step);
        longer.back().arguments.push_back(choice);
      }
    }
    steps = std::move(longer);
  }
  return steps;
}

Choices constants(std::initializer_list<uint64_t> values) {
  Choices choices;
  for (const uint64_t value : values) choices.push_back({Use::kConstant, value});
  return choices;
}

std::set<uint64_t> compared_numbers(Program& program, const Protocol& protocol) {
  constexpr size_t kMost = 24;
  std::set<uint64_t> numbers;
  for (const Step& step : protocol.steps) {
    for (const Function* function : program.reach(*step.function).functions) {
      for (const uint64_t number : program.code(*function).compared) {
        if (numbers.size() < kMost) numbers.insert(number);
      }
    }
  }
  return numbers;
}

std::vector<Spot> scratch_spots(const Protocol& protocol, const Outcome& outcome) {
  std::vector<Spot> spots;
  for (size_t step = 0; step < protocol.steps.size(); ++step) {
    for (size_t i = 0; i < protocol.steps[step].arguments.size(); ++i) {
      if (protocol.steps[step].arguments[i].use != Use::kScratch) continue;
      spots.push_back({step, i, &outcome.arguments[step][i]});
    }
  }
  return spots;
}

std::optional<size_t> find_written(const Buffer& buffer, const Bytes& wanted) {
  const auto end = buffer.after.begin() + std::min(buffer.extent(kWritten), buffer.after.size());
  const auto found = std::search(buffer.after.begin(), end, wanted.begin(), wanted.end());
  if (found == end) return std::nullopt;
  return found - buffer.after.begin();
}

bool make_length(Step& step, Use use, size_t size, size_t block) {
  for (const uint64_t unit : {size_t{8}, size_t{1}, 8 * block}) {
    if (unit == 0) continue;
    const auto found = std::ranges::find(step.arguments, Argument{Use::kConstant, 8 * size / unit});
    if (found == step.arguments.end()) continue;
    *found = {use, unit};
    return true;
  }
  return false;
}

}  // namespace offramp::proof
