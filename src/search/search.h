// The most accurate model that a device can hold.
//
// Candidates learn from one part of the data and are judged on the validation part, so the test
// part has no say, and the final score is a fair one. Laying a model out costs far more than
// growing it, so a model is laid out only if it is more accurate than those it competes with.

#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "search/trial.h"
#include "train/learners/training.h"

namespace offramp {

// What the user has already decided.
struct Bounds {
  std::optional<Kind> kind;
  std::optional<size_t> depth;
  std::optional<size_t> trees;
};

struct Search {
  Device device;
  size_t tried = 0;
  // Models that fit, each with fewer stages than the next or at most half its entries. The last is
  // the one chosen.
  std::vector<Trial> worth_having;
  Footprint footprint;  // Of the chosen one, once it has learnt from all the data.
};

// All that `train` has to tell.
struct Result {
  Course course;  // With the chosen fields only.
  Training training;
  std::optional<Search> search;
};

// A Refusal if nothing fits.
Result search_for(const Course& course, const Device& device, const Bounds& bounds);

}  // namespace offramp
