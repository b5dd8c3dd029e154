// The pipeline's numbers in the workspace, and the instructions that work on them. These use r0 to
// r3 alone.
//
// Choices are made with masks, not branches: a difference shifted right by 63 is all ones if it is
// negative. A mask is always the second operand, since the verifier forks its search where a
// constant is ANDed into one.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>

#include "pipeline/pipeline.h"
#include "target/xdp/assembler.h"

namespace offramp {

class Numbers {
 public:
  // The numbers start as the first table sets them, at the cost of no instruction.
  Numbers(const Pipeline& pipeline, const std::set<VariableId>& codes, Assembler& assembler);

  // Whether a table does anything but write codes.
  bool changed_by(const Table& table) const;

  // Applies the table's entry `entries[r0]`. One that the table lacks stands for a miss.
  void apply(const Table& table, std::span<const uint32_t> entries);

  void run(const Sum& sum);
  void run(const Vote& vote);
  void run(const Highest& highest);

  void read(Register target, VariableId variable);
  uint64_t first_value(VariableId variable) const;

  // Room in the workspace for some other use.
  Address reserve(size_t bytes);
  size_t workspace_bytes() const { return used_; }

 private:
  Address address_of(VariableId variable);
  void load(Register target, VariableId variable);
  void update(VariableId variable, Alu operation, Register operand);
  void flag_unsure(const Highest& highest);
  void choose(int32_t index);

  const Pipeline& pipeline_;
  const std::set<VariableId>& codes_;
  Assembler& assembler_;
  std::map<VariableId, uint64_t> starts_;
  // The variables that were written since the start. Each has 64 bits, of which those above its
  // width are noise.
  std::map<VariableId, Address> addresses_;
  size_t used_;
};

}  // namespace offramp
