#include "deploy/xdp/object.h"

asm(".pushsection .rodata\n"
    ".balign 8\n"
    "offramp_xdp_begin: .incbin \"" BPF_OBJECT
    "\"\n"
    "offramp_xdp_end:\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const char offramp_xdp_begin[], offramp_xdp_end[];

namespace offramp {

std::string_view xdp_object() { return {+offramp_xdp_begin, +offramp_xdp_end}; }

}  // namespace offramp
