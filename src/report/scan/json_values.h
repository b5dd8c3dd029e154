#pragma once

#include <nlohmann/json.hpp>

#include "findings/advice.h"

namespace offramp {

using Json = nlohmann::ordered_json;

// All that is known of a finding, but for its place and any advice.
Json facts_json(const Finding& finding);

Json advice_json(const Card& card, const Advice& advice);

}  // namespace offramp
