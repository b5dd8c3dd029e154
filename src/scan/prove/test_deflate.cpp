#include <fmt/core.h>

#include <algorithm>

#include "scan/prove/reference/deflate.h"
#include "scan/prove/shapes.h"
#include "scan/prove/testers.h"

namespace offramp::proof {
namespace {

// zlib packs the first with fixed codes, the second with codes of its own, and stores the third.
const std::vector<Bytes>& messages() {
  static const std::vector<Bytes> kMessages = [] {
    std::vector<Bytes> all = {random_bytes(40, 1), random_bytes(600, 2), random_bytes(100, 3)};
    for (size_t i = 10; i < all[0].size(); ++i) all[0][i] = all[0][i - 10];
    for (uint8_t& byte : all[1]) byte = 'a' + byte % 5;
    return all;
  }();
  return kMessages;
}

const Bytes& packed(size_t message, size_t framing) {
  static const std::vector<Bytes> kPacked = [] {
    std::vector<Bytes> all;
    for (const Bytes& data : messages()) {
      for (const Framing each : kFramings) all.push_back(deflate(data, each));
    }
    return all;
  }();
  return kPacked[message * kFramings.size() + framing];
}

// A way to call the function, as a compressor or as a decompressor.
struct Attempt {
  Runner& runner;
  Protocol protocol;
  bool compresses = false;

  Inputs inputs(size_t message, size_t framing) const {
    return {.data = compresses ? messages()[message] : packed(message, framing)};
  }

  bool passes(const Bytes& output, size_t message, size_t framing) const {
    const Bytes& data = messages()[message];
    return compresses ? inflates_to(output, data, kFramings[framing])
                      : slice(output, 0, data.size()) == data;
  }

  std::optional<size_t> find_framing() const {
    std::optional<Bytes> output;
    for (size_t framing = 0; framing < kFramings.size(); ++framing) {
      if (framing == 0 || !compresses) output = runner.answer(protocol, inputs(0, framing));
      if (output && to_number(*output) != 0 && passes(*output, 0, framing)) return framing;
    }
    return std::nullopt;
  }

  bool passes_all(size_t framing) const {
    runner.allow(8'000'000, 4'000'000, 0);
    for (size_t message = 1; message < messages().size(); ++message) {
      const auto output = runner.answer(protocol, inputs(message, framing));
      if (!output || !passes(*output, message, framing)) return false;
    }
    return true;
  }
};

std::vector<Step> likely_steps(const Function& function) {
  constexpr size_t kMostParameters = 7;
  constexpr uint64_t kLevel = 6;
  if (function.parameters.size() > kMostParameters) return {};
  std::vector<Step> steps = steps_for(
      function,
      {{Use::kOutput}, {Use::kOutputSize}, {Use::kData}, {Use::kDataSize}, {Use::kContext}},
      {{Use::kLength, 8}, {Use::kCapacity}, {Use::kConstant, kLevel}});
  // A size follows its buffer.
  std::erase_if(steps, [](const Step& step) {
    const auto data = step.find(Use::kData);
    const auto output = step.find(Use::kOutput);
    if (!data || !output) return true;
    const auto misplaced = [&](Use size, size_t buffer) {
      return step.find(size).value_or(buffer + 1) != buffer + 1;
    };
    return (!step.find(Use::kLength) && !step.find(Use::kDataSize)) ||
           misplaced(Use::kLength, *data) || misplaced(Use::kDataSize, *data) ||
           misplaced(Use::kOutputSize, *output) || misplaced(Use::kCapacity, *output);
  });
  return steps;
}

}  // namespace

std::optional<Verdict> test_deflate(const Subject& subject) {
  subject.runner.allow(1'000'000, 500'000, 0);
  for (const Step& step : likely_steps(subject.function)) {
    for (const bool compresses : {true, false}) {
      const Attempt attempt = {
          subject.runner, {.steps = {step}, .result = {Use::kOutput, 0, kScratchSize}}, compresses};
      const std::optional<size_t> framing = attempt.find_framing();
      if (!framing || !attempt.passes_all(*framing)) continue;
      return Verdict{.algorithm = "compression",
                     .tested = true,
                     .parameters = {{"name", "deflate"},
                                    {"direction", compresses ? "compress" : "decompress"},
                                    {"framing", std::string(kFramings[*framing].name)}},
                     .evidence = fmt::format("{} agreed with zlib on {} messages",
                                             describe(attempt.protocol), messages().size()),
                     .protocol = attempt.protocol,
                     .inputs = attempt.inputs(0, *framing),
                     .irreplaceable = compresses ? "another compressor would give other bytes"
                                                 : "how it answers a damaged stream is not known"};
    }
  }
  return std::nullopt;
}

}  // namespace offramp::proof
