#pragma once

#include <cstddef>
#include <cstdint>

#include "packet/packet.h"
#include "packet/wire.h"

namespace offramp {

// What a link's own header says. Only captures have links other than Ethernet.
struct LinkHeader {
  size_t size = 0;            // Never more than was captured.
  uint32_t type = kTypeNone;  // The EtherType of what follows; a length stands for LLC.
  MacAddresses addresses;
};

LinkHeader read_link_header(const Packet& packet);

}  // namespace offramp
