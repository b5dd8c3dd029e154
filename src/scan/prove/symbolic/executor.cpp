#include "scan/prove/symbolic/executor.h"

#include <algorithm>
#include <limits>
#include <tuple>

namespace offramp::proof {
namespace {

// The protocol's own objects are the first on the stack.
constexpr uint64_t kContext = address_of(kFirstStackObject);
constexpr uint64_t kOutput = address_of(kFirstStackObject + 1);
constexpr uint64_t kView = address_of(kFirstStackObject + 2);

constexpr uint64_t kCostOfInstruction = 30;
constexpr size_t kDeepest = 32;

[[noreturn]] void give_up(std::string reason) {
  throw Obstacle{Obstacle::kFinal, std::move(reason)};
}

const Value& use(const Value& value) {
  if (value.is_data()) value.datum->used = true;
  return value;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass stored values
}

// A caller and a callee may disagree on a type.
Value expect_width(const Value& value, unsigned width) {
  return value.width == width ? value : Value{};
}

bool is_local(uint64_t address) { return object_of(address) >= kFirstStackObject; }

void check_bounds(const State& state, uint64_t address, unsigned width) {
  const uint64_t object = object_of(address) - kFirstStackObject;
  if (object >= state.object_sizes.size() ||
      offset_of(address) + width / 8 > state.object_sizes[object]) {
    give_up("it may go past the end of a buffer");
  }
}

// The cell that holds the byte at an address, or the end.
auto cell_at(const std::map<uint64_t, Value>& memory, uint64_t address) {
  auto cell = memory.upper_bound(address);
  if (cell == memory.begin()) return memory.end();
  --cell;
  return cell->first + cell->second.width / 8 > address ? cell : memory.end();
}

}  // namespace

bool at_same_place(const State& one, const State& other) {
  const auto same = [](const Frame& a, const Frame& b) {
    return a.code == b.code && a.next == b.next && a.objects == b.objects;
  };
  return one.step == other.step && std::ranges::equal(one.frames, other.frames, same) &&
         one.object_sizes == other.object_sizes;
}

std::vector<Change> pair_cells(State& one, const State& other) {
  static const Value kUnknown;
  std::vector<Change> cells = {{&one.returned, &other.returned}};
  for (size_t frame = 0; frame < one.frames.size(); ++frame) {
    for (size_t i = 0; Value& value : one.frames[frame].registers) {
      cells.push_back({&value, &other.frames[frame].registers[i++]});
    }
  }
  for (auto& [address, value] : one.memory) {
    const auto found = other.memory.find(address);
    cells.push_back({&value, found == other.memory.end() ? &kUnknown : &found->second});
  }
  return cells;
}

State Executor::prepare() {
  State state{.object_sizes = {kContextSize, kScratchSize, 32}};
  window_ = {};
  if (protocol_.main > 0) enter_step(state, {});
  while (state.step < protocol_.main) advance(state);
  return state;
}

void Executor::enter_main(State& state, const Window& window, const Value& length) {
  window_ = window;
  for (const Place& place : protocol_.planted) {
    const unsigned width = 8 * place.size;
    store(state, constant(64, kContext + place.offset), width, algebra_.seed(width));
  }
  enter_step(state, length);
}

void Executor::enter_step(State& state, const Value& length) {
  const Step& step = protocol_.steps[state.step];
  Value end = apply(Op::kAdd, 64, window_.address, length);
  const auto pass = [&](const Argument& argument, Type type) -> Value {
    switch (argument.use) {
      case Use::kData: {
        const Value data = type.is_pointer() ? window_.address : algebra_.input(0, window_.end);
        return apply(Op::kResize, type.width, data, data);
      }
      case Use::kLength: {
        const Value units = apply(Op::kDiv, 64, length, constant(64, argument.value / 8));
        return apply(Op::kResize, type.width, units, units);
      }
      case Use::kEnd:
        return end;
      case Use::kSlice:
      case Use::kRange:
        state.memory[kView] = window_.address;
        state.memory[kView + 8] = argument.use == Use::kSlice ? length : end;
        return constant(64, kView);
      case Use::kSeed:
        return algebra_.seed(type.width);
      case Use::kContext:
        return constant(64, kContext);
      case Use::kOutput:
        return constant(64, kOutput);
      case Use::kReturned:
        return expect_width(use(state.returned), type.width);
      default:
        return {};  // A proof must hold whatever the other arguments are.
    }
  };
  std::vector<Value> arguments;
  for (size_t i = 0; i < step.arguments.size(); ++i) {
    arguments.push_back(pass(step.arguments[i], step.function->parameters[i]));
  }
  call(state, *step.function, std::move(arguments));
}

void Executor::call(State& state, const Function& function, std::vector<Value> arguments) {
  if (state.frames.size() == kDeepest) give_up("it recurses");
  const Code& code = machine_.program().code(function);
  arguments.resize(code.parameters);
  arguments.resize(code.registers + 1);
  for (const auto& [index, number] : code.constants) {
    // A constant's register serves every width, so `advance` gives it one at each use.
    arguments[index] = number >> 64 == 0 ? constant(64, number) : Value{};
  }
  for (const uint32_t index : code.undefined) arguments[index] = {};
  algebra_.work += code.registers;
  state.frames.push_back({&code, 0, state.object_sizes.size(), std::move(arguments)});
}

void Executor::leave(State& state, const Call& results) {
  const Frame callee = std::move(state.frames.back());
  state.frames.pop_back();
  state.object_sizes.resize(callee.objects);
  state.memory.erase(state.memory.lower_bound(address_of(kFirstStackObject + callee.objects)),
                     state.memory.end());
  const auto result = [&](size_t i) {
    return i < results.arguments.size() ? use(callee.registers[results.arguments[i]]) : Value{};
  };
  if (state.frames.empty()) {
    state.returned = result(0);
    const unsigned width = protocol_.steps[state.step].function->result.width;
    if (state.returned.is_constant()) state.returned = constant(width, state.returned.number);
    ++state.step;
    if (state.step != protocol_.main && state.step < protocol_.steps.size()) enter_step(state, {});
    return;
  }
  Frame& caller = state.frames.back();
  const Call& site = caller.code->calls[caller.code->instructions[caller.next - 1].b];
  for (size_t i = 0; i < site.results.size(); ++i) caller.registers[site.results[i]] = result(i);
}

Value Executor::apply(const Instruction& instruction, const Value& a, const Value& b) {
  const Op op = instruction.op;
  if (op == Op::kResize && instruction.width == instruction.result_width) return a;
  if (op >= Op::kDiv && op <= Op::kSignedRem && (!b.is_constant() || b.number == 0)) {
    give_up("it may divide by zero");
  }
  if (!a.is_known() || !b.is_known() || instruction.result_width > 64) return {};
  const bool shifts = op >= Op::kShiftLeft && op <= Op::kSignedShiftRight;
  if (shifts && b.is_constant() && b.number >= instruction.width) return {};
  if (a.is_constant() && b.is_constant()) {
    return constant(instruction.result_width, compute(instruction, a.number, b.number));
  }
  if (a.is_count() && b.is_count()) return apply_to_counts(instruction, a, b, window_.extent);
  if (a.slopes != Slopes{} || b.slopes != Slopes{}) return {};
  return algebra_.apply(instruction, a, b);
}

Value Executor::apply(Op op, unsigned result_width, const Value& a, const Value& b) {
  if (!a.is_known()) return {};
  return apply({op, static_cast<uint8_t>(a.width), static_cast<uint8_t>(result_width)}, a, b);
}

Value Executor::select(const Value& condition, const Value& yes, const Value& no) {
  if (condition.is_constant()) return condition.number != 0 ? yes : no;
  if (yes == no) return yes;
  const auto fits = [&](const Value& value) {
    return value.width == yes.width && (value.is_data() || value.is_constant());
  };
  return condition.is_data() && fits(yes) && fits(no) ? algebra_.select(condition, yes, no)
                                                      : Value{};
}

std::optional<size_t> Executor::position_of(const Value& address) const {
  if (!address.is_count() || address.is_constant() || address.slopes != window_.address.slopes) {
    return std::nullopt;
  }
  return address.number - window_.address.number;
}

Value Executor::load(State& state, const Value& address, unsigned width) {
  if (address.is_constant()) return load_at(state, address.number, width);
  if (address.is_data()) {
    return algebra_.look_up(address, width, [&](uint64_t at) { return load_at(state, at, width); });
  }
  const std::optional<size_t> position = position_of(address);
  if (!position) throw Obstacle{Obstacle::kPeriod, "it does not read the data in order"};
  if (*position < window_.first) throw Obstacle{Obstacle::kMargin, "it reads the data twice"};
  if (*position > window_.end || width / 8 > window_.end - *position) {
    give_up("it may read past the end of the data");
  }
  state.position = std::max(state.position, *position + width / 8);
  return width > 64 ? Value{} : algebra_.input(*position, width / 8);
}

Value Executor::byte_at(const State& state, uint64_t address) {
  const auto cell = cell_at(state.memory, address);
  if (cell == state.memory.end()) return {};
  const Value& whole = use(cell->second);
  if (whole.slopes != Slopes{}) return {};
  const Value shifted = apply(Op::kShiftRight, whole.width, whole,
                              constant(whole.width, 8 * (address - cell->first)));
  return apply(Op::kResize, 8, shifted, shifted);
}

Value Executor::load_at(const State& state, uint64_t address, unsigned width) {
  algebra_.work += kCostOfInstruction;
  if (!is_local(address)) {
    const std::span<const uint8_t> bytes = machine_.read(address, width / 8);
    if (settled_.insert(object_of(address)).second && !machine_.is_settled(object_of(address))) {
      settled_.clear();
      give_up("other code may change a variable that it reads");
    }
    return constant(width, to_number(Bytes(bytes.begin(), bytes.end())));
  }
  check_bounds(state, address, width);
  const auto cell = state.memory.find(address);
  if (cell != state.memory.end() && cell->second.width == width) return use(cell->second);
  Value whole = constant(width, 0);
  for (unsigned i = 0; i < width / 8; ++i) {
    const Value byte = byte_at(state, address + i);
    const Value wide = apply(Op::kResize, width, byte, byte);
    whole =
        apply(Op::kOr, width, whole, apply(Op::kShiftLeft, width, wide, constant(width, 8 * i)));
  }
  return whole;
}

void Executor::store(State& state, const Value& address, unsigned width, const Value& value) {
  if (!address.is_constant()) give_up("it writes to the data, or where the data says");
  const uint64_t first = address.number;
  const uint64_t end = first + width / 8;
  if (!is_local(first)) {
    if (value.is_constant() && load_at(state, first, width) == value) return;
    give_up("it changes a variable that outlives the call");
  }
  check_bounds(state, first, width);
  if (object_of(first) == object_of(kContext) && state.step == protocol_.main) {
    for (uint64_t at = first; at < end; ++at) changed_context_.insert(at);
  }
  // A cell that is only partly overwritten keeps its other bytes.
  for (const uint64_t edge : {first, end - 1}) {
    const auto cell = cell_at(state.memory, edge);
    if (cell == state.memory.end()) continue;
    const uint64_t start = cell->first;
    if (start >= first && start + cell->second.width / 8 <= end) continue;
    std::vector<Value> bytes;
    while (bytes.size() < cell->second.width / 8)
      bytes.push_back(byte_at(state, start + bytes.size()));
    for (size_t i = 0; i < bytes.size(); ++i) state.memory[start + i] = bytes[i];
  }
  state.memory.erase(state.memory.lower_bound(first), state.memory.lower_bound(end));
  if (value.is_known()) state.memory[first] = value;
}

// Runs both ways until they meet, and then chooses between their values cell by cell.
void Executor::branch_on_data(State& state, const Instruction& branch, const Value& condition) {
  constexpr unsigned kLongestArm = 2000;
  if (++nested_branches_ > kDeepest) give_up("it loops for as long as the data says");
  const size_t depth = state.frames.size();
  const uint32_t origin = state.frames.back().next;
  State other = state;
  state.frames.back().next = branch.b;
  other.frames.back().next = branch.c;

  // Only loops jump backwards, so the way that is earlier in the code can catch the other up.
  const auto progress = [&](const State& way) {
    const uint32_t next = way.frames.empty() ? 0 : way.frames.back().next;
    const bool looped = way.frames.size() == depth && next < origin;
    return std::tuple(way.step, -static_cast<int>(way.frames.size()), looped, next);
  };
  for (unsigned steps = 0; !at_same_place(state, other); ++steps) {
    State& behind = progress(state) < progress(other) ? state : other;
    if (steps == kLongestArm || behind.frames.empty()) give_up("it treats some data specially");
    advance(behind);
  }
  for (const auto [yes, no] : pair_cells(state, other)) {
    if (*yes != *no) *yes = select(condition, *yes, *no);
    algebra_.work += 4;
  }
  state.position = std::max(state.position, other.position);
  --nested_branches_;
}

// memcpy and memset, a word or a byte at a time.
void Executor::transfer(State& state, const Instruction& instruction) {
  const std::vector<Value>& registers = state.frames.back().registers;
  const Value to = registers[instruction.a];
  const Value from = use(registers[instruction.b]);
  const Value size = registers[instruction.c];
  if (!size.is_constant() || size.number > kContextSize) give_up("it copies data of any length");

  const bool is_word = instruction.op == Op::kCopy && size.number <= 8;
  const uint64_t stride = is_word ? size.number : 1;
  const auto at = [&](const Value& base, uint64_t offset) {
    return apply(Op::kAdd, 64, base, constant(64, offset));
  };
  std::vector<Value> parts;
  for (uint64_t offset = 0; offset < size.number; offset += stride) {
    parts.push_back(instruction.op == Op::kCopy ? load(state, at(from, offset), 8 * stride)
                    : from.is_constant()        ? constant(8, from.number)
                                                : expect_width(from, 8));
  }
  for (size_t i = 0; i < parts.size(); ++i) store(state, at(to, i * stride), 8 * stride, parts[i]);
}

void Executor::advance(State& state) {
  algebra_.work += kCostOfInstruction;
  if (algebra_.work > kMostWork) give_up("the proof would take too long");
  Frame& frame = state.frames.back();
  const Instruction& in = frame.code->instructions[frame.next++];
  const auto operand = [&](uint32_t index, unsigned width) {
    const Value& value = use(frame.registers[index]);
    return value.is_constant() ? constant(width, value.number) : expect_width(value, width);
  };
  if (is_arithmetic(in.op)) {
    const unsigned first_width = in.op == Op::kCrc32c ? in.result_width : in.width;
    frame.registers[in.result] = apply(in, operand(in.a, first_width), operand(in.b, in.width));
    return;
  }
  switch (in.op) {
    case Op::kSelect:
      frame.registers[in.result] =
          select(operand(in.a, 1), operand(in.b, in.width), operand(in.c, in.width));
      break;
    case Op::kLoad:
      frame.registers[in.result] = load(state, operand(in.a, 64), in.width);
      break;
    case Op::kStore:
      store(state, operand(in.a, 64), in.width, operand(in.b, in.width));
      break;
    case Op::kCopy:
    case Op::kFill:
      transfer(state, in);
      break;
    case Op::kReserve: {
      const Value size = operand(in.a, 64);
      if (!size.is_constant() || kFirstStackObject + state.object_sizes.size() == kObjectLimit) {
        give_up("it needs memory of any size");
      }
      frame.registers[in.result] =
          constant(64, address_of(kFirstStackObject + state.object_sizes.size()));
      state.object_sizes.push_back(size.number);
      break;
    }
    case Op::kJump:
      frame.next = in.b;
      break;
    case Op::kBranch:
      if (const Value condition = operand(in.a, 1); condition.is_data()) {
        branch_on_data(state, in, condition);
      } else if (condition.is_constant()) {
        frame.next = condition.number != 0 ? in.b : in.c;
      } else {
        throw Obstacle{Obstacle::kPeriod, "it treats some input specially"};
      }
      break;
    case Op::kCall: {
      const Value target = operand(in.a, 64);
      if (!target.is_constant()) give_up("it calls an unknown function");
      std::vector<Value> arguments;
      for (const uint32_t index : frame.code->calls[in.b].arguments) {
        arguments.push_back(use(frame.registers[index]));
      }
      call(state, machine_.program().function(object_of(target.number)), std::move(arguments));
      break;
    }
    case Op::kReturn:
      leave(state, frame.code->calls[in.b]);
      break;
    case Op::kImprovise:
    case Op::kTrap:
      give_up("on some input it " + frame.code->reasons[in.b]);
    default:
      give_up("it allocates memory, or chooses its code by the processor");
  }
}

bool Executor::run_to(State& state, const Window& window, size_t stop) {
  window_ = window;
  nested_branches_ = 0;
  while (!state.frames.empty()) {
    const Frame& frame = state.frames.back();
    const Instruction& next = frame.code->instructions[frame.next];
    if (next.op == Op::kLoad || next.op == Op::kCopy) {
      const auto position = position_of(frame.registers[next.op == Op::kLoad ? next.a : next.b]);
      if (position && *position >= stop) return true;
    }
    advance(state);
  }
  return false;
}

Value Executor::finish(State& state, const Window& window) {
  if (run_to(state, window, std::numeric_limits<size_t>::max()))
    give_up("it reads before the data");
  const Place& place = protocol_.result;
  if (place.use == Use::kReturned) return state.returned;
  const uint64_t base = place.use == Use::kContext ? kContext : kOutput;
  return load_at(state, base + place.offset, 8 * place.size);
}

bool Executor::forget_changed_context(State& prepared) const {
  const auto is_planted = [&](uint64_t address) {
    return std::ranges::any_of(protocol_.planted, [&](const Place& place) {
      return address - kContext - place.offset < place.size;
    });
  };
  bool forgot = false;
  for (const uint64_t address : changed_context_) {
    const auto cell = cell_at(prepared.memory, address);
    if (cell == prepared.memory.end() || is_planted(address)) continue;
    prepared.memory.erase(cell);
    forgot = true;
  }
  return forgot;
}

}  // namespace offramp::proof
