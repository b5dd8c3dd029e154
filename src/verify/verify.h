// The proof that a pipeline answers as a model does, on every input.
//
// Nothing here is shared with the mapper or knows how it encodes. The proof reads the entries as a
// switch would, and argues about whole regions of inputs at a time.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/model.h"
#include "pipeline/pipeline.h"

namespace offramp {

// An input on which the two differ.
struct Witness {
  std::vector<std::string> names;
  std::vector<double> values;  // NaN is a missing value.
  std::string model_label;
  std::string tables_label;
};

struct Verdict {
  bool proven = false;
  // If proven: the classes can differ only where the scores that decide are this close. Zero means
  // that they are identical on every input.
  double bound = 0;
  // If not: where the proof fails, and an input if that changes an answer that could be found.
  std::string reason;
  std::optional<Witness> witness;
};

Verdict verify(const Model& model, const Pipeline& pipeline);

}  // namespace offramp
