// Encodes an ONNX graph, an operation at a time.

#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/onnx/schema.h"

namespace offramp::onnx {

// These give encoded tensors and attributes.
std::string tensor(std::span<const int64_t> shape, std::span<const double> values);
std::string tensor(std::span<const int64_t> values);
std::string tensor(std::span<const std::string> values);
std::string attribute(std::string_view name, int64_t value);
std::string attribute(std::string_view name, std::span<const int64_t> values);
std::string attribute(std::string_view name, std::span<const double> values);
std::string attribute(std::string_view name, std::span<const std::string_view> values);

using Metadata = std::vector<std::pair<std::string_view, std::string>>;

class GraphWriter {
 public:
  // These return the name that they are given, for a later operation to take.
  std::string_view constant(std::string_view name, std::string tensor);
  std::string_view operation(std::string_view output, std::string_view name,
                             std::initializer_list<std::string_view> inputs,
                             const std::vector<std::string>& attributes = {});

  // The first axis is that of the rows. A width of 0 means that there is no other.
  void input(std::string_view name, Type type, size_t width);
  void output(std::string_view name, Type type, size_t width);

  std::string file(const Metadata& metadata) const;

 private:
  std::string graph_;
};

}  // namespace offramp::onnx
