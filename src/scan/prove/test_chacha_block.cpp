// ChaCha's block function, which turns one state of sixteen words into another.

#include <fmt/core.h>

#include "scan/prove/shapes.h"
#include "scan/prove/testers.h"

namespace offramp::proof {

std::optional<Verdict> test_chacha_block(const Subject& subject) {
  constexpr unsigned kRounds = 20;
  constexpr size_t kSize = 64;
  constexpr uint64_t kStates = 8;
  subject.runner.allow(300'000, 50'000, 0);
  for (const Step& step :
       steps_for(subject.function, {{Use::kData}, {Use::kOutput}}, constants({kRounds}))) {
    if (!step.find(Use::kData) || step.arguments.size() > 3) continue;
    const Protocol protocol = {.steps = {step},
                               .result = {step.find(Use::kOutput) ? Use::kOutput : Use::kData}};
    Verdict verdict = {.algorithm = "chacha",
                       .parameters = {{"name", "ChaCha20"}, {"mode", "block"}},
                       .protocol = protocol};
    for (uint64_t salt = 0; salt < kStates; ++salt) {
      verdict.inputs = {.data = random_bytes(kSize, salt)};
      const Bytes& state = verdict.inputs.data;
      const std::optional<Bytes> answer = subject.runner.answer(protocol, verdict.inputs);
      verdict.tested = answer == chacha_block(state, kRounds);
      if (verdict.tested) continue;
      for (unsigned rounds = 1; answer && rounds < 2 * kRounds; ++rounds) {
        if (answer != chacha_block(state, rounds)) continue;
        verdict.near_miss = {fmt::format("it takes {} rounds where ChaCha20 takes 20", rounds),
                             hex(state)};
        return verdict;
      }
      break;
    }
    if (!verdict.tested) continue;
    verdict.evidence = fmt::format("{} gave the answers of ChaCha20's block function on {} inputs",
                                   describe(protocol), kStates);
    verdict.irreplaceable = "no back end offers ChaCha20's block function by itself";
    return verdict;
  }
  return std::nullopt;
}

}  // namespace offramp::proof
