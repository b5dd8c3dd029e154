#include "scan/prove/sum.h"

#include <algorithm>

namespace offramp::proof {
namespace {

constexpr size_t kProbeSize = 256;
constexpr size_t kProbeLength = 24;
constexpr size_t kLongestFixed = 64;

Bytes text(size_t size, uint64_t salt) {
  Bytes bytes = random_bytes(size, salt);
  for (uint8_t& byte : bytes) byte = byte % 127 + 1;
  return bytes;
}

// How many bytes a function reads when it is told `length`.
std::optional<size_t> bytes_read(const Sum& sum, std::optional<size_t> length) {
  Protocol protocol = sum.protocol;
  Step& step = protocol.steps[protocol.main];
  if (length) step.arguments[*step.find(Use::kLength)] = {Use::kConstant, *length};
  const auto outcome = sum.runner->run(protocol, sum.inputs(text(kProbeSize, 1), 0));
  if (!outcome) return std::nullopt;
  const Buffer& data = outcome->arguments[protocol.main][*data_position(step)];
  if (data.count(kRead) != data.extent(kRead)) return std::nullopt;
  return data.extent(kRead);
}

// The written field that holds the first byte in which some runs differ.
std::optional<Place> varying_field(const std::vector<Outcome>& runs, const Protocol& protocol,
                                   Use use) {
  const Buffer& first = runs[0].buffer(protocol, use);
  size_t offset = first.after.size();
  for (const Outcome& run : runs) {
    const auto differs = std::ranges::mismatch(first.after, run.buffer(protocol, use).after).in1;
    offset = std::min<size_t>(offset, differs - first.after.begin());
  }
  if (offset == first.after.size()) return std::nullopt;
  if (use != Use::kContext) return Place{use, 0, std::min<size_t>(first.extent(kWritten), 8)};
  while (offset > 0 && (first.touches[offset] & kFirstOfWrite) == 0) --offset;
  size_t size = 1;
  while (size < 8 && offset + size < first.touches.size() &&
         (first.touches[offset + size] & (kWritten | kFirstOfWrite)) == kWritten) {
    ++size;
  }
  return Place{use, offset, size};
}

bool has_use(const Protocol& protocol, Use use) {
  return use == Use::kReturned || protocol.steps.back().find(use) ||
         (use == Use::kContext && protocol.variable != 0);
}

}  // namespace

std::optional<size_t> data_position(const Step& step) {
  for (const Use use : {Use::kData, Use::kSlice, Use::kRange, Use::kStream, Use::kChain}) {
    if (const auto position = step.find(use)) return position;
  }
  return std::nullopt;
}

bool is_by_value(const Step& step) {
  const std::optional<size_t> data = step.find(Use::kData);
  return data && !step.function->parameters[*data].is_pointer();
}

bool measure_lengths(Sum& sum) {
  Step& step = sum.protocol.steps[sum.protocol.main];
  const auto length = step.find(Use::kLength);
  const auto read = bytes_read(sum, length ? std::optional(kProbeLength) : std::nullopt);
  if (!read || *read == 0) return false;
  if (length) {
    const size_t bits = std::bit_floor(8 * *read / kProbeLength);
    if (bits != 1 && (bits < 8 || bits > 64)) return false;
    if (*read >= bits * kProbeLength / 8 + 8) return false;
    step.arguments[*length].value = bits;
    sum.lengths = {0, std::max<size_t>(bits / 8, 1), step.function->parameters[*length].width};
    // A function for whole words may leave out the bytes after the last, or refuse them.
    for (size_t unit = 1; bits == 8 && unit <= 8; unit *= 2) {
      const std::optional<size_t> uneven = bytes_read(sum, 32 - unit);
      if (!uneven) continue;
      sum.lengths.unit = *uneven == 30 || *uneven == 28 || *uneven == 24 ? 32 - *uneven : unit;
      break;
    }
    sum.has_gaps = bits != 8 * sum.lengths.unit;
    return true;
  }
  sum.lengths.width = 64;
  if (step.find(Use::kEnd) || step.find(Use::kDataSize) || !step.find(Use::kData))
    return *read == kProbeSize;
  sum.is_text = *read == kProbeSize + 1;
  if (!sum.is_text) sum.lengths.fixed = *read;
  return sum.is_text || *read <= kLongestFixed;
}

bool locate_result(Sum& sum, bool may_be_running) {
  Protocol& protocol = sum.protocol;
  std::vector<Outcome> runs;
  for (uint64_t salt = 1; salt <= 4; ++salt) {
    auto outcome = sum.runner->run(protocol, sum.inputs(sum.sample(5, salt), 0));
    if (!outcome) return false;
    runs.push_back(std::move(*outcome));
  }
  std::optional<Place> state;
  if (has_use(protocol, Use::kContext)) state = varying_field(runs, protocol, Use::kContext);
  const bool is_running =
      may_be_running && state && sum.seed_width == 0 &&
      (protocol.main > 0 || (runs[0].context.touches[state->offset] & kRead) != 0);
  std::optional<Place> result = is_running ? state : std::nullopt;
  for (const Use use : {Use::kOutput, Use::kReturned}) {
    const bool is_number =
        use == Use::kOutput || protocol.steps.back().function->result.is_integer();
    if (!result && has_use(protocol, use) && is_number) result = varying_field(runs, protocol, use);
  }
  if (!result) result = state;
  if (!result || result->size == 0) return false;
  if (is_running) {
    protocol.planted = {{Use::kSeed, state->offset, state->size}};
    sum.seed_width = 8 * state->size;
  }
  protocol.result = *result;
  sum.result_width = 8 * result->size;
  return true;
}

Inputs Sum::inputs(Bytes data, uint64_t seed) const {
  return {.data = std::move(data), .seed = to_bytes(seed, (seed_width + 7) / 8)};
}

std::optional<uint64_t> Sum::operator()(Bytes data, uint64_t seed) const {
  const auto answer = runner->answer(protocol, inputs(std::move(data), seed));
  return answer ? std::optional(to_number(*answer)) : std::nullopt;
}

Bytes Sum::sample(size_t units, uint64_t salt) const {
  const size_t size = lengths.fixed != 0 ? lengths.fixed : units * lengths.unit;
  return is_text ? text(size, salt) : random_bytes(size, salt);
}

bool Sum::takes_a_value() const { return is_by_value(protocol.main_step()); }

uint64_t Sum::longest() const {
  if (lengths.fixed != 0) return lengths.fixed;
  const auto position = protocol.main_step().find(Use::kLength);
  const uint64_t bits = position ? protocol.main_step().arguments[*position].value : 8;
  return ones(std::min(lengths.width, 32U) - 1) * bits / 8;
}

bool Sum::takes(const Bytes& data) const {
  if (lengths.fixed != 0) return data.size() == lengths.fixed;
  return data.size() % lengths.unit == 0 && data.size() <= longest() &&
         (!is_text || std::ranges::count(data, 0) == 0);
}

}  // namespace offramp::proof
