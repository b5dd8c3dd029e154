// Samples of a dataset's rows, as new weights.

#pragma once

#include "dataset/dataset.h"
#include "train/random.h"

namespace offramp {

// How often each row is drawn when as many packets are drawn as there are, with replacement.
Weights bootstrap(const Weights& weights, Random& random);

// How often each row is met at `most` even steps through the weights. Lighter weights stay as they
// are.
Weights thin_out(Weights weights, size_t most);

}  // namespace offramp
