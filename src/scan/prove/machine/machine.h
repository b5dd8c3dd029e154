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
  kUnseen = 0,
  kRead = 1,  // Before any write, so its first value mattered.
  kWritten = 2,
  kFirstOfWrite = 4,  // A write began here, so a field does.
  kUsed = 8,          // It was read at some time.
  kFirstOfRead = 16,  // A read began here,
  kAsAddress = 32,    // and took an address.
};

struct Object {
  Bytes bytes;
  Bytes touches;              // One for each byte, if the object is watched.
  std::vector<bool> reached;  // For each byte of a table, whether a read began there.
  bool live = false;
  bool writable = true;
};

class Machine {
 public:
  explicit Machine(Program& program) : program_(program) {}

  Program& program() { return program_; }

  // Runs the calls that fill the tables that `function` reads, as the project's start-up would.
  void start_up(const Function& function);
  void start_up(uint64_t variable);

  // Those of them that changed anything.
  const std::vector<CallSite>& start_up_calls() const { return start_up_calls_; }

  // The function's result, or 0 if it has none. Throws a Trap after `fuel` instructions. One
  // call that changes variables gets more, since a first call may fill tables or run a self-test.
  Word call(const Function& function, std::span<const Word> arguments, uint64_t fuel);

  // From now on a call of this function, if it is not null, does nothing but give `result`.
  void omit(const Function* function, Word result) { omitted_ = {function, result}; }

  // Makes a watched object on the heap, and returns its address.
  uint64_t allocate(Bytes bytes);
  // Watches an object that code has made on the heap. False if the address is not in such a one.
  bool adopt(uint64_t address);
  // Takes an object off the heap.
  Object release(uint64_t address);
  // Puts an object in the place of a variable, or of what is missing, and gives what was there.
  Object exchange(uint64_t number, Object object);

  // What `read` and its like give, whatever file they name: the bytes from `first` to `end`.
  void set_stream(uint64_t first, uint64_t end) { stream_ = {first, end}; }

  // What stands in for the digests that the scanned files lack. Without it a run ends there.
  using Digester = Bytes (*)(size_t size, const Bytes& message);
  void lend_digests(Digester digester) { digester_ = digester; }
  bool has_borrowed_a_digest() const { return has_borrowed_a_digest_; }

  // `size` bytes of memory. Both throw a Trap if they do not lie within one object.
  std::span<const uint8_t> read(uint64_t address, uint64_t size);
  std::span<uint8_t> write(uint64_t address, uint64_t size);

  // Writes as if the bytes had always been there.
  void preset(uint64_t address, const Bytes& bytes);
  // An object's bytes from an address on. None if it is constant, or no code has made or used it.
  Bytes bytes_from(uint64_t address) const;

  // What a register of the function that was called last held in the end.
  Word last_value(size_t index) const { return index < registers_.size() ? registers_[index] : 0; }

  // The instructions run so far: in all, on start-up, and within each function and its callees.
  uint64_t spent() const { return spent_; }
  uint64_t spent_starting() const { return spent_starting_; }
  const std::map<uint64_t, uint64_t>& spent_in() const { return spent_in_; }

  // The bytes in use.
  uint64_t memory() const { return memory_; }

  // Grows whenever code writes to a variable of the project.
  uint64_t variable_writes() const { return variable_writes_; }
  // Grows whenever code reads an entry of a table for the first time since `forget_entries`.
  uint64_t entries_reached() const { return entries_reached_; }
  void forget_entries();
  // Gives the small variables of the project their first values again.
  void reset_small_variables();
  // True once code has asked what the processor can do, and so may have other paths.
  bool identified_processor() const { return identified_processor_; }
  // A run goes on where the scanned files lack a flag, or a function without a result: the
  // flag is zero, and the function spoils all that it is given the address of. Right answers
  // then still count, but wrong ones do not. This says what was first missing, or is "".
  const std::string& improvised() const { return improvised_; }
  // Forgets it, unless it has left its mark on a variable.
  void forget_improvised();
  // Whether the project leaves an object as it is now: nothing writes it that has not been run, and
  // start-up filled it in only one way.
  bool is_settled(uint64_t object);

 private:
  Object& object(uint64_t address);
  Object& load_variable(uint64_t number);
  uint8_t* access(uint64_t address, uint64_t size, Touch touch, bool as_address = false);
  uint64_t create(std::vector<Object>& region, size_t slot, Word size);
  uint64_t create_on_heap(Word size);
  void improvise(const std::string& reason, uint64_t address = 0);
  void spend(uint64_t instructions);
  void run_out_of_fuel();
  void fill_at_start_up(uint64_t variable);

  // Runs the function whose arguments are in the registers from `frame` on.
  const Call& execute(const Function& function, size_t frame, unsigned depth);
  void execute_call(const Call& call, uint64_t target, size_t frame, size_t next, unsigned depth);
  void read_result(const Instruction& in, const Call& call, Word* registers);
  void execute_on_memory(const Instruction& instruction, Word* registers);
  void unwind_stack(size_t size);

  Program& program_;
  std::vector<Object> variables_;
  std::vector<Object> heap_;
  std::vector<Object> stack_;
  std::set<size_t> free_slots_;
  std::vector<Word> registers_;
  std::pair<uint64_t, uint64_t> stream_;
  std::pair<const Function*, Word> omitted_;
  Digester digester_ = nullptr;
  bool has_borrowed_a_digest_ = false;
  uint64_t memory_ = 0;
  uint64_t spent_ = 0;
  uint64_t spent_starting_ = 0;
  uint64_t deadline_ = 0;
  bool fills_a_table_ = false;  // The present call.
  bool has_had_more_fuel_ = false;
  std::map<uint64_t, uint64_t> spent_in_;
  uint64_t variable_writes_ = 0;
  uint64_t entries_reached_ = 0;
  bool identified_processor_ = false;
  bool starting_up_ = false;
  std::string improvised_;
  bool improvised_a_variable_ = false;
  std::vector<CallSite> start_up_calls_;
  std::map<uint64_t, unsigned> fillings_;  // How many start-up calls changed each variable.
};

}  // namespace offramp::proof
