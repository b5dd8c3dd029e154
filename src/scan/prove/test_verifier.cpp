// A function that only says whether a frame ends in the right CRC or Internet checksum.

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "scan/prove/crc_parameters.h"
#include "scan/prove/shapes.h"
#include "scan/prove/testers.h"

namespace offramp::proof {
namespace {

struct Trailer {
  std::string_view name;
  Parameters parameters;
  std::function<Bytes(const Bytes&)> of;
};

std::vector<Trailer> trailers(std::string_view algorithm) {
  if (algorithm == "checksum") {
    const auto checksum = [](const Bytes& data) {
      return to_bytes(ChecksumFunction{ChecksumFunction::kComplemented}(data, 0), 2);
    };
    return {{"the Internet checksum", {{"name", "Internet checksum"}}, checksum}};
  }
  std::vector<Trailer> all;
  for (const auto& [name, crc, check] : crc_catalogue()) {
    const size_t size = crc.width / 8;
    for (const size_t word : crc.width % 8 == 0 ? std::set{size_t{1}, size} : std::set<size_t>()) {
      all.push_back({name, parameters_of(crc), [crc, size, word](const Bytes& data) {
                       return swap_words(to_bytes(crc(data), size), word);
                     }});
    }
  }
  return all;
}

// The trailer may also be an argument of its own.
Inputs frame(const Protocol& protocol, const Trailer& trailer, uint64_t salt) {
  const Bytes data = random_bytes(18 + 2 * (salt % 12), salt);
  if (passes(protocol, Use::kSeed)) return {.data = data, .seed = trailer.of(data)};
  return {.data = joined(data, trailer.of(data))};
}

// It must give one answer to every sound frame, and another if any bit is flipped.
bool tells_apart(Runner& runner, const Protocol& protocol, const Trailer& trailer,
                 const std::optional<Bytes>& sound, uint64_t salt) {
  Inputs inputs = frame(protocol, trailer, salt);
  if (runner.answer(protocol, inputs) != sound) return false;
  inputs.data[salt * 5 % inputs.data.size()] ^= 1 << salt % 8;
  const std::optional<Bytes> damaged = runner.answer(protocol, inputs);
  return damaged && damaged != sound;
}

}  // namespace

std::optional<Verdict> test_verifier(const Subject& subject) {
  constexpr uint64_t kFrames = 128;
  Runner& runner = subject.runner;
  if (subject.function.parameters.size() > 3 || !subject.function.result.is_integer())
    return std::nullopt;
  for (const Step& step : steps_for(subject.function, {{Use::kData}, {Use::kContext}},
                                    {{Use::kLength, 8}, {Use::kSeed}})) {
    if (!step.find(Use::kData) || !step.find(Use::kLength)) continue;
    const Protocol protocol = {.steps = {step}, .result = {.size = 8}};
    runner.allow(kSlowestRun, 50'000, 0);
    const std::optional<Bytes> refusal = runner.answer(protocol, {.data = random_bytes(20, 1)});
    if (!refusal || refusal != runner.answer(protocol, {.data = random_bytes(20, 2)})) continue;
    for (const Trailer& trailer : trailers(subject.guess)) {
      const std::optional<Bytes> sound = runner.answer(protocol, frame(protocol, trailer, 0));
      const auto passes_on = [&](uint64_t salt) {
        return tells_apart(runner, protocol, trailer, sound, salt);
      };
      if (sound == refusal ||
          !std::ranges::all_of(std::views::iota(uint64_t{0}, kFrames), passes_on))
        continue;
      Verdict verdict =
          tested_piece(subject.guess, trailer.parameters, protocol, frame(protocol, trailer, 0),
                       fmt::format("took {} frames with {}, and none with a bit flipped", kFrames,
                                   trailer.name));
      verdict.irreplaceable = "it only says whether a frame is sound";
      return verdict;
    }
  }
  return std::nullopt;
}

}  // namespace offramp::proof
