#include "device/units.h"

#include <algorithm>
#include <bit>

#include "packet/fields.h"
#include "pipeline/decision_plan.h"
#include "pipeline/size.h"

namespace offramp {
namespace {

// A hash table needs spare room, and a few ways to choose from.
constexpr size_t kHashWays = 4;
// Keys this short index memory directly.
constexpr size_t kDirectBits = 10;
// Action data up to this size lies beside the match, and needs no memory of its own.
constexpr size_t kImmediateBytes = 4;

size_t divide_up(size_t a, size_t b) { return (a + b - 1) / b; }

// What a value takes of the action bus. Containers come in 1, 2 and 4 bytes, and the bus has so few
// places for the smallest that they count double.
size_t bus_bytes(int bits) { return 2 * divide_up(bits, 16); }

size_t key_bytes(const Table& table) {
  size_t bytes = 0;
  for (const auto& [slice, match] : table.keys) bytes += divide_up(slice.low % 8 + slice.bits, 8);
  return bytes;
}

// A range is matched a nibble at a time, so one entry takes several rows.
size_t rows_per_entry(const Table& table) {
  size_t rows = 1;
  for (const auto& [slice, match] : table.keys) {
    if (match == Match::kRange) rows *= std::min<size_t>(8, 2 * divide_up(slice.bits, 4) - 1);
  }
  return rows;
}

void add_memory(Unit& unit, const Table& table, size_t entries, size_t version_bits,
                const Device& device) {
  const size_t action_bytes = unit.per_stage[kActionBytes];
  const auto action_blocks = [&](size_t count) -> size_t {
    if (action_bytes <= kImmediateBytes || !device.sram_block) return 0;
    const auto [rows, bits] = *device.sram_block;
    const size_t width = std::bit_ceil(8 * action_bytes);
    return width >= bits ? width / bits * divide_up(count, rows)
                         : divide_up(count, rows * bits / width);
  };
  if (!is_exact(table) && device.tcam_block) {
    const auto [rows, bits] = *device.tcam_block;
    const bool ranges = rows_per_entry(table) > 1;
    const size_t width = 8 * key_bytes(table) * (ranges ? 2 : 1) + 8 * version_bits + 2;
    unit.slabs = divide_up(entries * rows_per_entry(table), rows);
    unit.per_slab[kTcamBlocks] = divide_up(width, bits);
    unit.per_stage[kSramBlocks] = 1 + action_blocks(std::min(unit.slabs, 2 * kHashWays) * rows);
  } else if (is_exact(table) && device.sram_block) {
    const auto [rows, bits] = *device.sram_block;
    const size_t width = key_bits(table) + version_bits;
    const size_t per_row =
        std::max<size_t>(1, bits / (width + 8 * std::min(action_bytes, kImmediateBytes) + 8));
    const size_t ways = width <= kDirectBits ? 1 : kHashWays;
    unit.slabs = divide_up(entries, rows * ways * per_row);
    unit.per_slab[kSramBlocks] = ways + action_blocks(rows * ways * (ways == 1 ? 1 : per_row));
  }
}

class Lister {
 public:
  Lister(const Pipeline& pipeline, const Device& device) : pipeline_(pipeline), device_(device) {}

  std::vector<Unit> list() {
    const bool at_egress = add_frame_length();
    for (step_ = 0; step_ < pipeline_.steps.size(); ++step_) {
      const Step& step = pipeline_.steps[step_];
      const Uses uses = uses_of(pipeline_, step);
      if (const auto* table = std::get_if<Table>(&step)) add_table(*table, uses);
      if (std::holds_alternative<Gather>(step)) add_action("interleave", uses);
      if (std::holds_alternative<Sum>(step)) add_action("join sums", uses);
      if (std::holds_alternative<Vote>(step) && device_.compares_fields) add_action("vote", uses);
      if (std::holds_alternative<Highest>(step)) add_decision(uses);
      if (std::ranges::count(pipeline_.pass_starts, step_ + 1) > 0) add_carry();
    }
    --step_;
    const Slice result = whole(pipeline_, pipeline_.result);
    add_table({.name = "policy", .keys = {{result}}, .capacity = pipeline_.labels.size()},
              {{pipeline_.result}, {pipeline_.result}});
    if (at_egress) add_action("mark DSCP", {{pipeline_.result}, {}});
    return std::move(units_);
  }

 private:
  VariableId version() const { return pipeline_.variables.size(); }

  void add_action(const std::string& name, const Uses& uses) {
    units_.push_back({name, step_, uses});
    units_.back().per_stage[kTables] = 1;
  }

  // At the end of a pass, a chip copies its results to the header that goes round.
  void add_carry() {
    if (!device_.compares_fields) add_action("carry", {carried_between_passes(pipeline_), {}});
  }

  // A chip knows the length only at egress, and with the frame check, which an action takes off.
  bool add_frame_length() {
    const auto found = std::ranges::find(pipeline_.inputs, kFields[kFrameLen].name);
    if (found == pipeline_.inputs.end() || device_.compares_fields) return false;
    add_action("frame length", {{}, {static_cast<VariableId>(found - pipeline_.inputs.begin())}});
    return true;
  }

  void add_table(const Table& table, Uses uses) {
    const size_t version_bits = pipeline_.hitless ? 1 : 0;
    if (pipeline_.hitless) (table.keys.empty() ? uses.writes : uses.reads).push_back(version());
    add_action(table.name, uses);
    Unit& unit = units_.back();
    // Where nothing is laid out in stages, they count only the levels that feed one another.
    if (device_.stages == kUnlimited && !table.effects.empty() && table.effects[0].op != Op::kSet) {
      unit.commutes = true;
      std::erase_if(unit.uses.reads,
                    [&](VariableId id) { return std::ranges::count(uses.writes, id) > 0; });
    }
    for (const Effect& effect : table.effects) {
      unit.per_stage[kActionBytes] += bus_bytes(pipeline_.variables[effect.variable].bits);
    }
    if (table.keys.empty()) return;
    unit.per_stage[is_exact(table) ? kExactKeyBytes : kTernaryKeyBytes] =
        key_bytes(table) + version_bits;
    unit.per_stage[kTernaryTables] = is_exact(table) ? 0 : 1;
    add_memory(unit, table, table.capacity << version_bits, version_bits, device_);
  }

  void add_decision(Uses uses) {
    if (device_.compares_fields) return add_action("pick the highest", uses);
    if (const auto* vote = std::get_if<Vote>(&pipeline_.steps[step_ - 1]))
      uses.reads = vote->margins;
    const DecisionPlan plan = plan_decision(pipeline_);
    for (int i = 0; i < plan.action_stages; ++i) add_action("compare", {uses.reads, uses.reads});
    add_action("winner_by_signs", uses);
    Unit& unit = units_.back();
    unit.per_stage[kTernaryTables] = unit.per_stage[kSramBlocks] = 1;
    unit.per_stage[kTernaryKeyBytes] = plan.signs;
    if (device_.tcam_block)
      unit.per_slab[kTcamBlocks] = divide_up(8 * plan.signs, device_.tcam_block->bits);
  }

  const Pipeline& pipeline_;
  const Device& device_;
  size_t step_ = 0;
  std::vector<Unit> units_;
};

}  // namespace

std::vector<Unit> units_of(const Pipeline& pipeline, const Device& device) {
  return Lister(pipeline, device).list();
}

}  // namespace offramp
