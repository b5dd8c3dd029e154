#include <algorithm>
#include <ranges>
#include <span>

#include "circuit/circuit.h"

namespace offramp {
namespace {

constexpr Wire kPlaneBytes = sizeof(Plane);

// Gives out places for wires on a walk from the circuit's end to its start. A wire takes a place at
// its last use, which the walk meets first, and frees it where it is made.
class Places {
 public:
  explicit Places(size_t wire_count) : place_of_(wire_count, kNone) {
    place_of_[kFalse] = kFalse;
    place_of_[kTrue] = kTrue;
  }

  Wire count() const { return count_; }
  bool is_used(Wire wire) const { return place_of_[wire] != kNone; }

  Wire take(Wire wire) {
    if (is_used(wire)) return place_of_[wire];
    if (free_.empty()) return place_of_[wire] = count_++;
    place_of_[wire] = free_.back();
    free_.pop_back();
    return place_of_[wire];
  }

  void release(Wire place) { free_.push_back(place); }

 private:
  static constexpr Wire kNone = ~Wire{0};

  std::vector<Wire> place_of_;
  std::vector<Wire> free_;
  Wire count_ = 2;
};

// A gate that needs the one just before it must wait for that store. So between two ports, the
// gates are put in order of their depth.
void spread_dependencies(Circuit& circuit) {
  std::vector<uint32_t> depths(circuit.wire_count);
  uint32_t floor = 0;
  auto begin = circuit.gates.begin();
  for (const Port& port : circuit.ports) {
    const std::span gates(begin, circuit.gates.begin() + port.gates_before);
    uint32_t deepest = floor;
    for (const Gate& gate : gates) {
      depths[gate.result] =
          1 + std::max({floor, depths[gate.when], depths[gate.then], depths[gate.otherwise]});
      deepest = std::max(deepest, depths[gate.result]);
    }
    std::ranges::stable_sort(gates, {}, [&](const Gate& gate) { return depths[gate.result]; });
    floor = deepest;
    begin += gates.size();
  }
}

}  // namespace

Circuit compact(Circuit circuit) {
  spread_dependencies(circuit);
  Places places(circuit.wire_count);
  std::vector<Gate> kept;
  size_t end = circuit.ports.empty() ? 0 : circuit.ports.back().gates_before;

  const auto walk_back_to = [&](size_t begin) {
    for (; end > begin; --end) {
      const Gate& gate = circuit.gates[end - 1];
      if (!places.is_used(gate.result)) continue;
      const Wire result = places.take(gate.result);
      places.release(result);
      kept.push_back({result * kPlaneBytes, places.take(gate.when) * kPlaneBytes,
                      places.take(gate.then) * kPlaneBytes,
                      places.take(gate.otherwise) * kPlaneBytes});
    }
  };
  for (Port& port : std::views::reverse(circuit.ports)) {
    walk_back_to(port.gates_before);
    port.gates_before = kept.size();
    for (Wire& wire : port.word) wire = places.take(wire);
    if (!port.is_input) continue;
    for (const Wire place : port.word) places.release(place);
  }
  walk_back_to(0);

  std::ranges::reverse(kept);
  for (Port& port : circuit.ports) port.gates_before = kept.size() - port.gates_before;
  return {places.count(), std::move(kept), std::move(circuit.ports)};
}

}  // namespace offramp
