#include <fmt/core.h>

#include <algorithm>

#include "scan/rewrite/backend.h"
#include "scan/rewrite/definition.h"

namespace offramp::rewriting {

using proof::Argument;
using proof::Place;
using proof::Use;

Operands::Operands(const proof::Recipe& recipe, std::vector<std::string> names)
    : recipe_(recipe), names_(std::move(names)) {
  if (names_.size() != recipe.arguments.size())
    throw Left{"it is a method, or passes a struct by value"};
  if (has(Use::kSlice) || has(Use::kRange)) throw Left{"its data is in a struct or a container"};
}

const Argument* Operands::find(Use use) const {
  const auto found = std::ranges::find(recipe_.arguments, use, &Argument::use);
  return found == recipe_.arguments.end() ? nullptr : &*found;
}

const std::string& Operands::name(Use use) const {
  return names_[find(use) - recipe_.arguments.data()];
}

bool Operands::has(Use use) const {
  return find(use) != nullptr || std::ranges::count(recipe_.planted, use, &Place::use) > 0;
}

std::string Operands::address(Use use) const {
  if (const Argument* argument = find(use)) {
    if (recipe_.types[argument - recipe_.arguments.data()].is_pointer()) return name(use);
    throw Left{"it takes one value at a time, for which a call would cost more than it saves"};
  }
  const Place& place = *std::ranges::find(recipe_.planted, use, &Place::use);
  return fmt::format("OFFRAMP_AT({}, {})", name(Use::kContext), place.offset);
}

size_t Operands::word(Use use) const {
  const Argument* argument = find(use);
  return argument != nullptr ? argument->word
                             : std::ranges::find(recipe_.planted, use, &Place::use)->word;
}

std::string Operands::size() const {
  if (has(Use::kEnd)) {
    return fmt::format("(offramp_size){} - (offramp_size){}", name(Use::kEnd), name(Use::kData));
  }
  const Argument* length = find(Use::kLength);
  if (length == nullptr) return std::to_string(recipe_.lengths.fixed);
  if (length->value < 8) throw Left{"it counts its data in bits"};
  if (length->value == 8) return name(Use::kLength);
  return fmt::format("(offramp_u64){} * {}", name(Use::kLength), length->value / 8);
}

std::string Operands::key_size() const { return name(Use::kKeyLength); }

std::string Operands::seed() const {
  if (const Argument* seed = find(Use::kSeed)) {
    const unsigned width = recipe_.types[seed - recipe_.arguments.data()].width;
    return fmt::format("(offramp_u{}){}", width, name(Use::kSeed));
  }
  return fmt::format("offramp_load({}, {})", address(Use::kSeed), recipe_.planted[0].size);
}

std::string Operands::result_address() const {
  const Place& result = recipe_.result;
  if (result.use == Use::kReturned || result.word != 1)
    throw Left{"its result is in words, not bytes"};
  return fmt::format("OFFRAMP_AT({}, {})", name(result.use), result.offset);
}

std::vector<std::string> Operands::conditions(uint64_t longest) const {
  std::vector<std::string> all = {fmt::format("offramp_takes({}, {}, {}, {:#x})",
                                              address(Use::kData), size(), recipe_.lengths.unit,
                                              std::min(longest, recipe_.longest))};
  for (size_t i = 0; i < names_.size(); ++i) {
    const Argument& argument = recipe_.arguments[i];
    if (argument.use == Use::kConstant)
      all.push_back(fmt::format("{} == {}", names_[i], argument.value));
    // The original may have an answer of its own to a null pointer.
    const bool is_needed =
        argument.use != Use::kData && argument.use != Use::kScratch && argument.use != Use::kEnd;
    if (is_needed && recipe_.types[i].is_pointer())
      all.push_back(fmt::format("offramp_given({})", names_[i]));
  }
  return all;
}

std::vector<std::string> Operands::give(const std::string& number) const {
  const Place& result = recipe_.result;
  if (result.use == Use::kReturned)
    return {fmt::format("return (offramp_u{})({});", 8 * result.size, number)};
  return {fmt::format("offramp_store({}, {}, {});", result_address(), result.size, number),
          leave()};
}

std::string Operands::leave() const {
  return recipe_.status ? fmt::format("return {};", *recipe_.status) : "return;";
}

}  // namespace offramp::rewriting
