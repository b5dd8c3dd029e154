#include "scan/prove/digest_check.h"

#include <fmt/core.h>

#include <algorithm>

namespace offramp::proof {
namespace {

std::vector<Inputs> trials_for(DigestFunction function, size_t fixed) {
  const Digest& digest = *function.digest;
  const size_t block = digest.block;
  std::vector<Inputs> trials;
  if (function.form == DigestFunction::kCompression) {
    for (uint64_t salt = 0; salt < 8; ++salt) {
      const size_t size = fixed != 0 ? fixed : block * (1 + salt % 3);
      trials.push_back({.data = salt == 1 ? Bytes(size, 0xff) : random_bytes(size, salt),
                        .seed = salt == 0 ? digest.first_state
                                          : random_bytes(digest.first_state.size(), ~salt)});
    }
    return trials;
  }
  // The length takes the last eighth of a block, so padding spills over from `fits + 1` bytes on.
  const size_t fits = block - block / 8 - 1;
  const std::array key_sizes = {size_t{20}, size_t{4}, block, block + 1, size_t{32}};
  for (const size_t size :
       {size_t{3}, size_t{0}, fits, fits + 1, block - 1, block, block + 1, 3 * block + 17}) {
    trials.push_back({.data = size == 3 ? Bytes{'a', 'b', 'c'} : random_bytes(size, size)});
    if (function.form != DigestFunction::kHmac) continue;
    trials.back().key = random_bytes(key_sizes[(trials.size() - 1) % key_sizes.size()], size + 1);
  }
  return trials;
}

}  // namespace

Bytes expected_digest(DigestFunction function, const Inputs& inputs) {
  const Digest& digest = *function.digest;
  if (function.form == DigestFunction::kWhole) return digest(inputs.data);
  if (function.form == DigestFunction::kHmac) return digest.hmac(inputs.key, inputs.data);
  Bytes state = inputs.seed;
  for (size_t at = 0; at < inputs.data.size(); at += digest.block) {
    state = digest.compress(state, slice(inputs.data, at, digest.block));
  }
  return state;
}

Verdict check_digest(Runner& runner, const Protocol& protocol, DigestFunction function,
                     size_t fixed) {
  const bool keyed = function.form == DigestFunction::kHmac;
  const bool is_step = function.form == DigestFunction::kCompression;
  const std::string name = fmt::format("{}{}", keyed ? "HMAC-" : "", function.digest->name);
  const std::string subject = is_step ? name + "'s compression function" : name;
  Verdict verdict = {.algorithm = keyed ? "hmac" : std::string(function.digest->algorithm),
                     .parameters = {{"name", name}},
                     .protocol = protocol};
  runner.allow(4'000'000, 400'000, 2000);
  size_t count = 0;
  for (const Inputs& inputs : trials_for(function, fixed)) {
    const auto answer = runner.answer(protocol, inputs);
    if (!answer) continue;
    const Bytes expected = expected_digest(function, inputs);
    if (*answer != expected) {
      // Some functions leave it to their callers to shorten a long key, or refuse empty data.
      if (inputs.data.empty() || inputs.key.size() > function.digest->block) continue;
      std::string reason =
          fmt::format("it gives {} where {} gives {}", hex(*answer), subject, hex(expected));
      if (keyed) reason += ", with the key " + hex(inputs.key);
      if (is_step) reason += ", from the state " + hex(inputs.seed);
      verdict.near_miss = {reason, hex(inputs.data)};
      return verdict;
    }
    ++count;
    verdict.inputs = inputs;
  }
  constexpr size_t kFewestInputs = 5;
  verdict.tested = count >= kFewestInputs;
  verdict.evidence =
      fmt::format("{} gave the answers of {} on {} inputs", describe(protocol), subject, count);
  if (!verdict.tested) return verdict;
  const Lengths lengths = {fixed, is_step ? function.digest->block : 1};
  add_recipe(verdict, runner, protocol, function, lengths, fixed != 0 ? fixed : uint64_t(ones(28)));
  return verdict;
}

bool has_round_constants(Program& program, const Reach& reach, std::string_view algorithm) {
  // These set the digests apart from their relatives. SHA-512's constants begin with SHA-256's.
  constexpr std::pair<std::string_view, uint32_t> kConstants[] = {{"md5", 0x242070db},
                                                                  {"md5", 0xeb86d391},
                                                                  {"sha1", 0xca62c1d6},
                                                                  {"sha2", 0x3956c25b},
                                                                  {"sha2", 0xc67178f2}};
  const auto is_one = [&](uint64_t number) {
    return std::ranges::count(kConstants, std::pair(algorithm, static_cast<uint32_t>(number))) > 0;
  };
  for (const Function* function : reach.functions) {
    for (const auto& [index, number] : program.code(*function).constants) {
      if (is_one(number) || is_one(number >> 32)) return true;
    }
  }
  for (const uint64_t variable : reach.variables) {
    try {
      const Bytes& image = program.variable(variable).image;
      for (size_t at = 0; at < std::min<size_t>(image.size(), 1024); at += 4) {
        if (is_one(to_number(slice(image, at, 4)))) return true;
      }
    } catch (const Trap&) {
      continue;  // No run can read it either.
    }
  }
  return false;
}

}  // namespace offramp::proof
