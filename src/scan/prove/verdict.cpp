#include "scan/prove/verdict.h"

#include <fmt/format.h>

#include <algorithm>

namespace offramp::proof {
namespace {

bool holds(const Place& place, size_t offset, size_t size) {
  return offset - place.offset < (place.size != 0 ? place.size : size);
}

// Whether a run touched anything but its inputs and its result.
bool has_side_effects(const Protocol& protocol, const Inputs& inputs, const Outcome& outcome,
                      bool chains) {
  const auto is_result = [&](Use use, size_t offset) {
    return use == protocol.result.use && holds(protocol.result, offset, inputs.data.size());
  };
  for (size_t offset = 0; offset < outcome.context.touches.size(); ++offset) {
    if (outcome.context.touches[offset] == 0 || is_result(Use::kContext, offset)) continue;
    const auto explains = [&](const Place& place) {
      if (!holds(place, offset, 0)) return false;
      if (place.use == Use::kIv && chains) return true;
      const Bytes& input = place.use == Use::kSchedule ? inputs.schedule
                           : place.use == Use::kIv     ? inputs.iv
                                                       : inputs.data;
      return slice(outcome.context.after, place.offset, place.size) ==
             swap_words(input, place.word);
    };
    if (std::ranges::none_of(protocol.planted, explains)) return true;
  }
  for (size_t i = 0; const Buffer& buffer : outcome.arguments[0]) {
    const Use use = protocol.steps[0].arguments[i++].use;
    if (use == Use::kScratch && buffer.count(kRead) > 0) return true;
    for (size_t offset = 0; offset < buffer.after.size(); ++offset) {
      const bool expected = is_result(use, offset) || (chains && use == Use::kIv);
      if (!expected && (buffer.touches[offset] & kWritten) != 0) return true;
    }
  }
  return false;
}

// A function may copy its data into a buffer of a fixed size, or refuse what would not fit.
uint64_t longest_taken(Runner& runner, const Protocol& protocol, Inputs inputs, size_t unit,
                       uint64_t longest) {
  const auto takes = [&](uint64_t units) {
    inputs.data = random_bytes(units * unit, 0);
    runner.allow(1'000'000, 1'000'000, 20'000);
    const std::optional<Outcome> outcome = runner.run(protocol, inputs);
    return outcome && outcome->buffer(protocol, protocol.result.use).count(kWritten) > 0;
  };
  uint64_t too_many = (longest <= 4 * kLongestCompared ? longest : kLongestCompared) / unit;
  if (takes(too_many)) return longest;
  uint64_t units = 1;
  while (units + 1 < too_many) {
    const uint64_t middle = (units + too_many) / 2;
    (takes(middle) ? units : too_many) = middle;
  }
  return units * unit;
}

// Notes what another program must link and call before it can call the function.
void add_needs(Recipe& recipe, Runner& runner, const Function& function) {
  Program& program = runner.program();
  std::vector<const Function*> roots = {&function};
  for (const CallSite& call : runner.machine().start_up_calls()) {
    roots.push_back(call.callee);
    StartUpCall& noted = recipe.start_up.emplace_back(StartUpCall{call.callee->symbol});
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const auto value = static_cast<uint64_t>(*call.arguments[i]);
      noted.arguments.emplace_back(value);
      const bool is_address = value != 0 && i < call.callee->parameters.size() &&
                              call.callee->parameters[i].is_pointer();
      if (is_address) noted.arguments.back() = source_name(program.symbol(object_of(value)).name);
    }
  }
  for (const Function* root : roots) {
    const Reach reach = program.reach(*root);
    for (const Function* one : reach.functions) recipe.units.insert(one->symbol.unit);
    for (const uint64_t variable : reach.variables)
      recipe.units.insert(program.symbol(variable).unit);
  }
}

}  // namespace

void add_recipe(Verdict& verdict, Runner& runner, const Protocol& protocol, Computation computation,
                Lengths lengths, uint64_t longest) {
  if (protocol.steps.size() > 1) {
    verdict.irreplaceable = "it shares a context of its own design with other functions";
    return;
  }
  const auto takes = [&](Use use) { return protocol.steps[0].find(use).has_value(); };
  if (takes(Use::kChain) || takes(Use::kStream) || takes(Use::kDataSize)) {
    verdict.irreplaceable = "it takes a chain of buffers, a file, or its length by address";
    return;
  }
  if (takes(Use::kTable) || takes(Use::kFilled)) {
    verdict.irreplaceable = "it takes its caller's table or settings";
    return;
  }
  const auto is_unusual = [](const Argument& argument) {
    return argument.spelling != Spelling::kPlain ||
           (argument.use == Use::kContext && argument.value != 0);
  };
  if (!protocol.settings.empty() || std::ranges::any_of(protocol.steps[0].arguments, is_unusual)) {
    verdict.irreplaceable = "it takes its key or its settings in a form of its own";
    return;
  }
  runner.allow(1'000'000, 1'000'000, 0);
  const uint64_t writes = runner.machine().variable_writes();
  const std::optional<Outcome> outcome = runner.run(protocol, verdict.inputs);
  const auto* cipher = std::get_if<CipherFunction>(&computation);
  if (!outcome || writes != runner.machine().variable_writes() ||
      has_side_effects(protocol, verdict.inputs, *outcome, cipher != nullptr && cipher->chains)) {
    verdict.irreplaceable = "it also reads or changes other state";
    return;
  }
  if (const std::string& missing = runner.machine().improvised(); !missing.empty()) {
    verdict.irreplaceable = "it " + missing;
    return;
  }
  const Step& step = protocol.steps[0];
  Recipe recipe = {computation,      step.arguments,  step.function->parameters,
                   protocol.planted, protocol.result, std::nullopt,
                   lengths,          longest};
  if (protocol.result.use != Use::kReturned && step.function->result.kind != Type::kVoid) {
    // A status is 0 or 1. Anything else may be a length, a pointer or a second result.
    recipe.status = to_number(outcome->returned.after);
    if (!step.function->result.is_integer() || *recipe.status > 1) {
      verdict.irreplaceable = "it also returns a value";
      return;
    }
  }
  if (lengths.fixed == 0 && !verdict.proven)
    recipe.longest = longest_taken(runner, protocol, verdict.inputs, lengths.unit, longest);
  add_needs(recipe, runner, *step.function);
  verdict.recipe = std::move(recipe);
}

Verdict tested_piece(std::string_view algorithm, Parameters parameters, Protocol protocol,
                     Inputs inputs, std::string_view finding) {
  return {.algorithm = std::string(algorithm),
          .tested = true,
          .parameters = std::move(parameters),
          .evidence = fmt::format("{} {}", describe(protocol), finding),
          .protocol = std::move(protocol),
          .inputs = std::move(inputs),
          .irreplaceable = "it is only a piece of what an accelerator does"};
}

Parameter one_or_list(const std::set<int64_t>& numbers) {
  if (numbers.size() == 1) return *numbers.begin();
  return fmt::format("{}", fmt::join(numbers, ","));
}

std::string hex(const Bytes& bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

}  // namespace offramp::proof
