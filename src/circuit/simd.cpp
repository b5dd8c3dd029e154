#include "circuit/simd.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string_view>

#include "support/error.h"

namespace offramp {
namespace {

Simd best_of_cpu() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) return Simd::kAvx512;
  if (__builtin_cpu_supports("x86-64-v3")) return Simd::kAvx2;
  if (__builtin_cpu_supports("x86-64-v2")) return Simd::kSse4;
#endif
  return Simd::kBaseline;
}

Simd limit_of_environment() {
  constexpr std::array<std::string_view, 4> kNames = {"baseline", "sse4", "avx2", "avx512"};
  const char* name = std::getenv("OFFRAMP_SIMD");
  if (name == nullptr || *name == '\0') return Simd::kAvx512;
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) {
    throw Error("OFFRAMP_SIMD is {}; set it to baseline, sse4, avx2 or avx512", name);
  }
  return static_cast<Simd>(found - kNames.begin());
}

std::atomic<Simd>& chosen() {
  static std::atomic<Simd> level = std::min(best_of_cpu(), limit_of_environment());
  return level;
}

}  // namespace

Simd simd() { return chosen(); }

void limit_simd(Simd most) { chosen() = std::min(best_of_cpu(), most); }

}  // namespace offramp
