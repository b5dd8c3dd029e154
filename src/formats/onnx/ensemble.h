// The nodes of a tree ensemble, whichever opset lists them.

#pragma once

#include <cstdint>
#include <vector>

#include "formats/onnx/tensor.h"

namespace offramp::onnx {

// In the order of opset 5's numbers for them.
enum class Mode : uint8_t { kAtMost, kBelow, kAtLeast, kAbove, kEqual, kUnequal, kMember, kLeaf };

struct Ensemble {
  struct Node {
    Mode mode = Mode::kLeaf;
    bool if_missing = false;
    uint32_t column = 0;
    uint32_t if_true = 0;  // Places in `nodes`.
    uint32_t if_false = 0;
    uint32_t first = 0;  // A split's run of `operands`, or a leaf's run of `weights`.
    uint32_t count = 0;
  };
  struct Weight {
    uint32_t target = 0;
    double value = 0;
  };

  std::vector<Node> nodes;
  std::vector<uint32_t> roots;
  std::vector<double> operands;  // A threshold, or the members of a set in ascending order.
  std::vector<Weight> weights;
  bool float_operands = false;
};

// Of opsets 1 to 4. `prefix` is that of the leaves' attributes: "class" or "target".
Ensemble numbered_nodes(const Call& call, std::string_view prefix, size_t targets);

// Of opset 5.
Ensemble listed_nodes(const Call& call, size_t targets);

// Opset 3 may give a list of reals as a tensor, for double precision.
Data reals(const Operation& operation, std::string_view attribute);

}  // namespace offramp::onnx
