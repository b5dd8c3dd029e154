#include "pipeline/pipeline.h"

namespace offramp {
namespace {

template <typename Steps>
auto tables_among(Steps& steps) {
  std::vector<decltype(std::get_if<Table>(steps.data()))> tables;
  for (auto& step : steps) {
    if (auto* table = std::get_if<Table>(&step)) tables.push_back(table);
  }
  return tables;
}

}  // namespace

std::vector<const Table*> tables_of(const Pipeline& pipeline) {
  return tables_among(pipeline.steps);
}
std::vector<Table*> tables_of(Pipeline& pipeline) { return tables_among(pipeline.steps); }

Slice whole(const Pipeline& pipeline, VariableId variable) {
  return {variable, 0, pipeline.variables[variable].bits};
}

bool gives_class_directly(const Pipeline& pipeline) {
  return !std::holds_alternative<Highest>(pipeline.steps.back());
}

Pattern only(const Key& key, const Bits& value) {
  return {value, key.match == Match::kRange ? value : ones(key.slice.bits)};
}

Pattern anything(const Key& key) {
  return {0, key.match == Match::kRange ? ones(key.slice.bits) : 0};
}

int key_bits(const Table& table) {
  int bits = 0;
  for (const Key& key : table.keys) bits += key.slice.bits;
  return bits;
}

Bits ones(int bits) { return (Bits(1) << bits) - 1; }

}  // namespace offramp
