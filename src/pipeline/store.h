// pipeline.json, the file in a bundle that holds the program and its entries.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pipeline/pipeline.h"

namespace offramp {

struct StoredPipeline {
  std::string target;  // As `compile --target` names it.
  Pipeline pipeline;
};

std::string pipeline_json(const StoredPipeline& stored);

// Entries take three times the memory of their text, so a reader keeps them as text until their
// step is taken. It throws an Error, without the file's name, at whatever is not well formed.
class PipelineReader {
 public:
  explicit PipelineReader(std::string_view text);

  // Its tables have no entries.
  const StoredPipeline& program() const { return program_; }

  // A step, with any entries. Each can be taken once.
  Step take_step(size_t index);
  StoredPipeline take_all();

 private:
  StoredPipeline program_;
  std::vector<std::vector<std::string>> entries_;  // For each step.
};

inline StoredPipeline parse_pipeline_json(std::string_view text) {
  return PipelineReader(text).take_all();
}

}  // namespace offramp
