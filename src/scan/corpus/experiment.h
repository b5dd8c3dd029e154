// The paper's own experiment, its Table 3: CRC against other code, and then AES, DES and RSA with
// them, on all 306 variants of each function, split at random.

#pragma once

#include <string>
#include <vector>

#include "scan/corpus/evaluate.h"

namespace offramp {

struct Experiment {
  size_t functions = 0;
  size_t variants = 0;
  std::vector<MethodScore> scores;  // Of the network, on each of the two tasks.
  // A row for each variant, for the comparison with other learners: its class, whether it is for
  // testing, its opcodes, and its embedding.
  std::string table;
};

Experiment run_paper_experiment(const Packages& packages, const TrainingPlan& plan);

// Each class's F1, weighted by its size.
double weighted_f1(const Confusion& confusion);

}  // namespace offramp
