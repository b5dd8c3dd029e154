// The numbers by which onnx.proto names its fields, and what offramp's own files record.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace offramp::onnx {

enum class ModelField : uint32_t {
  kIrVersion = 1,
  kProducer = 2,
  kGraph = 7,
  kOpset = 8,
  kMetadata = 14,
};
enum class OpsetField : uint32_t { kDomain = 1, kVersion = 2 };
enum class EntryField : uint32_t { kKey = 1, kValue = 2 };
enum class GraphField : uint32_t {
  kNode = 1,
  kName = 2,
  kInitializer = 5,
  kInput = 11,
  kOutput = 12,
};
enum class NodeField : uint32_t {
  kInput = 1,
  kOutput = 2,
  kOperator = 4,
  kAttribute = 5,
  kDomain = 7,
};
enum class AttributeField : uint32_t {
  kName = 1,
  kFloat = 2,
  kInt = 3,
  kString = 4,
  kTensor = 5,
  kGraph = 6,
  kFloats = 7,
  kInts = 8,
  kStrings = 9,
  kKind = 20,
};
enum class AttributeKind { kInt = 2, kTensor = 4, kInts = 7, kStrings = 8 };
enum class TensorField : uint32_t {
  kDims = 1,
  kType = 2,
  kFloats = 4,
  kInt32s = 5,
  kStrings = 6,
  kInt64s = 7,
  kName = 8,
  kRaw = 9,
  kDoubles = 10,
  kExternal = 13,
};
enum class PortField : uint32_t { kName = 1, kType = 2 };
enum class TypeField : uint32_t { kTensor = 1 };
enum class TensorTypeField : uint32_t { kElement = 1, kShape = 2 };
enum class ShapeField : uint32_t { kDimension = 1 };
enum class DimensionField : uint32_t { kValue = 1, kName = 2 };

// Of a tensor's elements.
enum class Type {
  kUndefined = 0,
  kFloat = 1,
  kUint8 = 2,
  kInt32 = 6,
  kInt64 = 7,
  kString = 8,
  kBool = 9,
  kDouble = 11,
};

inline bool is_integer(Type type) {
  return type == Type::kUint8 || type == Type::kInt32 || type == Type::kInt64;
}

constexpr std::string_view kMlDomain = "ai.onnx.ml";

// Metadata. Names are joined by commas, or are a JSON list. Categories are a list of lists.
constexpr std::string_view kNamesKey = "feature_names";
constexpr std::string_view kCategoriesKey = "offramp.categories";
constexpr std::string_view kScaleKey = "offramp.scale";
constexpr std::string_view kFormatKey = "offramp.format";
constexpr std::string_view kFormat = "1";
constexpr std::array<std::string_view, 3> kScaleNames = {"probability", "log-odds", "other"};

}  // namespace offramp::onnx
