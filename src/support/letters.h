#pragma once

#include <cctype>
#include <string>

namespace offramp {

// Only ASCII letters change.
inline std::string lower_case(std::string text) {
  for (char& letter : text) letter = std::tolower(static_cast<unsigned char>(letter));
  return text;
}

}  // namespace offramp
