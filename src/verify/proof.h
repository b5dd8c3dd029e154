// What the proofs for each kind of pipeline have in common.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/model.h"
#include "support/error.h"
#include "verify/ledger.h"

namespace offramp {

struct Interval {
  uint64_t first = 0;
  uint64_t last = 0;
};

// For each input, the keys that it may have. None means any.
using Region = std::vector<std::vector<Interval>>;

// A place where the entries are not the model's.
struct Doubt {
  std::string reason;
  Region region;
  std::vector<double> shift;  // The tables' scores less the model's there, if that is known.
};

struct Proof {
  double bound = 0;
  std::vector<Doubt> doubts;  // The proof holds if there are none.
};

// Each throws Unprovable if the pipeline is not of its kind.
Proof prove_forest(const Model& model, const Pipeline& pipeline, const Ledger& ledger);
Proof prove_sums(const Model& model, const Pipeline& pipeline, const Ledger& ledger);
Proof prove_cells(const Model& model, const Pipeline& pipeline, const Ledger& ledger);

}  // namespace offramp
