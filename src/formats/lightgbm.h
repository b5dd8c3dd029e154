#pragma once

#include <string_view>

#include "model/model.h"

namespace offramp {

// What Booster.save_model() writes. It answers as LGBMClassifier.predict() does.
Model read_lightgbm(std::string_view text);

}  // namespace offramp
