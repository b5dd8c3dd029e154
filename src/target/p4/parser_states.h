#pragma once

#include <span>
#include <string>

#include "target/p4/parser_headers.h"

namespace offramp {

std::string write_states(std::span<const Field* const> fields, const ParsedHeaders& parsed);

}  // namespace offramp
