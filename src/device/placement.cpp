#include "device/placement.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "device/units.h"
#include "pipeline/decision_plan.h"
#include "pipeline/entry_text.h"

namespace offramp {
namespace {

// The TCAM of a stage is two columns, and a wide entry lies in one.
constexpr size_t kTcamColumns = 2;
// What the parser's headers and the chip's own metadata take.
constexpr size_t kParserBits = 1024;
constexpr size_t kParserContainers = 64;
// A code that goes round must lie in one group with its copy in the header, and with the code that
// shares that copy's container. p4c has found such places for 22 codes among 224 containers.
constexpr size_t kContainersPerCarriedCode = 10;
// More pairwise votes than this do not fit one table of signs.
constexpr size_t kMostSigns = 10;
// What the hash unit can hand to one action.
constexpr size_t kHashBits = 32;

class Placer {
 public:
  Placer(const Pipeline& pipeline, const Device& device) : pipeline_(pipeline), device_(device) {}

  Placement place() {
    for (const Table* table : tables_of(pipeline_)) check_table(*table);
    size_t pass = 0;
    for (const Unit& unit : units_of(pipeline_, device_)) {
      for (; pass < pipeline_.pass_starts.size() && pipeline_.pass_starts[pass] <= unit.step;
           ++pass) {
        ready_.clear();
      }
      place(unit);
    }
    for (size_t i = 0; i < kResourceCount && placement_.stages.size() > device_.stages; ++i) {
      const auto resource = static_cast<Resource>(i);
      if (resource != kTcamBlocks && resource != kSramBlocks) continue;
      require(kResourceNames[i].words, placement_.total(resource),
              device_.stages * device_.per_stage[i]);
    }
    require("stages", placement_.stages.size(), device_.stages);
    for (const Step& step : pipeline_.steps) {
      const auto* gather = std::get_if<Gather>(&step);
      if (gather != nullptr && !device_.compares_fields)
        require("bits in one interleaved key", gather->parts.size(), kHashBits);
    }
    check_metadata();
    if (!device_.compares_fields && !gives_class_directly(pipeline_)) check_decision();
    return std::move(placement_);
  }

 private:
  void require(std::string_view resource, size_t needed, size_t available) {
    if (needed > available)
      placement_.shortfalls.push_back({std::string(resource), needed, available});
  }

  void check_table(const Table& table) {
    require("entries in table " + table.name, table.capacity << (pipeline_.hitless ? 1 : 0),
            device_.entries_per_table);
    for (const auto& [slice, match] : table.keys) {
      require(fmt::format("{} matches, for table {}", name_of(match), table.name), 1,
              device_.has(match) ? 1 : 0);
      if (match == Match::kRange)
        require("range key bits for table " + table.name, slice.bits, device_.range_key_bits);
    }
  }

  // How many of a unit's slabs a stage has room for.
  size_t room(const Resources& used, const Unit& unit) const {
    size_t slabs = kUnlimited;
    for (size_t i = 0; i < kResourceCount; ++i) {
      if (used[i] + unit.per_stage[i] > device_.per_stage[i]) return 0;
      if (unit.per_slab[i] == 0) continue;
      slabs =
          std::min(slabs, (device_.per_stage[i] - used[i] - unit.per_stage[i]) / unit.per_slab[i]);
    }
    if (const size_t width = unit.per_slab[kTcamBlocks]; width > 0) {
      slabs = std::min(slabs, device_.per_stage[kTcamBlocks] / kTcamColumns / width * kTcamColumns);
    }
    return slabs;
  }

  void place(const Unit& unit) {
    if (room({}, unit) == 0) return report_too_wide(unit);
    size_t at = 0;
    for (const VariableId id : unit.uses.reads) at = std::max(at, ready_[id]);
    for (const VariableId id : unit.uses.writes) at = std::max(at, unit.commutes ? 0 : ready_[id]);
    for (size_t left = unit.slabs; left > 0; ++at) {
      if (at >= placement_.stages.size()) placement_.stages.resize(at + 1);
      Stage& stage = placement_.stages[at];
      const size_t slabs = std::min(left, room(stage.used, unit));
      if (slabs == 0) continue;
      left -= slabs;
      stage.tables.push_back(unit.name);
      for (size_t i = 0; i < kResourceCount; ++i)
        stage.used[i] += unit.per_stage[i] + slabs * unit.per_slab[i];
    }
    for (const VariableId id : unit.uses.writes) ready_[id] = std::max(ready_[id], at);
  }

  void report_too_wide(const Unit& unit) {
    for (size_t i = 0; i < kResourceCount; ++i) {
      require(fmt::format("{} in one stage for {}", kResourceNames[i].words, unit.name),
              unit.per_stage[i] + unit.per_slab[i] * (i == kTcamBlocks ? kTcamColumns : 1),
              device_.per_stage[i]);
    }
  }

  void check_metadata() {
    for (const Variable& variable : pipeline_.variables)
      placement_.metadata_bits += (variable.bits + 7) / 8 * 8;
    require("metadata bits", placement_.metadata_bits + kParserBits, device_.metadata_bits);
    const std::vector<VariableId> carried = carried_between_passes(pipeline_);
    require("containers", pipeline_.variables.size() + carried.size() + kParserContainers,
            device_.containers);
    const auto is_code = [&](VariableId id) { return !pipeline_.variables[id].is_signed; };
    require("codes that go round between passes", std::ranges::count_if(carried, is_code),
            device_.containers / kContainersPerCarriedCode);
  }

  // All scores meet in the comparison, so they, their lanes and its temporaries share one group.
  void check_decision() {
    const DecisionPlan plan = plan_decision(pipeline_);
    const auto& highest = std::get<Highest>(pipeline_.steps.back());
    require("comparisons of two fields, for --min-confidence", highest.lead ? 1 : 0, 0);
    if (std::holds_alternative<Vote>(pipeline_.steps[pipeline_.steps.size() - 2])) {
      return require("pairwise votes", plan.signs, kMostSigns);
    }
    size_t operands = highest.scores.size() + plan.temporaries;
    for (const Step& step : pipeline_.steps) {
      if (const auto* sum = std::get_if<Sum>(&step)) operands += sum->sources.size();
    }
    // So do their copies in the header that goes round between passes.
    for (const VariableId id : carried_between_passes(pipeline_))
      operands += pipeline_.variables[id].is_signed ? 1 : 0;
    const size_t words = (pipeline_.variables[highest.scores[0]].bits + 31) / 32;
    require("words in one operand group, to compare the scores", operands * words,
            device_.operand_group);
  }

  const Pipeline& pipeline_;
  const Device& device_;
  Placement placement_;
  std::map<VariableId, size_t> ready_;  // The first stage that sees a variable's latest value.
};

}  // namespace

size_t Placement::total(Resource resource) const {
  return std::accumulate(
      stages.begin(), stages.end(), size_t{0},
      [&](size_t sum, const Stage& stage) { return sum + stage.used[resource]; });
}

Placement place(const Pipeline& pipeline, const Device& device) {
  return Placer(pipeline, device).place();
}

}  // namespace offramp
