#include "bundle/bundle.h"
#include "bundle/targets.h"
#include "support/error.h"

namespace offramp {

bool is_bundle(const Path& folder) {
  return is_regular_file(folder / kPipelineFile) && exists(folder / kModelFile);
}

Bundle read_bundle(const Path& folder) {
  const Path path = folder / kPipelineFile;
  if (!exists(path)) {
    throw Error("{}: {}; make one with `offramp compile MODEL -o DIR`", folder,
                exists(folder) ? "is not a bundle, since it holds no pipeline.json"
                               : "there is no such bundle");
  }
  const std::string text = read_file(path);
  try {
    Bundle bundle = parse_pipeline_json(text);
    find_target(bundle.target);
    return bundle;
  } catch (const Error& error) {
    throw Error("{}: {}; compile the bundle again", path, error.what());
  }
}

}  // namespace offramp
