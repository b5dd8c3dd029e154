#include "scan/prove/scene_variants.h"

#include <algorithm>

#include "scan/prove/shapes.h"

namespace offramp::proof {
namespace {

using Cells = std::vector<Cell>;

std::vector<Cells> outer_results(const Function& function, const Cells& written) {
  constexpr size_t kMostWritten = 16;
  size_t bytes = 0;
  size_t addresses = 0;
  for (const Cell& cell : written) (cell.size == 8 ? addresses : bytes) += cell.size;
  if (bytes > kMostWritten) return {};  // It builds a packet, or the like.

  std::vector<Cells> results;
  if (bytes > 0 && bytes + addresses <= 8) results.push_back(written);
  for (size_t i = 0; i < written.size(); ++i) {
    if (written[i].size <= 8) results.push_back({written[i]});
    if (i > 0 && written[i - 1].size + written[i].size == 2)
      results.push_back({written[i - 1], written[i]});
  }
  if (function.result.is_integer()) {
    results.push_back({{Cell::kReturned, 0, (function.result.width + 7) / 8}});
    // An int may hold a complemented sum's 16 bits, and ones above them.
    if (function.result.width > 16) results.push_back({{Cell::kReturned, 0, 2}});
  }
  return results;
}

std::vector<Cells> possible_results(const Scene& scene, const Cells& written, bool looks_inside) {
  const Function& function = *scene.protocol.main_step().function;
  std::vector<Cells> results = outer_results(function, written);
  if (!looks_inside || (results.empty() && !written.empty())) return results;
  for (const Cell& cell : inner_values(scene.runner->program().code(function)))
    results.push_back({cell});
  return results;
}

// The first few that differ from each other, and that the middle of the data moves.
std::vector<Cells> moving_results(const Scene& scene, const std::vector<Cells>& results) {
  constexpr size_t kMost = 10;
  const std::vector<FreeByte> bytes = scene.free_bytes();
  std::array inputs = {scene.random(bytes, 0), scene.random(bytes, 1)};
  const Stretch& data = scene.longest_stretch();
  const auto middle = std::ranges::find_if(bytes, [&](const FreeByte& byte) {
    return byte.block == data.block && byte.offset + 12 == data.end();
  });
  if (data.size > 20 && middle != bytes.end()) {
    inputs[1] = inputs[0];
    middle->in(inputs[0]) = 0;
    middle->in(inputs[1]) = 1;
  }
  std::vector<std::array<Word, 2>> values(results.size());
  for (size_t run = 0; run < 2; ++run) {
    const std::optional<Outcome> outcome = scene.runner->run(scene.protocol, inputs[run]);
    if (!outcome) return {};
    for (size_t i = 0; i < results.size(); ++i) values[i][run] = scene.read(*outcome, results[i]);
  }
  std::vector<Cells> moving;
  for (const size_t i : moving_places(values, kMost)) moving.push_back(results[i]);
  return moving;
}

// None, each number by itself, and all that it only reads.
std::vector<Cells> possible_flags(const Scene& scene, const Cells& written) {
  constexpr size_t kMost = 6;
  std::vector<Cells> choices = {{}};
  Cells all;
  for (const Stretch& number : scene.stretches) {
    if (number.is_array || scene.is_still(number) || std::ranges::count(written, number) > 0)
      continue;
    all.push_back(number);
    if (all.size() <= kMost) choices.push_back({number});
  }
  if (all.size() > 1) choices.push_back(all);
  return choices;
}

}  // namespace

bool any_variant(Scene scene, const Cells& written, bool looks_inside,
                 const std::function<bool(const Scene&)>& accept) {
  const std::vector<Cells> results =
      moving_results(scene, possible_results(scene, written, looks_inside));
  for (const Cells& flags : possible_flags(scene, written)) {
    scene.withheld = flags;
    size_t count = 0;
    for (const size_t widest : {8, 4, 3, 2, 1}) {
      scene.widest = widest;
      if (std::exchange(count, scene.free_bytes().size()) == count) continue;
      for (const Cells& result : results) {
        scene.result = result;
        if (!scene.runner->exhausted() && accept(scene)) return true;
      }
    }
  }
  return false;
}

}  // namespace offramp::proof
