// Chooses among the copies of a kernel that Highway compiles, one for each instruction set.
//
// Highway's own chooser is in libhwy.so, which calibrates a timer for 5 ms whenever it is loaded.
// That is longer than most runs of offramp, so we use its headers alone and ask the CPU ourselves.
// Include this file before Highway.

#pragma once

#include <array>

#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

namespace offramp {

// The baseline is what the compiler may always use: NEON on 64-bit Arm.
enum class Simd { kBaseline, kSse4, kAvx2, kAvx512 };

// The best that this CPU has, unless `OFFRAMP_SIMD` or `limit_simd` names a lower one.
Simd simd();

void limit_simd(Simd most);

template <typename Kernel>
Kernel choose_kernel(const std::array<Kernel, 4>& copies) {
  const Kernel copy = copies[static_cast<int>(simd())];
  return copy != nullptr ? copy : copies.front();
}

}  // namespace offramp

#define OFFRAMP_KERNEL(name)                                                    \
  choose_kernel<decltype(&HWY_STATIC_DISPATCH(name))>(                          \
      {HWY_CHOOSE_FALLBACK(name), HWY_CHOOSE_SSE4(name), HWY_CHOOSE_AVX2(name), \
       HWY_CHOOSE_AVX3(name)})
