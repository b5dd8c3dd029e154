// Reads inputs in batches, works on those on several cores, and keeps the results in order.

#pragma once

#include <functional>
#include <span>

#include "dataset/rows.h"

namespace offramp {

struct InputRows {
  size_t input = 0;  // Its place among the inputs.
  size_t first = 0;  // How many rows of that input came before.
  const Batch* batch = nullptr;
  std::span<const Packet> packets;  // If they were asked for.
};

// Work on batches overlaps. What it returns is called for one batch after another, in order.
using BatchWork = std::function<std::function<void()>(const InputRows&)>;

// Packets last only until the next read, so asking for them keeps all work on one core.
void stream_rows(std::span<const Path> inputs, std::span<const Feature> features, bool with_packets,
                 const BatchWork& work);

// Whether reading it may have to wait for another program.
bool is_live(const Path& input);

size_t row_count(const Batch& batch);
std::vector<double> row_of(const Batch& batch, size_t index);

}  // namespace offramp
