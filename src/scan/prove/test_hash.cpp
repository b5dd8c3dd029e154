#include <fmt/core.h>

#include <algorithm>

#include "scan/prove/shapes.h"
#include "scan/prove/sum_check.h"
#include "scan/prove/testers.h"

namespace offramp::proof {

std::optional<Verdict> test_hash(const Sum& sum, std::string_view /*guess*/) {
  if (sum.lengths.fixed != 0 && sum.lengths.fixed < 4) return std::nullopt;
  Bytes data = sum.sample(13, 0);
  for (uint8_t& byte : data) byte = byte % 127 + 1;

  // Adler-32 and Fletcher's sums reduce their running value, so theirs must be below the modulus.
  constexpr uint64_t kSmallSeeds = 0x7f7f7f7f;
  const bool seeded = sum.seed_width != 0;
  const auto result = sum(data, 1);
  for (const Hash& hash : known_hashes()) {
    const unsigned width = hash.width != 0 ? hash.width : std::max(sum.result_width, 32U);
    const uint64_t mask = ones(width);
    // A hash of any width may be kept in 32 bits, and returned in more.
    for (const uint64_t kept : {mask, hash.width == 0 ? uint64_t(ones(32)) : mask}) {
      const auto compute = [&](const Bytes& bytes, uint64_t seed) {
        return hash.compute(bytes, seeded ? seed : hash.seed) & kept;
      };
      if (!result || (*result & mask) != compute(data, 1)) continue;
      const SumReference reference = {
          .name = std::string(hash.name),
          .compute = compute,
          .normalise = [&](uint64_t value) { return value & mask; },
          .seed = [&](uint64_t seed) { return seed & kSmallSeeds & mask; },
          .for_text = hash.for_text};
      if (!resembles(sum, reference)) continue;
      Verdict verdict = check(sum, reference, &hash);
      if (!verdict.tested && !verdict.near_miss) return std::nullopt;
      verdict.algorithm = "hash";
      verdict.parameters = {{"name", reference.name}, {"width", int64_t(std::bit_width(kept))}};
      return verdict;
    }
  }
  return std::nullopt;
}

std::optional<Verdict> test_siphash(const Subject& subject) {
  if (subject.function.parameters.size() > 5) return std::nullopt;
  subject.runner.allow(200'000, 20'000, 0);
  const Choices integers = {{Use::kLength, 8}, {Use::kConstant, 8}};
  for (const Step& step :
       steps_for(subject.function, {{Use::kData}, {Use::kKey}, {Use::kOutput}}, integers)) {
    if (!step.find(Use::kData) || !step.find(Use::kKey) || !step.find(Use::kLength)) continue;
    const Protocol protocol = {
        .steps = {step}, .result = {step.find(Use::kOutput) ? Use::kOutput : Use::kReturned, 0, 8}};
    constexpr size_t kTrials = 24;
    size_t count = 0;
    Inputs inputs;
    for (; count < kTrials; ++count) {
      inputs = {.data = random_bytes(kTrials - count, count), .key = random_bytes(16, ~count)};
      const auto answer = subject.runner.answer(protocol, inputs);
      if (!answer || *answer != siphash(inputs.key, inputs.data)) break;
    }
    if (count < kTrials) continue;
    return Verdict{.algorithm = "hash",
                   .tested = true,
                   .parameters = {{"name", "SipHash-2-4"}, {"width", int64_t{64}}},
                   .evidence = fmt::format("{} gave the answers of SipHash-2-4 on {} inputs",
                                           describe(protocol), count),
                   .protocol = protocol,
                   .inputs = inputs,
                   .irreplaceable = "no back end offers SipHash"};
  }
  return std::nullopt;
}

}  // namespace offramp::proof
