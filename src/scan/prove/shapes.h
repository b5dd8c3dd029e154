// Ways to call a function whose arguments' meanings are not known.

#pragma once

#include <functional>
#include <set>
#include <vector>

#include "scan/prove/machine/protocol.h"

namespace offramp::proof {

using Choices = std::vector<Argument>;

// The steps that give each pointer one of `pointers` and each integer one of `integers`, in the
// order of those lists. No use before kConstant appears twice in a step.
std::vector<Step> steps_for(const Function& function, const Choices& pointers,
                            const Choices& integers);

Choices constants(std::initializer_list<uint64_t> values);

// The first of the numbers that a protocol's code compares with, where its special cases are.
std::set<uint64_t> compared_numbers(Program& program, const Protocol& protocol);

// Where a run of a protocol with scratch arguments might have had an input or left a result.
struct Spot {
  size_t step = 0;
  size_t position = 0;
  const Buffer* buffer = nullptr;

  Argument& in(Protocol& protocol) const { return protocol.steps[step].arguments[position]; }
  bool operator==(const Spot&) const = default;
};

std::vector<Spot> scratch_spots(const Protocol& protocol, const Outcome& outcome);

// Where `wanted` is among the bytes that were written to a buffer.
std::optional<size_t> find_written(const Buffer& buffer, const Bytes& wanted);

// Turns the first constant argument of a step that counts `size` bytes, in bytes, bits or blocks,
// into a length of that use. False if there is none.
bool make_length(Step& step, Use use, size_t size, size_t block = 0);

}  // namespace offramp::proof
