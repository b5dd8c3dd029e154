// The classifier itself: the part of the program that is the same on every architecture.

#pragma once

#include <string>

#include "target/p4/decision.h"
#include "target/p4/text.h"

namespace offramp {

struct ClassifierText {
  std::string members;  // Of the metadata: features, codes, scores and the class.
  std::string clear;    // Statements that zero all but the features; they must run first.
  ControlText control;  // If there are several passes, it runs the one in `meta.pass`.
};

ClassifierText write_classifier(const Pipeline& pipeline, Architecture architecture,
                                Comparisons comparisons);

// A file with the type `classifier_t` and the control `Classify`, for users' own programs.
std::string write_control_file(const Pipeline& pipeline, Architecture architecture);

Comparisons comparisons_of(Architecture architecture);

}  // namespace offramp
