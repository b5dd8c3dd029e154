// Block and stream ciphers, which take their key in the call or from a function that sets it.
//
// Every pointer but the context gets random bytes. Which of them were read and written, and how
// far, then narrows down which was the key, the IV, the data and the output.

#include <fmt/format.h>

#include <algorithm>

#include "scan/prove/cipher_check.h"
#include "scan/prove/shapes.h"
#include "scan/prove/testers.h"

namespace offramp::proof {
namespace {

// At most `most` of the integers are sizes, each a different one. The others are flags.
std::vector<Step> steps_with_sizes(const Subject& subject, const Function& function,
                                   std::initializer_list<uint64_t> sizes, size_t most) {
  constexpr ptrdiff_t kMostIntegers = 3;
  if (std::ranges::count_if(function.parameters, &Type::is_integer) > kMostIntegers) return {};
  Choices integers = constants(sizes);
  integers.insert(integers.end(), {{Use::kConstant, 0}, {Use::kConstant, 1}});
  // A flag may be a letter, such as 'e' or 'd'.
  for (const uint64_t number : std::array<uint8_t, 4>{'d', 'e', 'D', 'E'}) {
    if (std::ranges::count(subject.runner.program().code(function).compared, number) > 0)
      integers.push_back({Use::kConstant, number});
  }
  // A key or a block of DES fits in an integer.
  const ptrdiff_t addresses = std::ranges::count_if(function.parameters, &Type::is_pointer);
  if (subject.guess == "des" && addresses <= 2) integers.insert(integers.begin(), {Use::kScratch});
  Choices pointers = {{Use::kContext}, {Use::kScratch}};
  // Beside a context, an IV, an input and an output may be a position in the key stream.
  if (addresses > 4) pointers.push_back({Use::kFilled});
  std::vector<Step> steps = steps_for(function, pointers, integers);
  std::erase_if(steps, [&](const Step& step) {
    std::multiset<uint64_t> given;
    for (const Argument& argument : step.arguments) {
      if (argument.value > 1) given.insert(argument.value);
    }
    return given.size() > most || std::ranges::adjacent_find(given) != given.end();
  });
  // The likeliest have the first size, and no other.
  std::ranges::stable_sort(steps, {}, [&](const Step& step) {
    const auto is_other_size = [&](const Argument& argument) {
      return argument.value > 1 && argument.value != *sizes.begin();
    };
    return std::ranges::count_if(step.arguments, is_other_size);
  });
  return steps;
}

bool reads_a_key(const std::vector<Spot>& spots) {
  return std::ranges::any_of(spots, [](const Spot& spot) {
    const size_t size = spot.buffer->extent(kRead);
    return size > 0 && size <= 32 && size % 8 == 0 && spot.buffer->count(kRead) == size;
  });
}

// Reading far into random bytes means that they were taken for the context.
bool is_tidy(const std::vector<Spot>& spots) {
  return std::ranges::all_of(spots,
                             [](const Spot& spot) { return spot.buffer->extent(kRead) <= 64; });
}

// A key's size is in bytes, bits or words, and may come with AES's number of rounds.
std::vector<Step> setter_steps(const Subject& subject, const Function& function) {
  std::vector<Step> steps;
  for (const auto& [size, rounds] : {std::pair{4U, 10U}, {16, 10}, {8, 14}, {32, 14}, {6, 12}}) {
    for (Step& step : steps_with_sizes(subject, function, {size, rounds}, 2)) {
      const auto is_size = [](const Argument& argument) { return argument.value > 1; };
      if (std::ranges::count_if(step.arguments, is_size) == 2) steps.push_back(std::move(step));
    }
  }
  std::ranges::move(steps_with_sizes(subject, function, {16, 128, 32, 256, 24, 192, 8, 4, 10}, 1),
                    std::back_inserter(steps));
  return steps;
}

std::vector<Step> find_key_setters(const Subject& subject, const Partners& partners) {
  constexpr size_t kMostForOneFunction = 6;
  Runner runner(subject.runner.program());
  std::vector<Step> setters;
  for (const Function* function : partners.functions) {
    if (function->parameters.size() > 5) continue;
    runner.allow(1'000'000, 500'000, 0);
    std::vector<Bytes> seen;
    for (const Step& step : setter_steps(subject, *function)) {
      const Protocol protocol = {{step}};
      const uint64_t writes = runner.machine().variable_writes();
      const uint64_t memory = runner.machine().memory();
      const std::optional<Outcome> outcome =
          step.find(Use::kScratch) ? runner.run(protocol, {}) : std::nullopt;
      if (!outcome) continue;
      const std::vector<Spot> spots = scratch_spots(protocol, *outcome);
      const size_t stored = step.makes_context() ? outcome->context.count(kWritten)
                                                 : runner.machine().variable_writes() - writes;
      const auto is_output = [](const Spot& spot) {
        return spot.buffer->count(kWritten) > 0 && spot.buffer->count(kWritten) <= 64;
      };
      const bool allocates = runner.machine().memory() >= memory + 128;
      if ((stored < 32 && !(allocates && stored >= 8)) || !reads_a_key(spots) || !is_tidy(spots) ||
          std::ranges::any_of(spots, is_output) ||
          std::ranges::count(seen, outcome->context.after) > 0) {
        continue;
      }
      seen.push_back(outcome->context.after);
      setters.push_back(step);
      if (seen.size() == kMostForOneFunction) break;
    }
  }
  return setters;
}

// Gathers what one function computes with each key setter and each value of its flags.
class Search {
 public:
  explicit Search(const Subject& subject) : runner_(subject.runner) {}

  // False if the run did not look like a cipher's.
  bool probe(const Protocol& protocol) {
    const std::optional<Outcome> outcome = runner_.run(protocol, {});
    if (!outcome) return false;
    const std::vector<Spot> spots = scratch_spots(protocol, *outcome);
    const auto is_output = [&](const Spot& spot) {
      return spot.step == protocol.main && spot.buffer->count(kWritten) >= 8;
    };
    const bool answers =
        std::ranges::any_of(spots, is_output) || outcome->returned.after.size() == 8;
    if (!answers || !is_tidy(spots)) return false;
    // With only a third of its keys set, 3DES is DES. Only an IV and a counter may be left unset.
    constexpr size_t kMostUnset = 48;
    if (outcome->context.count(kRead) > kMostUnset) return true;
    if (!reads_a_key(spots)) return true;
    if (const auto match = match_cipher(runner_, protocol, *outcome)) {
      confirm(*match);
    } else if (unexplained_.size() < kMostUnexplained) {
      unexplained_.push_back(protocol);
    }
    return true;
  }

  // A damaged table spares some inputs, and a changed number of rounds can be tried.
  void look_for_near_misses() {
    constexpr uint64_t kSalts = 10;
    runner_.allow(600'000, 400'000, 0);
    for (const Protocol& protocol : unexplained_) {
      for (uint64_t salt = 0; salt < kSalts; ++salt) {
        const std::optional<Outcome> outcome =
            found() ? std::nullopt : runner_.run(protocol, {.salt = salt});
        if (!outcome) continue;
        if (const auto match = match_cipher(runner_, protocol, *outcome, salt == 0))
          confirm(*match);
      }
    }
  }

  bool found() const { return !verdicts_.empty(); }
  bool found_with(const Function& setter) const {
    return std::ranges::any_of(matches_, [&](const CipherMatch& match) {
      return match.protocol.steps[0].function == &setter;
    });
  }

  std::optional<Verdict> verdict() {
    if (!found()) return std::nullopt;
    // What is wrong in one direction, or for one size of key, is a near miss.
    const size_t first =
        std::ranges::min_element(verdicts_, {}, &Verdict::tested) - verdicts_.begin();
    Verdict verdict = verdicts_[first];
    std::vector<CipherMatch> alike;
    for (size_t i = 0; i < matches_.size(); ++i) {
      if (verdicts_[i].tested == verdict.tested &&
          matches_[i].cipher.name == matches_[first].cipher.name)
        alike.push_back(matches_[i]);
    }
    verdict.parameters = parameters_of(alike);
    if (verdict.tested) add_cipher_recipe(verdict, runner_, matches_[first]);
    verdict.variants = verdicts_;
    return verdict;
  }

 private:
  static constexpr size_t kMostUnexplained = 4;

  static Parameters parameters_of(const std::vector<CipherMatch>& matches) {
    const CipherMatch& first = matches[0];
    std::set<int64_t> key_bits;
    std::set<bool> directions;
    for (const CipherMatch& match : matches) {
      // Each byte of a DES key has a parity bit.
      key_bits.insert(match.cipher.key_size * (match.cipher.algorithm == "des" ? 7 : 8));
      directions.insert(match.cipher.decrypts);
    }
    Parameters parameters = {{"name", std::string(first.cipher.name)},
                             {"key_bits", one_or_list(key_bits)}};
    const bool both = directions.size() > 1 || first.cipher.is_symmetric();
    parameters.emplace_back("direction", both                    ? "both"
                                         : first.cipher.decrypts ? "decrypt"
                                                                 : "encrypt");
    const bool is_bare = first.cipher.mode == "ECB" && first.fixed == first.cipher.block;
    if (!first.cipher.mode.empty())
      parameters.emplace_back("mode", is_bare ? "block" : std::string(first.cipher.mode));
    return parameters;
  }

  void confirm(const CipherMatch& match) {
    const auto same = [&](const CipherMatch& known) {
      return known.cipher.key_size == match.cipher.key_size &&
             known.cipher.decrypts == match.cipher.decrypts &&
             known.protocol.steps[0].function == match.protocol.steps[0].function;
    };
    if (std::ranges::any_of(matches_, same)) return;
    // The key sizes share their tables.
    const bool new_direction = std::ranges::none_of(matches_, [&](const CipherMatch& known) {
      return known.cipher.decrypts == match.cipher.decrypts;
    });
    if (new_direction) runner_.machine().forget_entries();
    Verdict verdict = check_cipher(runner_, match);
    runner_.allow(400'000, 400'000, 0);
    // A further setter that goes wrong says nothing against the function.
    const bool is_further =
        found() && matches_[0].protocol.steps[0].function != match.protocol.steps[0].function;
    if (!verdict.tested && (!verdict.near_miss || is_further)) return;
    verdict.parameters = parameters_of({match});
    matches_.push_back(match);
    verdicts_.push_back(std::move(verdict));
  }

  Runner& runner_;
  std::vector<CipherMatch> matches_;
  std::vector<Verdict> verdicts_;
  std::vector<Protocol> unexplained_;
};

}  // namespace

std::optional<Verdict> test_cipher(const Subject& subject) {
  Runner& runner = subject.runner;
  const Function& function = subject.function;
  Search search(subject);

  runner.allow(subject.fuel(800'000), subject.fuel(400'000), 0);
  for (const Step& step :
       steps_with_sizes(subject, function, {kCipherProbeSize, 16, 32, 24, 128, 256, 192}, 2)) {
    // The key and the data need two arguments, and a context has nothing in it.
    if (std::ranges::count(step.arguments, Use::kScratch, &Argument::use) < 2 ||
        step.find(Use::kContext))
      continue;
    search.probe({{step}});
  }
  search.look_for_near_misses();
  return search.verdict();
}

std::optional<Verdict> test_keyed_cipher(const Subject& subject, Partners& partners) {
  Runner& runner = subject.runner;
  const Function& function = subject.function;
  Search search(subject);

  // The sizes are a length in bytes or blocks, and AES's numbers of rounds.
  const uint64_t blocks = kCipherProbeSize / (subject.guess == "des" ? 8 : 16);
  std::vector<Step> steps =
      steps_with_sizes(subject, function, {kCipherProbeSize, blocks, 10, 14, 12}, 2);
  std::erase_if(steps, [](const Step& step) { return !step.find(Use::kScratch); });
  if (!steps.empty() && !partners.key_setters)
    partners.key_setters = find_key_setters(subject, partners);
  const uint64_t deadline = runner.spent() + 7'000'000;
  for (const Step& setter : partners.key_setters.value_or(std::vector<Step>{})) {
    // Once the function has a verdict, other setters are run for their own sake.
    const bool is_done = search.found() ? partners.tested_setters.contains(setter.function) &&
                                              !search.found_with(*setter.function)
                                        : runner.spent() > deadline;
    if (setter.function == &function || is_done) continue;
    runner.allow(subject.fuel(1'500'000), subject.fuel(400'000), 0);
    // Both may be told the number of rounds.
    std::ranges::stable_partition(steps, [&](const Step& step) {
      return std::ranges::any_of(step.arguments, [&](const Argument& argument) {
        return argument.value > 1 && std::ranges::count(setter.arguments, argument) > 0;
      });
    });
    std::vector<Step> plausible;
    for (const Step& step : steps) {
      if (step.find(Use::kContext).has_value() != setter.makes_context()) continue;
      if (search.probe({{setter, step}, 1})) plausible.push_back(step);
    }
    if (search.found_with(*setter.function)) partners.tested_setters.insert(setter.function);
    // A setter that leaves the number of rounds unset may make the right step run on and on.
    if (!plausible.empty() && setter.makes_context() && !runner.exhausted())
      steps = std::move(plausible);
  }
  search.look_for_near_misses();
  return search.verdict();
}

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
