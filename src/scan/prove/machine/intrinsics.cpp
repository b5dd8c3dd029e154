#include <fmt/core.h>

#include "scan/prove/machine/builtins.h"
#include "scan/prove/machine/reals.h"

namespace offramp::proof {
namespace {

std::optional<Register> lane_intrinsic(Emitter& out, std::string_view name, const Registers& in) {
  const Register a = in.front();
  if (among(name, {"expect", "threadlocal.address", "launder.invariant.group"})) return a;
  if (name == "bswap") return out.unary(Op::kSwapBytes, a);
  if (name == "bitreverse") return out.unary(Op::kReverseBits, a);
  if (name == "ctpop") return out.unary(Op::kCountOnes, a);
  if (name == "ctlz") return out.unary(Op::kLeadingZeros, a);
  if (name == "cttz") return out.unary(Op::kLeadingZeros, out.unary(Op::kReverseBits, a));
  if (name == "is.constant") return out.constant(1, 0);
  if (name == "objectsize") return out.constant(64, ones(64));
  if (name == "ptrmask") return out.binary(Op::kAnd, a, in[1]);
  if (name == "fshl" || name == "fshr") return out.funnel_shift(name == "fshl", a, in[1], in[2]);
  if (name == "abs") {
    const Register negated = out.binary(Op::kSub, out.constant(a.width, 0), a);
    return out.select(out.binary(Op::kSignedLess, a, 0), negated, a);
  }
  if (among(name, {"umin", "umax", "smin", "smax"})) {
    const Register less = out.binary(name[0] == 'u' ? Op::kLess : Op::kSignedLess, a, in[1]);
    return name.ends_with("min") ? out.select(less, a, in[1]) : out.select(less, in[1], a);
  }
  if (name == "usub.sat") {
    const Register less = out.binary(Op::kLess, a, in[1]);
    return out.select(less, out.constant(a.width, 0), out.binary(Op::kSub, a, in[1]));
  }
  return emit_real(out, name, in, a.width);
}

// The result, and whether it wrapped around.
std::optional<Registers> with_overflow(Emitter& out, std::string_view name, Register a,
                                       Register b) {
  if (name == "uadd.with.overflow") {
    const Register sum = out.binary(Op::kAdd, a, b);
    return {{sum, out.binary(Op::kLess, sum, a)}};
  }
  if (name == "usub.with.overflow") {
    return {{out.binary(Op::kSub, a, b), out.binary(Op::kLess, a, b)}};
  }
  if (name != "umul.with.overflow" || a.width > 64) return std::nullopt;
  const Register product = out.emit(Op::kMul, a.width, 128, a, b);
  return {{out.resize(product, a.width),
           out.binary(Op::kLess, out.constant(128, ones(a.width)), product)}};
}

}  // namespace

Registers emit_intrinsic(Emitter& out, std::string_view name,
                         std::span<const Registers> arguments) {
  const auto unknown = [&] { return Trap{fmt::format("uses llvm.{}", name)}; };
  if (name == "stacksave") return {out.constant(64, 0)};
  if (among(name, {"stackrestore", "prefetch", "x86.avx.vzeroupper"})) return {};
  if (arguments.empty() || std::ranges::any_of(arguments, &Registers::empty)) throw unknown();

  if (name.starts_with("x86.")) {
    if (auto results = emit_x86_intrinsic(out, name.substr(4), arguments)) return *results;
  }
  const Registers& first = arguments[0];
  for (const auto& [reduction, op] : {std::pair{"vector.reduce.add", Op::kAdd},
                                      {"vector.reduce.and", Op::kAnd},
                                      {"vector.reduce.xor", Op::kXor},
                                      {"vector.reduce.or", Op::kOr}}) {
    if (name == reduction) return {out.fold(op, first)};
  }
  if (name.ends_with(".with.overflow") && first.size() == 1) {
    if (auto results = with_overflow(out, name, first[0], arguments[1][0])) return *results;
  }

  Registers results;
  for (size_t lane = 0; lane < first.size(); ++lane) {
    Registers in;
    for (const Registers& argument : arguments) {
      in.push_back(argument[std::min(lane, argument.size() - 1)]);
    }
    if (name.starts_with("mem") && emit_library_call(out, name, in)) return {};
    const auto result = lane_intrinsic(out, name, in);
    if (!result) throw unknown();
    results.push_back(*result);
  }
  return results;
}

}  // namespace offramp::proof
