#pragma once

#include "cli/flags.h"
#include "scan/ir/sources.h"

namespace offramp {

// PATH..., -p BUILD_DIR and -- CLANG_FLAGS.
inline void declare_sources(Flags& flags, Sources& sources) {
  flags.positional(
      "PATH", sources.paths,
      "C, C++ or LLVM IR files, folders, or a compile_commands.json; Clang's flags may follow --",
      false);
  flags.option("-p,--build", "BUILD_DIR", sources.build_folder,
               "A folder with the build's compile_commands.json");
  flags.trailing(sources.clang_flags);
}

}  // namespace offramp
