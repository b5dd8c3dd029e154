#pragma once

#include "scan/prove/machine/code.h"

namespace offramp::proof {

// `base ^ exponent % modulus` from OpenSSL. All are little-endian, and the result is as long as the
// modulus, which must not be 0.
Bytes modular_power(const Bytes& base, const Bytes& exponent, const Bytes& modulus);

}  // namespace offramp::proof
