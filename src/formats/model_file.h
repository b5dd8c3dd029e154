// Model files: ONNX, XGBoost's JSON and UBJSON, and LightGBM's text come in; ONNX goes out.

#pragma once

#include <string>
#include <string_view>

#include "model/model.h"
#include "support/files.h"

namespace offramp {

// The model in a file, whose kind is told by its content. The model is sound: its trees are trees,
// its indices are in range and its numbers are finite. Whatever cannot be read exactly is an Error
// that names it.
Model read_model(const Path& path);

// The same for a file's content. Its errors do not name a file.
Model parse_model(std::string_view content);

// An ONNX file that ONNX Runtime opens, and that reads back as the same model. The same model gives
// the same bytes. It takes forests and polynomials without layers or linear leaves.
std::string to_onnx(const Model& model);

}  // namespace offramp
