// libFuzzer's entry point, for the target that the environment variable FUZZ_TARGET names.

#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.h"
#include "support/error.h"

namespace {

const offramp::FuzzTarget& chosen_target() {
  const char* name = std::getenv("FUZZ_TARGET");
  for (const offramp::FuzzTarget& target : offramp::fuzz_targets()) {
    if (name != nullptr && target.name == name) return target;
  }
  throw offramp::Error("set FUZZ_TARGET to the name of a folder in fuzz/inputs");
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const offramp::FuzzTarget& target = chosen_target();
  try {
    target.parse({reinterpret_cast<const char*>(data), size});
  } catch (const offramp::Error&) {
    return 0;  // Refusing bad input is a parser's job.
  }
  return 0;
}
