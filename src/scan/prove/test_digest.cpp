// Whole digests and HMACs, in one call or as init, update and final.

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
  const Use use = protocol.steps.back().find(Use::kOutput) ? Use::kOutput : Use::kContext;
  const Buffer& buffer = outcome.buffer(protocol, use);
  // An HMAC's final leaves the inner digest in its context, and reads a state that was never set.
  if (buffer.extent(kWritten) < 16 || (use == Use::kContext && buffer.count(kRead) >= 16))
    return std::nullopt;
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
  std::vector<Step> steps = steps_for(subject.function,
                                      {{Use::kKey},
                                       {Use::kData},
                                       {Use::kOutput},
                                       {Use::kContext},
                                       {Use::kOutputSize},
                                       {Use::kSlice},
                                       {Use::kRange}},
                                      {{Use::kKeyLength, 8},
                                       {Use::kLength, 8},
                                       {Use::kConstant, 0},
                                       {Use::kConstant, 32},
                                       {Use::kConstant, 64},
                                       {Use::kConstant, 20},
                                       {Use::kConstant, 16}});
  std::erase_if(steps, [](const Step& step) {
    const auto has = [&](Use use) { return step.find(use) ? 1 : 0; };
    return has(Use::kData) + has(Use::kSlice) + has(Use::kRange) != 1 ||
           has(Use::kData) < has(Use::kLength) || !has_whole_key(step) ||
           (has(Use::kData) > has(Use::kLength) && step.arguments.size() > 2) ||
           (has(Use::kOutput) + has(Use::kContext) == 0 && !step.function->result.is_pointer()) ||
           has(Use::kOutputSize) > has(Use::kOutput) ||
           std::ranges::count(step.arguments, Use::kConstant, &Argument::use) > 1;
  });
  std::ranges::stable_partition(
      steps, [](const Step& step) { return step.find(Use::kLength) && !step.find(Use::kContext); });
  subject.runner.allow(500'000, 150'000, 0);
  std::optional<Verdict> near_miss;
  for (const Step& step : steps) {
    const Protocol protocol = {{step}};
    const std::optional<Outcome> outcome = subject.runner.run(protocol, probe());
    if (!outcome) continue;
    if (auto verdict = recognise(subject.runner, protocol, *outcome)) return verdict;
    if (!near_miss && step.find(Use::kLength))
      near_miss = as_near_miss(subject, protocol, *outcome);
  }
  return near_miss && near_miss->near_miss ? near_miss : std::nullopt;
}

// A start puts a digest's first state into the context or into variables, or takes a key.
std::vector<Step> find_starts(Program& program, const Partners& partners) {
  Runner runner(program);
  std::vector<Step> starts;
  std::vector<std::pair<const Function*, Bytes>> seen;
  for (const Function* function : partners.functions) {
    if (function->parameters.size() > 3) continue;
    runner.allow(200'000, 100'000, 0);
    for (const Step& step : steps_for(*function, {{Use::kContext}, {Use::kKey}},
                                      {{Use::kKeyLength, 8},
                                       {Use::kConstant, 0},
                                       {Use::kConstant, 1},
                                       {Use::kConstant, 256},
                                       {Use::kConstant, 512}})) {
      const Protocol protocol = {{step}};
      const bool has_context = step.makes_context();
      if ((!has_context && !step.arguments.empty()) || !has_whole_key(step)) continue;
      const uint64_t writes = runner.machine().variable_writes();
      const std::optional<Outcome> outcome = runner.run(protocol, probe());
      if (!outcome) continue;
      const auto begins = [&](const Digest& digest) {
        return find_written(outcome->context, slice(digest.first_state, 0, digest.word))
            .has_value();
      };
      // An update function reads a key as well, but writes fewer bytes than a padded key has.
      const bool starts_it = !has_context ? runner.machine().variable_writes() > writes
                             : is_keyed(step)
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

std::vector<Step> update_steps(const Function& function) {
  std::vector<Step> steps =
      steps_for(function, {{Use::kContext}, {Use::kData}}, {{Use::kLength, 8}, {Use::kLength, 1}});
  std::erase_if(
      steps, [](const Step& step) { return !step.find(Use::kData) || !step.find(Use::kLength); });
  return steps;
}

// A short message waits in the context.
bool buffers_probe(Runner& runner, const Protocol& begun) {
  const std::optional<Outcome> outcome = runner.run(begun, probe());
  return outcome && outcome->buffer(begun, Use::kData).count(kRead) == probe().data.size() &&
         outcome->buffer(begun, Use::kData).count(kWritten) == 0;
}

std::optional<Verdict> finish_with(Runner& runner, const Protocol& begun,
                                   const Function& function) {
  if (function.parameters.size() > 3 || &function == begun.steps[0].function ||
      std::ranges::count_if(function.parameters, &Type::is_integer) > 1) {
    return std::nullopt;
  }
  runner.allow(400'000, 150'000, 0);
  for (const Step& step : steps_for(function, {{Use::kContext}, {Use::kOutput}, {Use::kOutputSize}},
                                    constants({32, 20, 16, 64, 28, 48}))) {
    if (step.count(Use::kContext) != begun.main_step().count(Use::kContext) ||
        step.count(Use::kOutputSize) > step.count(Use::kOutput))
      continue;
    Protocol protocol = begun;
    protocol.steps.push_back(step);
    const std::optional<Outcome> outcome = runner.run(protocol, probe());
    if (auto verdict = outcome ? recognise(runner, protocol, *outcome) : std::nullopt)
      return verdict;
  }
  return std::nullopt;
}

// What comes of each function that finishes a digest after these steps.
std::vector<Verdict> finish(Runner& runner, const Protocol& begun, const Partners& partners) {
  std::vector<Verdict> verdicts;
  for (const Function* function : partners.functions) {
    if (auto verdict = finish_with(runner, begun, *function)) verdicts.push_back(*verdict);
  }
  return verdicts;
}

// Whether a callee would do in the main step's place. The function is then that update's user, and
// may well give it other data than its own.
bool calls_an_update(Runner& runner, const Verdict& verdict, const Partners& partners) {
  Protocol begun = {{verdict.protocol.steps[0], verdict.protocol.main_step()}, 1};
  const Function& caller = *begun.main_step().function;
  for (const Function* callee : runner.program().reach(caller).functions) {
    if (callee == &caller) continue;
    for (const Step& update : update_steps(*callee)) {
      runner.allow(400'000, 150'000, 0);
      begun.steps[1] = update;
      if (buffers_probe(runner, begun) &&
          std::ranges::any_of(finish(runner, begun, partners), &Verdict::tested)) {
        return true;
      }
    }
  }
  return false;
}

std::optional<Verdict> test_update(const Subject& subject, Partners& partners) {
  Runner& runner = subject.runner;
  const std::vector<Step> updates = update_steps(subject.function);
  if (updates.empty()) return std::nullopt;
  if (!partners.digest_starts) partners.digest_starts = find_starts(runner.program(), partners);

  std::vector<Verdict> found;
  size_t failures = 0;
  constexpr size_t kMostFailures = 4;
  for (const Step& start : *partners.digest_starts) {
    for (const Step& update : updates) {
      const bool fit = start.makes_context() == update.find(Use::kContext).has_value();
      if (!fit || start.function == &subject.function || failures == kMostFailures) continue;
      runner.allow(400'000, 150'000, 0);
      const Protocol begun = {{start, update}, 1};
      if (!buffers_probe(runner, begun)) continue;
      const std::vector<Verdict> verdicts = finish(runner, begun, partners);
      found.insert(found.end(), verdicts.begin(), verdicts.end());
      if (verdicts.empty()) ++failures;
      break;
    }
  }
  if (found.empty()) return std::nullopt;
  // An HMAC's update only calls its digest's, so either of them works with either start.
  const auto is_hmac = [](const Verdict& verdict) { return verdict.algorithm == "hmac"; };
  const bool prefers_hmac =
      subject.guess == "hmac" ||
      (std::ranges::any_of(found, is_hmac) && calls_an_update(runner, found[0], partners));
  const auto preference = [&](const Verdict& verdict) {
    return std::tuple(verdict.tested, is_hmac(verdict) == prefers_hmac,
                      verdict.algorithm == subject.guess, verdict.protocol.result.size,
                      verdict.protocol.result.use == Use::kOutput);
  };
  Verdict best = std::ranges::max(found, {}, preference);
  if (best.near_miss && calls_an_update(runner, best, partners)) return std::nullopt;
  best.variants = std::move(found);
  return best;
}

}  // namespace

std::optional<Verdict> test_digest(const Subject& subject, Partners& partners) {
  if (auto verdict = test_one_call(subject)) return verdict;
  return test_update(subject, partners);
}

}  // namespace offramp::proof
