#pragma once

#include <string_view>

namespace offramp {

// The ELF file that Clang made of bpf/program.c.
std::string_view xdp_object();

}  // namespace offramp
