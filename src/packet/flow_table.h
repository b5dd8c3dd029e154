#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "packet/flow.h"

namespace offramp {

// The flows of a capture, in bounded memory. Flows in use gather in a young generation. When that
// is full it becomes the old one, and those that nobody fetched from the last old one are gone.
class FlowTable {
 public:
  // A flow is remembered at least until `capacity` others have been seen since its last packet.
  // The capacity is below 2^20.
  explicit FlowTable(size_t capacity = size_t{1} << 18) : capacity_(capacity) {}

  // All zeros for a flow that is new or forgotten. The reference lasts until the next call.
  FlowState& state_of(const FlowKey& key);

 private:
  struct Flow {
    FlowKey key;
    FlowState state;
  };

  // A few bits of the hash spare most probes a look at the flow, which is seldom in the cache.
  struct Slot {
    uint32_t number : 20;  // 0 if empty, else 1 + an index into `flows`.
    uint32_t tag : 12;
  };

  // A hash table with linear probing.
  struct Generation {
    std::vector<Flow> flows;
    std::vector<Slot> slots = std::vector<Slot>(256);

    // The slot that holds the key, or the empty one where it belongs.
    Slot& slot_of(const FlowKey& key, size_t hash);
    void grow();
  };

  size_t capacity_;
  Generation young_;
  Generation old_;
};

}  // namespace offramp
