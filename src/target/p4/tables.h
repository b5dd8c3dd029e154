// A pipeline's tables as P4 sees them. The program and every file of entries are written from this
// one description.
//
// In a hitless program each table's first key is the version bit, and the default action of the
// table `start` picks the version. An update writes the idle half, changes that one default action,
// and clears the other half.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "pipeline/pipeline.h"
#include "target/p4/architecture.h"

namespace offramp {

struct P4Parameter {
  std::string name;
  int bits = 0;
};

struct P4Action {
  std::string name;
  std::vector<P4Parameter> parameters;
  std::string body;  // Statements.
};

struct P4Entry {
  uint32_t action = 0;  // An index into the table's actions.
  Entry entry;

  bool operator==(const P4Entry&) const = default;
};

struct P4Table {
  std::string control;  // The name of the control's instance; the table's full name begins with it.
  std::string name;
  std::string purpose;
  std::vector<std::string> key_names;
  // Tofino cannot name a key "meta.tcp_flags[7:4]", so a slice has a name, and here its expression.
  std::map<std::string, std::string> slices;
  std::vector<Key> keys;
  // bmv2 counts a prefix from the top of whole bytes. So an LPM key, which comes last, is widened
  // to those by this many leading zeros.
  int padding = 0;
  std::vector<P4Action> actions;
  size_t size = 0;
  std::string properties;  // More lines for the table's declaration, such as a counter.
  // The first that matches wins. The one entry of a table without keys is its default action.
  std::vector<P4Entry> entries;

  std::string full_name() const;
  std::string full_name(const P4Action& action) const;
  bool needs_priority() const;
};

// The pipeline's tables in order, then the policy's, with the entries of one version (0 or 1).
std::vector<P4Table> p4_tables(const Pipeline& pipeline, Architecture architecture,
                               uint32_t version = 0);

// The same with no entries, which is far quicker.
std::vector<P4Table> p4_declarations(const Pipeline& pipeline, Architecture architecture);

// Starts a table's keys with the version, if the program has one.
void add_version_key(P4Table& table, const Pipeline& pipeline);
std::vector<Pattern> version_pattern(const Pipeline& pipeline, uint32_t version);

// "meta.code_0", or "meta.tcp_flags[7:4]" for a part of a variable.
std::string expression(const Pipeline& pipeline, const Slice& slice);
std::string expression(const Pipeline& pipeline, VariableId variable);

// A score, for a comparison.
std::string signed_expression(const Pipeline& pipeline, VariableId variable);

// "bit<16>" or "int<32>".
std::string type_of(const Variable& variable);

}  // namespace offramp
