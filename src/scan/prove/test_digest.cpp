// Whole digests and HMACs, in one call or as init, update and final.

#include <fmt/core.h>

#include <algorithm>

#include "scan/prove/digest_check.h"
#include "scan/prove/shapes.h"
#include "scan/prove/testers.h"

namespace offramp::proof {
namespace {

const Inputs& probe() {
  static const Inputs kProbe = {.data = random_bytes(23, 1), .key = random_bytes(13, 2)};
  return kProbe;
}

const Bytes& answer_to_probe(const Digest& digest, bool keyed) {
  const auto answers = [](DigestFunction::Form form) {
    std::vector<Bytes> all;
    for (const Digest& each : known_digests())
      all.push_back(expected_digest({&each, form}, probe()));
    return all;
  };
  static const std::vector<Bytes> kPlain = answers(DigestFunction::kWhole);
  static const std::vector<Bytes> kKeyed = answers(DigestFunction::kHmac);
  return (keyed ? kKeyed : kPlain)[&digest - known_digests().data()];
}

bool is_keyed(const Step& step) { return step.find(Use::kKey).has_value(); }
bool has_whole_key(const Step& step) {
  return is_keyed(step) == step.find(Use::kKeyLength).has_value();
}

bool reads_all(const Outcome& outcome, const Protocol& protocol, Use use, const Bytes& input) {
  return outcome.buffer(protocol, use).count(kRead) >= input.size();
}

// Looks for a digest of the probe in what a protocol leaves behind, and checks any that it finds.
std::optional<Verdict> recognise(Runner& runner, Protocol protocol, const Outcome& outcome) {
  const bool keyed = is_keyed(protocol.steps[0]);
  for (const Use use : {Use::kOutput, Use::kContext}) {
    const Buffer& buffer = outcome.buffer(protocol, use);
    if (buffer.extent(kWritten) < 16) continue;
    for (const Digest& digest : known_digests()) {
      for (const size_t word : {size_t{1}, digest.word}) {
        const auto offset = find_written(buffer, swap_words(answer_to_probe(digest, keyed), word));
        if (!offset) continue;
        protocol.result = {use, *offset, digest.size, word};
        Verdict verdict = check_digest(
            runner, protocol, {&digest, keyed ? DigestFunction::kHmac : DigestFunction::kWhole}, 0);
        if (verdict.tested || verdict.near_miss) return verdict;
      }
    }
  }
  return std::nullopt;
}

// A function that holds a digest's rounds, and turns a message into as many bytes, but other ones.
std::optional<Verdict> as_near_miss(const Subject& subject, Protocol protocol,
                                    const Outcome& outcome) {
  if (protocol.steps[0].arguments.size() != 3 || !protocol.steps[0].find(Use::kOutput) ||
      !reads_all(outcome, protocol, Use::kData, probe().data)) {
    return std::nullopt;
  }
  Reach reach = subject.runner.program().reach(subject.function);
  // With helpers of any size, it may well be a sound construction on top of the digest.
  const auto is_large = [&](const Function* one) {
    return subject.runner.program().code(*one).instructions.size() > 60;
  };
  if (std::any_of(reach.functions.begin() + 1, reach.functions.end(), is_large))
    return std::nullopt;
  for (const Digest& digest : known_digests()) {
    if (outcome.buffer(protocol, Use::kOutput).count(kWritten) != digest.size ||
        !has_round_constants(subject.runner.program(), reach, digest.algorithm)) {
      continue;
    }
    protocol.result = {Use::kOutput, 0, digest.size};
    return check_digest(subject.runner, protocol, {&digest}, 0);
  }
  return std::nullopt;
}

std::optional<Verdict> test_one_call(const Subject& subject) {
  constexpr size_t kMostParameters = 7;
  if (subject.function.parameters.size() > kMostParameters) return std::nullopt;
  std::vector<Step> steps = steps_for(
      subject.function,
      {{Use::kKey},
       {Use::kData},
       {Use::kOutput},
       {Use::kContext},
       {Use::kOutputSize},
       {Use::kSlice},
       {Use::kRange}},
      {{Use::kKeyLength, 8}, {Use::kLength, 8}, {Use::kConstant, 0}, {Use::kConstant, 32}});
  std::erase_if(steps, [](const Step& step) {
    const auto has = [&](Use use) { return step.find(use) ? 1 : 0; };
    return has(Use::kData) + has(Use::kSlice) + has(Use::kRange) != 1 ||
           has(Use::kData) != has(Use::kLength) || !has_whole_key(step) ||
           has(Use::kOutput) + has(Use::kContext) == 0 ||
           has(Use::kOutputSize) > has(Use::kOutput) ||
           std::ranges::count(step.arguments, Use::kConstant, &Argument::use) > 1;
  });
  std::ranges::stable_partition(
      steps, [](const Step& step) { return step.find(Use::kData) && !step.find(Use::kContext); });
  subject.runner.allow(500'000, 150'000, 0);
  std::optional<Verdict> near_miss;
  for (const Step& step : steps) {
    const Protocol protocol = {{step}};
    const std::optional<Outcome> outcome = subject.runner.run(protocol, probe());
    if (!outcome) continue;
    if (auto verdict = recognise(subject.runner, protocol, *outcome)) return verdict;
    if (!near_miss && step.find(Use::kData)) near_miss = as_near_miss(subject, protocol, *outcome);
  }
  return near_miss && near_miss->near_miss ? near_miss : std::nullopt;
}

// A start puts a digest's first state into the context, or takes a key.
std::vector<Step> find_starts(Runner& runner, const Partners& partners) {
  std::vector<Step> starts;
  std::vector<std::pair<const Function*, Bytes>> seen;
  for (const Function* function : partners.functions) {
    if (function->parameters.size() > 3) continue;
    runner.allow(200'000, 100'000, 0);
    for (const Step& step :
         steps_for(*function, {{Use::kContext}, {Use::kKey}},
                   {{Use::kKeyLength, 8}, {Use::kConstant, 0}, {Use::kConstant, 1}})) {
      const Protocol protocol = {{step}};
      if (!step.find(Use::kContext) || !has_whole_key(step)) continue;
      const std::optional<Outcome> outcome = runner.run(protocol, probe());
      if (!outcome) continue;
      const auto begins = [&](const Digest& digest) {
        return find_written(outcome->context, slice(digest.first_state, 0, digest.word))
            .has_value();
      };
      // An update function reads a key as well, but writes fewer bytes than a padded key has.
      const bool starts_it = is_keyed(step)
                                 ? reads_all(*outcome, protocol, Use::kKey, probe().key) &&
                                       outcome->context.count(kWritten) >= 64
                                 : std::ranges::any_of(known_digests(), begins);
      const std::pair result(function, outcome->context.after);
      if (!starts_it || std::ranges::count(seen, result) > 0) continue;
      seen.push_back(result);
      starts.push_back(step);
    }
  }
  // A final that resets the context looks like a start, but does far more.
  std::ranges::stable_sort(starts, {}, [&](const Step& step) {
    return runner.program().reach(*step.function).functions.size();
  });
  return starts;
}

std::optional<Verdict> finish(Runner& runner, const Protocol& begun, const Partners& partners) {
  const Choices sizes = constants({32, 20, 16, 64, 28, 48});
  // One that only pads leaves the digest in the context, so those with an output go first.
  std::vector<const Function*> functions = partners.functions;
  std::ranges::stable_partition(functions,
                                [](const Function* one) { return one->parameters.size() > 1; });
  for (const Function* function : functions) {
    if (function->parameters.size() > 3 || function == begun.steps[0].function ||
        std::ranges::count_if(function->parameters, &Type::is_integer) > 1) {
      continue;
    }
    for (const Step& step :
         steps_for(*function, {{Use::kContext}, {Use::kOutput}, {Use::kOutputSize}}, sizes)) {
      if (!step.find(Use::kContext) || (step.find(Use::kOutputSize) && !step.find(Use::kOutput)))
        continue;
      Protocol protocol = begun;
      protocol.steps.push_back(step);
      const std::optional<Outcome> outcome = runner.run(protocol, probe());
      if (!outcome ||
          (step.find(Use::kOutput) && outcome->buffer(protocol, Use::kOutput).count(kWritten) == 0))
        continue;
      if (auto verdict = recognise(runner, protocol, *outcome)) return verdict;
    }
  }
  return std::nullopt;
}

std::optional<Verdict> test_update(const Subject& subject, Partners& partners) {
  Runner& runner = subject.runner;
  std::vector<Step> updates = steps_for(subject.function, {{Use::kContext}, {Use::kData}},
                                        {{Use::kLength, 8}, {Use::kLength, 1}});
  std::erase_if(updates, [](const Step& step) { return step.arguments.size() != 3; });
  if (updates.empty()) return std::nullopt;
  if (!partners.digest_starts) partners.digest_starts = find_starts(runner, partners);

  std::vector<Verdict> found;
  size_t failures = 0;
  constexpr size_t kMostFailures = 4;
  for (const Step& start : *partners.digest_starts) {
    for (const Step& update : updates) {
      if (start.function == &subject.function || failures == kMostFailures) continue;
      runner.allow(400'000, 150'000, 0);
      const Protocol begun = {{start, update}, 1};
      const std::optional<Outcome> outcome = runner.run(begun, probe());
      // A short message waits in the context.
      if (!outcome || outcome->buffer(begun, Use::kData).count(kRead) != probe().data.size() ||
          outcome->buffer(begun, Use::kData).count(kWritten) > 0) {
        continue;
      }
      std::optional<Verdict> verdict = finish(runner, begun, partners);
      if (verdict) found.push_back(std::move(*verdict));
      if (!verdict) ++failures;
      break;
    }
  }
  if (found.empty()) return std::nullopt;
  const auto preference = [&](const Verdict& verdict) {
    return std::tuple(verdict.tested, (verdict.algorithm == "hmac") == (subject.guess == "hmac"),
                      verdict.protocol.result.size);
  };
  Verdict best = std::ranges::max(found, {}, preference);
  best.variants = std::move(found);
  return best;
}

}  // namespace

std::optional<Verdict> test_digest(const Subject& subject, Partners& partners) {
  if (auto verdict = test_one_call(subject)) return verdict;
  return test_update(subject, partners);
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
