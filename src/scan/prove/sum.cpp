#include "scan/prove/sum.h"

#include <algorithm>
#include <ranges>

#include "scan/prove/scene_search.h"
#include "scan/prove/shapes.h"

namespace offramp::proof {
namespace {

constexpr size_t kProbeSize = 256;
constexpr size_t kProbeLength = 24;
constexpr size_t kInnerProbe = 12;
constexpr size_t kLongestHeader = 64;
constexpr size_t kLargestPage = 4096;

Bytes text(size_t size, uint64_t salt) {
  Bytes bytes = random_bytes(size, salt);
  for (uint8_t& byte : bytes) byte = byte % 127 + 1;
  return bytes;
}

// How many bytes a function reads when it is told `length`.
std::optional<size_t> bytes_read(const Sum& sum, std::optional<size_t> length,
                                 size_t size = kProbeSize) {
  Protocol protocol = sum.protocol;
  Step& step = protocol.steps[protocol.main];
  if (length) step.arguments[*step.find(Use::kLength)] = {Use::kConstant, *length};
  const auto outcome = sum.runner->run(protocol, sum.inputs(text(size, 1), 0));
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

// A scrambler or a stream cipher may have a CRC's register within, and writes a byte for each that
// it reads.
bool writes_a_stream(const Outcome& outcome) {
  return std::ranges::any_of(outcome.arguments | std::views::join, [](const Buffer& buffer) {
    return buffer.count(kWritten) >= kInnerProbe;
  });
}

// The numbers and arrays that a scene's result depends on.
std::vector<Stretch> stretches_summed(const Scene& scene) {
  const std::optional<uint64_t> origin = scene.answer(scene.blank());
  std::vector<Stretch> summed;
  for (size_t i = 0; i < scene.stretches.size(); ++i) {
    std::vector<FreeByte> bytes = scene.free_bytes();
    std::erase_if(bytes, [&](const FreeByte& byte) { return byte.stretch != i; });
    if (scene.answer(scene.random(bytes, 0)) != origin) summed.push_back(scene.stretches[i]);
  }
  return summed;
}

// An array in a struct ends where the next field begins. A length may have only one byte.
size_t room_for(const Scene& scene, const Cell& data) {
  constexpr size_t kMost = 160;
  size_t room = std::min(std::max(kMost, data.size), scene.blocks[data.block].size() - data.offset);
  for (const Stretch& other : scene.stretches) {
    if (other.block == data.block && other.offset > data.offset)
      room = std::min(room, other.offset - data.offset);
  }
  return room;
}

}  // namespace

std::optional<Sum> sum_in(const Scene& scene) {
  // What the function makes of an inner result may be part of the sum, as a last XOR is.
  if (scene.has_inner_result()) return std::nullopt;
  std::vector<Stretch> summed = stretches_summed(scene);
  std::ranges::sort(summed, std::greater(), &Stretch::size);
  const std::optional<Scene> longer = with_length(scene, scene.length + 8);
  if (summed.empty() || summed.size() > 2 || !longer) return std::nullopt;
  const Stretch& data = summed[0];
  const Stretch seed = summed.size() == 2 ? summed[1] : Stretch();
  const Stretch& grown = longer->longest_stretch();
  if (!data.is_array || seed.is_array || scene.is_still(data) || grown.block != data.block ||
      grown.offset != data.offset || grown.size < data.size)
    return std::nullopt;
  const size_t bits = grown.size - data.size;
  Sum sum = {.runner = scene.runner,
             .protocol = scene.protocol,
             .lengths = {bits == 0 ? data.size : 0, std::max<size_t>(bits / 8, 1)},
             .seed_width = static_cast<unsigned>(8 * seed.size),
             .staging = Staging{scene, data, seed, bits == 0 ? 8 : bits, room_for(scene, data)}};
  for (const Cell& cell : scene.result) sum.result_width += 8 * cell.size;
  return sum;
}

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
  auto read = bytes_read(sum, length ? std::optional(kProbeLength) : std::nullopt);
  const bool may_take_a_page =
      step.find(Use::kData) && step.arguments.size() == 1 + size_t(step.count(Use::kSeed));
  if (!read && may_take_a_page) read = bytes_read(sum, std::nullopt, kLargestPage);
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
  return sum.is_text || *read <= (may_take_a_page ? kLargestPage : kLongestHeader);
}

bool locate_result(Sum& sum, bool may_be_running) {
  Protocol& protocol = sum.protocol;
  sum.is_ascii = !sum.runner->run(protocol, sum.inputs(Bytes(sum.sample(5, 0).size(), 0xe5), 0));
  if (sum.is_ascii && sum.takes_a_value() && sum.lengths.fixed > 1) return false;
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

std::vector<Sum> with_inner_results(Sum sum) {
  constexpr size_t kMost = 8;
  const std::vector<Cell> cells =
      inner_values(sum.runner->program().code(*sum.protocol.main_step().function));
  std::vector<std::array<Word, 2>> values(cells.size());
  Bytes data = sum.sample(kInnerProbe, 0);
  for (size_t run = 0; run < 2; ++run) {
    data[0] = 1 + run;
    if (writes_a_stream(sum.runner->attempt(sum.protocol, sum.inputs(data, 0)))) return {};
    for (size_t i = 0; i < cells.size(); ++i)
      values[i][run] = sum.runner->machine().last_value(cells[i].offset);
  }
  std::vector<Sum> sums;
  for (const size_t i : moving_places(values, kMost)) {
    sum.protocol.watched = cells[i].offset;
    sum.protocol.result = {.size = cells[i].size};
    sum.result_width = 8 * cells[i].size;
    sums.push_back(sum);
  }
  return sums;
}

Inputs Sum::inputs(Bytes data, uint64_t seed) const {
  data.resize(data.size() + zeros);
  Inputs inputs = {
      .data = std::move(data), .seed = to_bytes(seed, (seed_width + 7) / 8), .given = given};
  if (!staging) return inputs;
  Scene scene = staging->scene;
  scene.length += 8 * inputs.data.size() / staging->bits - 8 * staging->data.size / staging->bits;
  inputs.given = scene.blank().given;
  const auto put = [&](const Bytes& bytes, const Cell& cell, size_t room) {
    std::ranges::copy(bytes | std::views::take(room),
                      inputs.given[cell.block].begin() + cell.offset);
  };
  put(inputs.data, staging->data, staging->room);
  put(inputs.seed, staging->seed, staging->seed.size);
  return inputs;
}

std::optional<uint64_t> Sum::answer(const Inputs& inputs) const {
  if (staging) {
    Scene scene = staging->scene;
    scene.move_trailer(staging->data, staging->data.offset + inputs.data.size());
    return scene.answer(inputs);
  }
  const auto bytes = runner->answer(protocol, inputs);
  return bytes ? std::optional(to_number(*bytes)) : std::nullopt;
}

std::optional<uint64_t> Sum::operator()(Bytes data, uint64_t seed) const {
  return answer(inputs(std::move(data), seed));
}

Bytes Sum::sample(size_t units, uint64_t salt) const {
  const size_t size = lengths.fixed != 0 ? lengths.fixed : units * lengths.unit;
  return is_text || is_ascii ? text(size, salt) : random_bytes(size, salt);
}

bool Sum::takes_a_value() const { return is_by_value(protocol.main_step()); }

uint64_t Sum::longest() const {
  if (lengths.fixed != 0) return lengths.fixed;
  if (staging) return staging->room;
  const auto position = protocol.main_step().find(Use::kLength);
  const uint64_t bits = position ? protocol.main_step().arguments[*position].value : 8;
  return ones(std::min(lengths.width, 32U) - 1) * bits / 8;
}

bool Sum::takes(const Bytes& data) const {
  if (is_ascii && std::ranges::any_of(data, [](uint8_t byte) { return byte > 127; })) return false;
  if (lengths.fixed != 0) return data.size() == lengths.fixed;
  return data.size() % lengths.unit == 0 && data.size() <= longest() &&
         (!is_text || std::ranges::count(data, 0) == 0);
}

}  // namespace offramp::proof
