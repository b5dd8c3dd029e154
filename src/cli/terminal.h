// Results go to stdout. Notices, progress and advice go to stderr, the last two only on a terminal.

#pragma once

#include <string_view>

namespace offramp {

// Throws if stdout cannot take the text, as on a full disk.
void print(std::string_view text);

void print_error(std::string_view message);

// Suggests the command to run next.
void print_next_step(std::string_view command);

// Shows the library's notices and progress from now on.
void listen_on_terminal();

}  // namespace offramp
