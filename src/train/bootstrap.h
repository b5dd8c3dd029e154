#pragma once

#include "dataset/dataset.h"
#include "train/random.h"

namespace offramp {

// How often each row is drawn when as many packets are drawn as there are, with replacement.
Weights bootstrap(const Weights& weights, Random& random);

}  // namespace offramp
