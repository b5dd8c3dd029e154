// Trains the weights of motifs: see scan/detect/likeness.h.

#pragma once

#include "scan/corpus/corpus.h"
#include "scan/detect/likeness.h"

namespace offramp {

// The motifs that are worth a weight, as yet with none.
MotifModel choose_motifs(const Packages& packages);

Eigen::MatrixXf weigh_motifs(const Packages& packages, const MotifModel& model);

}  // namespace offramp
