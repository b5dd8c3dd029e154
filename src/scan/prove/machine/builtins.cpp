#include "scan/prove/machine/builtins.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace offramp::proof {
namespace {

bool among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// The top (or bottom) half of `high:low` after a shift to the left (or right).
Register funnel_shift(Emitter& out, bool left, Register high, Register low, Register by) {
  const Register amount = out.binary(Op::kRem, out.resize(by, high.width), high.width);
  const Register rest = out.binary(Op::kSub, out.constant(high.width, high.width - 1), amount);
  // Two shifts make up the rest, as one by the whole width is undefined.
  const Op with = left ? Op::kShiftLeft : Op::kShiftRight;
  const Op against = left ? Op::kShiftRight : Op::kShiftLeft;
  const Register kept = out.binary(with, left ? high : low, amount);
  const Register entering = out.binary(against, out.binary(against, left ? low : high, 1), rest);
  return out.binary(Op::kOr, kept, entering);
}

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
  if (name == "fshl" || name == "fshr") return funnel_shift(out, name == "fshl", a, in[1], in[2]);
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
  if (name.starts_with("x86.sse42.crc32")) {
    return out.emit(Op::kCrc32c, in[1].width, a.width, a, in[1]);
  }
  return std::nullopt;
}

// Walks `a`, and `b` if given, to the first zero or difference, but no further than `limit`.
// Returns the distance, and the difference there.
std::pair<Register, Register> scan_bytes(Emitter& out, Register a, std::optional<Register> b,
                                         Register limit) {
  const Register index = out.fresh(64);
  const Register difference = out.fresh(32);
  out.move(index, out.constant(64, 0));
  out.move(difference, out.constant(32, 0));
  const auto byte_of = [&](Register base) {
    return out.resize(out.load(out.binary(Op::kAdd, base, index), 8), 32);
  };
  const uint32_t top = out.here();
  const uint32_t at_limit = out.jump_unless(out.binary(Op::kLess, index, limit));
  out.move(difference, b ? out.binary(Op::kSub, byte_of(a), byte_of(*b)) : byte_of(a));
  const Register zero = out.binary(Op::kEqual, difference, 0);
  const uint32_t found = out.jump_unless(b ? zero : out.binary(Op::kXor, zero, 1));
  out.move(index, out.binary(Op::kAdd, index, 1));
  out.aim(out.jump(), top);
  out.aim(at_limit, out.here());
  out.aim(found, out.here());
  return {index, difference};
}

void call_once(Emitter& out, Register flag, Register function) {
  const uint32_t done = out.jump_unless(out.binary(Op::kEqual, out.load(flag, 8), 0));
  out.store(flag, out.constant(8, 1));
  out.call(function, {}, {});
  out.aim(done, out.here());
}

std::optional<Register> memory_function(Emitter& out, std::string_view name, const Registers& in) {
  const auto is = [&](size_t arity, std::initializer_list<std::string_view> names) {
    return in.size() >= arity && among(name, names);
  };
  if (is(3, {"memcpy", "memmove", "memcpy.inline", "__memcpy_chk", "__memmove_chk"})) {
    out.emit(Op::kCopy, 64, 64, in[0], in[1], in[2]);
    return in[0];
  }
  if (is(3, {"memset", "memset.inline", "__memset_chk"})) {
    out.emit(Op::kFill, 64, 64, in[0], out.resize(in[1], 8), in[2]);
    return in[0];
  }
  if (is(2, {"bzero", "explicit_bzero", "__explicit_bzero_chk"})) {
    return out.emit(Op::kFill, 64, 64, in[0], out.constant(8, 0), in[1]);
  }
  if (is(3, {"memcmp", "bcmp"})) return scan_bytes(out, in[0], in[1], in[2]).second;
  if (is(1, {"strlen"})) return scan_bytes(out, in[0], {}, out.constant(64, ones(64))).first;
  // _Zn and _Zd begin the names of C++'s new and delete.
  if (is(1, {"malloc", "_Znwm", "_Znam"})) return out.unary(Op::kAllocate, in[0]);
  if (is(2, {"calloc"})) return out.unary(Op::kAllocate, out.binary(Op::kMul, in[0], in[1]));
  if (is(1, {"free", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"})) return out.unary(Op::kFree, in[0]);
  if (is(1, {"htons", "ntohs", "htonl", "ntohl"})) return out.unary(Op::kSwapBytes, in[0]);
  if (is(1, {"__cxa_guard_acquire"})) return out.binary(Op::kEqual, out.load(in[0], 8), 0);
  if (is(1, {"__cxa_guard_release"})) {
    out.store(in[0], out.constant(8, 1));
    return in[0];
  }
  if (is(2, {"pthread_once", "call_once"})) {
    call_once(out, in[0], in[1]);
    return out.constant(32, 0);
  }
  if (is(1, {"__cxa_atexit"})) return out.constant(32, 0);
  return std::nullopt;
}

}  // namespace

Registers emit_intrinsic(Emitter& out, std::string_view name,
                         std::span<const Registers> arguments) {
  if (name == "stacksave") return {out.constant(64, 0)};
  if (among(name, {"stackrestore", "prefetch"})) return {};
  if (arguments.empty() || arguments[0].empty()) throw Trap{fmt::format("uses llvm.{}", name)};

  const Registers& first = arguments[0];
  for (const auto& [reduction, op] : {std::pair{"vector.reduce.add", Op::kAdd},
                                      {"vector.reduce.xor", Op::kXor},
                                      {"vector.reduce.or", Op::kOr}}) {
    if (name != reduction) continue;
    Register total = first[0];
    for (size_t lane = 1; lane < first.size(); ++lane) total = out.binary(op, total, first[lane]);
    return {total};
  }
  if (name == "uadd.with.overflow" && first.size() == 1) {
    const Register sum = out.binary(Op::kAdd, first[0], arguments[1][0]);
    return {sum, out.binary(Op::kLess, sum, first[0])};
  }

  Registers results;
  for (size_t lane = 0; lane < first.size(); ++lane) {
    Registers in;
    for (const Registers& argument : arguments) {
      if (!argument.empty()) in.push_back(argument[std::min(lane, argument.size() - 1)]);
    }
    if (name.starts_with("mem") && memory_function(out, name, in)) return {};
    const auto result = lane_intrinsic(out, name, in);
    if (!result) throw Trap{fmt::format("uses llvm.{}", name)};
    results.push_back(*result);
  }
  return results;
}

Registers emit_library_call(Emitter& out, std::string_view name, const Registers& arguments) {
  if (const auto result = memory_function(out, name, arguments)) return {*result};
  throw Trap{fmt::format("calls {}, which the scanned files do not define", name)};
}

Registers emit_assembly(Emitter& out, std::string_view text, const Registers& arguments,
                        const Register* tied, std::span<const unsigned> result_widths) {
  if (text.find("cpuid") != std::string_view::npos) {
    out.emit(Op::kIdentify, 1, 1, {});
    Registers zeros;
    for (const unsigned width : result_widths) zeros.push_back(out.constant(width, 0));
    return zeros;
  }
  const size_t start = text.find_first_not_of(" \t\n");
  const bool barrier = start == std::string_view::npos;
  if (barrier && result_widths.empty()) return {};
  if (tied != nullptr && result_widths.size() == 1) {
    if (barrier) return {*tied};
    text = text.substr(start, text.find_last_not_of(" \t\n;") + 1 - start);
    const bool single = text.find_first_of(";\n") == std::string_view::npos;
    if (single && text.starts_with("bswap")) return {out.unary(Op::kSwapBytes, *tied)};
    const bool rotates = text.starts_with("rol") || text.starts_with("ror");
    if (single && rotates && arguments.size() == 2) {
      const Register by = arguments[tied == arguments.data() ? 1 : 0];
      return {funnel_shift(out, text[2] == 'l', *tied, *tied, by)};
    }
  }
  throw Trap{"uses inline assembly"};
}

}  // namespace offramp::proof
