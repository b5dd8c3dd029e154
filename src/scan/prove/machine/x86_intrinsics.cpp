// As Intel's manual defines them. A vector's first register is its lowest lane.

#include <array>

#include "scan/prove/machine/aes_steps.h"
#include "scan/prove/machine/builtins.h"

namespace offramp::proof {
namespace {

using Vectors = std::span<const Registers>;

bool has(std::string_view name, std::string_view part) { return name.find(part) != name.npos; }

// `each(i)` for each i below `count`.
Registers lanes(size_t count, const auto& each) {
  Registers results;
  for (size_t i = 0; i < count; ++i) results.push_back(each(i));
  return results;
}

Word immediate(const Emitter& out, const Registers& argument) {
  const std::optional<Word> value = out.known(argument[0]);
  if (!value) throw Trap{"gives a variable to an instruction that takes a constant"};
  return *value;
}

Registers aes_instruction(Emitter& out, std::string_view name, Vectors in) {
  const Registers states = out.regroup(in[0], 128);
  if (has(name, "keygenassist")) {
    const Registers words = out.regroup({out.binary(Op::kAesSteps, states[0], kSubBytes)}, 32);
    const auto word = [&](size_t i) {
      if (i % 2 == 0) return words[i + 1];
      return out.binary(Op::kXor, out.rotate_left(words[i], 24), immediate(out, in[1]));
    };
    return out.regroup(lanes(4, word), 64);
  }
  if (has(name, "imc")) {
    return out.regroup({out.binary(Op::kAesSteps, states[0], kMixColumns | kInverse)}, 64);
  }
  unsigned steps = kSubBytes | kShiftRows;
  if (!has(name, "last")) steps |= kMixColumns;
  if (has(name, "aesdec")) steps |= kInverse;
  const Registers keys = out.regroup(in[1], 128);
  const auto round = [&](size_t i) {
    return out.binary(Op::kXor, out.binary(Op::kAesSteps, states[i], steps), keys[i]);
  };
  return out.regroup(lanes(states.size(), round), 64);
}

Register sha_choice(Emitter& out, Register x, Register y, Register z) {
  return out.binary(Op::kXor, z, out.binary(Op::kAnd, x, out.binary(Op::kXor, y, z)));
}

Register sha_majority(Emitter& out, Register x, Register y, Register z) {
  return sha_choice(out, out.binary(Op::kXor, x, y), z, y);
}

Registers sha1_rounds(Emitter& out, const Registers& state, const Registers& words, size_t stage) {
  constexpr std::array<uint32_t, 4> kConstants = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
  // The first word has had `e` added to it.
  Register a = state[3], b = state[2], c = state[1], d = state[0], e = out.constant(32, 0);
  for (size_t i = 4; i-- > 0;) {
    const Register mixed = stage == 0   ? sha_choice(out, b, c, d)
                           : stage == 2 ? sha_majority(out, b, c, d)
                                        : out.fold(Op::kXor, {b, c, d});
    const Register next = out.fold(
        Op::kAdd, {mixed, out.rotate_left(a, 5), words[i], e, out.constant(32, kConstants[stage])});
    std::tie(a, b, c, d, e) = std::tuple(next, a, out.rotate_left(b, 30), c, d);
  }
  return {d, c, b, a};
}

Registers sha1_instruction(Emitter& out, std::string_view name, Vectors in) {
  const Registers& x = in[0];
  const Registers& y = in[1];
  if (name == "sha1rnds4") return sha1_rounds(out, x, y, immediate(out, in[2]) % 4);
  if (name == "sha1nexte") {
    return {y[0], y[1], y[2], out.binary(Op::kAdd, y[3], out.rotate_left(x[3], 30))};
  }
  if (name == "sha1msg1") {
    return lanes(4,
                 [&](size_t i) { return out.binary(Op::kXor, x[i], i < 2 ? y[i + 2] : x[i - 2]); });
  }
  Registers words(4);
  for (size_t i = 4; i-- > 0;) {
    words[i] = out.rotate_left(out.binary(Op::kXor, x[i], i > 0 ? y[i - 1] : words[3]), 1);
  }
  return words;
}

Registers sha256_instruction(Emitter& out, std::string_view name, Vectors in) {
  const auto right = [&](Register word, unsigned by) { return out.rotate_left(word, 32 - by); };
  const auto sigma = [&](Register word, unsigned one, unsigned two, Register third) {
    return out.fold(Op::kXor, {right(word, one), right(word, two), third});
  };
  const Registers& x = in[0];
  const Registers& y = in[1];
  if (name == "sha256msg1") {
    return lanes(4, [&](size_t i) {
      const Register next = i < 3 ? x[i + 1] : y[0];
      return out.binary(Op::kAdd, x[i], sigma(next, 7, 18, out.binary(Op::kShiftRight, next, 3)));
    });
  }
  if (name == "sha256msg2") {
    Registers words = {y[2], y[3]};
    for (size_t i = 0; i < 4; ++i) {
      const Register shifted = out.binary(Op::kShiftRight, words[i], 10);
      words.push_back(out.binary(Op::kAdd, x[i], sigma(words[i], 17, 19, shifted)));
    }
    return {words.begin() + 2, words.end()};
  }
  Register a = y[3], b = y[2], c = x[3], d = x[2], e = y[1], f = y[0], g = x[1], h = x[0];
  for (size_t i = 0; i < 2; ++i) {
    const Register sum =
        out.fold(Op::kAdd, {h, in[2][i], sha_choice(out, e, f, g), sigma(e, 6, 11, right(e, 25))});
    const Register next =
        out.fold(Op::kAdd, {sum, sha_majority(out, a, b, c), sigma(a, 2, 13, right(a, 22))});
    std::tie(a, b, c, d, e, f, g, h) =
        std::tuple(next, a, b, c, out.binary(Op::kAdd, d, sum), e, f, g);
  }
  return {f, e, b, a};
}

Registers carryless_products(Emitter& out, Vectors in) {
  const Word halves = immediate(out, in[2]);
  const auto product = [&](size_t i) {
    return out.emit(Op::kCarrylessMul, 64, 128, in[0][2 * i + (halves & 1)],
                    in[1][2 * i + (halves >> 4 & 1)]);
  };
  return out.regroup(lanes(in[0].size() / 2, product), 64);
}

Registers shuffle_bytes(Emitter& out, Vectors in) {
  const Registers tables = out.regroup(in[0], 128);
  return lanes(in[1].size(), [&](size_t i) {
    // An index with its top bit set shifts the whole table away.
    const Register index = out.resize(out.binary(Op::kAnd, in[1][i], 0x8f), 128);
    return out.emit(Op::kShiftRight, 128, 8, tables[i / 16], out.binary(Op::kMul, index, 8));
  });
}

Registers shift_lanes(Emitter& out, Op op, Vectors in) {
  const Register count = in[1].size() == 1 ? in[1][0] : out.regroup(in[1], 64)[0];
  const unsigned width = in[0][0].width;
  const Register fits = out.binary(Op::kLess, count, width);
  const Register most = out.constant(width, op == Op::kSignedShiftRight ? width - 1 : width);
  const Register by = out.select(fits, out.resize(count, width), most);
  return lanes(in[0].size(), [&](size_t i) { return out.binary(op, in[0][i], by); });
}

// The sums of `term(i)` over each `group` neighbouring lanes.
Registers sum_groups(Emitter& out, size_t count, size_t group, const auto& term) {
  return lanes(count / group, [&](size_t first) {
    return out.fold(Op::kAdd, lanes(group, [&](size_t i) { return term(first * group + i); }));
  });
}

Registers sum_differences(Emitter& out, Vectors in) {
  return sum_groups(out, in[0].size(), 8, [&](size_t i) {
    const Register a = in[0][i];
    const Register b = in[1][i];
    const Register less = out.binary(Op::kLess, a, b);
    return out.resize(out.select(less, out.binary(Op::kSub, b, a), out.binary(Op::kSub, a, b)), 64);
  });
}

Registers sum_products(Emitter& out, Vectors in) {
  const bool of_words = in[0][0].width == 16;
  Registers sums = sum_groups(out, in[0].size(), 2, [&](size_t i) {
    return out.binary(Op::kMul, out.resize(in[0][i], 32, of_words), out.resize(in[1][i], 32, true));
  });
  if (of_words) return sums;
  const Register lowest = out.constant(32, -0x8000);
  const Register highest = out.constant(32, 0x7fff);
  for (Register& sum : sums) {
    sum = out.select(out.binary(Op::kSignedLess, sum, lowest), lowest, sum);
    sum = out.resize(out.select(out.binary(Op::kSignedLess, highest, sum), highest, sum), 16);
  }
  return sums;
}

// The constant is a truth table of the three vectors' bits.
Registers ternary_logic(Emitter& out, Vectors in) {
  const Word table = immediate(out, in[3]);
  return lanes(in[0].size(), [&](size_t i) {
    const unsigned width = in[0][i].width;
    Registers rows = lanes(8, [&](size_t row) { return out.constant(width, -(table >> row & 1)); });
    for (size_t operand = 3; operand-- > 0;) {
      rows = lanes(rows.size() / 2, [&](size_t pair) {
        return sha_choice(out, in[operand][i], rows[2 * pair + 1], rows[2 * pair]);
      });
    }
    return rows[0];
  });
}

}  // namespace

std::optional<Registers> emit_x86_intrinsic(Emitter& out, std::string_view name, Vectors in) {
  const Register first = in[0][0];
  if (name.starts_with("aesni.")) return aes_instruction(out, name, in);
  if (name.starts_with("sha1")) return sha1_instruction(out, name, in);
  if (name.starts_with("sha256")) return sha256_instruction(out, name, in);
  if (name.starts_with("pclmulqdq")) return carryless_products(out, in);
  if (name.starts_with("sse42.crc32")) {
    return {{out.emit(Op::kCrc32c, in[1][0].width, first.width, first, in[1][0])}};
  }
  if (name.starts_with("addcarry")) {
    const Register carry = out.binary(Op::kLess, out.constant(8, 0), first);
    const auto [sum, carried] = out.add_with_carry(in[1][0], in[2][0], carry);
    return {{out.resize(carried, 8), sum}};
  }
  // MMX passes its lanes as one number, and the masked forms take further vectors.
  if (in[0].size() == 1 || has(name, "mask")) return std::nullopt;
  if (has(name, ".pshuf.b")) return shuffle_bytes(out, in);
  if (has(name, ".psad.bw")) return sum_differences(out, in);
  if (has(name, ".pmadd")) return sum_products(out, in);
  if (has(name, ".pternlog.")) return ternary_logic(out, in);
  if (has(name, ".pblendvb")) {
    return lanes(in[0].size(), [&](size_t i) {
      return out.select(out.binary(Op::kSignedLess, in[2][i], 0), in[1][i], in[0][i]);
    });
  }
  for (const auto& [shift, op] : {std::pair<std::string, Op>{".psll", Op::kShiftLeft},
                                  {".psrl", Op::kShiftRight},
                                  {".psra", Op::kSignedShiftRight}}) {
    if (has(name, shift + ".") || has(name, shift + "i.")) return shift_lanes(out, op, in);
  }
  return std::nullopt;
}

}  // namespace offramp::proof
