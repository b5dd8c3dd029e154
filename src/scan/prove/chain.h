// Data that comes as a chain of buffers: a list of mbufs, or an array of iovecs.

#pragma once

#include <string>
#include <vector>

#include "scan/prove/machine/protocol.h"

namespace offramp::proof {

// The ways to call a step. One that takes a chain has one for each struct that its fields allow.
std::vector<Protocol> with_each_link(Program& program, const Step& step);

// For a protocol that takes a chain, a clause that says how its data may be cut without changing
// the answer.
std::string describe_pieces(Runner& runner, Protocol protocol, const Inputs& inputs);

}  // namespace offramp::proof
