// Where `deploy`, `status` and `undeploy` work: on an interface, or on some switches.

#pragma once

#include <string>
#include <vector>

#include "cli/flags.h"
#include "deploy/p4runtime/endpoint.h"

namespace offramp {

// A call behind `if constexpr` on one of these needs no definition in a build that lacks it.
inline constexpr bool kHasXdp = HAS_XDP;
inline constexpr bool kHasP4Runtime = HAS_P4RUNTIME;

struct Place {
  std::string interface;
  std::vector<std::string> switches;
  Access access;
};

void declare_place(Flags& flags, Place& place);

// Throws unless it is one kind of place, and one that this build can reach. Splits lists.
void settle(Place& place);

}  // namespace offramp
