#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "dataset/collector.h"

namespace offramp {

using Row = std::vector<float>;

// `make` fills in a row, and returns its class.
inline Dataset make_dataset(const std::vector<Feature>& features, size_t rows, unsigned seed,
                            const std::function<unsigned(Row&, std::mt19937&)>& make) {
  std::mt19937 random(seed);
  Collector collector(features);
  collector.start_file("made");
  Row row(features.size());
  for (size_t i = 0; i < rows; ++i) {
    const unsigned class_number = make(row, random);
    collector.add(row, collector.class_of(std::to_string(class_number)));
  }
  return std::move(collector).finish();
}

}  // namespace offramp
