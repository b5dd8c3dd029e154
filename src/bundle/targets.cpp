#include "bundle/targets.h"

#include <fmt/format.h>

#include "support/error.h"
#include "target/p4/program.h"

namespace offramp {
namespace {

constexpr Target kTargets[] = {
    {"bmv2", Architecture::kV1model},        {"psa", Architecture::kPsa},
    {"tofino", Architecture::kTofino, true}, {"tofino2", Architecture::kTofino2, true},
    {"sume", Architecture::kSume, true},     {"xdp", std::nullopt},
};

}  // namespace

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const Target& target : kTargets) names.emplace_back(target.name);
  return names;
}

const Target& find_target(std::string_view name) {
  for (const Target& target : kTargets) {
    if (target.name == name) return target;
  }
  throw Error("there is no target {}; there are {}", name, fmt::join(target_names(), ", "));
}

bool can_run(const Target& target, const Pipeline& pipeline) {
  try {
    if (target.architecture) write_program(pipeline, *target.architecture);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace offramp
