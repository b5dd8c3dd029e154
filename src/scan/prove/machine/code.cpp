#include "scan/prove/machine/code.h"

#include <stdexcept>

#include "scan/prove/machine/aes_steps.h"
#include "scan/prove/machine/reals.h"

namespace offramp::proof {
namespace {

Word divide(Op op, unsigned width, Word a, Word b) {
  if (b == 0) throw Trap{"divides by zero", true};
  if (op == Op::kDiv) return a / b;
  if (op == Op::kRem) return a % b;
  const SignedWord divisor = as_signed(b, width);
  if (divisor == -1) return op == Op::kSignedDiv ? -a : 0;
  return op == Op::kSignedDiv ? as_signed(a, width) / divisor : as_signed(a, width) % divisor;
}

Word crc32c_step(Word crc, Word data, unsigned bits) {
  constexpr uint32_t kReflectedPoly = 0x82f63b78;
  crc = (crc & ones(32)) ^ data;
  for (unsigned bit = 0; bit < bits; ++bit) crc = crc >> 1 ^ (crc & 1 ? kReflectedPoly : 0);
  return crc;
}

Word carryless_product(Word a, uint64_t b) {
  Word product = 0;
  for (; b != 0; b &= b - 1) product ^= a << std::countr_zero(b);
  return product;
}

}  // namespace

Word compute_rare(Op op, unsigned width, Word a, Word b) {
  const auto low = static_cast<uint64_t>(a);
  const auto high = static_cast<uint64_t>(a >> 64);
  switch (op) {
    case Op::kDiv:
    case Op::kRem:
    case Op::kSignedDiv:
    case Op::kSignedRem:
      return divide(op, width, a, b);
    case Op::kCrc32c:
      return crc32c_step(a, b, width);
    case Op::kCarrylessMul:
      return carryless_product(a, b);
    case Op::kAesSteps:
      return aes_steps(a, b);
    case Op::kReal:
      return compute_real(a, b);
    case Op::kSwapBytes:
      return width <= 64 ? __builtin_bswap64(low) >> (64 - width) : reversed(a, width, 8);
    case Op::kReverseBits:
      return reversed(a, width);
    case Op::kCountOnes:
      return std::popcount(low) + std::popcount(high);
    case Op::kLeadingZeros:
      return width - (high != 0 ? 64 + std::bit_width(high) : std::bit_width(low));
    default:
      throw std::logic_error("not an arithmetic operation");
  }
}

}  // namespace offramp::proof
