// From the expression of a graph's label to the scores and the rule that decide it.

#pragma once

#include <string>
#include <vector>

#include "formats/onnx/combination.h"
#include "formats/onnx/schema.h"

namespace offramp::onnx {

struct Decision {
  std::vector<std::string> labels;
  Rule rule = Rule::kHighest;
  Combinations scores;
};

Decision decision_of(const Algebra& algebra, Value label, Type type);

}  // namespace offramp::onnx
