// How a function and its helpers scrutinise a key: see scan/evidence/sifting.h.

#pragma once

#include <array>
#include <span>

#include "scan/evidence/sifting.h"

namespace offramp {

// How many sifts there are of each kind.
struct SiftCounts : std::array<float, Sift::kKindCount> {
  float comparisons() const {
    return at(Sift::kEquality) + at(Sift::kMaskedEquality) + at(Sift::kUnseen);
  }
  float masks() const { return at(Sift::kMask) + at(Sift::kBitCount); }
};

struct Scrutiny {
  SiftCounts of_entries{};     // Comparisons of an entry with a key, and masks that entries bring.
  SiftCounts of_parameters{};  // The same between two parameters, as a rule and a packet.
  float foreign_masks = 0;
  float fixed_masks = 0;
  float like_fields = 0;  // The share of comparisons that are of one field in two like things.
  bool of_constants = false;
  bool ranks_by_mask = false;
  bool is_sorted_by_mask = false;  // Another function keeps the entries in that order.
};

class CallGraph;
std::vector<Scrutiny> scrutinise(const CallGraph& graph);

}  // namespace offramp
