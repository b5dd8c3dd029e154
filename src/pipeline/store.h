// pipeline.json, the file in a bundle that holds the program and its entries.

#pragma once

#include <string>
#include <string_view>

#include "pipeline/pipeline.h"

namespace offramp {

struct StoredPipeline {
  std::string target;  // As `compile --target` names it.
  Pipeline pipeline;
};

std::string pipeline_json(const StoredPipeline& stored);

// Throws an Error, without the file's name, unless the text is a well-formed pipeline.
StoredPipeline parse_pipeline_json(std::string_view text);

}  // namespace offramp
