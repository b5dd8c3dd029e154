// A compression function whose state is not the standard's array of words. The words may be in
// another order, as for the processor's instructions, each in a long, behind a pointer, or given
// back in another buffer.
//
// Where all words of the state are alike, their order does not matter. The next state's words then
// show where each belongs.

#include <fmt/core.h>

#include <algorithm>

#include "scan/prove/shapes.h"
#include "scan/prove/testers.h"

namespace offramp::proof {
namespace {

constexpr size_t kStateRoom = 256;
constexpr uint64_t kStates = 12;

class ScatteredState {
 public:
  ScatteredState(Runner& runner, Step step, const Digest& digest)
      : runner_(runner), digest_(digest), protocol_{{std::move(step)}} {
    protocol_.result.use = protocol_.steps[0].find(Use::kOutput) ? Use::kOutput : Use::kContext;
  }

  // `stride` is the size of what holds a word.
  bool locate(size_t stride) {
    const Bytes word = random_bytes(digest_.word, 1);
    Bytes filler;
    while (filler.size() < kStateRoom)
      filler = joined(joined(filler, word), Bytes(stride - word.size()));
    const Inputs inputs = {.data = random_bytes(digest_.block, 0)};
    const std::optional<Buffer> result = run({{0, filler}, {nth_context(1).value, filler}}, inputs);
    Bytes state;
    while (state.size() < digest_.size) state = joined(state, word);
    const Bytes next = digest_.compress(state, inputs.data);
    for (size_t at = 0; result && at < next.size(); at += digest_.word) {
      if (const auto offset = find_written(*result, slice(next, at, digest_.word)))
        offsets_.push_back(*offset);
    }
    return offsets_.size() * digest_.word == digest_.size;
  }

  std::optional<Verdict> check() {
    runner_.allow(kSlowestRun, kSlowestRun, 0);
    Inputs inputs;
    for (uint64_t salt = 0; salt < kStates; ++salt) {
      inputs.data = random_bytes(digest_.block, salt);
      const Bytes state = salt == 0 ? digest_.first_state : random_bytes(digest_.size, ~salt);
      std::vector<Setting> words;
      for (const size_t offset : offsets_)
        words.push_back({offset, slice(state, words.size() * digest_.word, digest_.word)});
      const std::optional<Buffer> result = run(words, inputs);
      if (!result) return std::nullopt;
      Bytes next;
      for (const size_t offset : offsets_)
        next = joined(next, slice(result->after, offset, digest_.word));
      if (next != digest_.compress(state, inputs.data)) return std::nullopt;
    }
    Verdict verdict =
        tested_piece(digest_.algorithm, {{"name", std::string(digest_.name)}}, protocol_, inputs,
                     fmt::format("gave the answers of {}'s compression function on {} inputs",
                                 digest_.name, kStates));
    verdict.irreplaceable = "it keeps its state in a form of its own";
    return verdict;
  }

 private:
  std::optional<Buffer> run(std::vector<Setting> state, const Inputs& inputs) {
    append(state, pointers_to_next_context(runner_.program(), protocol_.steps[0]));
    protocol_.settings = std::move(state);
    const std::optional<Outcome> outcome = runner_.run(protocol_, inputs);
    return outcome ? std::optional(outcome->buffer(protocol_, protocol_.result.use)) : std::nullopt;
  }

  Runner& runner_;
  const Digest& digest_;
  Protocol protocol_;
  std::vector<size_t> offsets_;  // Of the state's words.
};

}  // namespace

std::optional<Verdict> test_scattered_state(const Subject& subject) {
  subject.runner.allow(600'000, subject.fuel(100'000), 0);
  for (Step& step : steps_for(subject.function, {{Use::kContext}, {Use::kData}, {Use::kOutput}},
                              constants({1, 64, 128, 0}))) {
    const std::optional<size_t> data = step.find(Use::kData);
    if (!data || !step.find(Use::kContext)) continue;
    for (const Digest& digest : known_digests()) {
      if (digest.algorithm != subject.guess || digest.size != digest.first_state.size()) continue;
      for (const size_t word : {size_t{1}, digest.word}) {
        step.arguments[*data].word = word;
        for (const size_t stride : std::set{digest.word, size_t{8}}) {
          ScatteredState state(subject.runner, step, digest);
          if (state.locate(stride)) return state.check();
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace offramp::proof
