#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "packet/flow.h"
#include "support/hash_index.h"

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

  struct Generation {
    std::vector<Flow> flows;
    HashIndex index;

    Flow* find(const FlowKey& key, uint32_t hash);
  };

  size_t capacity_;
  Generation young_;
  Generation old_;
};

}  // namespace offramp
