#include "formats/onnx/file.h"

#include <algorithm>
#include <array>
#include <bit>
#include <protozero/pbf_message.hpp>

#include "formats/limits.h"

namespace offramp::onnx {
namespace {

using protozero::pbf_wire_type;
using Numbers = std::vector<double>;

template <typename Field>
protozero::pbf_message<Field> open(std::string_view bytes) {
  return {bytes.data(), bytes.size()};
}

void expect(const protozero::pbf_reader& message, pbf_wire_type type) {
  if (message.wire_type() != type) throw protozero::unknown_pbf_wire_type_exception();
}

std::string_view view(protozero::pbf_reader& message) {
  expect(message, pbf_wire_type::length_delimited);
  const protozero::data_view bytes = message.get_view();
  return {bytes.data(), bytes.size()};
}

int64_t integer(protozero::pbf_reader& message) {
  expect(message, pbf_wire_type::varint);
  return message.get_int64();
}

// The first field of that number, or nothing.
template <typename Field>
std::string_view field_of(std::string_view bytes, Field field) {
  auto message = open<Field>(bytes);
  return message.next(field) ? view(message) : std::string_view();
}

template <typename Field>
int64_t integer_of(std::string_view bytes, Field field) {
  auto message = open<Field>(bytes);
  return message.next(field) ? integer(message) : 0;
}

inline void append(Numbers& numbers, double number) {
  check_limit(numbers.size() + 1, kMaxModelNumbers, "numbers in one list");
  numbers.push_back(number);
}

template <typename Number>
void append_raw(Numbers& numbers, std::string_view bytes) {
  for (; bytes.size() >= sizeof(Number); bytes.remove_prefix(sizeof(Number))) {
    std::array<char, sizeof(Number)> raw;
    bytes.copy(raw.data(), raw.size());
    append(numbers, std::bit_cast<Number>(raw));
  }
}

// A repeated field comes an element at a time, or packed.
void append_integers(Numbers& numbers, protozero::pbf_reader& message) {
  if (message.wire_type() != pbf_wire_type::length_delimited) {
    return append(numbers, integer(message));
  }
  for (const int64_t number : message.get_packed_int64()) append(numbers, number);
}

template <typename Real>
void append_reals(Numbers& numbers, protozero::pbf_reader& message) {
  if (message.wire_type() == pbf_wire_type::fixed32) return append(numbers, message.get_float());
  if (message.wire_type() == pbf_wire_type::fixed64) return append(numbers, message.get_double());
  append_raw<Real>(numbers, view(message));
}

void append_text(Data& data, protozero::pbf_reader& message) {
  check_limit(data.texts.size() + 1, kMaxTreeNodes, "strings in one list");
  data.texts.push_back(view(message));
}

void decode_raw(Data& data, std::string_view bytes) {
  switch (data.type) {
    case Type::kFloat:
      return append_raw<float>(data.numbers, bytes);
    case Type::kDouble:
      return append_raw<double>(data.numbers, bytes);
    case Type::kInt32:
      return append_raw<int32_t>(data.numbers, bytes);
    case Type::kInt64:
      return append_raw<int64_t>(data.numbers, bytes);
    case Type::kUint8:
    case Type::kBool:
      return append_raw<uint8_t>(data.numbers, bytes);
    case Type::kString:
      return;
    default:
      throw Error("ONNX element type {} is not supported; export it with float or double",
                  static_cast<int>(data.type));
  }
}

Data parse_attribute(std::string_view bytes) {
  using enum AttributeField;
  Data data;
  for (auto message = open<AttributeField>(bytes); message.next();) {
    const AttributeField field = message.tag();
    if (data.numbers.empty() && (field == kInts || field == kFloats)) {
      // Unless they are packed, numbers take at least two bytes each.
      data.numbers.reserve(std::min(bytes.size() / 2, kMaxModelParts));
    }
    if (field == kInt || field == kInts) {
      data.type = Type::kInt64;
      append_integers(data.numbers, message);
    } else if (field == kFloat || field == kFloats) {
      data.type = Type::kFloat;
      append_reals<float>(data.numbers, message);
    } else if (field == kString || field == kStrings) {
      data.type = Type::kString;
      append_text(data, message);
    } else if (field == kTensor) {
      return parse_tensor(view(message));
    } else if (field == kGraph) {
      data.graph = view(message);
    } else {
      message.skip();
    }
  }
  data.shape = {static_cast<double>(data.numbers.size() + data.texts.size())};
  return data;
}

Operation parse_operation(std::string_view bytes, size_t& parts) {
  Operation operation{.name = field_of(bytes, NodeField::kOperator),
                      .domain = field_of(bytes, NodeField::kDomain)};
  for (auto message = open<NodeField>(bytes); message.next();) {
    check_limit(++parts, kMaxModelParts, "parts in its graph");
    if (message.tag() == NodeField::kInput) {
      operation.inputs.push_back(view(message));
    } else if (message.tag() == NodeField::kOutput) {
      operation.outputs.push_back(view(message));
    } else if (message.tag() == NodeField::kAttribute) {
      const std::string_view attribute = view(message);
      operation.attributes[field_of(attribute, AttributeField::kName)] = attribute;
    } else {
      message.skip();
    }
  }
  return operation;
}

Port parse_port(std::string_view bytes) {
  const std::string_view tensor = field_of(field_of(bytes, PortField::kType), TypeField::kTensor);
  Port port{field_of(bytes, PortField::kName),
            static_cast<Type>(integer_of(tensor, TensorTypeField::kElement))};
  auto shape = open<ShapeField>(field_of(tensor, TensorTypeField::kShape));
  while (shape.next(ShapeField::kDimension)) {
    append(port.shape, std::max<int64_t>(integer_of(view(shape), DimensionField::kValue), 0));
  }
  return port;
}

}  // namespace

Data Operation::data(std::string_view attribute) const {
  return has(attribute) ? parse_attribute(attributes.at(attribute)) : Data();
}

double Operation::number(std::string_view attribute, double if_absent) const {
  if (!has(attribute)) return if_absent;
  // Some writers leave out a value of zero.
  const Numbers values = numbers(attribute);
  return values.empty() ? 0 : values.front();
}

std::string_view Operation::text(std::string_view attribute, std::string_view if_absent) const {
  const Data values = data(attribute);
  return values.texts.empty() ? if_absent : values.texts.front();
}

Data parse_tensor(std::string_view bytes) {
  using enum TensorField;
  Data data{.type = static_cast<Type>(integer_of(bytes, kType))};
  for (auto message = open<TensorField>(bytes); message.next();) {
    const TensorField field = message.tag();
    if (field == kDims) {
      append_integers(data.shape, message);
    } else if (field == kInt32s || field == kInt64s) {
      append_integers(data.numbers, message);
    } else if (field == kFloats) {
      append_reals<float>(data.numbers, message);
    } else if (field == kDoubles) {
      append_reals<double>(data.numbers, message);
    } else if (field == kStrings) {
      append_text(data, message);
    } else if (field == kExternal) {
      throw Error("its weights are in another file; save it with save_as_external_data=False");
    } else {
      message.skip();
    }
  }
  decode_raw(data, field_of(bytes, kRaw));
  return data;
}

Graph parse_graph(std::string_view bytes) {
  Graph graph;
  size_t parts = 0;
  for (auto message = open<GraphField>(bytes); message.next();) {
    // An operation takes the memory of several names.
    check_limit(parts += 4, kMaxModelParts, "parts in its graph");
    if (message.tag() == GraphField::kNode) {
      graph.operations.push_back(parse_operation(view(message), parts));
    } else if (message.tag() == GraphField::kInitializer) {
      const std::string_view tensor = view(message);
      graph.constants[field_of(tensor, TensorField::kName)] = tensor;
    } else if (message.tag() == GraphField::kInput) {
      graph.inputs.push_back(parse_port(view(message)));
    } else if (message.tag() == GraphField::kOutput) {
      graph.outputs.push_back(parse_port(view(message)));
    } else {
      message.skip();
    }
  }
  // Old files list their constants among the inputs.
  std::erase_if(graph.inputs,
                [&](const Port& port) { return graph.constants.contains(port.name); });
  return graph;
}

File parse_file(std::string_view bytes) {
  File file{.producer = field_of(bytes, ModelField::kProducer),
            .graph = parse_graph(field_of(bytes, ModelField::kGraph))};
  for (auto message = open<ModelField>(bytes); message.next(ModelField::kMetadata);) {
    const std::string_view entry = view(message);
    file.metadata[field_of(entry, EntryField::kKey)] = field_of(entry, EntryField::kValue);
    check_limit(file.metadata.size(), kMaxModelParts, "metadata entries");
  }
  return file;
}

}  // namespace offramp::onnx
