#include "prove/run_sources.h"

#include "scan/prove/prove.h"

namespace offramp {
namespace {

Unit compile(const Scratch& scratch, size_t number, const std::string& text,
             const std::string& level) {
  const bool is_cpp = text.find("#include <cstd") != std::string::npos;
  Unit unit;
  unit.source = scratch.write(fmt::format("{}.{}", number, is_cpp ? "cpp" : "c"), text);
  unit.bitcode = scratch / fmt::format("{}.bc", number);
  const Outcome compiled =
      run_program({"clang-22", "-w", level, "-emit-llvm", "-c", unit.source, "-o", unit.bitcode});
  if (compiled.status != 0) throw Error("{}", compiled.err);
  return unit;
}

std::vector<std::string> exports_of(const Unit& unit) {
  return lines_of(run_program({"llvm-nm-22", "--defined-only", "-gj", unit.bitcode}).out);
}

}  // namespace

Findings run_sources(const std::vector<std::string>& sources, const Guesses& guesses,
                     const std::string& level, Role role,
                     const std::vector<std::string>& initialisers, double confidence) {
  const Scratch scratch;
  std::vector<Unit> units;
  for (const std::string& text : sources) {
    units.push_back(compile(scratch, units.size(), text, level));
    if (sources.size() > 1) units.back().exports = exports_of(units.back());
  }
  const Project project(std::move(units));
  std::vector<Finding> findings;
  for (const auto& [function, algorithm] : guesses) {
    const Symbol symbol = project.resolve(0, function).value_or(Symbol{0, function});
    findings.push_back({.function = function,
                        .algorithm = algorithm.empty() ? "hash" : algorithm,
                        .confidence = algorithm.empty() ? 0.1 : confidence,
                        .role = role,
                        .symbol = symbol,
                        .core = symbol});
    for (const std::string& name : initialisers)
      findings.back().initialisers.push_back(*project.resolve(0, name));
  }
  prove(project, findings);
  Findings by_name;
  for (const Finding& finding : findings) by_name[finding.function] = finding;
  return by_name;
}

std::string program(const std::string& name) {
  return read_file(source_path("tests/prove/programs") / name);
}

std::string changed(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string parameters_text(const Finding& finding) {
  std::string text;
  for (const auto& [name, value] : finding.parameters) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, to_text(value));
  }
  return text;
}

std::string summary(const Finding& finding) {
  return fmt::format("{}: {} [{}] {} {}", finding.function, finding.algorithm,
                     parameters_text(finding), fmt::join(finding.evidence, "; "),
                     finding.near_miss ? finding.near_miss->reason : "");
}

}  // namespace offramp
