// What the BPF program and its loader must agree on. This is C as well as C++.

#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "packet/catalogue.h"

// `r0 = kClassifierGap` is the instruction in whose place the loader links the model's.
enum { kClassifierGap = 0x0ff4a3b };

// These are constants to the verifier, which removes the code that they rule out.
struct Settings {
  uint32_t origins;  // A bit for each Origin that the model has a field of.
  bool acts;         // Some class does more than pass.
  bool rewrites;     // Some class has a DSCP or a priority.
};

// The fields of most models, which get a program of their own.
static inline bool is_common(enum FieldId id) {
  switch (id) {
    case kFrameLen:
    case kEthType:
    case kIpProto:
    case kIpFlags:
    case kIpv6Nxt:
    case kIpv6Opt:
    case kTcpSrcport:
    case kTcpDstport:
    case kTcpFlags:
    case kUdpSrcport:
    case kUdpDstport:
      return true;
    default:
      return false;
  }
}

struct ClassAction {
  uint32_t verdict;    // An xdp_action.
  uint32_t interface;  // To redirect to.
  int32_t dscp;        // Negative to leave it as it is, as for the priority.
  int32_t priority;
};

struct ClassCount {
  uint64_t packets;
  uint64_t bytes;
};
