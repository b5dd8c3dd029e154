// Finds a function's definition in the text of a C or C++ file.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace offramp::rewriting {

// Why a function stays as it is.
struct Left {
  std::string reason;
};

struct Definition {
  std::vector<std::string> parameters;  // Their names.
  size_t body = 0;                      // The offset at which a first statement would go.
  bool body_starts_line = false;
  std::string indent;  // Of its statements.
  size_t include = 0;  // An offset before it at which an #include can go.
};

// `line` holds the function's name. Throws Left if the definition cannot safely be edited.
Definition find_definition(std::string_view text, std::string_view name, unsigned line);

}  // namespace offramp::rewriting
