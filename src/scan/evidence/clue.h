#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace offramp {

// How much a clue says. The weights of a function's clues for one class add up, and from kEnough
// on the function is a candidate.
constexpr float kTrace = 0.15F;  // Common in other code too.
constexpr float kHint = 0.35F;   // Needs a second clue.
constexpr float kFair = 0.7F;    // Few other things look like this.
constexpr float kStrong = 1.2F;  // Nothing else does.
constexpr float kEnough = 0.5F;

// The class of what no accelerator takes. A clue for it marks a look-alike, such as MD4 or BLAKE2,
// which shares constants with an algorithm that one does.
constexpr const char* kNone = "none";

struct Clue {
  std::string algorithm;
  float weight = 0;
  std::string why;
  bool from_constants = false;  // A search for known bytes would find it too.

  void serialize(auto& archive) { archive(algorithm, weight, why, from_constants); }
  bool operator==(const Clue&) const = default;
};

using Clues = std::vector<Clue>;

// The total weight of the clues for one class.
inline float weight_of(const Clues& clues, std::string_view algorithm) {
  float total = 0;
  for (const Clue& clue : clues) total += clue.algorithm == algorithm ? clue.weight : 0;
  return total;
}

}  // namespace offramp
