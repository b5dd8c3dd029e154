// Boolean circuits that work on 512 rows at once.
//
// A wire holds one bit of every row, so one vector instruction takes all 512 rows through a gate.
// A tree of 500 tests becomes about 2,000 gates, or four instructions a row, with no branch to
// mispredict and no table to look up. Only the ports cost more: an input transposes a column of
// numbers into a wire for each bit, and an output transposes wires back into numbers.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/columns.h"

namespace offramp {

constexpr size_t kBlockRows = FieldBatch::kBlock;

using Wire = uint32_t;
constexpr Wire kFalse = 0;
constexpr Wire kTrue = 1;

// The bits of a number, the lowest first.
using Word = std::vector<Wire>;

// The only kind of gate: result = when ? then : otherwise.
struct Gate {
  Wire result;
  Wire when;
  Wire then;
  Wire otherwise;
};

// Where numbers of up to 32 bits enter or leave.
struct Port {
  bool is_input = false;
  size_t gates_before = 0;
  Word word;
};

struct Circuit {
  size_t wire_count = 2;
  std::vector<Gate> gates;
  std::vector<Port> ports;
};

// The same circuit without the gates that no output needs, and with each wire used again once its
// value is dead, so that the wires stay in the CPU's nearest cache. Its gates name each wire by its
// plane's offset in bytes, which spares the simulation a shift for each.
Circuit compact(Circuit circuit);

// One bit of each row of a block.
struct alignas(64) Plane {
  uint32_t words[kBlockRows / 32];
};

// Takes one block of rows through a compact circuit. Call `put` and `get` in the order of its
// ports, each with `kBlockRows` numbers. A thread may run one simulation at a time.
class Simulation {
 public:
  explicit Simulation(const Circuit& circuit);

  // Has memory send these bytes, a line every few gates, so that the next block need not wait.
  void prefetch(std::span<const std::byte> bytes);

  // A number too large for the port becomes the largest that fits.
  void put(const uint32_t* numbers);
  void get(uint32_t* numbers);

 private:
  const Port& run_to_next_port();

  const Circuit& circuit_;
  struct Room;
  Room* room_;  // The thread's own.
  size_t next_gate_ = 0;
  size_t next_port_ = 0;
  size_t next_wanted_ = 0;
};

}  // namespace offramp
