// Writes C functions for random CRCs, in the styles and calling shapes that programs use.

#pragma once

#include <cstdint>
#include <string>

#include "scan/prove/reference/crc.h"

namespace offramp {

enum class Damage { kNone, kTableEntry, kOneLength, kOneMessage, kOneState, kOnePosition };

struct GeneratedCrc {
  proof::Crc crc;
  std::string function;  // The one that takes the data.
  std::string source;
};

// The number chooses the parameters, the style and the shape, and is part of every name.
GeneratedCrc generate_crc(unsigned number, Damage damage = Damage::kNone);

}  // namespace offramp
