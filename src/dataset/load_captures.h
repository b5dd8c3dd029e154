#pragma once

#include <vector>

#include "dataset/inputs.h"
#include "dataset/load.h"
#include "support/byte_source.h"

namespace offramp {

// The header fields that --fields and --ignore leave.
std::vector<Feature> choose_fields(const Selection& selection);

// `first` is the first of the inputs, already open, since a pipe cannot be opened twice.
Dataset load_captures(const Inputs& inputs, ByteSource first, const Selection& selection,
                      const std::vector<Feature>& features);

}  // namespace offramp
