#pragma once

#include <string_view>

#include "model/model.h"

namespace offramp::onnx {

Model read(std::string_view bytes);

}  // namespace offramp::onnx
