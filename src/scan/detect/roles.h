// Which finding is an algorithm's core, and how each of the others is tied to one.

#pragma once

#include <span>

#include "scan/detect/detect.h"

namespace offramp {

// Gives each conclusion its role and its core, and its evidence if it has none. One that
// can be tied to no clue is lowered to a guess.
void assign_roles(const Hearing& hearing, std::span<Conclusion> conclusions);

}  // namespace offramp
