// Small pieces of P4 text. Each is whole lines, indented as if at the top level.

#pragma once

#include <string>
#include <string_view>

#include "target/p4/tables.h"

namespace offramp {

std::string indent(std::string_view lines, int levels = 1);

// "HEAD {", the lines indented, "}".
std::string block(std::string_view head, std::string_view lines);

// The inside of a control.
struct ControlText {
  std::string declarations;
  std::string statements;

  std::string declare(std::string_view head) const;
};

// A table, after its actions.
std::string write_table(const P4Table& table);

}  // namespace offramp
