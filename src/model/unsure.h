// Hybrid classification: a small model answers where it is confident, and leaves the rest to the
// host.
//
// Where scores are probabilities, confidence is the highest. Where they are log-odds, it is the
// probability of the best class against the runner-up alone: a switch can test that by subtracting.

#pragma once

#include "model/model.h"

namespace offramp {

bool has_confidence(const Model& model);

// The model with a last class "unsure", which it answers below `min_confidence`. Throws for a model
// whose scores are neither of the above.
Model with_unsure(Model model, double min_confidence);

}  // namespace offramp
