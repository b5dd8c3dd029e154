// Views of switch profiles.

#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

#include "device/device.h"

namespace offramp {

std::string switch_text(const Device& device);
nlohmann::ordered_json switch_json(const Device& device);

// A line for each switch.
std::string switches_text(std::span<const Device> devices);

}  // namespace offramp
