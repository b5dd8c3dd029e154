#include "findings/finding.h"

#include <algorithm>

namespace offramp {

const Parameter* find_parameter(const Finding& finding, std::string_view name) {
  const auto found = std::ranges::find(finding.parameters, name, &Parameters::value_type::first);
  return found == finding.parameters.end() ? nullptr : &found->second;
}

std::string to_text(const Parameter& parameter) {
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, parameter);
}

}  // namespace offramp
