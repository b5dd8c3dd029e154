#include "scan/scanner/scanner.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "scan/ir/compile.h"
#include "scan/scanner/candidates.h"
#include "scan/scanner/verdicts.h"

namespace offramp {
namespace {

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

std::map<FunctionId, Finding> run_candidates(const Project& project, const CallGraph& graph,
                                             std::span<const Conclusion> conclusions) {
  const std::map<FunctionId, Conclusion> guesses = choose_candidates(graph, conclusions);
  std::vector<Finding> candidates;
  std::vector<uint64_t> fingerprints;
  for (const auto& [id, guess] : guesses) {
    candidates.push_back(finding_of(project, graph, id, guess));
    fingerprints.push_back(graph[id].fingerprint);
  }
  add_verdicts(project, candidates, fingerprints);

  std::map<FunctionId, Finding> verdicts;
  for (size_t i = 0; const auto& [id, guess] : guesses) verdicts[id] = std::move(candidates[i++]);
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

// C++'s thunks and the functions that initialise its variables are not in the source.
bool is_made_by_the_compiler(const FunctionFacts& facts) {
  return std::ranges::any_of(std::array{"_ZT", "_GLOBAL__", "__cxx_global_"},
                             [&](const char* start) { return facts.symbol.starts_with(start); });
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

bool is_lambda_in(const Finding& outer, const Finding& inner) {
  return inner.file == outer.file && inner.algorithm == outer.algorithm &&
         inner.line > outer.line && inner.last_line <= outer.last_line &&
         inner.function.ends_with("operator()");
}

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
    if (findings.empty() ||
        (place(findings.back()) != place(finding) && !is_lambda_in(findings.back(), finding)))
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
    if (!conclusions[id].holds() || is_made_by_the_compiler(*graph[id].facts)) continue;
    Finding finding = finding_of(project, graph, id, conclusions[id]);
    if (const std::string& tie = conclusions[id].tie; !tie.empty())
      finding.evidence.insert(finding.evidence.begin(), tie);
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
