// Runs a protocol on symbolic values.

#pragma once

#include <map>
#include <optional>
#include <set>

#include "scan/prove/machine/protocol.h"
#include "scan/prove/symbolic/counts.h"

namespace offramp::proof {

// A proof ends after this much of Algebra::work, which is a few tenths of a second.
constexpr uint64_t kMostWork = 900'000'000;

struct Frame {
  const Code* code = nullptr;
  uint32_t next = 0;   // The next instruction.
  size_t objects = 0;  // How many objects there were on entry.
  std::vector<Value> registers;
};

struct State {
  size_t step = 0;  // Of the protocol.
  std::vector<Frame> frames;
  std::vector<uint64_t> object_sizes;
  std::map<uint64_t, Value> memory;  // By address. What is not here is unknown.
  Value returned;
  size_t position = 0;  // One past the last byte of data that has been read.
};

// Whether two states are at one place in the code, so that their cells correspond.
bool at_same_place(const State& one, const State& other);

// Each register and cell of memory of `one`, with its value in `other`.
std::vector<Change> pair_cells(State& one, const State& other);

// Where the data is. A run may read from `first` to `end`, counted after the periods that are done.
struct Window {
  Value address;
  size_t first = 0;
  size_t end = 0;
  Extent extent;
};

class Executor {
 public:
  Executor(Machine& machine, const Protocol& protocol, Algebra& algebra)
      : machine_(machine), protocol_(protocol), algebra_(algebra) {}

  // The state after the steps that come before the main one.
  State prepare();
  // Calls the main step on `length` bytes.
  void enter_main(State& state, const Window& window, const Value& length);

  // Runs until just before a read of the data at or past `stop`. False if the protocol ends first.
  bool run_to(State& state, const Window& window, size_t stop);
  // Runs to the end, and gives the protocol's result.
  Value finish(State& state, const Window& window);

  // Forgets what `prepare` left in the parts of the context that the main step was seen to change,
  // since a second call finds something else there. False if there is nothing to forget.
  bool forget_changed_context(State& prepared) const;

 private:
  void enter_step(State& state, const Value& length);
  void call(State& state, const Function& function, std::vector<Value> arguments);
  void leave(State& state, const Call& results);
  void advance(State& state);
  void branch_on_data(State& state, const Instruction& branch, const Value& condition);
  void transfer(State& state, const Instruction& instruction);

  Value apply(const Instruction& instruction, const Value& a, const Value& b);
  Value apply(Op op, unsigned result_width, const Value& a, const Value& b);
  Value select(const Value& condition, const Value& yes, const Value& no);

  std::optional<size_t> position_of(const Value& address) const;
  Value load(State& state, const Value& address, unsigned width);
  Value load_at(const State& state, uint64_t address, unsigned width);
  Value byte_at(const State& state, uint64_t address);
  void store(State& state, const Value& address, unsigned width, const Value& value);

  Machine& machine_;
  const Protocol& protocol_;
  Algebra& algebra_;
  Window window_;
  unsigned nested_branches_ = 0;
  std::set<uint64_t> settled_;
  std::set<uint64_t> changed_context_;
};

}  // namespace offramp::proof
