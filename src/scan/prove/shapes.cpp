#include "scan/prove/shapes.h"

#include <algorithm>

namespace offramp::proof {
namespace {

bool may_follow(const Step& step, const Argument& choice) {
  if (choice.use == Use::kContext) return choice == nth_context(step.count(Use::kContext));
  return choice.use >= Use::kConstant || !step.find(choice.use);
}

// The pointers that a step reads from its contexts, as offsets into the first.
std::vector<size_t> pointers_read(Program& program, const Step& step) {
  std::vector<size_t> offsets;
  for (size_t i = 0; i < step.arguments.size(); ++i) {
    if (step.arguments[i].use != Use::kContext) continue;
    for (const Field& field : program.fields_read(*step.function, i)) {
      if (field.is_pointer && field.offset < nth_context(1).value)
        offsets.push_back(step.arguments[i].value + field.offset);
    }
  }
  return offsets;
}

}  // namespace

std::vector<Step> steps_for(const Function& function, const Choices& pointers,
                            const Choices& integers) {
  constexpr size_t kMostParameters = 8;
  constexpr size_t kMostSteps = 2000;
  if (function.parameters.size() > kMostParameters) return {};
  std::vector<Step> steps = {{&function, {}}};
  for (const Type type : function.parameters) {
    if (type.kind == Type::kOther) return {};
    std::vector<Step> longer;
    for (const Step& step : steps) {
      for (const Argument& choice : type.is_pointer() ? pointers : integers) {
        if (!may_follow(step, choice) || longer.size() == kMostSteps) continue;
        if (choice.use == Use::kConstant && choice.value > ones(type.width)) continue;
        if (choice.use == Use::kScratch && type.width != 64) continue;
        longer.push_back(step);
        longer.back().arguments.push_back(choice);
      }
    }
    steps = std::move(longer);
  }
  return steps;
}

Choices constants(std::initializer_list<uint64_t> values) {
  Choices choices;
  for (const uint64_t value : values) choices.push_back({Use::kConstant, value});
  return choices;
}

std::vector<Setting> pointers_to_next_context(Program& program, const Step& step) {
  const uint64_t next = nth_context(1).value;
  std::vector<Setting> settings;
  for (const size_t offset : pointers_read(program, step)) {
    if (offset < next) settings.push_back({offset, to_bytes(next, 8), true});
  }
  return settings;
}

std::vector<Protocol> with_contexts(Program& program, const Step& step) {
  constexpr size_t kMostArrays = 4;
  if (step.find(Use::kContext)) {
    std::vector<Setting> pointers;
    for (const size_t offset : pointers_read(program, step)) {
      const size_t place = nth_context(2).value + pointers.size() % 8 * kScratchSize;
      pointers.push_back({offset, to_bytes(place, 8), true});
    }
    return {{.steps = {step}, .settings = pointers}};
  }
  std::vector<Protocol> protocols;
  for (const uint64_t variable : program.reach(*step.function).variables) {
    if (protocols.size() < kMostArrays && !program.writers_of(variable).empty())
      protocols.push_back({.steps = {step}, .variable = address_of(variable)});
  }
  return protocols;
}

std::vector<Protocol> with_counts(Program& program, const Step& step,
                                  std::span<const uint64_t> values) {
  constexpr size_t kMostCounts = 3;
  std::vector<Field> counts = program.fields_read(*step.function, *step.find(Use::kContext));
  std::erase_if(counts, [](const Field& field) {
    return !field.is_count || field.offset >= nth_context(1).value;
  });
  const std::vector<Setting> pointers = pointers_to_next_context(program, step);
  std::vector<Protocol> protocols = {{.steps = {step}, .settings = pointers}};
  if (counts.size() > kMostCounts) return protocols;
  for (const Field& count : counts) {
    for (const Protocol& without : std::vector(protocols)) {
      for (const uint64_t value : values)
        protocols.emplace_back(without).settings.push_back(
            {count.offset, to_bytes(value, count.size)});
    }
  }
  // What a function compares it mostly needs.
  std::stable_partition(protocols.begin() + 1, protocols.end(), [&](const Protocol& protocol) {
    return protocol.settings.size() == pointers.size() + counts.size();
  });
  return protocols;
}

Protocol without_idle_steps(Runner& runner, Protocol protocol, const Inputs& inputs) {
  for (size_t index = protocol.main; protocol.main > 1 && index-- > 0;) {
    if (protocol.steps[index].find(Use::kKey)) continue;
    Protocol shorter = protocol;
    shorter.steps.erase(shorter.steps.begin() + index);
    --shorter.main;
    if (runner.answer(shorter, inputs) == runner.answer(protocol, inputs)) protocol = shorter;
  }
  return protocol;
}

std::vector<uint64_t> missing_variables(Program& program, const Function& function) {
  std::vector<uint64_t> missing = program.reach(function).missing;
  std::erase_if(missing, [&](uint64_t number) { return program.is_function(number); });
  return missing;
}

std::vector<Bytes> changed_variables(Runner& runner, const Function& function) {
  std::vector<Bytes> changed;
  for (const uint64_t variable : runner.program().reach(function).variables) {
    Bytes bytes = runner.machine().bytes_from(address_of(variable));
    if (!bytes.empty() && bytes != runner.program().variable(variable).image)
      changed.push_back(std::move(bytes));
  }
  return changed;
}

bool passes(const Protocol& protocol, Use use) {
  return std::ranges::count(protocol.planted, use, &Place::use) > 0 ||
         std::ranges::any_of(protocol.steps,
                             [&](const Step& step) { return step.find(use).has_value(); });
}

std::set<uint64_t> compared_numbers(Program& program, const Protocol& protocol) {
  constexpr size_t kMost = 24;
  std::set<uint64_t> numbers;
  for (const Step& step : protocol.steps) {
    for (const Function* function : program.reach(*step.function).functions) {
      for (const uint64_t number : program.code(*function).compared) {
        if (numbers.size() < kMost) numbers.insert(number);
      }
    }
  }
  return numbers;
}

std::vector<Spot> scratch_spots(const Protocol& protocol, const Outcome& outcome) {
  std::vector<Spot> spots;
  for (size_t step = 0; step < protocol.steps.size(); ++step) {
    for (size_t i = 0; i < protocol.steps[step].arguments.size(); ++i) {
      if (protocol.steps[step].arguments[i].use != Use::kScratch) continue;
      spots.push_back({step, i, &outcome.arguments[step][i]});
    }
  }
  return spots;
}

std::vector<size_t> runs_of(const Buffer& buffer, size_t size, uint8_t touches, size_t alignment) {
  std::vector<size_t> offsets;
  size_t run = 0;
  for (size_t at = 0; at < buffer.touches.size(); ++at) {
    run = (buffer.touches[at] & touches) == touches ? run + 1 : 0;
    if (run >= size && (at + 1 - size) % alignment == 0) offsets.push_back(at + 1 - size);
  }
  return offsets;
}

std::vector<size_t> moving_places(std::span<const std::array<Word, 2>> values, size_t most) {
  std::vector<size_t> places;
  std::set<std::array<Word, 2>> seen;
  for (size_t i = 0; i < values.size() && places.size() < most; ++i) {
    if (values[i][0] != values[i][1] && seen.insert(values[i]).second) places.push_back(i);
  }
  return places;
}

size_t count_agreements(Runner& runner, const std::function<bool(uint64_t)>& agrees) {
  runner.allow(8'000'000, kSlowestRun, 10'000);
  // After as many inputs again without a new entry, hardly one entry in 50,000 is still unread.
  size_t count = 0;
  for (size_t enough = kFewestInputs; count < enough && !runner.exhausted(); ++count) {
    const uint64_t reached = runner.machine().entries_reached();
    if (!agrees(count)) return 0;
    if (runner.machine().entries_reached() > reached) enough = std::max(enough, 2 * count + 2);
  }
  return count;
}

std::optional<size_t> find_written(const Buffer& buffer, const Bytes& wanted) {
  const auto end = buffer.after.begin() + std::min(buffer.extent(kWritten), buffer.after.size());
  const auto found = std::search(buffer.after.begin(), end, wanted.begin(), wanted.end());
  if (found == end) return std::nullopt;
  return found - buffer.after.begin();
}

bool make_length(Step& step, Use use, size_t size, size_t block) {
  for (const uint64_t unit : {size_t{8}, size_t{1}, 8 * block}) {
    if (unit == 0) continue;
    const auto found = std::ranges::find(step.arguments, Argument{Use::kConstant, 8 * size / unit});
    if (found == step.arguments.end()) continue;
    *found = {use, unit};
    return true;
  }
  return false;
}

}  // namespace offramp::proof
