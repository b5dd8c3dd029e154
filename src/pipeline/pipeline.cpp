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

Bits ones(int bits) { return (Bits(1) << bits) - 1; }

}  // namespace offramp
