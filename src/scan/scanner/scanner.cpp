#include "scan/scanner/scanner.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "findings/algorithms.h"
#include "scan/ir/compile.h"
#include "scan/scanner/verdicts.h"

namespace offramp {
namespace {

// Running a function is cheap, so any small one that might fold bytes into a number is tried.
bool is_worth_a_try(const FunctionNode& node) {
  const bool gives_a_number = node.measure(kReturnsInteger) + node.measure(kFieldStores) > 0;
  const bool mixes = node.measure(kXors) + node.measure(kProducts) + node.measure(kShifts) > 0;
  const bool takes_bytes = node.measure(kLoops) > 0
                               ? node.measure(kIndexedLoads) + node.measure(kXors) > 0
                               : node.measure(kXors) > 1;
  return gives_a_number && mixes && takes_bytes && node.foreign_calls == 0 && node.reach < 400 &&
         node.measure(kParameters) > 0 && node.measure(kIndexedStores) == 0;
}

// The #line directives of generated code name files as they were where it was made.
Path file_of(const FunctionFacts& facts, const Path& source) {
  if (facts.file.empty()) return source;
  if (kind_of(source) == FileKind::kIr || exists(Path(facts.file))) return facts.file;
  const Path beside = source.parent_path() / Path(facts.file).filename();
  return exists(beside) ? beside : source;
}

Finding finding_of(const Project& project, const CallGraph& graph, FunctionId id,
                   const Conclusion& conclusion) {
  const FunctionFacts& facts = *graph[id].facts;
  const bool is_guess = conclusion.algorithm.empty();
  Finding finding{.file = file_of(facts, project.units()[graph[id].unit].source),
                  .line = facts.line,
                  .last_line = facts.last_line,
                  .function = facts.name,
                  .algorithm = is_guess ? "hash" : conclusion.algorithm,
                  .confidence = is_guess ? kTrace : conclusion.confidence,
                  .evidence = conclusion.evidence,
                  .role = conclusion.role,
                  .symbol = graph[id].symbol(),
                  .core = graph[is_guess ? id : conclusion.core].symbol()};
  for (const FunctionId other : graph[id].initialisers)
    finding.initialisers.push_back(graph[other].symbol());
  return finding;
}

// What lies close to a digest may be its update or its final, and what lies close to a cipher may
// set its key. Only running them together tells. A key setter needs no run of its own, so no class.
std::optional<Conclusion> as_neighbour(const CallGraph& graph,
                                       std::span<const Conclusion> conclusions, FunctionId id) {
  constexpr FunctionId kNear = 12;
  for (FunctionId other = id - std::min(id, kNear);
       other < std::min<size_t>(id + kNear, graph.size()); ++other) {
    const Conclusion& near = conclusions[other];
    if (!near.holds() || graph[other].unit != graph[id].unit ||
        graph[other].facts->file != graph[id].facts->file)
      continue;
    if (family_of(near.algorithm) == Family::kCipher) return Conclusion();
    if (family_of(near.algorithm) == Family::kDigest)
      return Conclusion{near.algorithm, Role::kWrapper, kTrace, id};
  }
  return std::nullopt;
}

// Any total of 16-bit numbers would pass for a partial checksum, and a compressor that keeps a CRC
// of its input for that CRC. What the judges have refused is not given the chance.
bool would_pass_wrongly(const CallGraph& graph, std::span<const Conclusion> conclusions,
                        FunctionId id) {
  const FunctionNode& node = graph[id];
  const Conclusion& guess = conclusions[id];
  if (guess.holds()) return false;
  const float weight = weight_of(node.clues, guess.algorithm);
  if (weight > 0) return guess.algorithm == "checksum" && weight == kHint;
  const auto gives_a_value = [&](FunctionId callee) {
    return conclusions[callee].holds() &&
           family_of(conclusions[callee].algorithm) == Family::kValue;
  };
  const auto is_other_work = [&](FunctionId callee) {
    return !conclusions[callee].holds() && graph[callee].reach > 500;
  };
  const float stores =
      node.measure(kFieldStores) + node.measure(kIndexedStores) + node.measure(kCopies);
  return std::ranges::any_of(node.callees, gives_a_value) &&
         (stores > 1 || std::ranges::any_of(node.callees, is_other_work));
}

// A compressor or a cipher that keeps a CRC of its input leaves that CRC in its context too.
bool runs_a_larger_algorithm(const CallGraph& graph, std::span<const Conclusion> conclusions,
                             FunctionId id) {
  return std::ranges::any_of(graph.nearest_below(id), [&](const auto& reached) {
    const auto [other, distance] = reached;
    const Conclusion& guess = conclusions[other];
    return distance > 0 && guess.holds() && family_of(guess.algorithm) != Family::kValue &&
           (graph[other].reach > 500 || weight_of(graph[other].clues, guess.algorithm) >= kEnough);
  });
}

// Runs the findings and the guesses.
std::map<FunctionId, Finding> run_candidates(const Project& project, const CallGraph& graph,
                                             std::span<const Conclusion> conclusions) {
  constexpr double kFaint = 0.1;
  std::vector<FunctionId> ids;
  std::vector<Finding> candidates;
  std::vector<uint64_t> fingerprints;
  for (FunctionId id = 0; id < graph.size(); ++id) {
    if (would_pass_wrongly(graph, conclusions, id)) continue;
    std::optional<Conclusion> guess = conclusions[id];
    if (guess->confidence < kFaint) {
      guess = is_worth_a_try(graph[id]) ? Conclusion() : as_neighbour(graph, conclusions, id);
    }
    if (!guess) continue;
    ids.push_back(id);
    candidates.push_back(finding_of(project, graph, id, *guess));
    fingerprints.push_back(graph[id].fingerprint);
  }
  add_verdicts(project, candidates, fingerprints);

  std::map<FunctionId, Finding> verdicts;
  for (size_t i = 0; i < ids.size(); ++i) {
    const bool is_a_sum = family_of(candidates[i].algorithm) == Family::kValue;
    if (!is_a_sum || !runs_a_larger_algorithm(graph, conclusions, ids[i]))
      verdicts.emplace(ids[i], std::move(candidates[i]));
  }
  return verdicts;
}

// IR without line tables has only its own lines, if it is text.
void find_in_ir_text(Finding& finding) {
  finding.line = finding.last_line = 1;
  if (finding.file.extension() != ".ll") return;
  std::istringstream text(read_file(finding.file));
  std::string line;
  for (unsigned number = 1; getline(text, line); ++number) {
    if (line.starts_with("define") && line.find('@' + finding.symbol.name + '(') != line.npos) {
      finding.line = finding.last_line = number;
    }
  }
}

// A path starts as the user wrote it.
class PathsAsGiven {
 public:
  explicit PathsAsGiven(const Sources& sources) {
    for (const Path& path : sources.paths) starts_.emplace_back(canonical(path), path);
    if (std::ranges::none_of(sources.paths, &Path::is_absolute)) {
      starts_.emplace_back(std::filesystem::current_path(), "");
    }
  }

  Path operator()(const Path& file) const {
    for (const auto& [real, given] : starts_) {
      const Path rest = file.lexically_relative(real);
      if (rest == ".") return given;
      if (!rest.empty() && *rest.begin() != "..") return (given / rest).lexically_normal();
    }
    return file;
  }

 private:
  std::vector<std::pair<Path, Path>> starts_;
};

// One finding for each function in the source, whichever files it was compiled into.
std::vector<Finding> distinct_findings(std::vector<Identified> identified) {
  const auto place = [](const Finding& finding) {
    return std::tie(finding.file, finding.line, finding.function);
  };
  std::ranges::stable_sort(identified, std::greater(),
                           [](const Identified& one) { return one.finding.confidence; });
  std::ranges::stable_sort(identified, {},
                           [&](const Identified& one) { return place(one.finding); });

  std::vector<Finding> findings;
  std::map<Symbol, Symbol> kept_for;
  for (auto& [id, finding] : identified) {
    const Symbol symbol = finding.symbol;
    if (findings.empty() || place(findings.back()) != place(finding))
      findings.push_back(std::move(finding));
    kept_for[symbol] = findings.back().symbol;
  }
  for (Finding& finding : findings) {
    finding.core = kept_for.contains(finding.core) ? kept_for[finding.core] : finding.symbol;
  }
  return findings;
}

}  // namespace

std::vector<Identified> identify(const Project& project, const CallGraph& graph,
                                 const ScanModel& model, bool run_code) {
  const Hearing hearing(graph, model);
  std::vector<Conclusion> conclusions = detect(hearing, model);

  std::map<FunctionId, Finding> verdicts;
  if (run_code) verdicts = run_candidates(project, graph, conclusions);
  std::map<FunctionId, Conclusion> settled;
  for (const auto& [id, verdict] : verdicts) {
    if (!verdict.tested && !verdict.near_miss && verdict.confidence > 0) continue;
    settled[id] = {.algorithm = verdict.algorithm,
                   .confidence = verdict.confidence,
                   .evidence = verdict.evidence};
  }
  if (!settled.empty()) conclusions = detect(hearing, model, settled);

  std::vector<Identified> identified;
  for (FunctionId id = 0; id < graph.size(); ++id) {
    if (!conclusions[id].holds()) continue;
    Finding finding = finding_of(project, graph, id, conclusions[id]);
    const auto verdict = verdicts.find(id);
    if (verdict != verdicts.end() && verdict->second.algorithm == finding.algorithm) {
      copy_results(verdict->second, finding);
    }
    identified.push_back({id, std::move(finding)});
  }
  return identified;
}

ScanResult scan(const Sources& sources, const ScanOptions& options) {
  const ScanModel model =
      read_scan_model(options.model_folder.empty() ? shipped_model_folder() : options.model_folder);
  auto [project, problems] = compile(sources);
  const CallGraph graph(project);
  Scan result{.findings = distinct_findings(identify(project, graph, model, options.run_code)),
              .problems = std::move(problems),
              .files = project.units().size(),
              .functions = graph.size()};

  const PathsAsGiven as_given(sources);
  for (Finding& finding : result.findings) {
    if (finding.line == 0) find_in_ir_text(finding);
    finding.file = as_given(finding.file);
  }
  for (Problem& problem : result.problems) {
    const std::string real = problem.file;
    problem.file = as_given(problem.file);
    if (problem.first_error.starts_with(real))
      problem.first_error.replace(0, real.size(), problem.file);
  }
  return {std::move(project), std::move(result)};
}

}  // namespace offramp
