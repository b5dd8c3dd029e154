// Checksums of more than one buffer: pseudo-headers, whole packets, RFC 1624's updates, folds.
//
// They come in every shape, but have one thing in common. Modulo 65,535, each adds or subtracts
// 16-bit words, so raising a byte of any argument by one moves the result by 0, ±1 or ±256. Those
// weights are measured once, and must then predict the result for all other values of the bytes.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "scan/prove/chain.h"
#include "scan/prove/shapes.h"
#include "scan/prove/testers.h"

namespace offramp::proof {
namespace {

constexpr size_t kPacketSize = 256;
constexpr size_t kTrials = 60;

// The bytes of a header that say where the rest is, by offset. The others are random.
using Header = std::map<size_t, uint8_t>;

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

struct Term {
  size_t position = 0;  // Of the argument.
  size_t offset = 0;
  int64_t slope = 0;  // How far the result moved.

  int64_t weight() const { return residue(slope); }
};

// One way to call the function, on data of one length.
class Parts {
 public:
  Parts(Runner& runner, Protocol protocol, size_t length, Header header)
      : runner_(runner), protocol_(std::move(protocol)), header_(std::move(header)) {
    base_.data.resize(length);
    for (size_t i = 0; i < step().arguments.size(); ++i) {
      const Type type = step().function->parameters[i];
      base_.given.emplace_back(type.is_pointer() ? kPacketSize : type.width / 8);
    }
    base_.seed.resize(3);  // A running value leaves room for what is added to it.
    base_ = random_inputs(0);
  }

  // Finds the result and each byte's weight in it. False if they are not a sum's.
  bool measure() {
    const std::optional<Outcome> outcome = runner_.run(protocol_, base_);
    if (!outcome) return false;
    std::vector<Term> terms;
    for (size_t i = 0; i < step().arguments.size(); ++i) {
      const Bytes* bytes = bytes_of(base_, i);
      for (size_t at = 0; bytes != nullptr && at < bytes->size(); ++at) {
        const bool is_read = !is_pointer(i) || (outcome->arguments[0][i].touches[at] & kRead) != 0;
        if (is_read && is_header(i, at)) header_read_.emplace(i, at);
        if (is_read && !is_header(i, at)) terms.push_back({i, at});
      }
    }
    return std::ranges::any_of(results(*outcome), [&](const Result& result) {
      result_ = result;
      terms_ = terms;
      return weigh_terms() && adds_words() && holds_no_summand() && holds_on_random_inputs();
    });
  }

  size_t bytes_summed() const { return terms_.size(); }
  bool is_folded() const { return carries_; }

  // A sum that is not folded could be any sum of numbers, unless they are many and 16 bits each.
  bool is_partial() const {
    return terms_.size() >= 8 && std::ranges::all_of(terms_, [](const Term& term) {
             return term.slope > 0 && term.slope <= 256;
           });
  }

  // Whether all that it adds beside its terms is a header's own bytes, or what a pseudo-header has.
  bool has_sound_constant() const {
    std::set<int64_t> sums = {0};
    for (size_t position = 0; position < step().arguments.size(); ++position) {
      // All of the header may count, or what follows IPv4's or IPv6's.
      for (const int64_t before : std::set(sums)) {
        for (const size_t from : {0, 20, 40}) sums.insert(before + header_sum(position, from));
      }
    }
    std::vector<int64_t> extras = {0};
    for (const int64_t protocol : {0, 6, 17, 58}) {
      if (has_addresses())
        extras.insert(extras.end(), {protocol, protocol + std::ssize(base_.data)});
    }
    for (const int64_t sum : sums) {
      for (const int64_t extra : extras) {
        for (const int64_t weight : {1, -1, 256, -256}) {
          if (residue(SignedWord{weight} * (sum + extra)) == static_cast<int64_t>(constant_))
            return true;
        }
      }
    }
    return false;
  }

  // One buffer of a given length must be summed from end to end, but for its own checksum.
  bool leaves_nothing_out() const {
    const size_t length = base_.data.size();
    return !step().find(Use::kLength) || has_addresses() ||
           (terms_.front().offset == 0 && terms_.back().offset + 1 == length &&
            terms_.size() + 2 >= length);
  }

  bool takes_the_largest_words() {
    Inputs inputs = base_;
    for (const Term& term : terms_) byte(inputs, term) = 0xff;
    return agrees(inputs);
  }

  // A second carry comes only where the sum is near zero, so one word is chosen to put it there.
  std::optional<NearMiss> lost_carry() {
    const auto low = std::ranges::adjacent_find(terms_, is_word);
    for (int64_t target = -8; target <= 8; ++target) {
      for (const int64_t scale : {1, 256}) {
        Inputs inputs = random_inputs(kTrials + 2 * (target + 8) + scale / 256);
        byte(inputs, low[0]) = byte(inputs, low[1]) = 0;
        // The square of each weight is 1.
        const uint64_t word = residue((scale * target - expected(inputs)) * low->weight());
        byte(inputs, low[0]) = word;
        byte(inputs, low[1]) = word >> 8;
        if (agrees(inputs)) continue;
        Bytes summed;
        for (const Term& term : terms_) summed.push_back(byte(inputs, term));
        return NearMiss{fmt::format("it gives {:#x} where the one's-complement sum is {:#x}",
                                    answer(inputs).value_or(0), expected(inputs)),
                        hex(summed)};
      }
    }
    return std::nullopt;
  }

  Verdict verdict() {
    std::string pieces;
    if (step().find(Use::kChain) && protocol_.result.size != 0) {
      pieces = describe_pieces(runner_, protocol_, base_);
    }
    const bool subtracts = std::ranges::any_of(terms_, [&](const Term& term) {
      return (term.weight() > 256) != (terms_[0].weight() > 256);
    });
    const bool updates = subtracts || terms_.size() <= 6;
    return {.algorithm = "checksum",
            .tested = true,
            .parameters = {{"name", "Internet checksum"},
                           {"form", updates ? "incremental" : "composite"}},
            .evidence = fmt::format("{} gave the one's-complement sum of {} bytes of its "
                                    "arguments{}, on {} inputs{}",
                                    describe(protocol_), terms_.size(),
                                    constant_ == 0 ? "" : " and a constant", count_, pieces),
            .protocol = protocol_,
            .inputs = base_,
            .irreplaceable = "it does not sum one buffer"};
  }

 private:
  // Some bytes of an argument, or of what is returned.
  struct Result {
    std::optional<size_t> position;
    size_t offset = 0;
    size_t size = 0;
  };

  const Step& step() const { return protocol_.main_step(); }
  bool is_pointer(size_t position) const {
    return step().function->parameters[position].is_pointer();
  }
  bool is_header(size_t position, size_t offset) const {
    return is_pointer(position) && step().arguments[position].use == Use::kGiven &&
           header_.contains(offset);
  }
  bool has_addresses() const {
    const bool exceeds_length = step().find(Use::kLength) && terms_.size() > base_.data.size();
    return !header_.empty() || exceeds_length || terms_.front().position != terms_.back().position;
  }
  int64_t header_sum(size_t position, size_t from) const {
    int64_t sum = 0;
    for (const auto& [offset, value] : header_) {
      if (offset >= from && header_read_.contains({position, offset}))
        sum += offset % 2 == 0 ? 256 * value : value;
    }
    return sum;
  }
  static bool is_word(const Term& low, const Term& high) {
    return low.position == high.position && low.offset % 2 == 0 && high.offset == low.offset + 1;
  }

  Bytes* bytes_of(Inputs& inputs, size_t position) const {
    const Use use = step().arguments[position].use;
    if (use == Use::kGiven) return &inputs.given[position];
    return use == Use::kChain ? &inputs.data : use == Use::kSeed ? &inputs.seed : nullptr;
  }
  uint8_t& byte(Inputs& inputs, const Term& term) const {
    return (*bytes_of(inputs, term.position))[term.offset];
  }

  Inputs random_inputs(uint64_t salt) const {
    Inputs inputs = base_;
    for (size_t i = 0; i < step().arguments.size(); ++i) {
      Bytes* bytes = bytes_of(inputs, i);
      if (bytes != nullptr) *bytes = random_bytes(bytes->size(), 16 * salt + i + 1);
      for (const auto& [offset, value] : header_) {
        if (is_header(i, offset)) (*bytes)[offset] = value;
      }
    }
    return inputs;
  }

  std::vector<Result> results(const Outcome& outcome) const {
    std::vector<Result> found;
    // An int may hold a complemented sum's 16 bits, and ones above them.
    for (const size_t size : std::set<size_t, std::greater<>>{outcome.returned.after.size(), 2}) {
      const bool is_number = step().function->result.is_integer();
      if (is_number && size >= 2 && size <= outcome.returned.after.size()) {
        found.push_back({.size = size});
      }
    }
    for (size_t i = 0; const Buffer& buffer : outcome.arguments[0]) {
      const size_t size = buffer.count(kWritten);
      if (size == 2 || size == 4) found.push_back({i, buffer.extent(kWritten) - size, size});
      ++i;
    }
    return found;
  }

  std::optional<uint64_t> answer(const Inputs& inputs, const Protocol& protocol) const {
    const std::optional<Outcome> outcome = runner_.run(protocol, inputs);
    if (!outcome) return std::nullopt;
    const Buffer& buffer =
        result_.position ? outcome->arguments[0][*result_.position] : outcome->returned;
    return to_number(slice(buffer.after, result_.offset, result_.size));
  }
  std::optional<uint64_t> answer(const Inputs& inputs) const { return answer(inputs, protocol_); }

  bool weigh_terms() {
    protocol_.result = {.size = result_.position ? 0 : result_.size};
    const std::optional<uint64_t> origin = answer(base_);
    if (!origin) return false;
    origin_ = *origin;
    for (Term& term : terms_) {
      Inputs inputs = base_;
      const int step = byte(inputs, term) % 2 == 0 ? 1 : -1;
      byte(inputs, term) += step;
      const std::optional<uint64_t> moved = answer(inputs);
      if (!moved) return false;
      term.slope = step * static_cast<int64_t>(*moved - origin_);
      if (term.slope != 0 && !is_unit_weight(term.weight())) return false;
    }
    std::erase_if(terms_, [](const Term& term) { return term.slope == 0; });
    constant_ = 0;
    constant_ = residue(origin_ - SignedWord{expected(base_)});
    return terms_.size() >= 4;
  }

  // Within an argument, even bytes are all the high halves of words, or all the low ones.
  bool adds_words() const {
    const auto is_swapped = [](const Term& term) {
      return (term.weight() == 256 || term.weight() == residue(-256)) == (term.offset % 2 == 0);
    };
    const auto clash = [&](const Term& one, const Term& next) {
      if (is_word(one, next)) return next.weight() != residue(256 * one.weight());
      return one.position == next.position && is_swapped(one) != is_swapped(next);
    };
    return std::ranges::adjacent_find(terms_, clash) == terms_.end() &&
           std::ranges::adjacent_find(terms_, is_word) != terms_.end();
  }

  // Holding a summand at 0 would hide a carry that it loses.
  bool holds_no_summand() const {
    for (size_t i = 0; i < step().arguments.size(); ++i) {
      if (step().arguments[i].use != Use::kConstant) continue;
      Protocol raised = protocol_;
      raised.steps[0].arguments[i].value = 0x100;
      const std::optional<uint64_t> moved = answer(base_, raised);
      if (moved && is_unit_weight(residue(*moved - SignedWord{origin_}))) return false;
    }
    return true;
  }

  int64_t expected(Inputs& inputs) const {
    uint64_t sum = constant_;
    for (const Term& term : terms_) sum += term.weight() * byte(inputs, term);
    return residue(sum);
  }

  bool agrees(Inputs& inputs) {
    const std::optional<uint64_t> result = answer(inputs);
    if (!result) return false;
    ++count_;
    uint64_t without_carries = origin_;
    for (const Term& term : terms_) {
      without_carries += term.slope * (byte(inputs, term) - byte(base_, term));
    }
    carries_ |= without_carries != *result;
    return residue(*result) == expected(inputs);
  }

  bool holds_on_random_inputs() {
    carries_ = false;
    count_ = 0;
    for (uint64_t salt = 1; salt < kTrials; ++salt) {
      if (Inputs inputs = random_inputs(salt); !agrees(inputs)) return false;
    }
    return true;
  }

  Runner& runner_;
  Protocol protocol_;
  Header header_;
  std::set<std::pair<size_t, size_t>> header_read_;  // Arguments and offsets.
  Inputs base_;
  Result result_;
  std::vector<Term> terms_;
  uint64_t origin_ = 0;  // The result for `base_`.
  uint64_t constant_ = 0;
  bool carries_ = false;  // Some carry has come around to the low end.
  size_t count_ = 0;
};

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
      return Parts(subject.runner, protocol, length, headers_for(length)[header]);
    };
    Parts parts = parts_for(kLength);
    if (!parts.measure()) continue;
    const bool is_checksum = parts.is_folded() || (subject.is_likely && parts.is_partial());
    if (!is_checksum || !parts.has_sound_constant() || !parts.leaves_nothing_out()) break;
    if (step.find(Use::kLength) || step.find(Use::kChain) || header != 0) {
      // A function for whole words leaves the odd byte out, and sums the four before it.
      Parts longer = parts_for(kLength + 5);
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
