// The C library's functions that search and compare bytes and copy strings, in the "C" locale.

#include <functional>
#include <locale>

#include "scan/prove/machine/builtins.h"

namespace offramp::proof {
namespace {

class Text {
 public:
  explicit Text(Emitter& out) : out_(out) {}

  Register no_limit() { return out_.constant(64, ones(64)); }

  Register length(Register text, Register limit) {
    return find_index(limit, [&](Register i) { return is_zero(byte_at(text, i)); });
  }

  enum Manner : uint8_t { kAsBytes, kAsStrings, kInAnyCase };

  Register compare(Register a, Register b, Register limit, Manner manner) {
    const auto read = [&](Register text, Register i) {
      return manner == kInAnyCase ? emit_change_of_case(out_, byte_at(text, i), 'A')
                                  : byte_at(text, i);
    };
    const Register difference = out_.variable(out_.constant(32, 0));
    find_index(limit, [&](Register i) {
      const Register byte = read(a, i);
      out_.move(difference, out_.binary(Op::kSub, byte, read(b, i)));
      const Register differs = is_set(difference);
      return manner == kAsBytes ? differs : out_.binary(Op::kOr, differs, is_zero(byte));
    });
    return difference;
  }

  // These give the first such place, or null.

  Register find_byte(Register text, Register byte, Register size) {
    const Register wanted = out_.resize(out_.resize(byte, 8), 32);
    return find(text, size,
                [&](Register i) { return out_.binary(Op::kEqual, byte_at(text, i), wanted); });
  }

  Register find_any_of(Register text, Register set) {
    const Register choices = length(set, no_limit());
    return find(text, length(text, no_limit()),
                [&](Register i) { return is_set(find_byte(set, byte_at(text, i), choices)); });
  }

  Register find_part(Register text, Register part, Manner manner) {
    const Register size = length(part, no_limit());
    return find(text, size_with_end(text), [&](Register i) {
      return is_zero(compare(out_.binary(Op::kAdd, text, i), part, size, manner));
    });
  }

  Register size_with_end(Register text) {
    return out_.binary(Op::kAdd, length(text, no_limit()), 1);
  }

  // glibc's macros read through the address of a pointer to a table. This one covers ASCII.
  Register character_table(size_t entry_size, const std::function<uint64_t(char)>& entry_of) {
    constexpr size_t kPointer = 8;
    constexpr size_t kCharacters = 128;
    const Register place =
        out_.unary(Op::kReserve, out_.constant(64, kPointer + kCharacters * entry_size));
    out_.store(place, out_.binary(Op::kAdd, place, kPointer));
    for (size_t i = 0; i < kCharacters; ++i) {
      out_.store(out_.binary(Op::kAdd, place, kPointer + i * entry_size),
                 out_.constant(8 * entry_size, entry_of(char(i))));
    }
    return place;
  }

 private:
  using Test = std::function<Register(Register)>;

  Register is_zero(Register value) { return out_.binary(Op::kEqual, value, 0); }

  Register is_set(Register value) {
    return out_.binary(Op::kLess, out_.constant(value.width, 0), value);
  }

  Register byte_at(Register base, Register index) {
    return out_.resize(out_.load(out_.binary(Op::kAdd, base, index), 8), 32);
  }

  // The first index, up to `limit`, at which `stops` holds.
  Register find_index(Register limit, const Test& stops) {
    const Register index = out_.variable(out_.constant(64, 0));
    const uint32_t top = out_.here();
    const uint32_t at_limit = out_.jump_unless(out_.binary(Op::kLess, index, limit));
    const uint32_t found = out_.jump_unless(out_.binary(Op::kXor, stops(index), 1));
    out_.move(index, out_.binary(Op::kAdd, index, 1));
    out_.aim(out_.jump(), top);
    out_.aim(at_limit, out_.here());
    out_.aim(found, out_.here());
    return index;
  }

  Register find(Register text, Register size, const Test& is_wanted) {
    const Register index = find_index(size, is_wanted);
    return out_.select(out_.binary(Op::kLess, index, size), out_.binary(Op::kAdd, text, index),
                       out_.constant(64, 0));
  }

  Emitter& out_;
};

}  // namespace

Register emit_change_of_case(Emitter& out, Register character, char first_letter) {
  const Register letter = out.resize(character, 32);
  const Register rank = out.binary(Op::kSub, letter, first_letter);
  return out.select(out.binary(Op::kLess, rank, 26), out.binary(Op::kXor, letter, 'a' ^ 'A'),
                    letter);
}

std::optional<Register> emit_text_call(Emitter& out, std::string_view name, const Registers& in) {
  const auto is = [&](size_t arity, std::string_view wanted) {
    return in.size() >= arity && name == wanted;
  };
  Text text(out);
  if (is(1, "strlen")) return text.length(in[0], text.no_limit());
  if (is(2, "strnlen")) return text.length(in[0], in[1]);
  if (is(3, "memcmp") || is(3, "bcmp")) return text.compare(in[0], in[1], in[2], Text::kAsBytes);

  const Text::Manner manner = name.find("case") == name.npos ? Text::kAsStrings : Text::kInAnyCase;
  if (is(2, "strcmp") || is(2, "strcasecmp"))
    return text.compare(in[0], in[1], text.no_limit(), manner);
  if (is(3, "strncmp") || is(3, "strncasecmp")) return text.compare(in[0], in[1], in[2], manner);
  if (is(2, "strstr") || is(2, "strcasestr")) return text.find_part(in[0], in[1], manner);
  if (is(3, "memchr")) return text.find_byte(in[0], in[1], out.resize(in[2], 64));
  if (is(2, "strchr")) return text.find_byte(in[0], in[1], text.size_with_end(in[0]));
  if (is(2, "strpbrk")) return text.find_any_of(in[0], in[1]);

  const auto copy = [&](Register to, Register from, Register size) {
    out.emit(Op::kCopy, 64, 64, to, from, size);
    return to;
  };
  if (is(2, "strcpy")) return copy(in[0], in[1], text.size_with_end(in[1]));
  if (is(3, "strncpy")) {
    out.emit(Op::kFill, 64, 64, in[0], out.constant(8, 0), in[2]);
    return copy(in[0], in[1], text.length(in[1], out.resize(in[2], 64)));
  }
  if (is(1, "strdup")) {
    const Register size = text.size_with_end(in[0]);
    return copy(out.unary(Op::kAllocate, size), in[0], size);
  }

  if (is(1, "tolower")) return emit_change_of_case(out, in[0], 'A');
  if (is(1, "toupper")) return emit_change_of_case(out, in[0], 'a');
  const auto& plain = std::use_facet<std::ctype<char>>(std::locale::classic());
  if (is(0, "__ctype_b_loc"))
    return text.character_table(2, [&](char letter) { return plain.table()[uint8_t(letter)]; });
  if (is(0, "__ctype_tolower_loc"))
    return text.character_table(4, [&](char letter) { return plain.tolower(letter); });
  if (is(0, "__ctype_toupper_loc"))
    return text.character_table(4, [&](char letter) { return plain.toupper(letter); });
  return std::nullopt;
}

}  // namespace offramp::proof
