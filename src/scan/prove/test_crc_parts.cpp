// CRCs that are not of one whole buffer: of a bit, of a frame without its own field, or of data
// that the caller must follow with zeros.
//
// They have one thing in common. Each gives a remainder by its polynomial, so flipping one bit of
// an argument flips a power of x in the result, and flipping the bit beside it flips the next
// power. Those flips are measured once, and must then predict the result for all other inputs.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "scan/prove/crc_parameters.h"
#include "scan/prove/shapes.h"
#include "scan/prove/testers.h"

namespace offramp::proof {
namespace {

constexpr size_t kFrameLength = 20;
constexpr size_t kFewestInFrame = 16;  // It may leave out its own CRC.
constexpr size_t kFrameRoom = 256;

struct InputForm {
  unsigned number_size = 8;  // An integer's higher bytes may have to be 0.
  bool has_bits = false;     // Each byte of a buffer holds one bit.
  size_t length = kFrameLength;
};

// The last is for code that folds whole vectors.
constexpr InputForm kInputForms[] = {{}, {4}, {2}, {1, true, 60}, {4, false, 128}};

// What the bits of one byte of an argument flip in the result, the lowest first.
struct Flips {
  size_t position = 0;
  size_t offset = 0;
  std::array<uint64_t, 8> of_bit{};
};

// How a result holds a remainder.
struct CrcRegister {
  Crc crc;
  unsigned shift = 0;
  bool swapped = false;

  uint64_t remainder(uint64_t result) const {
    const uint64_t bits = result >> shift & crc.mask();
    const uint64_t in_order = swapped ? reversed(bits, crc.width, 8) : bits;
    return crc.refout ? reversed(in_order, crc.width) : in_order;
  }
  uint64_t times_x(uint64_t value) const {
    return (value << 1 ^ (value >> (crc.width - 1) != 0 ? crc.poly : 0)) & crc.mask();
  }
  // Whether the first bit of a byte follows the last bit of another, but for some whole bytes.
  bool are_whole_bytes_apart(uint64_t last, uint64_t first) const {
    constexpr unsigned kFarthest = 8 * 32;
    uint64_t earlier = last;
    uint64_t later = times_x(first);
    for (unsigned distance = 0; distance <= kFarthest; ++distance) {
      if (distance % 8 == 0 && (earlier == times_x(first) || later == last)) return true;
      earlier = times_x(earlier);
      later = times_x(later);
    }
    return false;
  }
};

bool has_known_polynomial(const Crc& crc) {
  return std::ranges::any_of(crc_catalogue(), [&](const NamedCrc& named) {
    return named.crc.width == crc.width && named.crc.poly == crc.poly;
  });
}

class Remainder {
 public:
  Remainder(Runner& runner, const Step& step, InputForm form)
      : runner_(runner), protocol_{{step}}, has_bits_(form.has_bits) {
    base_.data.resize(form.length);
    for (size_t i = 0; const Type type : step.function->parameters) {
      base_.given.emplace_back(
          type.is_pointer() ? kFrameRoom : std::min((type.width + 7) / 8, form.number_size));
      if (type.is_pointer()) hold_length(i, form.length);
      ++i;
    }
  }

  // False if the function is not affine in what it reads.
  bool measure() {
    const std::optional<Outcome> outcome = runner_.run(protocol_, random_inputs(0));
    if (!outcome) return false;
    for (size_t i = 0; const Buffer& buffer : outcome->arguments[0]) {
      for (size_t at = 0; at < buffer.extent(kWritten); ++at) {
        if ((buffer.touches[at] & kWritten) != 0) written_.emplace_back(i, at);
      }
      const bool is_given = protocol_.steps[0].arguments[i].use == Use::kGiven;
      for (size_t at = 0; is_given && at < base_.given[i].size(); ++at) {
        const bool is_read = !is_buffer(i) || (buffer.touches[at] & kRead) != 0;
        if (is_read && !held_.contains({i, at})) flips_.push_back({i, at});
      }
      ++i;
    }
    const std::optional<uint64_t> origin = answer(base_);
    if (!origin || written_.size() > 8 || !is_affine(*origin)) return false;
    origin_ = *origin;
    for (Flips& byte : flips_) {
      for (size_t bit = 0; bit < (holds_bits(byte.position) ? 1 : 8); ++bit) {
        Inputs inputs = base_;
        inputs.given[byte.position][byte.offset] = 1 << bit;
        byte.of_bit[bit] = answer(inputs).value_or(0) ^ origin_;
      }
    }
    std::erase_if(flips_, [](const Flips& byte) { return byte.of_bit == Flips().of_bit; });
    return flips_.size() >= 2 && holds_no_data();
  }

  std::optional<CrcRegister> find_register(bool is_expected) const {
    uint64_t all = 0;
    for (const Flips& byte : flips_) {
      for (const uint64_t flip : byte.of_bit) all |= flip;
    }
    const unsigned shift = std::countr_zero(all);
    // Read backwards, the bits of each byte also step down by the mirror image of the polynomial.
    std::optional<CrcRegister> best;
    std::pair<bool, size_t> best_merit;
    // A shift to the left may leave bits above the CRC.
    for (const unsigned width : {unsigned(std::bit_width(all)) - shift, 32U, 16U, 8U}) {
      for (const unsigned form : {0, 1, 2, 3}) {
        CrcRegister held = {{.width = width, .refout = form % 2 == 1}, shift, form >= 2};
        if (width < 3 || (held.swapped && width % 8 != 0)) continue;
        for (const bool refin : {held.crc.refout, !held.crc.refout}) {
          held.crc.refin = refin;
          for (const uint64_t poly : polynomials(held)) {
            held.crc.poly = poly;
            const std::pair merit(has_known_polynomial(held.crc), steps_down(held));
            if (4 * merit.second < 3 * width || merit <= best_merit ||
                !is_plausible(held.crc, is_expected))
              continue;
            best = held;
            best_merit = merit;
          }
        }
      }
    }
    return best;
  }

  std::optional<Verdict> check(bool is_expected) {
    const std::optional<CrcRegister> held = find_register(is_expected);
    if (!held) return std::nullopt;
    // Enough to reach each entry of a table.
    const size_t count = std::max<size_t>(3000 / (flips_.size() > 12 ? flips_.size() - 8 : 1), 60);
    runner_.allow(2 * kSlowestRun, 50'000, 0);
    for (uint64_t salt = 0; salt < count; ++salt) {
      const Inputs inputs = random_inputs(salt);
      const std::optional<uint64_t> result = answer(inputs);
      if (!result || held->remainder(*result ^ predict(inputs)) != 0) return std::nullopt;
    }
    Verdict verdict =
        tested_piece("crc", polynomial_of(held->crc), protocol_, random_inputs(0),
                     fmt::format("divided {} bytes of its arguments as {} does, on {} inputs",
                                 flips_.size(), name_by_polynomial(held->crc), count));
    verdict.irreplaceable = "it is not the CRC of one buffer";
    return verdict;
  }

 private:
  // A frame may say how long it is.
  void hold_length(size_t position, size_t length) {
    const Step& step = protocol_.steps[0];
    if (step.find(Use::kLength)) return;
    for (const Field& field : runner_.program().fields_read(*step.function, position)) {
      if (!field.is_count || field.size > 8 || field.offset > kFrameRoom - field.size) continue;
      base_.given[position][field.offset] = length;
      for (size_t at = 0; at < field.size; ++at) held_.emplace(position, field.offset + at);
    }
  }

  bool is_buffer(size_t position) const {
    return protocol_.steps[0].function->parameters[position].is_pointer();
  }
  bool holds_bits(size_t position) const { return has_bits_ && is_buffer(position); }

  // An integer that is not varied must be a length or a flag, so the data must be elsewhere.
  bool holds_no_data() const {
    const Step& step = protocol_.steps[0];
    if (flips_.size() >= kFewestInFrame) return true;
    if (step.find(Use::kLength)) {
      // It may count bits.
      std::map<size_t, size_t> bits;
      for (const Flips& byte : flips_)
        bits[byte.position] += 8 - std::ranges::count(byte.of_bit, 0);
      return std::ranges::count(bits | std::views::values, base_.data.size()) > 0;
    }
    return !step.find(Use::kConstant) || flips_.front().position != flips_.back().position;
  }

  Inputs random_inputs(uint64_t salt) const {
    Inputs inputs = base_;
    for (size_t i = 0; i < inputs.given.size(); ++i) {
      inputs.given[i] = random_bytes(inputs.given[i].size(), 16 * salt + i + 1);
      for (uint8_t& byte : inputs.given[i]) byte &= holds_bits(i) ? 1 : 0xff;
    }
    for (const auto& [position, at] : held_) inputs.given[position][at] = base_.given[position][at];
    return inputs;
  }

  std::optional<uint64_t> answer(const Inputs& inputs) const {
    const std::optional<Outcome> outcome = runner_.run(protocol_, inputs);
    if (!outcome) return std::nullopt;
    Bytes result = written_.empty() ? outcome->returned.after : Bytes();
    for (const auto& [position, at] : written_)
      result.push_back(outcome->arguments[0][position].after[at]);
    return to_number(result);
  }

  bool is_affine(uint64_t origin) const {
    const Inputs one = random_inputs(1);
    const Inputs other = random_inputs(2);
    Inputs both = one;
    for (size_t i = 0; i < both.given.size(); ++i)
      std::ranges::transform(one.given[i], other.given[i], both.given[i].begin(), std::bit_xor{});
    for (const auto& [position, at] : held_) both.given[position][at] = base_.given[position][at];
    const std::optional<uint64_t> sum = answer(both);
    return sum && sum != origin &&
           ((*sum ^ origin ^ answer(one).value_or(0) ^ answer(other).value_or(0)) & 0xff) == 0;
  }

  uint64_t predict(const Inputs& inputs) const {
    uint64_t result = origin_;
    for (const Flips& byte : flips_) {
      for (size_t bit = 0; bit < 8; ++bit)
        result ^= (inputs.given[byte.position][byte.offset] >> bit & 1) * byte.of_bit[bit];
    }
    return result;
  }

  // The remainders of an argument's bits, in the order in which they would be sent.
  std::vector<uint64_t> powers_of(size_t position, const CrcRegister& held,
                                  bool lowest_first) const {
    std::vector<uint64_t> powers;
    for (const Flips& byte : flips_) {
      for (size_t bit = 0; byte.position == position && bit < (holds_bits(position) ? 1 : 8);
           ++bit) {
        const bool is_lowest = lowest_first || holds_bits(position);
        powers.push_back(held.remainder(byte.of_bit[is_lowest ? bit : 7 - bit]));
      }
    }
    return powers;
  }

  // How many of them are x times the next. None if that fails within a byte: between two, a field
  // may be left out, or a word's bytes swapped.
  std::optional<size_t> steps_down(size_t position, const CrcRegister& held,
                                   bool lowest_first) const {
    const std::vector<uint64_t> powers = powers_of(position, held, lowest_first);
    size_t steps = 0;
    for (size_t i = 1; i < powers.size(); ++i) {
      if (powers[i - 1] == 0 || powers[i] == 0) continue;
      const bool is_next = held.times_x(powers[i]) == powers[i - 1];
      if (!is_next && (i % 8 != 0 || !held.are_whole_bytes_apart(powers[i - 1], powers[i])))
        return std::nullopt;
      steps += is_next ? 1 : 0;
    }
    return steps;
  }

  // Any power that overflows gives the polynomial.
  std::set<uint64_t> polynomials(const CrcRegister& held) const {
    std::set<uint64_t> found;
    for (size_t position = 0; position < base_.given.size(); ++position) {
      const std::vector<uint64_t> powers = powers_of(position, held, held.crc.refin);
      for (size_t i = 1; i < powers.size(); ++i) {
        if (powers[i] >> (held.crc.width - 1) != 0)
          found.insert((powers[i] << 1 ^ powers[i - 1]) & held.crc.mask());
      }
    }
    return found;
  }

  // The same for all arguments, or 0.
  size_t steps_down(const CrcRegister& held) const {
    size_t steps = 0;
    for (size_t position = 0; position < base_.given.size(); ++position) {
      std::optional<size_t> own = steps_down(position, held, held.crc.refin);
      // A running value may lie the other way round.
      if (!own && !is_buffer(position)) own = steps_down(position, held, !held.crc.refin);
      if (!own) return 0;
      steps += *own;
    }
    return steps;
  }

  // A shift register or a product in a field is a remainder too, but of a few bytes, and mostly by
  // another polynomial than a CRC's.
  bool is_plausible(const Crc& crc, bool is_expected) const {
    constexpr uint64_t kReedSolomon = 0x1d;
    if (crc.poly % 2 == 0 || crc.poly == 1) return false;
    if (is_expected) return has_known_polynomial(crc) || flips_.size() >= kFewestInFrame;
    return has_known_polynomial(crc) && crc.width >= 8 && crc.poly != kReedSolomon;
  }

  Runner& runner_;
  Protocol protocol_;
  bool has_bits_;
  Inputs base_;  // All zeros, but for what is held.
  // Bytes of the arguments, by position and offset. If none is written, the result is returned.
  std::set<std::pair<size_t, size_t>> held_;
  std::vector<std::pair<size_t, size_t>> written_;
  std::vector<Flips> flips_;
  uint64_t origin_ = 0;  // The result for `base_`.
};

}  // namespace

std::optional<Verdict> test_crc_parts(const Subject& subject) {
  constexpr size_t kMostParameters = 5;
  if (subject.function.parameters.size() > kMostParameters) return std::nullopt;
  const bool is_expected = subject.is_likely && subject.guess == "crc";
  Choices integers = {{Use::kGiven}, {Use::kLength, 8}};
  if (is_expected) append(integers, constants({8, 0, 1}));
  std::vector<Step> steps = steps_for(subject.function, {{Use::kGiven}}, integers);
  std::ranges::stable_sort(steps, {}, [](const Step& step) { return step.count(Use::kConstant); });
  subject.runner.allow(subject.is_likely ? 2'000'000 : 300'000, 50'000, 0);
  for (const Step& step : steps) {
    for (const InputForm form : kInputForms) {
      Remainder remainder(subject.runner, step, form);
      if (auto verdict = remainder.measure() ? remainder.check(is_expected) : std::nullopt)
        return verdict;
    }
  }
  return std::nullopt;
}

}  // namespace offramp::proof
