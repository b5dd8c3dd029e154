#include "formats/onnx/graph_writer.h"

#include <protozero/pbf_builder.hpp>

namespace offramp::onnx {
namespace {

template <typename Field>
using Builder = protozero::pbf_builder<Field>;

// The oldest that give trees in double precision. ONNX Runtime has run them since 1.11.
constexpr int kIrVersion = 8;
constexpr int kOpset = 15;
constexpr int kMlOpset = 3;

template <typename Field>
void put(std::string& message, Field field, std::string_view bytes) {
  Builder<Field>(message).add_bytes(field, bytes.data(), bytes.size());
}

template <typename Field, typename Integer>
void put_integer(std::string& message, Field field, Integer value) {
  Builder<Field>(message).add_int64(field, static_cast<int64_t>(value));
}

// A message of one field.
template <typename Field>
std::string holding(Field field, std::string_view bytes) {
  std::string message;
  put(message, field, bytes);
  return message;
}

std::string tensor_head(Type type, std::span<const int64_t> shape) {
  std::string message;
  for (const int64_t size : shape) put_integer(message, TensorField::kDims, size);
  put_integer(message, TensorField::kType, type);
  return message;
}

std::string attribute_head(std::string_view name, AttributeKind kind) {
  std::string message = holding(AttributeField::kName, name);
  put_integer(message, AttributeField::kKind, kind);
  return message;
}

std::string port(std::string_view name, Type type, size_t width) {
  std::string shape = holding(ShapeField::kDimension, holding(DimensionField::kName, "N"));
  if (width > 0) {
    std::string columns;
    put_integer(columns, DimensionField::kValue, width);
    put(shape, ShapeField::kDimension, columns);
  }
  std::string tensor_type;
  put_integer(tensor_type, TensorTypeField::kElement, type);
  put(tensor_type, TensorTypeField::kShape, shape);
  return holding(PortField::kName, name) +
         holding(PortField::kType, holding(TypeField::kTensor, tensor_type));
}

}  // namespace

std::string tensor(std::span<const int64_t> shape, std::span<const double> values) {
  std::string message = tensor_head(Type::kDouble, shape);
  Builder<TensorField>(message).add_packed_double(TensorField::kDoubles, values.begin(),
                                                  values.end());
  return message;
}

std::string tensor(std::span<const int64_t> values) {
  std::string message = tensor_head(Type::kInt64, {{std::ssize(values)}});
  Builder<TensorField>(message).add_packed_int64(TensorField::kInt64s, values.begin(),
                                                 values.end());
  return message;
}

std::string tensor(std::span<const std::string> values) {
  std::string message = tensor_head(Type::kString, {{std::ssize(values)}});
  for (const std::string& value : values) put(message, TensorField::kStrings, value);
  return message;
}

std::string attribute(std::string_view name, int64_t value) {
  std::string message = attribute_head(name, AttributeKind::kInt);
  put_integer(message, AttributeField::kInt, value);
  return message;
}

std::string attribute(std::string_view name, std::span<const int64_t> values) {
  std::string message = attribute_head(name, AttributeKind::kInts);
  Builder<AttributeField>(message).add_packed_int64(AttributeField::kInts, values.begin(),
                                                    values.end());
  return message;
}

std::string attribute(std::string_view name, std::span<const double> values) {
  std::string message = attribute_head(name, AttributeKind::kTensor);
  put(message, AttributeField::kTensor, tensor({{std::ssize(values)}}, values));
  return message;
}

std::string attribute(std::string_view name, std::span<const std::string_view> values) {
  std::string message = attribute_head(name, AttributeKind::kStrings);
  for (const std::string_view value : values) put(message, AttributeField::kStrings, value);
  return message;
}

std::string_view GraphWriter::constant(std::string_view name, std::string tensor) {
  put(tensor, TensorField::kName, name);
  put(graph_, GraphField::kInitializer, tensor);
  return name;
}

std::string_view GraphWriter::operation(std::string_view output, std::string_view name,
                                        std::initializer_list<std::string_view> inputs,
                                        const std::vector<std::string>& attributes) {
  std::string node;
  for (const std::string_view input : inputs) put(node, NodeField::kInput, input);
  put(node, NodeField::kOutput, output);
  put(node, NodeField::kOperator, name);
  for (const std::string& bytes : attributes) put(node, NodeField::kAttribute, bytes);
  if (name.starts_with("TreeEnsemble")) put(node, NodeField::kDomain, kMlDomain);
  put(graph_, GraphField::kNode, node);
  return output;
}

void GraphWriter::input(std::string_view name, Type type, size_t width) {
  put(graph_, GraphField::kInput, port(name, type, width));
}

void GraphWriter::output(std::string_view name, Type type, size_t width) {
  put(graph_, GraphField::kOutput, port(name, type, width));
}

std::string GraphWriter::file(const Metadata& metadata) const {
  std::string model;
  put_integer(model, ModelField::kIrVersion, kIrVersion);
  put(model, ModelField::kProducer, "offramp");
  put(model, ModelField::kGraph, graph_ + holding(GraphField::kName, "classifier"));
  for (const auto& [domain, version] : {std::pair(kMlDomain, kMlOpset), {"", kOpset}}) {
    std::string opset = holding(OpsetField::kDomain, domain);
    put_integer(opset, OpsetField::kVersion, version);
    put(model, ModelField::kOpset, opset);
  }
  for (const auto& [key, value] : metadata) {
    put(model, ModelField::kMetadata,
        holding(EntryField::kKey, key) + holding(EntryField::kValue, value));
  }
  return model;
}

}  // namespace offramp::onnx
