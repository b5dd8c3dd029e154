// Releases on a network interface.
//
// An update loads a whole new program beside the old one, and the kernel swaps the two in one step.
// Until that step nothing but this process holds the new program, so a deploy that fails or is
// killed leaves no trace. Afterwards nothing but the interface holds it: there is no pin and no
// file.

#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "deploy/deployment.h"

namespace offramp {

struct XdpOptions {
  // "native" or "skb". If empty: the mode in use, or else native where the driver has it.
  std::string mode;
  bool replace = false;  // A program that is not offramp's.
  std::optional<size_t> flows;
};

Deployment deploy_to_interface(const std::string& name, const Release& release,
                               const XdpOptions& options);

// A Refusal if no release runs there.
Deployment interface_status(const std::string& name);

// False if no release ran there.
bool undeploy_from_interface(const std::string& name);

}  // namespace offramp
