#include "bundle/bundle.h"
#include "bundle/targets.h"
#include "support/error.h"

namespace offramp {

bool is_bundle(const Path& folder) {
  return is_regular_file(folder / kPipelineFile) && exists(folder / kModelFile);
}

Bundle read_bundle(const Path& folder) {
  Bundle bundle;
  read_bundle(folder, [&](PipelineReader& reader) { bundle = reader.take_all(); });
  return bundle;
}

void read_bundle(const Path& folder, const std::function<void(PipelineReader&)>& read) {
  const Path path = folder / kPipelineFile;
  if (!exists(path)) {
    throw Error("{}: {}; make one with `offramp compile MODEL -o DIR`", folder,
                exists(folder) ? "is not a bundle, since it holds no pipeline.json"
                               : "there is no such bundle");
  }
  std::string text = read_file(path);
  try {
    PipelineReader reader(std::string(std::move(text)));  // Which frees the text.
    find_target(reader.program().target);
    read(reader);
  } catch (const Error& error) {
    throw Error("{}: {}; compile the bundle again", path, error.what());
  }
}

}  // namespace offramp
