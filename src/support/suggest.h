#pragma once

#include <span>
#include <string>
#include <string_view>

namespace offramp {

// "; did you mean tcp.srcport?" for the known name nearest to a mistyped one, or "" if none is
// near. It is made to end an error message.
std::string did_you_mean(std::string_view typed, std::span<const std::string> known);

}  // namespace offramp
