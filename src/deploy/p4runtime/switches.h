// Releases on switches that speak P4Runtime.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "deploy/deployment.h"
#include "deploy/p4runtime/endpoint.h"
#include "support/files.h"

namespace offramp {

struct SwitchOptions {
  Path program;        // The bundle's P4.
  Path device_config;  // What the P4 compiler made of it. If empty, p4c is run when it is needed.
  bool replace = false;
};

// No switch changes its model until all of them hold the new one.
std::vector<Deployment> deploy_to_switches(std::span<const std::string> addresses,
                                           const Access& access, const Release& release,
                                           const SwitchOptions& options);

// A Refusal if no release runs there. It needs no right to write, so it disturbs no controller.
Deployment switch_status(const std::string& address, const Access& access);

// P4Runtime cannot unload a program, so that stays, with empty tables. False if no release ran.
bool undeploy_from_switch(const std::string& address, const Access& access);

}  // namespace offramp
