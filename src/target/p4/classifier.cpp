#include "target/p4/classifier.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/overloaded.h"

namespace offramp {
namespace {

constexpr size_t kPartsPerLine = 4;

constexpr std::string_view kControlFile =
    R"(// The classifier alone, to include in a switch program of your own. Written by offramp.
//
// Set the features in a classifier_t, with 0 for an absent field, and apply the control. Name its
// instance as below, and the bundle's entries for the tables `classifier.*` load unchanged:
//
//     @name(".classifier") Classify() classifier;

{}
{})";

std::string write_members(const Pipeline& pipeline) {
  std::string text = "// Features\n";
  for (size_t i = 0; i < pipeline.variables.size(); ++i) {
    if (i == pipeline.inputs.size()) text += "\n// What the tables work out\n";
    text += fmt::format("{} {};\n", type_of(pipeline.variables[i]), pipeline.variables[i].name);
  }
  if (pipeline.hitless) text += "bit<1> version;\n";
  if (!pipeline.pass_starts.empty()) text += "bit<16> pass;\n";
  return text;
}

std::string write_clear(const Pipeline& pipeline) {
  const auto& started = std::get<Table>(pipeline.steps.front()).effects;
  std::string text;
  for (VariableId id = pipeline.inputs.size(); id < pipeline.variables.size(); ++id) {
    // SUME's start table is keyed on the class.
    if (id == pipeline.result || std::ranges::count(started, id, &Effect::variable) == 0) {
      text += expression(pipeline, id) + " = 0;\n";
    }
  }
  return text;
}

std::string write_gather(const Pipeline& pipeline, const Gather& gather) {
  std::string text = expression(pipeline, gather.target) + " =";
  for (size_t i = 0; i < gather.parts.size(); ++i) {
    text += i == 0 ? "" : " ++";
    text += i % kPartsPerLine == 0 ? "\n    " : " ";
    text += expression(pipeline, gather.parts[i]);
  }
  return text + ";\n";
}

std::string write_sum(const Pipeline& pipeline, const Sum& sum) {
  std::string text;
  for (size_t i = 0; i < sum.targets.size(); ++i) {
    text += fmt::format("{0} = {0} + {1};\n", expression(pipeline, sum.targets[i]),
                        expression(pipeline, sum.sources[i]));
  }
  return text;
}

}  // namespace

Comparisons comparisons_of(Architecture architecture) {
  return is_tofino(architecture) ? Comparisons::kSignBits : Comparisons::kConditions;
}

ClassifierText write_classifier(const Pipeline& pipeline, Architecture architecture,
                                Comparisons comparisons) {
  const std::vector<P4Table> tables = p4_declarations(pipeline, architecture);
  auto next_table = tables.begin();
  ControlText control;
  std::vector<std::string> passes(1);
  for (uint32_t i = 0; i < pipeline.steps.size(); ++i) {
    if (std::ranges::binary_search(pipeline.pass_starts, i)) passes.emplace_back();
    std::visit(Overloaded{
                   [&](const Table& table) {
                     control.declarations += write_table(*next_table++);
                     passes.back() += table.name + ".apply();\n";
                   },
                   [&](const Gather& gather) {
                     // Tofino's actions would take a stage for each bit; its hash unit moves all at
                     // once.
                     const std::string joining = write_gather(pipeline, gather);
                     control.declarations +=
                         block("action interleave()",
                               is_tofino(architecture) ? block("@in_hash", joining) : joining) +
                         "\n";
                     passes.back() += "interleave();\n";
                   },
                   [&](const Sum& sum) {
                     const std::string name = fmt::format("join_sums_{}", i);
                     control.declarations +=
                         block("action " + name + "()", write_sum(pipeline, sum)) + "\n";
                     passes.back() += name + "();\n";
                   },
                   [](const auto&) {},  // The decision comes last, as a whole.
               },
               pipeline.steps[i]);
  }
  const ControlText decision = write_decision(pipeline, comparisons);
  control.declarations += decision.declarations;
  if (!decision.statements.empty()) passes.back() += "\n" + decision.statements;

  control.statements = passes.back();
  for (size_t pass = passes.size() - 1; pass-- > 0;) {
    control.statements = fmt::format("if (meta.pass == {}) {{\n{}}} else {{\n{}}}\n", pass,
                                     indent(passes[pass]), indent(control.statements));
  }
  return {write_members(pipeline), write_clear(pipeline), control};
}

std::string write_control_file(const Pipeline& pipeline, Architecture architecture) {
  auto [members, clear, control] =
      write_classifier(pipeline, architecture, comparisons_of(architecture));
  if (!pipeline.pass_starts.empty()) clear = block("if (meta.pass == 0)", clear);
  control.statements = clear + "\n" + control.statements;
  return fmt::format(kControlFile, block("struct classifier_t", members),
                     control.declare("control Classify(inout classifier_t meta)"));
}

}  // namespace offramp
