#pragma once

#include "formats/json.h"
#include "model/model.h"

namespace offramp {

// What Booster.save_model() writes, as JSON or UBJSON. It answers as XGBClassifier.predict() does.
Model read_xgboost(const Json& file);

}  // namespace offramp
