#include <fmt/core.h>

#include <algorithm>

#include "scan/prove/shapes.h"
#include "scan/prove/sum_check.h"
#include "scan/prove/symbolic/checksum_algebra.h"
#include "scan/prove/testers.h"

namespace offramp::proof {
namespace {

constexpr std::array<uint64_t, 4> kUnitWeights = {1, 256, kChecksumModulus - 1,
                                                  kChecksumModulus - 256};

uint64_t difference_of(uint64_t after, uint64_t before) {
  return (after % kChecksumModulus + kChecksumModulus - before % kChecksumModulus) %
         kChecksumModulus;
}

SumReference reference_for(const ChecksumFunction& function) {
  constexpr std::array kNames = {"the Internet checksum", "the one's-complement sum",
                                 "a partial one's-complement sum"};
  // One's complement has two zeros. Giving the other one, as UDP does, costs only the proof.
  const auto one_zero = [](uint64_t sum) { return sum == 0xffff ? 0 : sum; };
  return {
      .name = kNames[function.form],
      .compute = [=](const Bytes& data, uint64_t seed) { return one_zero(function(data, seed)); },
      .normalise = [=](uint64_t result) { return one_zero(function.normalise(result)); },
      .seed = [](uint64_t number) { return number & kHighestChecksumSeed >> 1; },
      .longest = kLongestChecksummed};
}

Parameters parameters_of(const ChecksumFunction& function) {
  constexpr std::array kForms = {"complemented", "folded", "partial"};
  return {{"name", "Internet checksum"},
          {"form", kForms[function.form]},
          {"words", function.big_endian ? "big-endian" : "little-endian"}};
}

// Whether raising a byte by one moves the result as it would move a sum of 16-bit words.
bool moves_like_a_sum(const Sum& sum, uint64_t salt) {
  Bytes data = sum.sample(20, salt);
  const size_t at = salt * 7 % data.size();
  data[at] = 64;
  const auto before = sum(data);
  ++data[at];
  const auto after = sum(data);
  return !before || !after || std::ranges::count(kUnitWeights, difference_of(*after, *before)) > 0;
}

// RFC 1624 and folding: the result is a signed sum of the arguments, and fits 16 bits.
class Update {
 public:
  explicit Update(const Subject& subject) : subject_(subject) {}

  std::optional<uint64_t> operator()(const std::vector<uint64_t>& values) {
    Step step = {&subject_.function, {}};
    for (const uint64_t value : values) step.arguments.push_back({Use::kConstant, value});
    const auto answer = subject_.runner.answer({.steps = {step}, .result = {.size = 8}}, {});
    return answer ? std::optional(to_number(*answer)) : std::nullopt;
  }

  std::vector<uint64_t> random_values(uint64_t salt) const {
    std::vector<uint64_t> values;
    for (const Type type : subject_.function.parameters) {
      values.push_back(to_number(random_bytes(8, 8 * salt + values.size())) & ones(type.width));
    }
    return values;
  }

 private:
  const Subject& subject_;
};

}  // namespace

std::optional<Verdict> test_checksum(const Sum& sum, std::string_view guess) {
  const bool too_short = sum.lengths.fixed != 0 && sum.lengths.fixed < 4;
  if (sum.result_width < 16 || too_short || !moves_like_a_sum(sum, 0)) return std::nullopt;
  for (const auto form :
       {ChecksumFunction::kComplemented, ChecksumFunction::kFolded, ChecksumFunction::kPartial}) {
    // Adding up words is common enough, so a sum that is never folded needs the guess's word too.
    if (form == ChecksumFunction::kPartial && (guess != "checksum" || sum.result_width == 16))
      break;
    for (const unsigned options : {0, 1, 2, 3}) {
      if (sum.seed_width == 0 && options >= 2) break;
      const ChecksumFunction function = {form, options % 2 == 1,
                                         sum.seed_width == 0 ? 0U
                                         : options < 2       ? 1U
                                                             : 256U};
      SumReference reference = reference_for(function);
      // Only long data tells a folded sum from one that is cut to 16 bits, or not folded at all.
      const auto agrees_on_long = [&](uint64_t salt) {
        const Bytes data = sum.sample(40, salt);
        const auto result = sum(data);
        return result && function.normalise(*result) == function(data, 0);
      };
      if (!agrees_on_long(1) || !agrees_on_long(2) || !resembles(sum, reference)) continue;

      const std::unique_ptr<Algebra> algebra = checksum_algebra(function);
      reference.algebra = algebra.get();
      Verdict verdict = check(sum, reference, function);
      if (!verdict.tested && !verdict.near_miss) return std::nullopt;
      verdict.algorithm = "checksum";
      verdict.parameters = parameters_of(function);
      verdict.recipe.reset();
      verdict.irreplaceable =
          "a card computes the Internet checksum as it sends a packet, not on request";
      return verdict;
    }
  }
  return std::nullopt;
}

bool is_surely_no_checksum(const Sum& sum) {
  constexpr std::array<uint64_t, 6> kSalts = {1, 2, 3, 4, 5, 6};
  return sum.result_width >= 16 &&
         std::ranges::none_of(kSalts, [&](uint64_t salt) { return moves_like_a_sum(sum, salt); });
}

std::optional<Verdict> test_checksum_update(const Subject& subject) {
  const Function& function = subject.function;
  const auto is_word = [](Type type) { return type.is_integer() && type.width >= 16; };
  if (function.parameters.empty() || !is_word(function.result) ||
      !std::ranges::all_of(function.parameters, is_word)) {
    return std::nullopt;
  }
  Update update(subject);
  const std::vector<uint64_t> origin = update.random_values(0);
  const auto at_origin = update(origin);
  std::vector<uint64_t> weights;
  for (size_t i = 0; at_origin && i < origin.size(); ++i) {
    std::vector<uint64_t> moved = origin;
    ++moved[i];
    weights.push_back(difference_of(update(moved).value_or(*at_origin), *at_origin));
    if (std::ranges::count(kUnitWeights, weights.back()) == 0) return std::nullopt;
  }
  constexpr uint64_t kTrials = 200;
  bool carried = false;
  for (uint64_t salt = 0; salt < kTrials; ++salt) {
    const std::vector<uint64_t> values = update.random_values(salt);
    const auto result = update(values);
    if (!at_origin || !result || *result > 0xffff) return std::nullopt;
    uint64_t expected = 0;
    for (size_t i = 0; i < values.size(); ++i)
      expected += values[i] % kChecksumModulus * weights[i];
    if (difference_of(*result, expected) != 0) return std::nullopt;
    carried |= values.size() > 1 || values[0] > 0xffff;
  }
  if (!carried) return std::nullopt;
  return Verdict{.algorithm = "checksum",
                 .tested = true,
                 .parameters = {{"name", "Internet checksum"}, {"form", "incremental"}},
                 .evidence = fmt::format(
                     "it gave the one's-complement sum of its arguments on {} inputs", kTrials),
                 .irreplaceable = "it takes a few words, not a buffer"};
}

}  // namespace offramp::proof
