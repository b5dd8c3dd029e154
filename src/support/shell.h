#pragma once

#include <string>

namespace offramp {

// The text as one word of a shell's command: in quotes, unless it needs none.
std::string shell_word(const std::string& text);

}  // namespace offramp
