// What a register holds when a function runs on every input at once.
//
// Lengths, counters and addresses are linear in three unknowns (see counts.h). What depends on the
// data's bytes belongs to an Algebra: there is one for CRCs and one for checksums. Whatever fits
// neither is unknown, which is harmless until the result, a branch or an address depends on it.

#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "scan/prove/machine/code.h"

namespace offramp::proof {

// An Algebra's own form of a value.
struct Datum {
  mutable bool used = false;  // Some instruction has read it.
};

enum Unknown { kDone, kLeft, kBase };
using Slopes = std::array<int64_t, 3>;

struct Value {
  unsigned width = 0;  // 0 if nothing is known.
  uint64_t number = 0;
  Slopes slopes{};
  std::shared_ptr<const Datum> datum;

  bool is_known() const { return width != 0; }
  bool is_data() const { return datum != nullptr; }
  bool is_count() const { return is_known() && !is_data(); }
  bool is_constant() const { return is_count() && slopes == Slopes{}; }

  bool operator==(const Value&) const = default;
};

inline Value constant(unsigned width, Word number) {
  return width > 64 ? Value{} : Value{width, static_cast<uint64_t>(number & ones(width))};
}

// Stops an attempt at a proof. All kinds but the first say what another attempt should change.
struct Obstacle {
  enum Kind { kFinal, kPeriod, kAlignment, kMargin, kLength } kind = kFinal;
  std::string reason;
  uint64_t factor = 1;  // What the period must be multiplied by, if that is known.
};

// A value before and after one period of a loop.
struct Change {
  Value* before = nullptr;
  const Value* after = nullptr;
};

// Where an invariant holds: after `position` bytes and any number of periods, of data that has
// `length` bytes besides those periods.
struct Cut {
  size_t position = 0;
  size_t period = 0;
  size_t length = 0;
};

class Algebra {
 public:
  // The contents of memory at an address.
  using Reader = std::function<Value(uint64_t address)>;

  virtual ~Algebra() = default;

  // `size` bytes of the data, as a little-endian number.
  virtual Value input(size_t position, size_t size) = 0;
  virtual Value seed(unsigned width) = 0;

  // An operand of each of these is data, and the others are data or constants.
  virtual Value apply(const Instruction& instruction, const Value& a, const Value& b) = 0;
  virtual Value select(const Value& condition, const Value& yes, const Value& no) = 0;
  virtual Value look_up(const Value& address, unsigned width, const Reader& read) = 0;

  // Whether `result` is the reference's answer for `length` bytes.
  virtual bool is_right(const Value& result, size_t length) = 0;

  // The bytes after which the state can have any value that it ever has.
  virtual size_t warm_up() const = 0;

  // Guesses an invariant from one period: each `before` becomes a value that stands for that cell
  // after any number of periods, or unknown.
  virtual void generalise(std::span<const Change> cells, Cut cut) = 0;
  // Whether the invariant holds again after `position` bytes. Cells for which it does not become
  // unknown.
  virtual bool holds(std::span<const Change> cells, size_t position) = 0;

  // An algebra may split a run into cases. This moves to the next, or back to the first.
  virtual bool next_case() { return false; }
  // Forgets the cases, as after an Obstacle.
  virtual void restart() {}

  // Why a value first became unknown, or "".
  std::string lost;
  // A measure of the time taken, in operations on words.
  uint64_t work = 0;
};

}  // namespace offramp::proof
