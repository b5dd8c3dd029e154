#include "scan/prove/machine/stand_ins.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "scan/prove/machine/builtins.h"
#include "scan/prove/machine/program.h"

namespace offramp::proof {
namespace {

// A call whose name is in small letters.
class Guess {
 public:
  Guess(Emitter& out, const MissingCall& call)
      : out_(out),
        call_(call),
        name_(llvm::StringRef(source_name(std::string(call.name))).lower()) {
    for (const Register argument : call.arguments) {
      const bool is_address =
          std::ranges::count(call.addresses, argument.index, &Register::index) > 0;
      shape_ += is_address ? 'p' : 'i';
    }
  }

  // `cpu_to_be32` and its like mean the same everywhere.
  std::optional<Register> byte_order() {
    static const llvm::Regex kConversion(
        "^_*((cpu_to_|hto)[bl]e(16|32)|[bl]e(16|32)(_to_cpu|toh)|(hton|ntoh)[sl]|"
        "(bswap_?|swab)(16|32))$");
    if (shape_ != "i" || !kConversion.match(name_)) return std::nullopt;
    return in_order(out_.resize(in(0), name_.ends_with('s') ? 16 : word_width()));
  }

  std::optional<Register> on_numbers() {
    if (shape_ == "i" && name_.ends_with("likely")) return in(0);
    if (shape_ == "i" && has({"swap", "swab"})) {
      return out_.unary(Op::kSwapBytes, out_.resize(in(0), word_width()));
    }
    if (shape_ == "i" && has({"lower", "upper", "case"}))
      return emit_change_of_case(out_, in(0), has({"upper", "upcase"}) ? 'a' : 'A');
    if (shape_ != "ii") return std::nullopt;
    if (name_.ends_with("min") || name_.ends_with("max")) {
      const Register a = out_.resize(in(0), 64);
      const Register b = out_.resize(in(1), 64);
      const Register less = out_.binary(Op::kLess, a, b);
      return name_.ends_with("min") ? out_.select(less, a, b) : out_.select(less, b, a);
    }
    if (!has({"rot", "rol", "ror"})) return std::nullopt;
    const Register word = out_.resize(in(0), word_width());
    return out_.funnel_shift(!has({"rotr", "ror", "right"}), word, word, in(1));
  }

  // `get_be32(bytes)`, `store_le64(bytes, word)` or `uint32_unpack_big(bytes, &word)`.
  std::optional<Register> on_words() {
    static const llvm::Regex kOrder(
        "[bl]e_?u?(16|32|64)|(16|32|64)_?(bit_)?([bl]e|[ml]sb)|(16|32|64).*(big|little)|hton[sl]|"
        "ntoh[sl]");
    if (!kOrder.match(name_)) return std::nullopt;
    if (shape_ == "i") return in_order(out_.resize(in(0), word_width()));
    if (shape_ == "p") return in_order(out_.load(in(0), word_width()));
    if (call_.result != MissingCall::kNone) return std::nullopt;
    if (shape_ == "pi" || shape_ == "ip") {
      out_.store(call_.addresses[0], in_order(out_.resize(in(shape_.find('i')), word_width())));
    } else if (call_.addresses.size() == 2 && shape_.size() <= 3) {
      convert_words();
    } else {
      return std::nullopt;
    }
    return in(0);
  }

  std::optional<Register> on_memory() {
    const auto call = [&](std::string_view name) {
      return emit_library_call(out_, name, call_.arguments);
    };
    if (shape_ == "ppi" && has({"cpy", "copy", "memmove"})) return call("memcpy");
    if (shape_ == "ppi" && has({"memcmp"})) return call("memcmp");
    if (shape_ == "pii" && has({"memset", "mem_set"})) return call("memset");
    if (shape_ == "ppi" && has({"xor"})) {
      for_each_offset(in(2), 1, [&](const auto& within) {
        out_.store(within(0),
                   out_.binary(Op::kXor, out_.load(within(0), 8), out_.load(within(1), 8)));
      });
      return in(0);
    }
    if (shape_.starts_with("pi") && has({"zero", "wipe", "cleanse", "clear", "erase", "scrub"}) &&
        call_.result < MissingCall::kSteers)
      return call("bzero");
    if (call_.result != MissingCall::kAddress || !has({"alloc"}) || has({"realloc"}))
      return std::nullopt;
    if (has({"calloc"}) && shape_.ends_with("ii")) {
      const Registers& all = call_.arguments;
      return emit_library_call(out_, "calloc",
                               {out_.resize(all.end()[-2], 64), out_.resize(all.back(), 64)});
    }
    // Which of its arguments make up the size is not known, so it gets more than their sum.
    Register size = out_.constant(64, 4 << 10);
    for (size_t i = 0; i < shape_.size(); ++i) {
      if (shape_[i] == 'i') size = out_.binary(Op::kAdd, size, out_.resize(in(i), 64));
    }
    return out_.unary(Op::kAllocate, size);
  }

  // OpenSSL's SHA1_Init and its like give 1 for success, and the others 0.
  std::optional<Register> on_digests() {
    static const llvm::Regex kOpenSsl("^[A-Z0-9]+_[A-Z]");
    if (!emit_missing_digest(out_, name_, shape_, call_.arguments)) return std::nullopt;
    return out_.constant(64, kOpenSsl.match(call_.name) ? 1 : 0);
  }

  // `file.readByte()` or `get_uint8(packet, offset)` gives the stream's next byte.
  std::optional<Register> on_streams() {
    static const llvm::Regex kReader("(read|get|recv|next)_?(byte|char|[gu]?(int)?_?8)$");
    if (call_.result != MissingCall::kUsed || !kReader.match(name_)) return std::nullopt;
    return emit_library_call(out_, "getc", call_.arguments);
  }

  bool only_reports() const {
    return has({"assert", "check", "dbg", "debug", "dump", "log", "trace", "warn", "print", "puts",
                "free"});
  }

 private:
  Register in(size_t position) const { return call_.arguments[position]; }

  bool has(std::initializer_list<std::string_view> parts) const {
    return std::ranges::any_of(parts, [&](auto part) { return name_.find(part) != name_.npos; });
  }

  unsigned word_width() const { return has({"16", "htons", "ntohs"}) ? 16 : has({"64"}) ? 64 : 32; }

  // From one array to the other, which comes first unless it unpacks. A number in the middle counts
  // words, and any other bytes.
  void convert_words() {
    const bool unpacks = has({"unpack"});
    const size_t word = word_width() / 8;
    const size_t count = shape_.find('i');
    const Register number = count == shape_.npos ? out_.constant(64, word) : in(count);
    const Register size = out_.binary(Op::kMul, out_.resize(number, 64), count == 1 ? word : 1);
    for_each_offset(size, word, [&](const auto& within) {
      out_.store(within(unpacks), in_order(out_.load(within(!unpacks), word_width())));
    });
  }

  // `body` is given a function from the number of a pointer to the address at the present offset.
  void for_each_offset(Register size, size_t step, const auto& body) {
    const Register at = out_.variable(out_.constant(64, 0));
    const uint32_t top = out_.here();
    const uint32_t done = out_.jump_unless(out_.binary(Op::kLess, at, out_.resize(size, 64)));
    body([&](size_t pointer) { return out_.binary(Op::kAdd, call_.addresses[pointer], at); });
    out_.move(at, out_.binary(Op::kAdd, at, step));
    out_.aim(out_.jump(), top);
    out_.aim(done, out_.here());
  }

  Register in_order(Register word) {
    static const llvm::Regex kLittle("le_?u?(16|32|64)|(16|32|64)_?(bit_)?(le|lsb)|little");
    return kLittle.match(name_) ? word : out_.unary(Op::kSwapBytes, word);
  }

  Emitter& out_;
  const MissingCall& call_;
  std::string name_;
  std::string shape_;  // "pi" for a pointer and an integer.
};

}  // namespace

Register emit_stand_in(Emitter& out, const MissingCall& call) {
  if (const auto result = emit_library_call(out, call.name, call.arguments)) return *result;
  Guess guess(out, call);
  if (const auto result = guess.byte_order()) return *result;

  const std::string reason = fmt::format("calls {}, which the scanned files do not define",
                                         source_name(std::string(call.name)));
  if (!call.returns) throw Trap{reason};
  const Register zero = out.constant(64, 0);
  out.improvise(zero, reason);
  for (const auto kind : {&Guess::on_numbers, &Guess::on_words, &Guess::on_memory,
                          &Guess::on_digests, &Guess::on_streams}) {
    if (const auto result = (guess.*kind)()) return *result;
  }
  // Many a macro only says how a number is to be read, or which type it has.
  if (call.result == MissingCall::kUsed && !call.arguments.empty() && call.addresses.empty())
    return call.arguments.back();
  const bool is_a_flag =
      call.result == MissingCall::kSteers && call.arguments.size() <= 1 && call.addresses.empty();
  const bool is_harmless =
      call.result == MissingCall::kIgnored && (call.arguments.empty() || guess.only_reports());
  if (call.result != MissingCall::kNone && !is_a_flag && !is_harmless) {
    if (!call.function || call.result == MissingCall::kIgnored) throw Trap{reason};
    return out.load(call.function(), 64, call.result == MissingCall::kAddress);
  }
  for (const Register address : call.addresses) {
    if (!guess.only_reports()) out.improvise(address, reason);
  }
  return zero;
}

}  // namespace offramp::proof
