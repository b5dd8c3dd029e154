#include "scan/prove/machine/protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace offramp::proof {
namespace {

// Zeros after each input end a string, and forgive code that reads a whole last word.
constexpr size_t kSlack = 16;
// Setting up a run takes about as long as this many instructions.
constexpr uint64_t kCostOfRun = 400;
constexpr uint64_t kCostOfBlock = 100;

const Bytes* input_for(Use use, const Inputs& inputs) {
  const std::array all = {&inputs.data,     &inputs.key,      &inputs.iv,      &inputs.seed,
                          &inputs.schedule, &inputs.exponent, &inputs.modulus, &inputs.pattern};
  return use <= Use::kPattern ? all[static_cast<size_t>(use)] : nullptr;
}

// Fields may lie past large buffers.
size_t context_size(Program& program, const Protocol& protocol) {
  constexpr size_t kFarthest = 256 << 10;
  size_t size = kContextSize;
  for (const Step& step : protocol.steps) {
    const std::optional<size_t> position = step.find(Use::kContext);
    if (!position) continue;
    for (const Field& field : program.fields_read(*step.function, *position)) {
      if (field.offset < kFarthest) size = std::max(size, field.offset + kScratchSize);
    }
  }
  return size;
}

// One run's memory, which leaves the machine's heap when the run ends in any way.
class Session {
 public:
  Session(Machine& machine, const Protocol& protocol, Inputs inputs, Outcome& outcome)
      : machine_(machine), protocol_(protocol), inputs_(std::move(inputs)), outcome_(outcome) {}
  Session(const Session&) = delete;
  ~Session() { collect(); }

  void run(uint64_t fuel) {
    outcome_.arguments.resize(protocol_.steps.size());
    context_ = protocol_.variable;
    if (context_ != 0 && !protocol_.settings.empty())
      preset_context(machine_.program().variable(object_of(context_)).image.size());
    for (size_t index = 0; index < protocol_.steps.size(); ++index) {
      const Step& step = protocol_.steps[index];
      if (context_ == 0 && step.find(Use::kContext)) make_context();
      if (index == protocol_.main) plant(protocol_.planted);
      if (index == protocol_.main && protocol_.is_bytewise) {
        feed_bytes(fuel);
        continue;
      }
      if (index == protocol_.main && !step.find(Use::kChain)) feed_early_pieces(fuel);
      call(index, fuel);
    }
    if (context_ != 0 && object_of(context_) < kFirstHeapObject) {
      // Variables are not watched.
      Buffer& context = outcome_.context;
      context.after = machine_.bytes_from(context_);
      context.touches.assign(context.after.size(),
                             protocol_.variable != 0 ? kRead | kWritten : kWritten);
    }
    outcome_.is_finished = true;
  }

 private:
  void make_context() {
    const size_t size = context_size(machine_.program(), protocol_);
    context_ = place(outcome_.context, Bytes(size));
    preset_context(size);
  }

  void preset_context(size_t size) {
    for (const auto& [offset, bytes, is_address] : protocol_.settings) {
      if (offset >= size) continue;
      machine_.preset(context_ + offset, is_address ? to_bytes(context_ + to_number(bytes), 8)
                                                    : slice(bytes, 0, size - offset));
    }
  }

  void call(size_t index, uint64_t fuel) {
    const Function& function = *protocol_.steps[index].function;
    const Word returned = machine_.call(function, pass_all(protocol_.steps[index], index), fuel);
    outcome_.returned.after = to_bytes(returned, (function.result.width + 7) / 8);
    outcome_.returned.touches.assign(outcome_.returned.after.size(), kWritten);
    if (context_ != 0 || !function.result.is_pointer()) return;
    if (object_of(returned) < kFirstHeapObject) context_ = returned;
    if (machine_.adopt(returned))
      context_ = placed_.emplace_back(returned, &outcome_.context).first;
  }

  void feed_bytes(uint64_t fuel) {
    for (const uint8_t byte : std::exchange(inputs_.data, {})) {
      inputs_.data = {byte};
      call(protocol_.main, fuel);
    }
  }

  // Leaves the last piece as the data.
  void feed_early_pieces(uint64_t fuel) {
    if (inputs_.cuts.empty()) return;
    const Bytes data = inputs_.data;
    size_t start = 0;
    for (const size_t end : std::exchange(inputs_.cuts, {})) {
      inputs_.data = slice(data, start, end - start);
      call(protocol_.main, fuel);
      start = end;
    }
    inputs_.data = slice(data, start, data.size());
  }

  uint64_t place(Buffer& buffer, Bytes bytes) {
    buffer.before = bytes;
    return placed_.emplace_back(machine_.allocate(std::move(bytes)), &buffer).first;
  }

  uint64_t lend(Buffer& buffer, const Bytes& bytes, uint64_t number) {
    buffer.before = bytes;
    displaced_[number] =
        machine_.exchange(number, {.bytes = bytes, .touches = Bytes(bytes.size()), .live = true});
    return placed_.emplace_back(address_of(number), &buffer).first;
  }

  void place_blocks(std::vector<Buffer>& buffers, std::vector<Word> addresses) {
    for (const uint64_t number : protocol_.lent) {
      const size_t block = addresses.size();
      const Bytes& bytes = inputs_.given[block];
      addresses.push_back(number == 0 ? place(buffers[block], bytes)
                                      : lend(buffers[block], bytes, number));
    }
    for (const auto& [block, offset, target] : protocol_.pointers) {
      const uint64_t within = to_number(slice(inputs_.given[block], offset, 8));
      machine_.preset(addresses[block] + offset, to_bytes(addresses[target] + within, 8));
    }
  }

  void collect() {
    machine_.set_stream(0, 0);
    for (const auto& [address, buffer] : std::exchange(placed_, {})) {
      const auto lent = displaced_.find(object_of(address));
      Object object = lent == displaced_.end()
                          ? machine_.release(address)
                          : machine_.exchange(lent->first, std::move(lent->second));
      buffer->after = std::move(object.bytes);
      buffer->touches = std::move(object.touches);
      // The code may have freed it.
      if (!object.live) buffer->after = buffer->touches = Bytes(buffer->before.size());
    }
  }

  void plant(const std::vector<Place>& places) {
    for (const Place& at : places) {
      const Bytes bytes = swap_words(*input_for(at.use, inputs_), at.word);
      std::ranges::copy(bytes, machine_.write(context_ + at.offset, bytes.size()).begin());
    }
  }

  Bytes bytes_for(const Argument& argument) const {
    const Bytes& input = *input_for(argument.use, inputs_);
    return swap_words(spell(slice(input, argument.value, input.size()), argument.spelling),
                      argument.word);
  }

  uint64_t place_input(Buffer& buffer, const Argument& argument) {
    Bytes bytes = bytes_for(argument);
    const size_t skew = argument.use == Use::kData ? inputs_.skew : 0;
    bytes.insert(bytes.begin(), skew, 0);
    bytes.resize(bytes.size() + kSlack);
    return place(buffer, std::move(bytes)) + skew;
  }

  // Each piece lies a few bytes past the one before, so that reading on gives a wrong answer.
  uint64_t place_chain(Buffer& buffer, const Link& link) {
    constexpr size_t kGap = 4;
    const Bytes& data = inputs_.data;
    std::vector<size_t> ends = inputs_.cuts;
    ends.push_back(data.size());
    Bytes spread(inputs_.skew);
    for (size_t start = 0; const size_t end : ends) {
      if (start != 0) spread.insert(spread.end(), kGap, 0xa5);
      spread.insert(spread.end(), data.begin() + std::exchange(start, end), data.begin() + end);
    }
    spread.resize(spread.size() + kSlack);
    const uint64_t first = place(buffer, std::move(spread)) + inputs_.skew;

    const uint64_t links = place(links_, Bytes(ends.size() * kLinkSize));
    for (size_t i = 0; i < ends.size(); ++i) {
      const uint64_t at = links + i * link.stride;
      const auto set = [&](const Field& field, uint64_t value) {
        std::memcpy(machine_.write(at + field.offset, field.size).data(), &value, field.size);
      };
      const size_t start = i == 0 ? 0 : ends[i - 1];
      const uint64_t address = first + start + i * kGap;
      for (const Field& total : link.totals) set(total, data.size() - start);
      set(link.address, address);
      set(link.bound, ends[i] - start + (link.bound.is_pointer ? address : 0));
      if (link.next && i + 1 < ends.size()) set(*link.next, at + link.stride);
    }
    return links;
  }

  uint64_t pass(const Argument& argument, Type type, Buffer& buffer, size_t position,
                uint64_t salt) {
    const size_t capacity = 2 * inputs_.data.size() + kScratchSize;
    if (input_for(argument.use, inputs_) != nullptr)
      return type.is_pointer() ? place_input(buffer, argument) : to_number(bytes_for(argument));
    switch (argument.use) {
      case Use::kLength:
        return inputs_.data.size() * 8 / argument.value;
      case Use::kKeyLength:
        return inputs_.key.size() * 8 / argument.value;
      case Use::kPatternLength:
        return inputs_.pattern.size();
      case Use::kDataSize:
        return place(buffer, to_bytes(inputs_.data.size(), 8));
      case Use::kSlice:
      case Use::kRange: {
        const Field bound = {8, 8, argument.use == Use::kRange};
        return place_chain(buffer, {.address = {0, 8}, .bound = bound});
      }
      case Use::kStream: {
        const uint64_t first = place(buffer, inputs_.data);
        machine_.set_stream(first, first + inputs_.data.size());
        return type.is_pointer() ? first : 0;
      }
      case Use::kChain:
        return place_chain(buffer, protocol_.link);
      case Use::kPieces:
        return inputs_.cuts.size() + 1;
      case Use::kGiven:
        if (type.is_pointer()) return place(buffer, inputs_.given[position]);
        return to_number(inputs_.given[position]);
      case Use::kContext:
        return context_ + argument.value;
      case Use::kOutput:
        return place(buffer, Bytes(capacity));
      case Use::kOutputSize:
        return place(buffer, to_bytes(capacity, 8));
      case Use::kFilled:
        return place(buffer, Bytes(kScratchSize, argument.value));
      case Use::kCapacity:
        return capacity;
      case Use::kReturned:
        return to_number(outcome_.returned.after);
      case Use::kScratch:
        if (type.is_pointer()) return place(buffer, random_bytes(kScratchSize, salt));
        buffer = {random_bytes(8, salt), {}, Bytes(8, kRead)};
        return to_number(buffer.before);
      default:
        return argument.value;
    }
  }

  std::vector<Word> pass_all(const Step& step, size_t index) {
    std::vector<Buffer>& buffers = outcome_.arguments[index];
    buffers.resize(step.arguments.size() + (index == protocol_.main ? protocol_.lent.size() : 0));
    std::vector<Word> values;
    for (size_t i = 0; i < step.arguments.size(); ++i) {
      const Type type = step.function->parameters[i];
      const uint64_t salt = inputs_.salt << 16 | index << 8 | i;
      values.push_back(pass(step.arguments[i], type, buffers[i], i, salt) & ones(type.width));
    }
    if (const auto end = step.find(Use::kEnd)) {
      values[*end] = values[*step.find(Use::kData)] + inputs_.data.size();
    }
    if (index == protocol_.main) place_blocks(buffers, values);
    return values;
  }

  Machine& machine_;
  const Protocol& protocol_;
  Inputs inputs_;
  Outcome& outcome_;
  Buffer links_;
  uint64_t context_ = 0;
  std::vector<std::pair<uint64_t, Buffer*>> placed_;
  std::map<uint64_t, Object> displaced_;
};

std::string describe(const Argument& argument) {
  constexpr std::array kNames = {
      "data",         "key",     "IV",           "state",      "key schedule",   "exponent",
      "modulus",      "pattern", "length",       "key length", "pattern length", "its length",
      "end of data",  "string",  "vector",       "file",       "buffers",        "their number",
      "context",      "output",  "its size",     "capacity",   "settings",       "state",
      "" /* below */, "table",   "spare memory", "input"};
  static_assert(kNames.size() == static_cast<size_t>(Use::kGiven) + 1);
  if (argument.use == Use::kConstant) return std::to_string(argument.value);
  const char* name = kNames[static_cast<size_t>(argument.use)];
  constexpr std::array kSpellings = {"", "with its bits reversed", "without parity", "as bits"};
  if (argument.spelling != Spelling::kPlain)
    return fmt::format("{} {}", name, kSpellings[static_cast<size_t>(argument.spelling)]);
  if (argument.value != 0 && (argument.use == Use::kContext || argument.use == Use::kKey))
    return fmt::format("next {}", name);
  const bool is_length = argument.use == Use::kLength || argument.use == Use::kKeyLength;
  if (!is_length || argument.value == 8) return name;
  if (argument.value == 1) return fmt::format("{} in bits", name);
  return fmt::format("{} / {}", name, argument.value / 8);
}

}  // namespace

std::optional<size_t> Step::find(Use use) const {
  const auto found = std::ranges::find(arguments, use, &Argument::use);
  if (found == arguments.end()) return std::nullopt;
  return found - arguments.begin();
}

Protocol Protocol::first(size_t count) const {
  return {.steps = {steps.begin(), steps.begin() + count},
          .main = std::min(main, count - 1),
          .is_bytewise = is_bytewise,
          .settings = settings};
}

Protocol Protocol::then(Step step) const {
  Protocol longer = *this;
  longer.main = steps.size();
  longer.steps.push_back(std::move(step));
  return longer;
}

size_t Buffer::extent(Touch touch) const {
  // Most of a context is untouched, and is skipped a line at a time.
  constexpr size_t kLine = 64;
  constexpr std::array<uint8_t, kLine> kUntouched{};
  size_t end = touches.size();
  while (end >= kLine && std::memcmp(&touches[end - kLine], &kUntouched, kLine) == 0) end -= kLine;
  while (end > 0 && (touches[end - 1] & touch) == 0) --end;
  return end;
}

size_t Buffer::count(Touch touch) const {
  return std::count_if(touches.begin(), touches.begin() + extent(touch),
                       [&](uint8_t mark) { return (mark & touch) != 0; });
}

const Buffer& Outcome::buffer(const Protocol& protocol, Use use) const {
  if (use == Use::kContext) return context;
  for (size_t step = protocol.steps.size(); use != Use::kReturned && step-- > 0;) {
    if (const auto position = protocol.steps[step].find(use)) return arguments[step][*position];
  }
  return returned;
}

void Runner::allow(uint64_t total, uint64_t each, uint64_t per_byte) {
  deadline_ = spent() + total;
  each_ = each;
  per_byte_ = per_byte;
}

Outcome Runner::attempt(const Protocol& protocol, const Inputs& inputs) {
  Outcome outcome;
  if (exhausted()) return outcome;
  charge(kCostOfRun + kCostOfBlock * protocol.lent.size() +
         (context_size(program(), protocol) - kContextSize) / 4);
  try {
    for (const Step& step : protocol.steps) {
      if (!protocol.is_start_up && started_.insert(step.function).second)
        machine_.start_up(*step.function);
      for (const Argument& argument : step.arguments) {
        if (argument.use == Use::kTable) machine_.start_up(object_of(argument.value));
      }
    }
    if (protocol.resets_variables) machine_.reset_small_variables();
    machine_.forget_improvised();
    Session(machine_, protocol, inputs, outcome).run(each_ + per_byte_ * inputs.data.size());
    if (missing_.empty()) missing_ = machine_.improvised();
  } catch (Trap& trap) {
    if (obstacle_.empty()) obstacle_ = trap.may_be_misuse ? machine_.improvised() : trap.reason;
  }
  if (protocol.watched && !outcome.arguments.empty()) {
    outcome.returned.after = to_bytes(machine_.last_value(*protocol.watched), 8);
    outcome.is_finished = true;
  }
  return outcome;
}

std::optional<Outcome> Runner::run(const Protocol& protocol, const Inputs& inputs) {
  Outcome outcome = attempt(protocol, inputs);
  return outcome.is_finished ? std::optional(std::move(outcome)) : std::nullopt;
}

std::optional<Bytes> Runner::answer(const Protocol& protocol, const Inputs& inputs) {
  const std::optional<Outcome> outcome = run(protocol, inputs);
  if (!outcome) return std::nullopt;
  const Place& at = protocol.result;
  const size_t offset = at.offset + (at.use == Use::kData ? inputs.skew : 0);
  const size_t size = at.size != 0 ? at.size : spell(inputs.data, at.spelling).size();
  const Bytes result = slice(outcome->buffer(protocol, at.use).after, offset, size);
  return unspell(swap_words(result, at.word), at.spelling);
}

std::string describe(const Protocol& protocol) {
  std::vector<std::string> calls;
  for (const Step& step : protocol.steps) {
    std::vector<std::string> arguments;
    for (const Argument& argument : step.arguments) arguments.push_back(describe(argument));
    const std::string name = source_name(step.function->symbol.name);
    calls.push_back(fmt::format("{}({})", name, fmt::join(arguments, ", ")));
  }
  return fmt::format("{}", fmt::join(calls, "; "));
}

}  // namespace offramp::proof
