// What an architecture's layer puts together into a program.

#pragma once

#include <string>
#include <vector>

#include "packet/fields.h"
#include "target/p4/classifier.h"
#include "target/p4/parser.h"

namespace offramp {

// The header in which a packet takes its partial results round to the next pass.
struct CarryText {
  std::string type;
  std::string member;   // Of `headers_t`.
  std::string save;     // Statements that fill the header, and count the pass.
  std::string restore;  // Statements that copy it to the metadata.
};

struct ProgramParts {
  const Pipeline& pipeline;
  Architecture architecture;
  std::vector<const Field*> fields;  // None if the features come in a feature header.
  ParserText parser;
  ClassifierText classifier;
  ControlText policy;
  CarryText carry;  // Empty if there is one pass.

  bool has_passes() const { return !pipeline.pass_starts.empty(); }

  // The types, with `own_members` in `metadata_t`.
  std::string types(std::string_view own_members = "") const;

  // The control `Classify`, and the declaration of its instance `classifier`.
  std::string classify_control() const;
  static constexpr std::string_view kInstance = "@name(\".classifier\") Classify() classifier;\n\n";

  // The statements, for frames that have features. Others get `otherwise`.
  std::string if_classifiable(const std::string& statements, std::string_view otherwise) const;
};

// The layers. Each returns the program from its first #include on.
std::string write_v1model(const ProgramParts& parts);
std::string write_psa(const ProgramParts& parts);
std::string write_tna(const ProgramParts& parts);
std::string write_sume(const ProgramParts& parts);

}  // namespace offramp
