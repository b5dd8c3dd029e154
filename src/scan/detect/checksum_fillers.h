// TCP's and UDP's checksums also cover a pseudo-header, which a function builds or sums before it
// calls the core. Unlike one that builds a packet, it leaves nothing behind but the checksum.

#pragma once

#include "scan/detect/graph.h"

namespace offramp {

PlacedClues find_checksum_fillers(const CallGraph& graph);

}  // namespace offramp
