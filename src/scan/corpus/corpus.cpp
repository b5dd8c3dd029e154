#include "scan/corpus/corpus.h"

#include <set>

#include "scan/corpus/debian.h"
#include "scan/ir/compile.h"
#include "support/progress.h"

namespace offramp {
namespace {

// Headers are labelled too, but are compiled with the files that include them, if any are listed.
Project compile_package(const Package& package, const Path& folder) {
  Sources sources{.clang_flags = package.flags, .project_folder = folder};
  for (std::string& flag : sources.clang_flags) {
    if (flag.starts_with("-I")) flag = fmt::format("-I{}", folder / flag.substr(2));
  }
  for (const auto& [file, labels] : package.labels) {
    if (kind_of(file) == FileKind::kC || kind_of(file) == FileKind::kCpp)
      sources.paths.push_back(folder / file);
  }
  if (sources.paths.empty()) {
    for (const auto& [file, labels] : package.labels) sources.paths.push_back(folder / file);
  }
  return compile(sources).project;
}

}  // namespace

CompiledPackage::CompiledPackage(Package listed, const Path& work)
    : package(std::move(listed)),
      folder(canonical(fetch_sources(package, work))),
      project(compile_package(package, folder)),
      graph(project),
      labels(graph.size()),
      is_unsure(graph.size()) {
  std::set<std::pair<Path, std::string>> seen;
  for (FunctionId id = 0; id < graph.size(); ++id) {
    const FunctionFacts& facts = *graph[id].facts;
    const auto file = package.labels.find(Path(facts.file).lexically_relative(folder));
    if (file == package.labels.end() || !seen.emplace(file->first, facts.name).second) continue;
    const auto label = file->second.find(facts.name);
    if (label == file->second.end()) {
      labels[id] = kNone;
    } else if (label->second == kUnsure) {
      is_unsure[id] = true;
    } else {
      labels[id] = label->second;
    }
  }
  for (const auto& [file, functions] : package.labels) {
    for (const auto& [function, label] : functions) {
      if (!seen.contains({file, function}))
        notice(fmt::format("{}: {} has no function {}", package.name, file, function));
    }
  }
}

Corpus load_corpus(std::span<const Package> packages, const Path& work) {
  Corpus corpus;
  for (const Package& package : packages) corpus.emplace_back(package, work);
  return corpus;
}

std::vector<std::string> labels_of(const Packages& packages) {
  std::set<std::string> others;
  for (const CompiledPackage* package : packages)
    others.insert(package->labels.begin(), package->labels.end());
  others.erase("");
  others.erase(kNone);
  std::vector<std::string> labels = {kNone};
  labels.insert(labels.end(), others.begin(), others.end());
  return labels;
}

}  // namespace offramp
