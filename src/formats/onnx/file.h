// An ONNX file's structure, as views of its bytes. Numbers are decoded only when asked for.

#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "formats/onnx/schema.h"

namespace offramp::onnx {

// The content of a stored tensor, or of an attribute.
struct Data {
  Type type = Type::kUndefined;
  std::vector<double> shape;
  std::vector<double> numbers;
  std::vector<std::string_view> texts;
  std::string_view graph;
};

struct Operation {
  std::string_view name;  // "MatMul", say.
  std::string_view domain;
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::map<std::string_view, std::string_view> attributes;

  bool has(std::string_view attribute) const { return attributes.contains(attribute); }
  Data data(std::string_view attribute) const;  // Empty if it is absent.
  std::vector<double> numbers(std::string_view attribute) const { return data(attribute).numbers; }
  double number(std::string_view attribute, double if_absent) const;
  std::string_view text(std::string_view attribute, std::string_view if_absent) const;
};

// An input or output of a graph.
struct Port {
  std::string_view name;
  Type type = Type::kUndefined;
  std::vector<double> shape;  // A size that is left open is 0.
};

struct Graph {
  std::vector<Operation> operations;  // Each comes after those whose outputs it takes.
  std::map<std::string_view, std::string_view> constants;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

struct File {
  std::string_view producer;
  std::map<std::string_view, std::string_view> metadata;
  Graph graph;
};

// These throw protozero::exception where the bytes are no protocol buffer.
File parse_file(std::string_view bytes);
Graph parse_graph(std::string_view bytes);
Data parse_tensor(std::string_view bytes);

}  // namespace offramp::onnx
