// The ways to call a checksum of more than one buffer.

#include <algorithm>

#include "scan/prove/chain.h"
#include "scan/prove/shapes.h"
#include "scan/prove/testers.h"
#include "scan/prove/weighed_sum.h"

namespace offramp::proof {
namespace {

// None, and UDP or TCP with `length` bytes, over IPv4 and over IPv6.
std::vector<Header> headers_for(uint8_t length) {
  std::vector<Header> headers = {{}};
  for (const uint8_t protocol : {17, 6}) {
    headers.push_back({{0, 0x45},
                       {2, 0},
                       {3, length + 20},
                       {4, 0},
                       {5, length},
                       {6, 0},
                       {7, 0},
                       {9, protocol},
                       {24, 0},
                       {25, length}});
    headers.push_back({{0, 0x60}, {4, 0}, {5, length}, {6, protocol}, {44, 0}, {45, length}});
  }
  return headers;
}

// Those that vary the most come first.
std::vector<Step> steps_of_parts(const Function& function) {
  constexpr size_t kMostParameters = 6;
  constexpr Argument kPastIpHeader = {Use::kConstant, 20};
  constexpr Argument kTcp = {Use::kConstant, 6};
  if (function.parameters.size() > kMostParameters) return {};
  std::vector<Step> steps = steps_for(function, {{Use::kGiven}, {Use::kChain}},
                                      {{Use::kGiven},
                                       {Use::kSeed},
                                       {Use::kLength, 8},
                                       {Use::kPieces},
                                       {Use::kConstant},
                                       kPastIpHeader,
                                       kTcp});
  std::erase_if(steps, [](const Step& step) {
    const bool has_buffer = std::ranges::any_of(step.function->parameters, &Type::is_pointer);
    const auto seed = step.find(Use::kSeed);
    // The other constants are for an offset or a protocol, so the length must be elsewhere.
    const auto is_other = [](const Argument& one) {
      return one.use == Use::kConstant && one.value != 0;
    };
    if (!step.find(Use::kLength) && std::ranges::any_of(step.arguments, is_other)) return true;
    return (seed && step.function->parameters[*seed].width < 32) ||
           step.count(Use::kConstant) > 2 || (step.find(Use::kPieces) && !step.find(Use::kChain)) ||
           (!has_buffer && (step.find(Use::kLength) || step.find(Use::kConstant)));
  });
  std::ranges::stable_sort(steps, {}, [](const Step& step) {
    return 3 * step.count(Use::kConstant) + 2 * step.count(Use::kLength) + step.count(Use::kSeed) +
           step.count(Use::kPieces) - 4 * step.count(Use::kChain);
  });
  return steps;
}

std::optional<Verdict> test_parts(const Subject& subject, const Protocol& protocol) {
  constexpr size_t kLength = 60;
  const Step& step = protocol.main_step();
  const size_t headers = std::ranges::none_of(step.function->parameters, &Type::is_pointer)
                             ? 1
                             : headers_for(0).size();
  for (size_t header = 0; header < headers && !subject.runner.exhausted(); ++header) {
    const auto parts_for = [&](size_t length) {
      return WeighedSum(subject.runner, protocol, length, headers_for(length)[header]);
    };
    WeighedSum parts = parts_for(kLength);
    if (!parts.measure()) continue;
    const bool is_checksum = parts.is_folded() || (subject.is_likely && parts.is_partial());
    if (!is_checksum || !parts.has_sound_constant() || !parts.leaves_nothing_out()) break;
    if (step.find(Use::kLength) || step.find(Use::kChain) || header != 0) {
      // A function for whole words leaves the odd byte out, and sums the four before it.
      WeighedSum longer = parts_for(kLength + 5);
      if (!longer.measure()) break;
      if (step.find(Use::kLength) && longer.bytes_summed() == parts.bytes_summed()) break;
    }
    if (!parts.takes_the_largest_words()) break;
    const std::optional<NearMiss> near_miss = parts.lost_carry();
    Verdict verdict = parts.verdict();
    verdict.tested = !near_miss;
    verdict.near_miss = near_miss;
    return verdict;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Verdict> test_checksum_parts(const Subject& subject) {
  subject.runner.allow(2'500'000, 20'000, 0);
  for (const Step& step : steps_of_parts(subject.function)) {
    for (const Protocol& protocol : with_each_link(subject.runner.program(), step)) {
      if (auto verdict = test_parts(subject, protocol)) return verdict;
    }
  }
  return std::nullopt;
}

}  // namespace offramp::proof
