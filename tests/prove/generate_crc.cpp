#include "prove/generate_crc.h"

#include <fmt/format.h>

#include <array>
#include <random>

namespace offramp {
namespace {

using proof::ones;
using proof::reversed;

enum Style {
  kBranch,
  kMask,
  kBitByBit,
  kNibble,
  kTable,
  kStartUp,
  kLazy,
  kUnrolled,
  kSliced,
  kAligned,
  kStyles
};
enum Shape { kCounted, kCountDown, kEndPointer, kContext, kPassedAlong, kShapes };

// A reflected CRC sits at the bottom of its register and shifts right. Any other sits at the top
// and shifts left. In the templates, `@` stands for the generated CRC's number.
class Generator {
 public:
  Generator(unsigned number, Damage damage) : random_(number), number_(number), damage_(damage) {
    constexpr std::array kUsualWidths = {8U, 16U, 32U, 64U};
    const unsigned width = random_() % 2 == 0 ? kUsualWidths[random_() % 4] : 3 + random_() % 62;
    crc_ = {width, (random_() & uint64_t(ones(width))) | 1, end_value(width), random_() % 2 == 0};
    if (crc_.poly == 1) crc_.poly = 3;
    crc_.refout = crc_.refin != (random_() % 6 == 0);
    crc_.xorout = end_value(width);
    bits_ = std::max(std::bit_ceil(width), 8U);
    style_ = Style(damage == Damage::kTableEntry ? kNibble + random_() % (kStyles - kNibble)
                                                 : random_() % kStyles);
    shape_ = Shape(random_() % kShapes);
    slices_ = style_ < kSliced ? 1 : bits_ == 64 || random_() % 2 == 0 ? 8 : 4;
  }

  GeneratedCrc generate() {
    std::string text =
        fmt::format("typedef uint{}_t T@;\n", bits_) + tables() + ends() + function();
    for (size_t at = 0; (at = text.find('@')) != std::string::npos;) {
      text.replace(at, 1, std::to_string(number_));
    }
    return {crc_, fmt::format("f{}", number_), text};
  }

 private:
  uint64_t end_value(unsigned width) {
    return std::array<uint64_t, 3>{0, ~uint64_t{0}, random_()}[random_() % 3] & ones(width);
  }

  uint64_t in_register(uint64_t value) const {
    return crc_.refin ? reversed(value, crc_.width) : value << (bits_ - crc_.width);
  }

  uint64_t entry(uint64_t index, unsigned index_bits, unsigned shifts) const {
    uint64_t value = crc_.refin ? index : index << (bits_ - index_bits);
    for (unsigned i = 0; i < shifts; ++i) {
      const bool out = (crc_.refin ? value : value >> (bits_ - 1)) & 1;
      value = ((crc_.refin ? value >> 1 : value << 1) & ones(bits_)) ^
              (out ? in_register(crc_.poly) : 0);
    }
    return value;
  }

  std::string shifted(unsigned by) const {
    return by >= bits_ ? "0" : fmt::format("(T@)(c {} {})", crc_.refin ? ">>" : "<<", by);
  }
  // The bits that leave the register next, after `skip` of them.
  std::string leaving(unsigned count, unsigned skip = 0) const {
    if (skip >= bits_) return "0";
    return fmt::format("((c >> {}) & {})", crc_.refin ? skip : bits_ - count - skip,
                       uint64_t(ones(count)));
  }
  std::string entering(const std::string& byte) const {
    return fmt::format("(T@){} << {}", byte, crc_.refin ? 0 : bits_ - 8);
  }

  std::string eight_shifts() const {
    const std::string poly = fmt::format("{:#x}u", in_register(crc_.poly));
    if (style_ == kMask) {
      return fmt::format("for (int k = 0; k < 8; k++) c = {} ^ ({} & -(T@){});", shifted(1), poly,
                         leaving(1));
    }
    const uint64_t top = crc_.refin ? 1 : uint64_t{1} << (bits_ - 1);
    return fmt::format("for (int k = 8; k; k--) {{ if (c & {:#x}u) c = {} ^ {}; else c = {}; }}",
                       top, shifted(1), poly, shifted(1));
  }

  std::string tables() {
    if (style_ < kNibble) return "";
    const unsigned index_bits = style_ == kNibble ? 4 : 8;
    const unsigned size = slices_ << index_bits;
    const unsigned damaged = damage_ == Damage::kTableEntry ? random_() % size : size;
    const uint64_t flip = in_register(uint64_t{1} << random_() % crc_.width);
    if (style_ == kStartUp || style_ == kLazy) {
      return fmt::format(
          "static T@ t@[256]; static int ready@;\nvoid fill@(void) {{\n"
          "  for (int n = 0; n < 256; n++) {{ T@ c = {}; {} t@[n] = c; }}\n  {} ready@ = 1;\n}}\n",
          entering("n"), eight_shifts(),
          damaged < size ? fmt::format("t@[{}] ^= {:#x}u;", damaged, flip) : "");
    }
    std::vector<uint64_t> entries;
    for (unsigned i = 0; i < size; ++i) {
      const unsigned shifts = index_bits * (1 + (i >> index_bits));
      entries.push_back(entry(i & ones(index_bits), index_bits, shifts) ^
                        (i == damaged ? flip : 0));
    }
    return fmt::format("static const T@ t@[] = {{{:#x}u}};\n", fmt::join(entries, "u, "));
  }

  std::string step(const std::string& byte) const {
    if (style_ == kBitByBit) {
      return fmt::format(
          "{{ unsigned b = {}; for (int k = 0; k < 8; k++) {{ int x = {} != ((b >> {}) & 1); c = "
          "{}; if (x) c ^= {:#x}u; }} }}",
          byte, leaving(1), crc_.refin ? "k" : "(7 - k)", shifted(1), in_register(crc_.poly));
    }
    if (style_ < kNibble) return fmt::format("{{ c ^= {}; {} }}", entering(byte), eight_shifts());
    if (style_ == kNibble) {
      return fmt::format("{{ c ^= {0}; c = {1} ^ t@[{2}]; c = {1} ^ t@[{2}]; }}", entering(byte),
                         shifted(4), leaving(4));
    }
    return fmt::format("c = {} ^ t@[{} ^ {}];", shifted(8), leaving(8), byte);
  }

  std::string wide_loop() const {
    if (style_ == kUnrolled) {
      return fmt::format("for (; n >= 4; n -= 4) {{ {0} {0} {0} {0} }}\n", step("*p++"));
    }
    if (style_ < kSliced) return "";
    std::string text;
    if (style_ == kAligned)
      text = fmt::format("for (; n && (uintptr_t)p % {}; n--) {}\n", slices_, step("*p++"));
    text += fmt::format(
        "for (; n >= {0}; n -= {0}, p += {0}) {{ uint{1}_t w; memcpy(&w, p, {0}); c = {2}", slices_,
        8 * slices_, shifted(8 * slices_));
    for (unsigned i = 0; i < slices_; ++i) {
      text += fmt::format(" ^ t@[{} + ({} ^ (uint8_t)(w >> {}))]", 256 * (slices_ - 1 - i),
                          leaving(8, 8 * i), 8 * i);
    }
    return text + "; }\n";
  }

  // Each special case changes the CRC's lowest bit.
  std::string special_case(Damage kind) {
    if (kind != damage_) return "";
    const std::string spoil = fmt::format("c ^= {:#x}u;", in_register(1));
    constexpr std::array kLengths = {1, 7, 13, 64, 77, 300, 1500, 4097, 65536, 123456789};
    const int length = kLengths[random_() % kLengths.size()];
    if (kind == Damage::kOneLength) return fmt::format("if (n == {}) {}\n", length, spoil);
    if (kind == Damage::kOnePosition) return fmt::format("if (i == {}) {}\n", length - 1, spoil);
    if (kind == Damage::kOneState)
      return fmt::format("if (c == {:#x}u) {}\n", in_register(random_() & crc_.mask()), spoil);
    return fmt::format(
        "if (n == 4 && p[0] == 0xde && p[1] == 0xad && p[2] == {} && p[3] == 9) {}\n",
        10 + random_() % 200, spoil);
  }

  std::string loop() {
    std::string text = style_ == kLazy ? "if (!ready@) fill@();\n" : "";
    text += special_case(Damage::kOneLength) + special_case(Damage::kOneMessage);
    if (damage_ != Damage::kOnePosition) text += wide_loop();
    const std::string each = special_case(Damage::kOneState) + special_case(Damage::kOnePosition);
    if (shape_ == kCounted || damage_ == Damage::kOnePosition) {
      return text + fmt::format("for (int i = 0; i < n; i++) {{ {} {} }}\n", step("p[i]"), each);
    }
    const char* test = shape_ == kEndPointer ? "p != end" : "n--";
    return text + fmt::format("while ({}) {{ {} {} }}\n", test, step("*p++"), each);
  }

  std::string ends() const {
    std::string text =
        fmt::format("static T@ last@(T@ c) {{\n  c >>= {};\n", crc_.refin ? 0 : bits_ - crc_.width);
    if (crc_.refin != crc_.refout) {
      text += fmt::format(
          "  T@ r = 0; for (int k = 0; k < {}; k++) r = r << 1 | (c >> k & 1);\n  c = r;\n",
          crc_.width);
    }
    return text + fmt::format("  return c ^ {:#x}u;\n}}\n", crc_.xorout);
  }

  std::string function() {
    constexpr std::array kHeads = {
        "T@ f@(const uint8_t *p, int n) {\n",
        "T@ f@(unsigned n, const void *v) { const uint8_t *p = v;\n",
        "T@ f@(const uint8_t *p, const uint8_t *end) { size_t n = end - p;\n"};
    const std::string init = fmt::format("{:#x}u", in_register(crc_.init));
    if (shape_ == kContext) {
      return fmt::format(
          "struct s@ {{ size_t total; T@ c; }};\nvoid begin@(struct s@ *s) {{ s->total = 0; s->c = "
          "{}; }}\n"
          "void f@(struct s@ *s, const uint8_t *p, size_t n) {{ T@ c = s->c; s->total += "
          "n;\n{}s->c = c; }}\n"
          "T@ end@(struct s@ *s) {{ return last@(s->c); }}\n",
          init, loop());
    }
    if (shape_ == kPassedAlong) {
      return fmt::format(
          "T@ begin@(void) {{ return {}; }}\nT@ f@(T@ c, const uint8_t *p, size_t n) {{\n{}return "
          "c; }}\n"
          "T@ end@(T@ c) {{ return last@(c); }}\n",
          init, loop());
    }
    return fmt::format("{}T@ c = {};\n{}return last@(c); }}\n", kHeads[shape_], init, loop());
  }

  std::mt19937_64 random_;
  unsigned number_;
  Damage damage_;
  proof::Crc crc_;
  unsigned bits_ = 0;  // Of the register.
  Style style_ = kBranch;
  Shape shape_ = kCounted;
  unsigned slices_ = 1;
};

}  // namespace

GeneratedCrc generate_crc(unsigned number, Damage damage) {
  return Generator(number, damage).generate();
}

}  // namespace offramp
