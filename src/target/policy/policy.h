// What becomes of a packet once it has a class. Every target takes the same policy.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/pipeline.h"

namespace offramp {

enum class Fate {
  kPass,  // On its usual way: up the stack in XDP, and out of its class's own port on a switch.
  kDrop,
  kHost,  // To the host, for a larger model to decide.
  kPort,
  kInterface,
};

struct Treatment {
  Fate fate = Fate::kPass;
  uint32_t port = 0;
  std::string interface;
  std::optional<uint32_t> dscp;
  std::optional<uint32_t> priority;
};

// One for each class.
using Policy = std::vector<Treatment>;

// The unsure class goes to the host, and all others pass.
Policy default_policy(const Pipeline& pipeline);

// Makes the host a port or an interface, as `host` is a number or not.
void route_to_host(Policy& policy, const std::string& host);

// As a policy file spells it: "port 2, dscp 46".
std::string describe(const Treatment& treatment);

}  // namespace offramp
