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

const Bytes* input_for(Use use, const Inputs& inputs) {
  const std::array all = {&inputs.data,     &inputs.key,      &inputs.iv,     &inputs.seed,
                          &inputs.schedule, &inputs.exponent, &inputs.modulus};
  return use <= Use::kModulus ? all[static_cast<size_t>(use)] : nullptr;
}

// One run's memory, which leaves the machine's heap when the run ends in any way.
class Session {
 public:
  Session(Machine& machine, const Inputs& inputs) : machine_(machine), inputs_(inputs) {}
  Session(const Session&) = delete;
  ~Session() { collect(); }

  Outcome run(const Protocol& protocol, uint64_t fuel) {
    outcome_.arguments.resize(protocol.steps.size());
    for (size_t index = 0; const Step& step : protocol.steps) {
      if (context_ == 0 && step.find(Use::kContext)) {
        context_ = place(outcome_.context, Bytes(kContextSize));
      }
      if (index == protocol.main) plant(protocol.planted);
      const std::vector<Word> arguments = pass_all(step, index++);
      const Word returned = machine_.call(*step.function, arguments, fuel);
      outcome_.returned.after = to_bytes(returned, (step.function->result.width + 7) / 8);
      outcome_.returned.touches.assign(outcome_.returned.after.size(), kWritten);
    }
    collect();
    return std::move(outcome_);
  }

 private:
  uint64_t place(Buffer& buffer, Bytes bytes) {
    buffer.before = bytes;
    return placed_.emplace_back(machine_.allocate(std::move(bytes)), &buffer).first;
  }

  void collect() {
    for (const auto& [address, buffer] : std::exchange(placed_, {})) {
      Object object = machine_.release(address);
      buffer->after = std::move(object.bytes);
      buffer->touches = std::move(object.touches);
      // The code may have freed it.
      buffer->after.resize(buffer->before.size());
      buffer->touches.resize(buffer->before.size());
    }
  }

  void plant(const std::vector<Place>& places) {
    for (const Place& at : places) {
      const Bytes bytes = swap_words(*input_for(at.use, inputs_), at.word);
      std::ranges::copy(bytes, machine_.write(context_ + at.offset, bytes.size()).begin());
    }
  }

  uint64_t place_input(Buffer& buffer, const Argument& argument) {
    Bytes bytes = swap_words(*input_for(argument.use, inputs_), argument.word);
    const size_t skew = argument.use == Use::kData ? inputs_.skew : 0;
    bytes.insert(bytes.begin(), skew, 0);
    bytes.resize(bytes.size() + kSlack);
    return place(buffer, std::move(bytes)) + skew;
  }

  uint64_t place_view(Buffer& buffer, Use use) {
    const uint64_t data = place_input(buffer, {Use::kData});
    const uint64_t second = inputs_.data.size() + (use == Use::kRange ? data : 0);
    const std::array<uint64_t, 4> fields = {data, second, second};
    Bytes bytes(sizeof fields);
    std::memcpy(bytes.data(), fields.data(), sizeof fields);
    return place(view_, std::move(bytes));
  }

  uint64_t pass(const Argument& argument, Type type, Buffer& buffer, uint64_t salt) {
    const size_t capacity = 2 * inputs_.data.size() + kScratchSize;
    if (const Bytes* input = input_for(argument.use, inputs_)) {
      if (type.is_pointer()) return place_input(buffer, argument);
      return to_number(swap_words(*input, argument.word));
    }
    switch (argument.use) {
      case Use::kLength:
        return inputs_.data.size() * 8 / argument.value;
      case Use::kKeyLength:
        return inputs_.key.size() * 8 / argument.value;
      case Use::kDataSize:
        return place(buffer, to_bytes(inputs_.data.size(), 8));
      case Use::kSlice:
      case Use::kRange:
        return place_view(buffer, argument.use);
      case Use::kContext:
        return context_;
      case Use::kOutput:
        return place(buffer, Bytes(capacity));
      case Use::kOutputSize:
        return place(buffer, to_bytes(capacity, 8));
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
    buffers.resize(step.arguments.size());
    std::vector<Word> values;
    for (size_t i = 0; i < buffers.size(); ++i) {
      const Type type = step.function->parameters[i];
      const uint64_t salt = inputs_.salt << 16 | index << 8 | i;
      values.push_back(pass(step.arguments[i], type, buffers[i], salt) & ones(type.width));
    }
    if (const auto end = step.find(Use::kEnd)) {
      values[*end] = values[*step.find(Use::kData)] + inputs_.data.size();
    }
    return values;
  }

  Machine& machine_;
  const Inputs& inputs_;
  Outcome outcome_;
  Buffer view_;
  uint64_t context_ = 0;
  std::vector<std::pair<uint64_t, Buffer*>> placed_;
};

std::string describe(const Argument& argument) {
  constexpr std::array kNames = {
      "data",   "key",        "IV",         "state",       "key schedule", "exponent",    "modulus",
      "length", "key length", "its length", "end of data", "string",       "vector",      "context",
      "output", "its size",   "capacity",   "state",       "" /* below */, "spare memory"};
  if (argument.use == Use::kConstant) return std::to_string(argument.value);
  const char* name = kNames[static_cast<size_t>(argument.use)];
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

size_t Buffer::extent(Touch touch) const {
  const auto touched = [&](uint8_t mark) { return (mark & touch) != 0; };
  return touches.rend() - std::find_if(touches.rbegin(), touches.rend(), touched);
}

size_t Buffer::count(Touch touch) const {
  return std::ranges::count_if(touches, [&](uint8_t mark) { return (mark & touch) != 0; });
}

const Buffer& Outcome::buffer(const Protocol& protocol, Use use) const {
  if (use == Use::kContext) return context;
  for (size_t step = protocol.steps.size(); use != Use::kReturned && step-- > 0;) {
    if (const auto position = protocol.steps[step].find(use)) return arguments[step][*position];
  }
  return returned;
}

void Runner::allow(uint64_t total, uint64_t each, uint64_t per_byte) {
  deadline_ = machine_.spent() + total;
  each_ = each;
  per_byte_ = per_byte;
}

std::optional<Outcome> Runner::run(const Protocol& protocol, const Inputs& inputs) {
  if (exhausted()) return std::nullopt;
  charge(kCostOfRun);
  try {
    const uint64_t before_start_up = machine_.spent();
    for (const Step& step : protocol.steps) {
      if (started_.insert(step.function).second) machine_.start_up(*step.function);
    }
    deadline_ += machine_.spent() - before_start_up;
    return Session(machine_, inputs).run(protocol, each_ + per_byte_ * inputs.data.size());
  } catch (Trap& trap) {
    // A wrong guess at the arguments makes sound code stray, which says nothing about the code.
    const bool strayed = trap.reason.starts_with("follows") || trap.reason.starts_with("goes past");
    if (obstacle_.empty() && !strayed) obstacle_ = std::move(trap.reason);
    return std::nullopt;
  }
}

std::optional<Bytes> Runner::answer(const Protocol& protocol, const Inputs& inputs) {
  const std::optional<Outcome> outcome = run(protocol, inputs);
  if (!outcome) return std::nullopt;
  const Place& at = protocol.result;
  const size_t offset = at.offset + (at.use == Use::kData ? inputs.skew : 0);
  const size_t size = at.size != 0 ? at.size : inputs.data.size();
  return swap_words(slice(outcome->buffer(protocol, at.use).after, offset, size), at.word);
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

Bytes swap_words(Bytes bytes, size_t word) {
  for (size_t at = 0; word > 1 && at + word <= bytes.size(); at += word) {
    std::reverse(bytes.begin() + at, bytes.begin() + at + word);
  }
  return bytes;
}

Bytes random_bytes(size_t size, uint64_t salt) {
  // SplitMix64, which unlike the standard engines costs nothing to seed.
  Bytes bytes(size);
  uint64_t state = salt * 0xd1342543de82ef95;
  for (size_t at = 0; at < size; at += 8) {
    uint64_t mixed = state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    mixed ^= mixed >> 31;
    std::memcpy(&bytes[at], &mixed, std::min<size_t>(8, size - at));
  }
  return bytes;
}

Bytes slice(const Bytes& bytes, size_t offset, size_t size) {
  offset = std::min(offset, bytes.size());
  return {bytes.begin() + offset, bytes.begin() + std::min(offset + size, bytes.size())};
}

Bytes to_bytes(uint64_t number, size_t size) {
  Bytes bytes(size);
  for (size_t i = 0; i < std::min<size_t>(size, 8); ++i) bytes[i] = number >> 8 * i;
  return bytes;
}

uint64_t to_number(const Bytes& bytes) {
  uint64_t number = 0;
  for (size_t i = 0; i < std::min<size_t>(bytes.size(), 8); ++i) {
    number |= uint64_t{bytes[i]} << 8 * i;
  }
  return number;
}

}  // namespace offramp::proof
