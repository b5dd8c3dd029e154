// The function at the heart of a digest, which mixes one block into the state.

#include <algorithm>

#include "scan/prove/digest_check.h"
#include "scan/prove/shapes.h"
#include "scan/prove/testers.h"

namespace offramp::proof {
namespace {

// Where a run with scratch arguments may have had its state and its block.
struct Layout {
  Spot state;
  size_t state_offset = 0;
  Spot block;
  size_t block_offset = 0;
  size_t word = 1;
  size_t state_word = 1;
};

std::vector<Layout> layouts(const std::vector<Spot>& spots, const Digest& digest) {
  std::vector<Layout> found;
  for (const Spot& state : spots) {
    for (const size_t offset : runs_of(*state.buffer, digest.size, kRead | kWritten)) {
      for (const Spot& block : spots) {
        for (const size_t start : runs_of(*block.buffer, digest.block, kRead, 2)) {
          const bool apart = start >= offset + digest.size || offset >= start + digest.block;
          if (block == state ? !apart : start != 0) continue;
          for (const size_t state_word : {size_t{1}, digest.word}) {
            for (const size_t word : {size_t{1}, digest.word})
              found.push_back({state, offset, block, start, word, state_word});
          }
        }
      }
    }
  }
  return found;
}

bool is_right(const Layout& layout, const Digest& digest) {
  const Buffer& state = *layout.state.buffer;
  const Bytes block = slice(layout.block.buffer->before, layout.block_offset, digest.block);
  const auto state_in = [&](const Bytes& bytes) {
    return swap_words(slice(bytes, layout.state_offset, digest.size), layout.state_word);
  };
  return digest.compress(state_in(state.before), swap_words(block, layout.word)) ==
         state_in(state.after);
}

Verdict check(Runner& runner, Protocol protocol, const Layout& layout, const Digest& digest) {
  layout.state.in(protocol) = {Use::kContext};
  protocol.planted = {{Use::kSeed, layout.state_offset, digest.size, layout.state_word}};
  protocol.result = {Use::kContext, layout.state_offset, digest.size, layout.state_word};
  size_t fixed = digest.block;
  if (layout.block == layout.state) {
    protocol.planted.push_back({Use::kData, layout.block_offset, digest.block, layout.word});
  } else {
    layout.block.in(protocol) = {Use::kData, 0, layout.word};
    Protocol counted = protocol;
    if (make_length(counted.steps[0], Use::kLength, digest.block, digest.block)) {
      Verdict verdict = check_digest(runner, counted, {&digest, DigestFunction::kCompression}, 0);
      if (verdict.tested) return verdict;
    }
  }
  return check_digest(runner, protocol, {&digest, DigestFunction::kCompression}, fixed);
}

// A state, a block and perhaps a count of blocks. A third pointer may be to the round constants,
// and a count of bytes makes it an update function, so only this form is sure to be called rightly.
bool is_plain(const Step& step) {
  const auto is_other = [](const Argument& argument) {
    return argument.use == Use::kConstant && argument.value != 1;
  };
  return step.arguments.size() <= 3 && std::ranges::none_of(step.arguments, is_other) &&
         std::ranges::count(step.arguments, Use::kScratch, &Argument::use) == 2;
}

// Whether the run did with its arguments just what a compression function does.
bool fits_exactly(const Layout& layout, const Digest& digest) {
  const std::vector<size_t> words = runs_of(*layout.state.buffer, 4, kRead | kWritten);
  // A count may lie beside the state, but two whole vectors are the processor's form of SHA-1's.
  const size_t beside = 4 * words.size() - digest.size;
  return layout.block != layout.state && layout.block.buffer->count(kRead) == digest.block &&
         beside <= 16 && beside % 8 == 0 && words.front() == layout.state_offset;
}

}  // namespace

std::optional<Verdict> test_compression_function(const Subject& subject) {
  constexpr size_t kMostParameters = 4;
  if (subject.function.parameters.size() > kMostParameters) return std::nullopt;
  Runner& runner = subject.runner;
  runner.allow(400'000, subject.fuel(100'000), 0);
  std::optional<Verdict> mismatch;
  const std::vector<Step> steps =
      steps_for(subject.function, {{Use::kScratch}}, constants({1, 64, 128, 0}));
  for (const Step& step : steps) {
    const Protocol protocol = {{step}};
    const std::optional<Outcome> outcome = runner.run(protocol, {});
    if (!outcome) continue;
    for (const Digest& digest : known_digests()) {
      if (digest.size != digest.first_state.size()) continue;
      for (const Layout& layout : layouts(scratch_spots(protocol, *outcome), digest)) {
        if (is_right(layout, digest)) {
          Verdict verdict = check(runner, protocol, layout, digest);
          if (verdict.tested || verdict.near_miss) return verdict;
        } else if (!mismatch && digest.algorithm == subject.guess && is_plain(step) &&
                   fits_exactly(layout, digest)) {
          mismatch = check(runner, protocol, layout, digest);
        }
      }
    }
  }
  // It has the guessed digest's form but not its answers. With the digest's constants it is a near
  // miss, and without them a relative such as MD4.
  if (!mismatch || !mismatch->near_miss) return std::nullopt;
  if (auto verdict = test_scattered_state(subject)) return verdict;
  const Reach reach = runner.program().reach(subject.function);
  mismatch->never_agreed = true;
  if (has_round_constants(runner.program(), reach, subject.guess)) return mismatch;
  // Constants that start-up computes may only have failed to be computed here.
  const auto is_written = [&](uint64_t variable) {
    return !runner.program().writers_of(variable).empty();
  };
  if (steps.size() > 1 || std::ranges::any_of(reach.variables, is_written)) return std::nullopt;
  return Verdict{.refuted = true};
}

}  // namespace offramp::proof
