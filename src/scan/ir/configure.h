// What a project's configure step would have found on Linux, guessed without running it.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace offramp {

// config.h for config.h.in or config.h.cmake; any other file is its own result.
Path made_from(const Path& file);

// A header's template with its blanks filled. What it asks of the system, such as HAVE_POLL_H or
// HAVE_STRDUP, is answered; the project's own options are left off.
std::string fill_template(std::string_view text);

// Definitions such as HAVE_STDINT_H and SIZEOF_LONG.
std::string usual_macros();

// The standard headers that a missing header would probably have included, and whether a name is
// one of theirs.
std::string usual_includes();
bool may_be_standard(const std::string& name);

// A definition for a name that Clang took for an unknown type: u32 is an integer, and LIB_API
// stands for nothing. Any other type is opaque, so that a structure that holds one stays usable.
std::string guess_type(const std::string& name);

// The same for an undeclared name, or nothing. A macro such as MAX_PEERS becomes a variable of
// another file: its value stays unknown, so no test or proof can rest on a guess.
std::string guess_name(const std::string& name);

// The macros to set so that a line such as `#if defined(WITH_DES) && !NO_CRYPTO` holds. There are
// none for a test of the compiler or the system, which is not an option.
std::vector<std::string> options_tested_by(std::string_view directive);

}  // namespace offramp
