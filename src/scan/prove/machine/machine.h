// Runs scanned code on concrete values. Every access to memory is checked, and instructions, memory
// and the depth of calls are all counted, so a run ends in a result or in a Trap.

#pragma once

#include <map>
#include <set>
#include <span>

#include "scan/prove/machine/program.h"

namespace offramp::proof {

// What a run did to a byte of a watched object.
enum Touch : uint8_t {
  kRead = 1,  // Before any write, so its first value mattered.
  kWritten = 2,
  kFirstOfWrite = 4,  // A write began here, so a field does.
};

struct Object {
  Bytes bytes;
  Bytes touches;  // One for each byte, if the object is watched.
  bool live = false;
  bool writable = true;
};

class Machine {
 public:
  explicit Machine(Program& program) : program_(program) {}

  Program& program() { return program_; }

  // Runs the calls that fill the tables that `function` reads, as the project's start-up would.
  void start_up(const Function& function);

  // Those of them that changed anything.
  const std::vector<CallSite>& start_up_calls() const { return start_up_calls_; }

  // The function's result, or 0 if it has none. Throws a Trap after `fuel` instructions.
  Word call(const Function& function, std::span<const Word> arguments, uint64_t fuel);

  // Makes a watched object on the heap, and returns its address.
  uint64_t allocate(Bytes bytes);
  // Takes an object off the heap.
  Object release(uint64_t address);

  // `size` bytes of memory. Both throw a Trap if they do not lie within one object.
  std::span<const uint8_t> read(uint64_t address, uint64_t size);
  std::span<uint8_t> write(uint64_t address, uint64_t size);

  // The instructions run so far: in all, and within each function and its callees.
  uint64_t spent() const { return spent_; }
  const std::map<uint64_t, uint64_t>& spent_in() const { return spent_in_; }

  // Grows whenever code writes to a variable of the project.
  uint64_t variable_writes() const { return variable_writes_; }
  // True once code has asked what the processor can do, and so may have other paths.
  bool identified_processor() const { return identified_processor_; }
  // Whether the project leaves an object as it is now: nothing writes it that has not been run, and
  // start-up filled it in only one way.
  bool is_settled(uint64_t object);

 private:
  Object& object(uint64_t address);
  Object& load_variable(uint64_t number);
  uint8_t* access(uint64_t address, uint64_t size, Touch touch);
  uint64_t create(std::vector<Object>& region, size_t slot, Word size);
  uint64_t create_on_heap(Word size);
  void spend(uint64_t instructions);
  void fill_at_start_up(uint64_t variable);

  // Runs the function whose arguments are in the registers from `frame` on.
  const Call& execute(const Function& function, size_t frame, unsigned depth);
  void execute_call(const Call& call, uint64_t target, size_t frame, size_t next, unsigned depth);
  void execute_on_memory(const Instruction& instruction, Word* registers);
  void unwind_stack(size_t size);

  Program& program_;
  std::vector<Object> variables_;
  std::vector<Object> heap_;
  std::vector<Object> stack_;
  std::set<size_t> free_slots_;
  std::vector<Word> registers_;
  uint64_t memory_ = 0;
  uint64_t spent_ = 0;
  uint64_t deadline_ = 0;
  std::map<uint64_t, uint64_t> spent_in_;
  uint64_t variable_writes_ = 0;
  bool identified_processor_ = false;
  std::vector<CallSite> start_up_calls_;
  std::map<uint64_t, unsigned> fillings_;  // How many start-up calls changed each variable.
};

}  // namespace offramp::proof
