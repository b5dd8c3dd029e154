// How to call a scanned function so that it computes something: which calls, in which order, with
// what in each argument, and where the answer is afterwards. A digest might be
//
//   init(context); update(context, data, length); final(output, context); 32 bytes at output

#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scan/prove/machine/bytes.h"
#include "scan/prove/machine/machine.h"

namespace offramp::proof {

constexpr size_t kContextSize = 20 << 10;
constexpr size_t kScratchSize = 1 << 10;
constexpr size_t kLinkSize = 512;
// The most instructions that a function may take for a few blocks.
constexpr uint64_t kSlowestRun = 3'000'000;

enum class Use {
  // Inputs, from the byte `value` on. A pointer gets their address, and an integer their bytes.
  kData,
  kKey,
  kIv,
  kSeed,      // A running value, or the state of a digest.
  kSchedule,  // An AES key, expanded as the standard does it.
  kExponent,
  kModulus,
  kPattern,

  kLength,     // Of the data, in units of `value` bits.
  kKeyLength,  // Likewise.
  kPatternLength,
  kDataSize,  // The address of the data's length.
  kEnd,       // The address just past the data.
  kSlice,     // The address of the data's address and length, as of a std::string.
  kRange,     // The address of the data's address and end, as of a std::vector.
  kStream,    // A file, from which the data can be read.
  kChain,     // The address of the first Link of the data.
  kPieces,    // How many links there are.
  kContext,   // `value` bytes into the memory that all steps share: zeros, or what one returns.
  kOutput,
  kOutputSize,  // The address of the output's capacity.
  kCapacity,    // Of the output.
  kFilled,      // The address of bytes that are all `value`.
  kReturned,    // What the step before returned.
  kConstant,    // `value`.
  kTable,       // `value`, which is the address of one of the project's variables.
  kScratch,     // Random bytes, to see what the function makes of them.
  kGiven,       // Bytes that the inputs give for its position.
};

struct Argument {
  Use use = Use::kConstant;
  uint64_t value = 0;
  size_t word = 1;  // The function takes its bytes as big-endian words of this size.
  Spelling spelling = Spelling::kPlain;

  bool operator==(const Argument&) const = default;
};

struct Step {
  const Function* function = nullptr;
  std::vector<Argument> arguments;
  bool is_aside = false;  // It is no part of the algorithm, as a constructor is not.

  // The position of the first argument of that use.
  std::optional<size_t> find(Use use) const;
  // As a first step, it fills the context or returns one.
  bool makes_context() const { return find(Use::kContext) || function->result.is_pointer(); }
  int count(Use use) const { return std::ranges::count(arguments, use, &Argument::use); }
};

// Some bytes of an argument, or of the value that the last step returns.
struct Place {
  Use use = Use::kReturned;
  size_t offset = 0;
  size_t size = 0;  // 0 for as many as the data has.
  size_t word = 1;
  Spelling spelling = Spelling::kPlain;
};

// What a caller would have put into the context, such as a number of rounds.
struct Setting {
  size_t offset = 0;
  Bytes bytes;
  bool is_address = false;  // Of the byte of the context that `bytes` numbers.
};

// The struct that describes one piece of the data. Its other fields are zero.
struct Link {
  Field address;
  Field bound;                // The piece's length, or if it is a pointer, its end.
  std::vector<Field> totals;  // The length of this piece and all that follow.
  std::optional<Field> next;
  size_t stride = kLinkSize;  // Less, if the links are an array.
};

// The given bytes come in blocks: one for each argument of the main step, and then those that lie
// behind pointers or in variables. This is a block's eight bytes, to which another's address is
// added.
struct Pointer {
  size_t block = 0;
  size_t offset = 0;
  size_t target = 0;
};

struct Protocol {
  std::vector<Step> steps;
  size_t main = 0;  // The step that takes the data.
  // Inputs that go into the context before the main step. `use` says which, `offset` where.
  std::vector<Place> planted;
  Place result;
  Link link;
  bool resets_variables = false;  // Each run is as the first, although a variable holds its state.
  uint64_t variable = 0;          // The address of a variable that stands in for the context.
  bool is_bytewise = false;       // The main step is called for each byte of the data.
  bool is_start_up = false;       // No tables are filled before it.
  std::vector<Setting> settings;
  // For each block past the arguments, the variable or missing function whose place it takes, or 0.
  std::vector<uint64_t> lent;
  std::vector<Pointer> pointers;
  // A register whose last value stands for what is returned, however the run ends.
  std::optional<size_t> watched;

  const Step& main_step() const { return steps[main]; }
  // The first step that is not aside.
  const Step& first_step() const { return *std::ranges::find(steps, false, &Step::is_aside); }
  // Only the first `count` steps.
  Protocol first(size_t count) const;
  // With one more step, which is the main one.
  Protocol then(Step step) const;
};

struct Inputs {
  Bytes data;
  Bytes key;
  Bytes iv;
  Bytes seed;
  Bytes schedule;
  Bytes exponent;
  Bytes modulus;
  Bytes pattern;
  std::vector<Bytes> given;
  std::vector<size_t>
      cuts;           // Where the data is cut: into a chain's links, or calls of the main step.
  size_t skew = 0;    // How far the data lies from an aligned address.
  uint64_t salt = 0;  // Chooses the bytes of scratch arguments.
};

// An argument's memory, or the bytes of an integer argument.
struct Buffer {
  Bytes before;
  Bytes after;
  Bytes touches;

  // One past the last byte that was touched in that way.
  size_t extent(Touch touch) const;
  size_t count(Touch touch) const;
};

struct Outcome {
  std::vector<std::vector<Buffer>> arguments;  // By step, and by position or block.
  Buffer context;
  Buffer returned;
  bool is_finished = false;

  // The last buffer of that use.
  const Buffer& buffer(const Protocol& protocol, Use use) const;
};

// Runs protocols for one candidate, until its budget of instructions is gone.
class Runner {
 public:
  explicit Runner(Program& program) : machine_(program) {}

  // Allows `total` more instructions, of which one run may take `each` and `per_byte` of data.
  void allow(uint64_t total, uint64_t each, uint64_t per_byte);
  // Takes work that was done outside the machine from the budget.
  void charge(uint64_t instructions) { deadline_ -= std::min(deadline_, instructions); }
  // Start-up is free.
  uint64_t spent() const { return machine_.spent() - machine_.spent_starting(); }
  bool exhausted() const { return spent() >= deadline_; }

  // What a run did, even if a trap cut it short.
  Outcome attempt(const Protocol& protocol, const Inputs& inputs);
  // Both are empty after a trap.
  std::optional<Outcome> run(const Protocol& protocol, const Inputs& inputs);
  std::optional<Bytes> answer(const Protocol& protocol, const Inputs& inputs);

  // The most telling reason for which a run has been cut short, or "".
  const std::string& obstacle() const { return obstacle_; }
  // What any run has had to do without, or "". See Machine::improvised.
  const std::string& missing() const { return missing_; }
  Machine& machine() { return machine_; }
  Program& program() { return machine_.program(); }

 private:
  Machine machine_;
  uint64_t deadline_ = 0;
  uint64_t each_ = 0;
  uint64_t per_byte_ = 0;
  std::set<const Function*> started_;
  std::string obstacle_;
  std::string missing_;
};

// "update(context, data, length); final(output, context)"
std::string describe(const Protocol& protocol);

}  // namespace offramp::proof
