#include "scan/prove/weighed_sum.h"

#include <fmt/core.h>

#include <algorithm>

#include "scan/prove/chain.h"

namespace offramp::proof {
namespace {

constexpr size_t kPacketSize = 256;
constexpr size_t kTrials = 60;

}  // namespace

WeighedSum::WeighedSum(Runner& runner, Protocol protocol, size_t length, Header header)
    : runner_(runner), protocol_(std::move(protocol)), header_(std::move(header)) {
  base_.data.resize(length);
  for (size_t i = 0; i < step().arguments.size(); ++i) {
    const Type type = step().function->parameters[i];
    base_.given.emplace_back(type.is_pointer() ? kPacketSize : type.width / 8);
  }
  base_.seed.resize(3);  // A running value leaves room for what is added to it.
  base_ = random_inputs(0);
}

bool WeighedSum::measure() {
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

bool WeighedSum::is_partial() const {
  return terms_.size() >= 8 && std::ranges::all_of(terms_, [](const Term& term) {
           return term.slope > 0 && term.slope <= 256;
         });
}

bool WeighedSum::has_sound_constant() const {
  std::set<int64_t> sums = {0};
  for (size_t position = 0; position < step().arguments.size(); ++position) {
    // All of the header may count, or what follows IPv4's or IPv6's.
    for (const int64_t before : std::set(sums)) {
      for (const size_t from : {0, 20, 40}) sums.insert(before + header_sum(position, from));
    }
  }
  std::vector<int64_t> extras = {0};
  for (const int64_t protocol : {0, 6, 17, 58}) {
    if (has_addresses()) extras.insert(extras.end(), {protocol, protocol + std::ssize(base_.data)});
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

bool WeighedSum::leaves_nothing_out() const {
  const size_t length = base_.data.size();
  return !step().find(Use::kLength) || has_addresses() ||
         (terms_.front().offset == 0 && terms_.back().offset + 1 == length &&
          terms_.size() + 2 >= length);
}

bool WeighedSum::takes_the_largest_words() {
  Inputs inputs = base_;
  for (const Term& term : terms_) byte(inputs, term) = 0xff;
  return agrees(inputs);
}

std::optional<NearMiss> WeighedSum::lost_carry() {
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

Verdict WeighedSum::verdict() {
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

bool WeighedSum::is_pointer(size_t position) const {
  return step().function->parameters[position].is_pointer();
}

bool WeighedSum::is_header(size_t position, size_t offset) const {
  return is_pointer(position) && step().arguments[position].use == Use::kGiven &&
         header_.contains(offset);
}

bool WeighedSum::has_addresses() const {
  const bool exceeds_length = step().find(Use::kLength) && terms_.size() > base_.data.size();
  // A struct may hold them beside the data's address and length.
  const auto chain = step().find(Use::kChain);
  const bool has_more_fields =
      chain && runner_.program().fields_read(*step().function, *chain).size() > 4;
  return !header_.empty() || exceeds_length || has_more_fields ||
         terms_.front().position != terms_.back().position;
}

int64_t WeighedSum::header_sum(size_t position, size_t from) const {
  int64_t sum = 0;
  for (const auto& [offset, value] : header_) {
    if (offset >= from && header_read_.contains({position, offset}))
      sum += offset % 2 == 0 ? 256 * value : value;
  }
  return sum;
}

bool WeighedSum::is_word(const Term& low, const Term& high) {
  return low.position == high.position && low.offset % 2 == 0 && high.offset == low.offset + 1;
}

Bytes* WeighedSum::bytes_of(Inputs& inputs, size_t position) const {
  const Use use = step().arguments[position].use;
  if (use == Use::kGiven) return &inputs.given[position];
  return use == Use::kChain ? &inputs.data : use == Use::kSeed ? &inputs.seed : nullptr;
}

uint8_t& WeighedSum::byte(Inputs& inputs, const Term& term) const {
  return (*bytes_of(inputs, term.position))[term.offset];
}

Inputs WeighedSum::random_inputs(uint64_t salt) const {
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

std::vector<WeighedSum::Result> WeighedSum::results(const Outcome& outcome) const {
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

std::optional<uint64_t> WeighedSum::answer(const Inputs& inputs, const Protocol& protocol) const {
  const std::optional<Outcome> outcome = runner_.run(protocol, inputs);
  if (!outcome) return std::nullopt;
  const Buffer& buffer =
      result_.position ? outcome->arguments[0][*result_.position] : outcome->returned;
  return to_number(slice(buffer.after, result_.offset, result_.size));
}

bool WeighedSum::weigh_terms() {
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

bool WeighedSum::adds_words() const {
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

bool WeighedSum::holds_no_summand() const {
  for (size_t i = 0; i < step().arguments.size(); ++i) {
    if (step().arguments[i].use != Use::kConstant) continue;
    Protocol raised = protocol_;
    raised.steps[0].arguments[i].value = 0x100;
    const std::optional<uint64_t> moved = answer(base_, raised);
    if (moved && is_unit_weight(residue(*moved - SignedWord{origin_}))) return false;
  }
  return true;
}

int64_t WeighedSum::expected(Inputs& inputs) const {
  uint64_t sum = constant_;
  for (const Term& term : terms_) sum += term.weight() * byte(inputs, term);
  return residue(sum);
}

bool WeighedSum::agrees(Inputs& inputs) {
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

bool WeighedSum::holds_on_random_inputs() {
  carries_ = false;
  count_ = 0;
  for (uint64_t salt = 1; salt < kTrials; ++salt) {
    if (Inputs inputs = random_inputs(salt); !agrees(inputs)) return false;
  }
  return true;
}

}  // namespace offramp::proof
