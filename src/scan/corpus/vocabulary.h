#pragma once

#include "model/model.h"
#include "scan/corpus/corpus.h"

namespace offramp {

// Learns a vector for each entity with TransE, as IR2Vec does: for each triplet in the packages'
// IR, head + relation should lie nearer to the tail than to any other entity.
Matrix train_vocabulary(const Packages& packages);

}  // namespace offramp
