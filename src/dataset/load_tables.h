#pragma once

#include "dataset/inputs.h"
#include "dataset/load.h"
#include "support/byte_source.h"

namespace offramp {

// `first` is the first of the inputs, already open. With `training`, the features and their
// categories are that dataset's; otherwise the first table and the selection decide them.
Dataset load_tables(const Inputs& inputs, ByteSource first, const Selection& selection,
                    const Dataset* training);

}  // namespace offramp
