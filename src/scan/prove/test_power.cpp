#include <fmt/core.h>

#include <algorithm>

#include "scan/prove/reference/power.h"
#include "scan/prove/shapes.h"
#include "scan/prove/testers.h"

namespace offramp::proof {
namespace {

// How a function takes its numbers.
struct Numbers {
  size_t size = 0;         // In bytes.
  size_t significant = 0;  // The bytes that the tests fill; the rest are 0.
  bool big_endian = false;
};

// Arrays whose size is built in are given this much, with zeros at the top.
constexpr size_t kBuiltInSize = 512;
constexpr size_t kArraySize = 16;

// The modulus is odd and fills its bytes but for a sign bit, as Montgomery's method wants.
Inputs random_inputs(Numbers numbers, uint64_t salt) {
  const auto number = [&](size_t size, uint64_t which) {
    Bytes bytes = random_bytes(size, 4 * salt + which);
    bytes.back() &= 0x3f;
    bytes.resize(numbers.size);
    return bytes;
  };
  Inputs inputs = {.data = number(numbers.significant, 0),
                   .exponent = number(std::min<size_t>(numbers.significant, 1 + salt % 3), 1),
                   .modulus = number(numbers.significant, 2)};
  inputs.exponent[0] |= 2;
  inputs.modulus[0] |= 1;
  inputs.modulus[numbers.significant - 1] |= numbers.significant == numbers.size ? 0xc0 : 0x40;
  return inputs;
}

bool takes_all_operands(const Step& step) {
  return step.find(Use::kData) && step.find(Use::kExponent) && step.find(Use::kModulus);
}

std::optional<Verdict> try_numbers(Runner& runner, Step step, Numbers numbers) {
  const size_t word = numbers.big_endian ? numbers.size : 1;
  for (Argument& argument : step.arguments) argument.word = word;
  const Use result = step.find(Use::kOutput) ? Use::kOutput : Use::kReturned;
  const Protocol protocol = {.steps = {step}, .result = {result, 0, numbers.size, word}};

  constexpr size_t kMostTrials = 12;
  constexpr size_t kFewestTrials = 3;
  size_t trials = 0;
  for (; trials < kMostTrials; ++trials) {
    const Inputs inputs = random_inputs(numbers, trials);
    const auto answer = runner.answer(protocol, inputs);
    if (!answer) break;
    const Bytes expected = modular_power(inputs.data, inputs.exponent, inputs.modulus);
    if (slice(*answer, 0, numbers.significant) != slice(expected, 0, numbers.significant)) {
      return std::nullopt;
    }
    if (trials == 0) runner.allow(6'000'000, 4'000'000, 0);
  }
  if (trials < kFewestTrials) return std::nullopt;
  return Verdict{
      .algorithm = "rsa",
      .tested = true,
      .parameters = {{"name", "modular exponentiation"}},
      .evidence = fmt::format("{} gave OpenSSL's modular powers on {} inputs of {} bytes",
                              describe(protocol), trials, numbers.significant),
      .protocol = protocol,
      .inputs = random_inputs(numbers, 0),
      .irreplaceable = "its numbers have a layout of its own"};
}

}  // namespace

std::optional<Verdict> test_modular_power(const Subject& subject) {
  const Choices operands = {{Use::kData}, {Use::kExponent}, {Use::kModulus}};
  subject.runner.allow(3'000'000, 1'000'000, 0);

  // Machine integers, small enough for their products to fit.
  for (const Step& step :
       steps_for(subject.function, {{Use::kOutput}, {Use::kContext}}, operands)) {
    if (!takes_all_operands(step)) continue;
    const size_t size = subject.function.parameters[*step.find(Use::kModulus)].width / 8;
    if (size < 4) continue;
    if (auto verdict = try_numbers(subject.runner, step, {size, size / 2})) return verdict;
  }

  Choices pointers = operands;
  pointers.insert(pointers.begin(), {Use::kOutput});
  const bool has_sizes = std::ranges::any_of(subject.function.parameters, &Type::is_integer);
  // An integer counts the bytes, the limbs or the bits of each array.
  for (const uint64_t size : {kArraySize, kArraySize / 4, kArraySize / 8, kArraySize * 8}) {
    for (const Step& step : steps_for(subject.function, pointers, constants({size}))) {
      if (!takes_all_operands(step) || !step.find(Use::kOutput)) continue;
      const Numbers numbers =
          has_sizes ? Numbers{kArraySize, kArraySize} : Numbers{kBuiltInSize, 8};
      if (auto verdict = try_numbers(subject.runner, step, numbers)) return verdict;
      if (!has_sizes || size != kArraySize) continue;
      if (auto verdict = try_numbers(subject.runner, step, {size, size, true})) return verdict;
    }
    if (!has_sizes) break;
  }
  return std::nullopt;
}

}  // namespace offramp::proof
