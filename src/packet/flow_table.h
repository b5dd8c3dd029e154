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
  explicit FlowTable(size_t capacity = size_t{1} << 18) : capacity_(capacity) {}

  // All zeros for a flow that is new or forgotten. The reference lasts until the next call.
  FlowState& state_of(const FlowKey& key);

 private:
  struct Flow {
    FlowKey key;
    FlowState state;
  };

  // A hash table with linear probing. A slot holds 0, or 1 + an index into `flows`.
  struct Generation {
    std::vector<Flow> flows;
    std::vector<uint32_t> slots = std::vector<uint32_t>(256);

    uint32_t& slot_of(const FlowKey& key, size_t hash);
    void grow();
  };

  size_t capacity_;
  Generation young_;
  Generation old_;
};

}  // namespace offramp
