#include "cli/deploy/place.h"

#include <sstream>

#include "support/error.h"

namespace offramp {

void declare_place(Flags& flags, Place& place) {
  Access& access = place.access;
  flags.option("-i,--interface", "NAME", place.interface, "A network interface, for XDP");
  flags.option("--p4runtime", "HOST:PORT", place.switches, "A switch; repeat it for several");
  flags.option("--device-id", "N", access.device_id,
               "The switches' device (default: 0); HOST:PORT/N gives one its own");
  flags.option("--election-id", "N", access.election_id, "Outrank a controller with a lower one");
  flags.option("--tls-ca", "FILE", access.authority, "The certificate that vouches for the switch");
  flags.option("--tls-cert", "FILE", access.certificate, "The certificate to show the switch");
  flags.option("--tls-key", "FILE", access.key, "The key of that certificate");
  flags.flag("--plaintext", access.plaintext, "Use no TLS, even off loopback");
}

void settle(Place& place) {
  std::vector<std::string> switches;
  for (const std::string& list : place.switches) {
    std::istringstream items(list);
    for (std::string item; std::getline(items, item, ',');) switches.push_back(item);
  }
  place.switches = switches;

  if (place.interface.empty() == switches.empty()) {
    throw Error("give either --interface NAME or --p4runtime HOST:PORT");
  }
  if (switches.empty() ? !kHasXdp : !kHasP4Runtime) {
    throw Error(
        "this build lacks {}; see docs/install.md",
        switches.empty() ? "XDP, which needs libbpf and Clang" : "P4Runtime, which needs gRPC");
  }
}

}  // namespace offramp
