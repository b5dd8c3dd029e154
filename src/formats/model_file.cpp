#include "formats/model_file.h"

#include "support/error.h"

namespace offramp {

Model read_model(const Path& path) { return parse_model(read_file(path)); }

Model parse_model(std::string_view /*content*/) { throw Error("no model format is built in"); }

std::string to_onnx(const Model& /*model*/) { throw Error("no model format is built in"); }

}  // namespace offramp
