#include "scan/prove/machine/machine.h"

#include <fmt/core.h>
#include <llvm/ADT/ScopeExit.h>

#include <algorithm>
#include <cstring>

#include "scan/prove/machine/bytes.h"

namespace offramp::proof {
namespace {

constexpr uint64_t kMostMemory = 64 << 20;
constexpr size_t kMostRegisters = 1 << 20;
constexpr unsigned kDeepestCall = 100;
// Enough to fill sixteen tables bit by bit, or one of 65,536 entries a byte at a time.
constexpr uint64_t kStartUpFuel = 8'000'000;
// A call that writes a variable of this many bytes may be filling it, and gets that fuel too.
constexpr size_t kSlowTable = 256;
constexpr size_t kMostStartUpCalls = 8;
constexpr size_t kSmallestTable = 16;
// Copying or clearing this many bytes costs as much as one instruction.
constexpr uint64_t kBytesPerInstruction = 32;
constexpr uint64_t kCostOfDigest = 1000;

// A copy of a fixed size is one instruction, and any other is a call.
[[gnu::always_inline]] inline void copy_bytes(void* to, const void* from, size_t size) {
  if (size == 1) {
    std::memcpy(to, from, 1);
  } else if (size == 4) {
    std::memcpy(to, from, 4);
  } else if (size == 8) {
    std::memcpy(to, from, 8);
  } else {
    std::memcpy(to, from, size);
  }
}

template <typename Number>
Number load_as(const uint8_t* bytes, size_t size = sizeof(Number)) {
  Number number = 0;
  std::memcpy(&number, bytes, size);
  return number;
}

[[gnu::always_inline]] inline Word load(const uint8_t* bytes, unsigned size) {
  if (size == 1) return *bytes;
  if (size == 4) return load_as<uint32_t>(bytes);
  if (size == 8) return load_as<uint64_t>(bytes);
  return load_as<Word>(bytes, size);
}

// With the operation fixed, `compute_as` comes down to an instruction or two.
template <Op kOp>
[[gnu::always_inline]] inline void apply(const Instruction& in, Word* registers) {
  if (in.result_width > 64 || in.width > 64) [[unlikely]] {
    registers[in.result] = compute(in, registers[in.a], registers[in.b]);
    return;
  }
  const auto result = compute_as<uint64_t>(kOp, in.width, registers[in.a], registers[in.b]);
  registers[in.result] = result & ~uint64_t{0} >> (64 - in.result_width);
}

}  // namespace

void Machine::start_up(const Function& function) {
  for (const uint64_t variable : program_.reach(function).variables) start_up(variable);
}

void Machine::start_up(uint64_t variable) {
  starting_up_ = true;
  const uint64_t spent_before = spent_;
  try {
    if (!fillings_.contains(variable)) fill_at_start_up(variable);
  } catch (const Trap&) {  // NOLINT(bugprone-empty-catch): only a run that uses it is hurt
  }
  spent_starting_ += spent_ - spent_before;
  starting_up_ = false;
}

void Machine::fill_at_start_up(uint64_t variable) {
  fillings_[variable] = 0;
  const Variable& first = program_.variable(variable);
  // A table that is filled at start-up begins as zeros, but for a flag or its first entry.
  const size_t set = first.image.size() - std::ranges::count(first.image, 0);
  if (first.constant || first.image.size() < 8 || set > 8) return;

  std::vector<CallSite> calls = program_.initialisers_of(variable);
  calls.resize(std::min(calls.size(), kMostStartUpCalls));
  const uint64_t deadline = spent_ + kStartUpFuel;
  for (const CallSite& site : calls) {
    if (spent_ >= deadline) break;
    const Bytes before = object(address_of(variable)).bytes;
    std::vector<Word> arguments;
    for (const auto& argument : site.arguments) arguments.push_back(*argument);
    try {
      call(*site.callee, arguments, deadline - spent_);
    } catch (const Trap&) {  // NOLINT(bugprone-empty-catch): what it did until then stands
    }
    const Bytes& after = object(address_of(variable)).bytes;
    const auto kept = [](uint8_t old, uint8_t now) { return old == 0 || old == now; };
    if (before == after) continue;
    start_up_calls_.push_back(site);
    if (fillings_[variable] == 0 || !std::ranges::equal(before, after, kept)) ++fillings_[variable];
  }
}

bool Machine::is_settled(uint64_t number) {
  if (number >= kFirstHeapObject || program_.variable(number).constant) return true;
  if (program_.variable(number).missing) return false;
  // An optimiser copies "fill the table unless it is filled" into each of its callers.
  const auto fills_alike = [&](const Function& writer) {
    Machine fresh(program_);
    fresh.starting_up_ = true;
    try {
      fresh.call(writer, std::vector<Word>(writer.parameters.size()), kStartUpFuel);
    } catch (const Trap&) {  // NOLINT(bugprone-empty-catch): what it did until then stands
    }
    const Bytes& filled = fresh.object(address_of(number)).bytes;
    return filled != program_.variable(number).image && filled == object(address_of(number)).bytes;
  };
  const auto has_run = [&](const Function* writer) {
    return spent_in_.contains(writer->object) || fills_alike(*writer);
  };
  const auto fillings = fillings_.find(number);
  return (fillings == fillings_.end() || fillings->second <= 1) &&
         std::ranges::all_of(program_.writers_of(number), has_run);
}

void Machine::improvise(const std::string& reason, uint64_t address) {
  if (starting_up_) throw Trap{reason};
  if (improvised_.empty()) improvised_ = reason;
  if (object_of(address) == 0 || !object(address).writable) return;
  improvised_a_variable_ |= object_of(address) < kFirstHeapObject;
  Bytes& bytes = object(address).bytes;
  // No byte keeps its value, even if this is done twice.
  for (size_t at = offset_of(address); at < bytes.size(); ++at) bytes[at] = 5 * bytes[at] + 0x6b;
  spend(bytes.size() / 8);
}

void Machine::forget_improvised() {
  if (!improvised_a_variable_) improvised_.clear();
}

void Machine::forget_entries() {
  for (Object& variable : variables_) variable.reached.assign(variable.reached.size(), false);
}

void Machine::reset_small_variables() {
  for (size_t number = 0; number < variables_.size(); ++number) {
    Object& variable = variables_[number];
    if (variable.live && variable.reached.empty()) variable.bytes = program_.variable(number).image;
  }
}

Object& Machine::load_variable(uint64_t number) {
  const Variable& variable = program_.variable(number);
  if (variable.missing) {
    improvise(fmt::format("uses {}, which the scanned files do not define",
                          source_name(program_.symbol(number).name)));
    improvised_a_variable_ = true;
  }
  if (variables_.size() <= number) variables_.resize(number + 1);
  create(variables_, number, variable.image.size());
  variables_[number].bytes = variable.image;
  variables_[number].writable = !variable.constant;
  if (variable.image.size() >= kSmallestTable)
    variables_[number].reached.resize(variable.image.size());
  return variables_[number];
}

[[gnu::always_inline]] inline Object& Machine::object(uint64_t address) {
  const uint64_t number = object_of(address);
  if (number < kFirstHeapObject) {
    const bool loaded = number < variables_.size() && variables_[number].live;
    return loaded ? variables_[number] : load_variable(number);
  }
  const bool on_stack = number >= kFirstStackObject;
  std::vector<Object>& region = on_stack ? stack_ : heap_;
  const uint64_t slot = number - (on_stack ? kFirstStackObject : kFirstHeapObject);
  if (slot >= region.size() || !region[slot].live)
    throw Trap{"follows a null or wild pointer", true};
  return region[slot];
}

uint8_t* Machine::access(uint64_t address, uint64_t size, Touch touch, bool as_address) {
  Object& target = object(address);
  const uint64_t offset = offset_of(address);
  if (size > target.bytes.size() || offset > target.bytes.size() - size) {
    throw Trap{"goes past the end of a buffer", true};
  }
  if (touch == kWritten) {
    if (!target.writable) throw Trap{"writes to a constant", true};
    if (object_of(address) < kFirstHeapObject) {
      ++variable_writes_;
      fills_a_table_ |= target.bytes.size() >= kSlowTable;
    }
  } else if (offset < target.reached.size() && !target.reached[offset]) {
    target.reached[offset] = true;
    ++entries_reached_;
  }
  if (!target.touches.empty()) {
    for (uint8_t& mark : std::span(target.touches).subspan(offset, size)) {
      if ((mark & kWritten) == 0) mark |= touch;
      if (touch == kRead) mark |= kUsed;
    }
    if (touch == kWritten && size > 0) target.touches[offset] |= kFirstOfWrite;
    if (touch == kRead && size > 0)
      target.touches[offset] |= kFirstOfRead | (as_address ? kAsAddress : 0);
  }
  return target.bytes.data() + offset;
}

std::span<const uint8_t> Machine::read(uint64_t address, uint64_t size) {
  return {access(address, size, kRead), size};
}

std::span<uint8_t> Machine::write(uint64_t address, uint64_t size) {
  return {access(address, size, kWritten), size};
}

void Machine::preset(uint64_t address, const Bytes& bytes) {
  std::ranges::copy(bytes, access(address, bytes.size(), kUnseen));
}

Bytes Machine::bytes_from(uint64_t address) const {
  const bool on_heap = object_of(address) >= kFirstHeapObject;
  const std::vector<Object>& region = on_heap ? heap_ : variables_;
  const uint64_t slot = object_of(address) - (on_heap ? kFirstHeapObject : 0);
  if (slot >= region.size() || !region[slot].writable) return {};
  return slice(region[slot].bytes, offset_of(address), region[slot].bytes.size());
}

uint64_t Machine::create(std::vector<Object>& region, size_t slot, Word size) {
  if (size > kLargestObject || memory_ + size > kMostMemory)
    throw Trap{"needs too much memory", true};
  memory_ += size;
  spent_ += size / kBytesPerInstruction / 8;
  if (slot == region.size()) region.emplace_back();
  region[slot] = {.bytes = Bytes(size), .live = true};
  return slot;
}

uint64_t Machine::create_on_heap(Word size) {
  const size_t slot = free_slots_.empty() ? heap_.size() : *free_slots_.begin();
  if (kFirstHeapObject + slot == kFirstStackObject) throw Trap{"needs too much memory", true};
  create(heap_, slot, size);
  free_slots_.erase(slot);
  return address_of(kFirstHeapObject + slot);
}

uint64_t Machine::allocate(Bytes bytes) {
  const uint64_t address = create_on_heap(0);
  memory_ += bytes.size();
  object(address).touches.resize(bytes.size());
  object(address).bytes = std::move(bytes);
  return address;
}

bool Machine::adopt(uint64_t address) {
  const uint64_t slot = object_of(address) - kFirstHeapObject;
  if (slot >= heap_.size() || !heap_[slot].live || !heap_[slot].touches.empty()) return false;
  heap_[slot].touches.assign(heap_[slot].bytes.size(), kWritten);
  return true;
}

Object Machine::release(uint64_t address) {
  const uint64_t slot = object_of(address) - kFirstHeapObject;
  if (slot >= heap_.size() || !heap_[slot].live) return {};
  memory_ -= heap_[slot].bytes.size();
  free_slots_.insert(slot);
  return std::exchange(heap_[slot], {});
}

Object Machine::exchange(uint64_t number, Object object) {
  if (variables_.size() <= number) variables_.resize(number + 1);
  return std::exchange(variables_[number], std::move(object));
}

void Machine::unwind_stack(size_t size) {
  for (; stack_.size() > size; stack_.pop_back()) memory_ -= stack_.back().bytes.size();
}

void Machine::spend(uint64_t instructions) {
  spent_ += instructions;
  if (spent_ > deadline_) run_out_of_fuel();
}

void Machine::run_out_of_fuel() {
  if (starting_up_ || has_had_more_fuel_ || !fills_a_table_) {
    throw Trap{"runs too long", true};
  }
  has_had_more_fuel_ = true;
  deadline_ += kStartUpFuel;
}

Word Machine::call(const Function& function, std::span<const Word> arguments, uint64_t fuel) {
  const uint64_t first_deadline = deadline_ = spent_ + fuel;
  fills_a_table_ = false;
  unwind_stack(0);
  if (arguments.size() < program_.code(function).parameters) throw Trap{"takes unusual arguments"};
  if (registers_.size() < arguments.size()) registers_.resize(arguments.size());
  std::ranges::copy(arguments, registers_.begin());
  const llvm::scope_exit count_start_up([&] {
    if (deadline_ != first_deadline) spent_starting_ += spent_ + fuel - first_deadline;
  });
  const Call& results = execute(function, 0, 0);
  return results.arguments.empty() ? 0 : registers_[results.arguments[0]];
}

void Machine::execute_call(const Call& call, uint64_t target, size_t frame, size_t next,
                           unsigned depth) {
  const Function& callee = program_.function(object_of(target));
  if (&callee == omitted_.first) {
    for (const uint32_t result : call.results) registers_[frame + result] = omitted_.second;
    return;
  }
  if (call.arguments.size() < program_.code(callee).parameters) throw Trap{"crashes"};
  registers_.resize(std::max(registers_.size(), next + call.arguments.size()));
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    registers_[next + i] = registers_[frame + call.arguments[i]];
  }
  const Call& returned = execute(callee, next, depth + 1);
  if (returned.arguments.size() < call.results.size()) throw Trap{"crashes"};
  for (size_t i = 0; i < call.results.size(); ++i) {
    registers_[frame + call.results[i]] = registers_[next + returned.arguments[i]];
  }
}

// A test's own memory stands in for a virtual function or a callback, and holds its result.
void Machine::read_result(const Instruction& in, const Call& call, Word* registers) {
  improvise("calls a function that its caller supplies");
  const unsigned size = (in.width + 7) / 8;
  const Word result = load(access(registers[in.a], size, kRead, in.c != 0), size);
  for (const uint32_t index : call.results) registers[index] = result & ones(in.width);
}

void Machine::execute_on_memory(const Instruction& instruction, Word* registers) {
  const Word a = registers[instruction.a];
  const auto b = static_cast<uint64_t>(registers[instruction.b]);
  const auto size = static_cast<uint64_t>(registers[instruction.c]);
  switch (instruction.op) {
    case Op::kCopy:
    case Op::kFill:
      if (size == 0) break;
      if (instruction.op == Op::kFill) {
        std::memset(access(a, size, kWritten), static_cast<uint8_t>(b), size);
      } else {
        const uint8_t* source = access(b, size, kRead);
        std::memmove(access(a, size, kWritten), source, size);
      }
      spend(size / kBytesPerInstruction);
      break;
    case Op::kReserve:
      if (kFirstStackObject + stack_.size() == kObjectLimit)
        throw Trap{"needs too much memory", true};
      registers[instruction.result] =
          address_of(kFirstStackObject + create(stack_, stack_.size(), a));
      break;
    case Op::kAllocate:
      registers[instruction.result] = create_on_heap(a);
      break;
    case Op::kReallocate: {
      const uint64_t moved = registers[instruction.result] = create_on_heap(a);
      Bytes bytes = release(b).bytes;
      bytes.resize(a);
      object(moved).bytes = std::move(bytes);
      break;
    }
    case Op::kReceive: {
      auto& [next, end] = stream_;
      if (next == 0) throw Trap{"reads a file"};
      const uint64_t count = registers[instruction.result] = std::min(b, end - next);
      if (count > 0) std::memcpy(access(a, count, kWritten), access(next, count, kRead), count);
      next += count;
      break;
    }
    case Op::kDigest: {
      if (digester_ == nullptr) throw Trap{improvised_};
      has_borrowed_a_digest_ = true;
      spend(kCostOfDigest + b / 8);
      const std::span message = read(a, b);
      const Bytes digest = digester_(instruction.width, {message.begin(), message.end()});
      std::ranges::copy(digest, write(size, digest.size()).begin());
      break;
    }
    default:
      release(a);
  }
}

const Call& Machine::execute(const Function& function, size_t frame, unsigned depth) {
  const Code& code = program_.code(function);
  const size_t next_frame = frame + code.registers + 1;
  if (depth > kDeepestCall || next_frame > kMostRegisters) throw Trap{"recurses too deeply", true};
  if (registers_.size() < next_frame) registers_.resize(next_frame);
  Word* r = registers_.data() + frame;
  for (const auto& [index, value] : code.constants) r[index] = value;

  const size_t stack_size = stack_.size();
  const uint64_t spent_before = spent_;
  uint64_t& spent_here = spent_in_[function.object];
  spend(code.constants.size() / 4 + 1);

  // Fuel is charged at each jump, for the instructions since the last one.
  const Instruction* const first = code.instructions.data();
  const Instruction* charged = first;
  for (const Instruction* next = first;;) {
    const Instruction& in = *next++;
    switch (in.op) {
      case Op::kAdd:
        apply<Op::kAdd>(in, r);
        break;
      case Op::kSub:
        apply<Op::kSub>(in, r);
        break;
      case Op::kMul:
        apply<Op::kMul>(in, r);
        break;
      case Op::kAnd:
        apply<Op::kAnd>(in, r);
        break;
      case Op::kOr:
        apply<Op::kOr>(in, r);
        break;
      case Op::kXor:
        apply<Op::kXor>(in, r);
        break;
      case Op::kShiftLeft:
        apply<Op::kShiftLeft>(in, r);
        break;
      case Op::kShiftRight:
        apply<Op::kShiftRight>(in, r);
        break;
      case Op::kEqual:
        apply<Op::kEqual>(in, r);
        break;
      case Op::kLess:
        apply<Op::kLess>(in, r);
        break;
      case Op::kSignedLess:
        apply<Op::kSignedLess>(in, r);
        break;
      case Op::kResize:
        apply<Op::kResize>(in, r);
        break;
      case Op::kSignExtend:
        apply<Op::kSignExtend>(in, r);
        break;
      case Op::kSelect:
        r[in.result] = r[r[in.a] != 0 ? in.b : in.c];
        break;
      case Op::kLoad:
        r[in.result] = load(access(r[in.a], in.width / 8, kRead, in.c != 0), in.width / 8);
        break;
      case Op::kStore:
        copy_bytes(access(r[in.a], in.width / 8, kWritten), &r[in.b], in.width / 8);
        break;
      case Op::kJump:
      case Op::kBranch:
        spend(next - charged);
        charged = next = first + (in.op == Op::kJump || r[in.a] != 0 ? in.b : in.c);
        break;
      case Op::kCall:
        if (in.width != 0 && object_of(r[in.a]) >= kFirstHeapObject) {
          read_result(in, code.calls[in.b], r);
          break;
        }
        execute_call(code.calls[in.b], r[in.a], frame, next_frame, depth);
        r = registers_.data() + frame;
        break;
      case Op::kReturn:
        spend(next - charged);
        unwind_stack(stack_size);
        spent_here += spent_ - spent_before;
        return code.calls[in.b];
      case Op::kIdentify:
        identified_processor_ = true;
        break;
      case Op::kImprovise:
        improvise(code.reasons[in.b], r[in.a]);
        break;
      case Op::kTrap:
        throw Trap{code.reasons[in.b]};
      default:
        if (is_arithmetic(in.op)) {
          r[in.result] = compute(in, r[in.a], r[in.b]);
        } else {
          execute_on_memory(in, r);
        }
    }
  }
}

}  // namespace offramp::proof
