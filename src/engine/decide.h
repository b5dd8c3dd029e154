#pragma once

#include <cstdint>

#include "model/model.h"
#include "support/columns.h"

namespace offramp {

// `decide` of model/evaluate.h for each row of one block, which has a column for each score.
void decide_columns(const Model& model, const Columns<double>& scores, uint32_t* classes);
void decide_columns(const Model& model, const Columns<int32_t>& scores, uint32_t* classes);

}  // namespace offramp
