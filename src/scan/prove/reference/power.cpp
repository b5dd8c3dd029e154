#include "scan/prove/reference/power.h"

#include <openssl/bn.h>

#include <memory>
#include <stdexcept>

namespace offramp::proof {

Bytes modular_power(const Bytes& base, const Bytes& exponent, const Bytes& modulus) {
  const std::unique_ptr<BN_CTX, void (*)(BN_CTX*)> numbers(BN_CTX_new(), BN_CTX_free);
  BN_CTX_start(numbers.get());
  const auto number = [&](const Bytes& bytes) {
    return BN_lebin2bn(bytes.data(), bytes.size(), BN_CTX_get(numbers.get()));
  };
  BIGNUM* power = number({});
  Bytes result(modulus.size());
  if (!BN_mod_exp(power, number(base), number(exponent), number(modulus), numbers.get()) ||
      BN_bn2lebinpad(power, result.data(), result.size()) < 0) {
    throw std::runtime_error("OpenSSL cannot compute a modular power");
  }
  BN_CTX_end(numbers.get());
  return result;
}

}  // namespace offramp::proof
