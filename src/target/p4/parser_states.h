#pragma once

#include <span>
#include <string>
#include <string_view>

#include "target/p4/parser_headers.h"

namespace offramp {

// The names for protocol numbers that these states use.
std::string write_protocol_constants(std::string_view states);

std::string write_states(std::span<const Field* const> fields, const ParsedHeaders& parsed);

}  // namespace offramp
