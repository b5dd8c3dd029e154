#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace offramp {

// Calls `work(0)` to `work(count - 1)` on all cores, each in a child process with 4 GB and five
// minutes. A child that crashes or throws leaves its work undone, and no more. Forking spares each
// the loading of Clang, which takes as long as compiling a small file.
void for_each_in_child(std::string_view task, size_t count,
                       const std::function<void(size_t)>& work);

}  // namespace offramp
