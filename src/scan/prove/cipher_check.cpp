#include "scan/prove/cipher_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "scan/prove/shapes.h"

namespace offramp::proof {
namespace {

constexpr uint64_t kCostOfReference = 400;
constexpr unsigned kMostRounds = 24;

// Where a run may have had its inputs. An absent IV or data is all zeros.
struct Wiring {
  Spot key;
  std::optional<Spot> iv;
  std::optional<Spot> data;
  std::optional<Spot> output;  // Absent if it is returned.
  size_t size = 0;
  size_t key_word = 1;
  size_t word = 1;
};

bool was_read(const Spot& spot, size_t size) {
  return spot.buffer->extent(kRead) == size && spot.buffer->count(kRead) == size;
}

std::vector<Wiring> wirings(const Protocol& probe, const Outcome& outcome, const Cipher& cipher) {
  const std::vector<Spot> spots = scratch_spots(probe, outcome);
  const auto read = [&](size_t size, bool or_absent) {
    std::vector<std::optional<Spot>> found;
    std::ranges::copy_if(spots, std::back_inserter(found),
                         [&](const Spot& spot) { return size != 0 && was_read(spot, size); });
    if (or_absent) found.emplace_back();
    return found;
  };
  std::vector<Wiring> found;
  const auto add_inputs = [&](const Spot& key, std::optional<Spot> output, size_t size) {
    for (const auto& data : read(size, cipher.is_symmetric())) {
      for (const auto& iv : read(cipher.iv_size, true)) {
        if (key == data || key == iv || (data && (data == iv || data->step != probe.main)))
          continue;
        if (key == output || (iv && iv == output)) continue;
        // One block under an IV of zeros tells no mode from another.
        if (!iv && size == cipher.block && cipher.mode != "ECB" && !cipher.mode.empty()) continue;
        found.push_back({key, iv, data, output, size});
        if (size != cipher.block || cipher.mode != "ECB") continue;
        for (const auto& [key_word, word] : {std::pair{4, 4}, {1, 4}, {8, 8}, {1, 8}}) {
          found.push_back({key, iv, data, output, size, size_t(key_word), size_t(word)});
        }
      }
    }
  };
  for (const auto& key : read(cipher.key_size, false)) {
    for (const Spot& output : spots) {
      const size_t written = output.step == probe.main ? output.buffer->extent(kWritten) : 0;
      if (written == cipher.block) add_inputs(*key, output, written);
      // Padding may add a block.
      if (written >= kCipherProbeSize && written != cipher.block)
        add_inputs(*key, output, kCipherProbeSize);
    }
    if (outcome.returned.after.size() == cipher.block) add_inputs(*key, std::nullopt, cipher.block);
  }
  return found;
}

Bytes bytes_at(const std::optional<Spot>& spot, size_t size, size_t word = 1) {
  return spot ? swap_words(slice(spot->buffer->before, 0, size), word) : Bytes(size);
}

// The number of rounds with which a cipher turns `data` into `output`, or 0.
unsigned rounds_that_give(const Cipher& cipher, const Inputs& inputs, const Bytes& output) {
  const Bytes in = slice(inputs.data, 0, cipher.block);
  const Bytes out = slice(output, 0, cipher.block);
  const auto encrypt = cipher.name == "AES" ? aes_with_rounds : des_with_rounds;
  for (unsigned rounds = 1; rounds <= kMostRounds; ++rounds) {
    if (cipher.mode == "ECB" && cipher.name != "3DES") {
      if (encrypt(inputs.key, cipher.decrypts ? out : in, rounds) == (cipher.decrypts ? in : out))
        return rounds;
    } else if (cipher.algorithm == "chacha") {
      Bytes stream =
          slice(chacha_with_rounds(inputs.key, chacha_iv(cipher, inputs.iv), rounds), 0, in.size());
      std::ranges::transform(stream, in, stream.begin(), std::bit_xor{});
      if (stream == out) return rounds;
    }
  }
  return 0;
}

CipherMatch wire(const Cipher& cipher, Protocol protocol, const Wiring& wiring) {
  if (wiring.output) wiring.output->in(protocol) = {Use::kOutput};
  wiring.key.in(protocol) = {Use::kKey, 0, wiring.key_word};
  if (wiring.iv) wiring.iv->in(protocol) = {Use::kIv};
  if (wiring.data) wiring.data->in(protocol) = {Use::kData, 0, wiring.word};
  const Use result = !wiring.output                 ? Use::kReturned
                     : wiring.output == wiring.data ? Use::kData
                                                    : Use::kOutput;
  protocol.result = {result, 0, 0, wiring.word};
  const bool counted =
      wiring.size == kCipherProbeSize &&
      make_length(protocol.steps[protocol.main], Use::kLength, wiring.size, cipher.block);
  return {cipher, std::move(protocol), counted ? 0 : wiring.size};
}

bool passes(const Protocol& protocol, Use use) {
  return std::ranges::count(protocol.planted, use, &Place::use) > 0 ||
         std::ranges::any_of(protocol.steps,
                             [&](const Step& step) { return step.find(use).has_value(); });
}

// The first has the key and block of FIPS 197's example, and the second a counter that carries.
Inputs trial(const CipherMatch& match, uint64_t number, std::optional<uint8_t> filler = {}) {
  const Cipher& cipher = match.cipher;
  const size_t uneven = cipher.mode.empty() ? 7 * number % 64 : 0;
  const size_t size = match.fixed != 0 ? match.fixed : cipher.block * (1 + number % 3) + uneven;
  Inputs inputs = {.data = random_bytes(size, 3 * number),
                   .key = random_bytes(cipher.key_size, 3 * number + 1),
                   .iv = random_bytes(cipher.iv_size, 3 * number + 2),
                   .salt = number};
  if (number == 0) {
    std::iota(inputs.key.begin(), inputs.key.end(), 0);
    for (size_t i = 0; i < size; ++i) inputs.data[i] = 0x11 * i;
  }
  if (number == 1 && cipher.mode == "CTR") std::fill_n(inputs.iv.rbegin(), 3, 0xff);
  if (filler) {
    std::ranges::fill(inputs.data, *filler);
    if (!cipher.mode.empty()) std::fill_n(inputs.iv.begin(), inputs.iv.size() / 2, *filler);
  }
  if (!passes(match.protocol, Use::kIv)) std::ranges::fill(inputs.iv, 0);
  if (!passes(match.protocol, Use::kData)) std::ranges::fill(inputs.data, 0);
  if (cipher.algorithm == "aes")
    inputs.schedule = aes_schedule(inputs.key, 6 + cipher.key_size / 4);
  return inputs;
}

// The same call, with the standard key schedule and the IV put where the first step puts them.
std::optional<Protocol> without_setter(Runner& runner, const CipherMatch& match,
                                       const Inputs& inputs) {
  const auto prepared = runner.run({{match.protocol.steps[0]}}, inputs);
  if (!prepared || inputs.schedule.empty()) return std::nullopt;
  Protocol alone = {.steps = {match.protocol.main_step()}, .result = match.protocol.result};
  for (const size_t word : {1, 4}) {
    const auto offset = find_written(prepared->context, swap_words(inputs.schedule, word));
    if (offset) alone.planted.push_back({Use::kSchedule, *offset, inputs.schedule.size(), word});
  }
  if (alone.planted.empty() || !alone.steps[0].find(Use::kContext)) return std::nullopt;
  if (match.protocol.steps[0].find(Use::kIv)) {
    const auto offset = find_written(prepared->context, inputs.iv);
    if (!offset) return std::nullopt;
    alone.planted.push_back({Use::kIv, *offset, inputs.iv.size()});
  }
  return alone;
}

// Whether a next call, with the IV that this one leaves, would carry on where it stopped.
bool chains(Runner& runner, const CipherMatch& match, Inputs inputs) {
  const auto outcome = runner.run(match.protocol, inputs);
  if (!outcome || !passes(match.protocol, Use::kIv) || match.cipher.mode.empty()) return false;
  const auto planted = std::ranges::find(match.protocol.planted, Use::kIv, &Place::use);
  const bool in_context = planted != match.protocol.planted.end();
  const Bytes left =
      slice(outcome->buffer(match.protocol, in_context ? Use::kContext : Use::kIv).after,
            in_context ? planted->offset : 0, inputs.iv.size());
  const size_t size = inputs.data.size();
  const Bytes more(match.cipher.block);
  inputs.data.resize(size + more.size());
  return slice(match.cipher(inputs.key, inputs.iv, inputs.data), size, more.size()) ==
         match.cipher(inputs.key, left, more);
}

// Whether the first step has made the whole key stream, and the main one is a mere XOR.
bool only_xors(Runner& runner, const CipherMatch& match) {
  if (match.protocol.main == 0) return false;
  const Inputs inputs = trial(match, 2);
  Bytes stream = match.cipher(inputs.key, inputs.iv, inputs.data);
  std::ranges::transform(stream, inputs.data, stream.begin(), std::bit_xor{});
  const std::optional<Outcome> begun = runner.run({{match.protocol.steps[0]}}, inputs);
  return !begun || find_written(begun->context, slice(stream, stream.size() - 8, 8));
}

// A probe's size may have gone to a flag, which callers would give a 1.
void simplify_flags(Runner& runner, CipherMatch& match) {
  const Inputs inputs = trial(match, 2);
  for (Argument& argument : match.protocol.steps[match.protocol.main].arguments) {
    if (argument.use != Use::kConstant || argument.value <= 1 || argument.value > kCipherProbeSize)
      continue;
    const uint64_t size = std::exchange(argument.value, 1);
    if (runner.answer(match.protocol, inputs) != match.cipher(inputs.key, inputs.iv, inputs.data))
      argument.value = size;
  }
}

NearMiss near_miss_of(const CipherMatch& match, const Inputs& inputs, const Bytes& answer,
                      const Bytes& expected) {
  std::string reason =
      match.rounds == 0 ? "" : fmt::format("it takes {} rounds, so ", match.rounds);
  reason += fmt::format("it gives {} where {} gives {}, with the key {}", hex(answer),
                        match.cipher.name, hex(expected), hex(inputs.key));
  if (!inputs.iv.empty()) reason += " and the IV " + hex(inputs.iv);
  return {reason, hex(inputs.data)};
}

}  // namespace

std::optional<CipherMatch> match_cipher(Runner& runner, const Protocol& probe,
                                        const Outcome& outcome, bool other_rounds) {
  for (const Cipher& cipher : known_ciphers()) {
    for (const Wiring& wiring : wirings(probe, outcome, cipher)) {
      const Inputs inputs = {.data = bytes_at(wiring.data, wiring.size, wiring.word),
                             .key = bytes_at(wiring.key, cipher.key_size, wiring.key_word),
                             .iv = bytes_at(wiring.iv, cipher.iv_size)};
      const Buffer& written = wiring.output ? *wiring.output->buffer : outcome.returned;
      const Bytes output = swap_words(slice(written.after, 0, wiring.size), wiring.word);
      runner.charge(kCostOfReference);
      const unsigned rounds = other_rounds ? rounds_that_give(cipher, inputs, output) : 0;
      if (other_rounds ? rounds == 0 : cipher(inputs.key, inputs.iv, inputs.data) != output)
        continue;
      // A function that is told how many rounds to take is not to blame for their number.
      const auto is_told = [&](const Step& step) {
        return std::ranges::count(step.arguments, Argument{Use::kConstant, rounds}) > 0;
      };
      // Nor is one that reads a number which no step has put into its context.
      const bool reads_unset = !cipher.mode.empty() && outcome.context.count(kRead) > 0;
      if (other_rounds && (reads_unset || std::ranges::any_of(probe.steps, is_told))) continue;
      CipherMatch match = wire(cipher, probe, wiring);
      match.rounds = rounds;
      runner.allow(kSlowestRun, kSlowestRun, 0);
      if (only_xors(runner, match)) return std::nullopt;
      simplify_flags(runner, match);
      return match;
    }
  }
  return std::nullopt;
}

Verdict check_cipher(Runner& runner, const CipherMatch& match) {
  const Cipher& cipher = match.cipher;
  Verdict verdict = {.algorithm = std::string(cipher.algorithm), .protocol = match.protocol};
  size_t count = 0;
  // False if the function does not finish, or is wrong.
  const auto agrees = [&](const Inputs& inputs) {
    const auto answer = runner.answer(match.protocol, inputs);
    if (!answer) return false;
    const Bytes expected = cipher(inputs.key, inputs.iv, inputs.data);
    if (*answer != expected) verdict.near_miss = near_miss_of(match, inputs, *answer, expected);
    ++count;
    return !verdict.near_miss;
  };

  runner.allow(8'000'000, kSlowestRun, 10'000);
  for (const uint64_t number : compared_numbers(runner.program(), match.protocol)) {
    if (!runner.exhausted() && !agrees(trial(match, 0, number))) return verdict;
  }
  runner.allow(8'000'000, kSlowestRun, 10'000);
  // After as many inputs again without a new entry, hardly one entry in 50,000 is still unread.
  constexpr size_t kFewestInputs = 4;
  for (size_t number = 0, enough = kFewestInputs; number < enough; ++number) {
    if (runner.exhausted()) break;
    const uint64_t reached = runner.machine().entries_reached();
    verdict.inputs = trial(match, number);
    if (!agrees(verdict.inputs)) return verdict;
    if (runner.machine().entries_reached() > reached) enough = std::max(enough, 2 * number + 2);
  }
  verdict.tested = count >= kFewestInputs;
  verdict.evidence = fmt::format("{} gave the answers of {} on {} inputs", describe(match.protocol),
                                 cipher.name, count);
  return verdict;
}

void add_cipher_recipe(Verdict& verdict, Runner& runner, const CipherMatch& match) {
  runner.allow(1'000'000, 300'000, 10'000);
  CipherMatch alone = match;
  if (match.protocol.main > 0) {
    alone.protocol = without_setter(runner, match, verdict.inputs).value_or(match.protocol);
    if (!check_cipher(runner, alone).tested) alone = match;
  }
  if (!passes(alone.protocol, Use::kData) ||
      (match.cipher.iv_size != 0 && !passes(alone.protocol, Use::kIv))) {
    verdict.irreplaceable = "its data or its IV is not among its arguments";
    return;
  }
  if (match.cipher.mode == "CTR" && match.cipher.iv_size < match.cipher.block) {
    verdict.irreplaceable = "its counter is narrower than the standard one";
    return;
  }
  if (alone.protocol.main_step().find(Use::kFilled)) {
    verdict.irreplaceable = "it keeps its position in the key stream from call to call";
    return;
  }
  if (match.cipher.mode == "CTR" || (match.cipher.mode.empty() && match.cipher.iv_size == 16)) {
    // Counters differ in how far they carry.
    Inputs inputs = trial(alone, 2);
    std::ranges::fill(inputs.iv, 0xff);
    if (runner.answer(alone.protocol, inputs) != match.cipher(inputs.key, inputs.iv, inputs.data)) {
      verdict.irreplaceable = "its counter wraps around sooner than the standard one";
      return;
    }
  }
  const CipherFunction function = {match.cipher, chains(runner, alone, verdict.inputs)};
  const Lengths lengths = {match.fixed, match.cipher.mode.empty() ? 1 : match.cipher.block};
  add_recipe(verdict, runner, alone.protocol, function, lengths,
             match.fixed != 0 ? match.fixed : uint64_t(ones(28)));
}

}  // namespace offramp::proof
