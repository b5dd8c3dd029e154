// Ways to call a function whose arguments' meanings are not known.

#pragma once

#include <functional>
#include <set>
#include <vector>

#include "scan/prove/machine/protocol.h"

namespace offramp::proof {

using Choices = std::vector<Argument>;

// For a function whose callers choose a CRC's polynomial. These serve in either bit order.
constexpr std::array<uint64_t, 3> kPolynomials = {0xedb88321, 0xa001, 0x8d};

// A function may take up to three contexts, as 3DES takes three key schedules.
constexpr Argument nth_context(size_t number) { return {Use::kContext, number * (6 << 10)}; }

// The steps that give each pointer one of `pointers` and each integer one of `integers`, in the
// order of those lists. No use before kConstant appears twice in a step, but for contexts, which
// come in their order.
std::vector<Step> steps_for(const Function& function, const Choices& pointers,
                            const Choices& integers);

Choices constants(std::initializer_list<uint64_t> values);

template <typename Item>
void append(std::vector<Item>& all, const std::vector<Item>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

// Makes each pointer that a step reads from its context point to the next context.
std::vector<Setting> pointers_to_next_context(Program& program, const Step& step);

// The step alone, with each pointer in its contexts to a place of its own. If it takes no context,
// each of the few arrays that it may write stands in for one.
std::vector<Protocol> with_contexts(Program& program, const Step& step);

// The step alone, after a caller has set its pointers, and the few counts that it reads from its
// context to each choice of `values`. The first leaves the counts 0.
std::vector<Protocol> with_counts(Program& program, const Step& step,
                                  std::span<const uint64_t> values);

// Without those steps before the main one that take no key and make no difference to the answer.
Protocol without_idle_steps(Runner& runner, Protocol protocol, const Inputs& inputs);

// The variables that a function can reach, and that no scanned file defines.
std::vector<uint64_t> missing_variables(Program& program, const Function& function);

// What those that it can reach now hold, if that is not their first value.
std::vector<Bytes> changed_variables(Runner& runner, const Function& function);

constexpr bool looks_like_an_address(Word number) {
  return object_of(number) != 0 && offset_of(number) < kLargestObject;
}

// Whether any step is given that input.
bool passes(const Protocol& protocol, Use use);

// The first of the numbers that a protocol's code compares with, where its special cases are.
std::set<uint64_t> compared_numbers(Program& program, const Protocol& protocol);

// Where a run of a protocol with scratch arguments might have had an input or left a result.
struct Spot {
  size_t step = 0;
  size_t position = 0;
  const Buffer* buffer = nullptr;

  Argument& in(Protocol& protocol) const { return protocol.steps[step].arguments[position]; }
  // Whether just its first `size` bytes were read.
  bool was_read(size_t size) const {
    return size != 0 && buffer->extent(kRead) == size && buffer->count(kRead) == size;
  }
  Bytes input(size_t size) const { return slice(buffer->before, 0, size); }
  bool operator==(const Spot&) const = default;
};

std::vector<Spot> scratch_spots(const Protocol& protocol, const Outcome& outcome);

// The offsets from which `size` bytes were all touched in these ways.
std::vector<size_t> runs_of(const Buffer& buffer, size_t size, uint8_t touches,
                            size_t alignment = 4);

// Of the values that places had in two runs, the numbers of the first few that changed, and that
// are not the same as an earlier place's.
std::vector<size_t> moving_places(std::span<const std::array<Word, 2>> values, size_t most);

constexpr size_t kFewestInputs = 4;

// Tries numbered inputs until they reach no new entries of any table. 0 if one does not agree.
size_t count_agreements(Runner& runner, const std::function<bool(uint64_t)>& agrees);

// Where `wanted` is among the bytes that were written to a buffer.
std::optional<size_t> find_written(const Buffer& buffer, const Bytes& wanted);

// Turns the first constant argument of a step that counts `size` bytes, in bytes, bits or blocks,
// into a length of that use. False if there is none.
bool make_length(Step& step, Use use, size_t size, size_t block = 0);

}  // namespace offramp::proof
