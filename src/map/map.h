// From a model to a pipeline that answers as it does.
//
// Each mapping has two halves. `plan` lays out the program, with room to spare; `fill` writes a
// model's entries into a program. Filling an older program is all that an update takes.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "model/model.h"
#include "pipeline/pipeline.h"

namespace offramp {

enum class Mapping {
  kPerFeature,       // A feature's tables serve all classes. Every model has this one.
  kPerClassFeature,  // Tables for each class and feature.
  kPerClass,         // A table for each class, cluster or hyperplane, keyed on all features.
};

// What the target can do, and what it finds cheap. The defaults suit a software switch.
struct Style {
  bool ranges = true;      // Range matches exist and cost one entry.
  int exact_up_to = 0;     // Features of at most this many bits are matched exactly.
  int widest_code = 2048;  // A tree with more tests is cut into subtrees.
  bool code_per_feature =
      false;              // Each feature writes a variable of its own, so all can run at once.
  int digit_bits = 4;     // Linear scores are looked up this many bits at a time.
  int score_bits = 64;    // Of linear and quadratic scores. Those of trees have 32.
  double headroom = 1.5;  // How much larger a later model may be.
  size_t most_entries = SIZE_MAX;  // That room stops at this many entries in a table.
};

struct MapOptions {
  Mapping mapping = Mapping::kPerFeature;
  std::optional<Match> match;  // For the tables that look up features.
  size_t max_entries = 1'000'000;
  Style style;
  bool hitless = true;
};

// Why no tables give exactly this model's answers, as "a neural network"; empty if some do.
std::optional<std::string> why_no_exact_tables(const Model& model, const MapOptions& options);

Pipeline map_model(const Model& model, const MapOptions& options);

// The program of `like` with this model's entries. A Refusal says what it lacks room for.
Pipeline map_model_like(const Model& model, Pipeline like, const MapOptions& options);

}  // namespace offramp
