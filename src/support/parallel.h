#pragma once

#include <cstddef>
#include <functional>

namespace offramp {

// The cores that this process may run on, so `taskset` limits offramp.
size_t core_count();

// Calls `work(0)` to `work(count - 1)` on all cores. If some throw, the exception of the lowest
// index is thrown here, as a plain loop would.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

}  // namespace offramp
