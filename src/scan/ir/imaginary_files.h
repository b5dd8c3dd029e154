#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <set>
#include <string>

#include "scan/ir/headers.h"

namespace offramp {

constexpr std::string_view kPreludeFile = "/.offramp/prelude";

// The real file system, with a prelude and the imaginary folders of scan/ir/headers.h. The paths
// that are read through it are added to `inputs`. So are those sought in vain, since a build or a
// package may bring them later.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> with_imaginary_files(const HeaderIndex& headers,
                                                                     const Path& source,
                                                                     const std::string& prelude,
                                                                     std::set<std::string>& inputs);

}  // namespace offramp
