#include "scan/rewrite/rewrite.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "scan/prove/examine.h"
#include "scan/rewrite/comparison.h"
#include "scan/rewrite/definition.h"
#include "scan/rewrite/diff.h"

namespace offramp {
namespace {

using namespace rewriting;
namespace fs = std::filesystem;

bool is_within(const Path& file, const Path& folder) {
  return !file.lexically_proximate(folder).native().starts_with("..");
}

// The current folder if it holds the files; else their repository; else the folder that holds them.
Path root_for(const std::vector<Path>& files) {
  const auto holds_all = [&](const Path& folder) {
    return std::ranges::all_of(files, [&](const Path& file) { return is_within(file, folder); });
  };
  if (holds_all(fs::current_path())) return fs::current_path();
  Path common = files[0].parent_path();
  while (!holds_all(common)) common = common.parent_path();
  for (Path folder = common; folder.has_relative_path(); folder = folder.parent_path()) {
    if (exists(folder / ".git")) return folder;
  }
  return common;
}

std::string name_of(const Finding& finding) {
  const Parameter* name = find_parameter(finding, "name");
  return name != nullptr ? to_text(*name) : "A CRC";
}

std::string text_of(const Replacement& replacement, const Finding& finding, const Backend& backend,
                    const std::string& indent) {
  std::string text =
      fmt::format("#ifndef OFFRAMP_ORIGINAL\n{}/* {} from {}, {} equal to the code below. */\n",
                  indent, name_of(finding), backend.title, finding.proven ? "proven" : "tested");
  if (!replacement.declaration.empty()) text += indent + replacement.declaration + "\n";
  const std::string separator = fmt::format(" &&\n{}{:16}", indent, "");
  text += fmt::format("{}if (OFFRAMP_TRY({})) {{\n", indent,
                      fmt::join(replacement.conditions, separator));
  for (const std::string& statement : replacement.statements)
    text += fmt::format("{0}{0}{1}\n", indent, statement);
  return text + indent + "}\n#endif\n";
}

class Patch {
 public:
  Patch(const Project& project, const Backend& backend) : project_(project), backend_(backend) {}

  // Throws Left if the function must stay as it is.
  void add(const Finding& finding, const proof::Verdict& verdict) {
    if (const auto& near_miss = verdict.near_miss ? verdict.near_miss : finding.near_miss) {
      throw Left{"it is a near miss: " + near_miss->reason};
    }
    if (!verdict.recipe)
      throw Left{verdict.irreplaceable.empty() ? "it is not tested" : verdict.irreplaceable};
    const Path& source = project_.units()[finding.symbol.unit].source;
    if (source.extension() == ".ll" || source.extension() == ".bc")
      throw Left{"it was scanned as LLVM IR; name its source instead"};
    const Path path = fs::weakly_canonical(finding.file);
    if (!is_regular_file(path) ||
        (path.native() + source.native()).find_first_of("\"\\\n\t") != std::string::npos) {
      throw Left{"its file cannot be named in a patch"};
    }
    const std::string text = read_file(path);
    const std::string name = finding.function.substr(finding.function.rfind(':') + 1);
    const Definition definition = find_definition(text, name, finding.line);
    const Replacement replacement =
        replace(backend_, Operands(*verdict.recipe, definition.parameters));
    require_testable(*verdict.recipe);
    require_no_clash(replacement.symbol, finding.symbol.unit);
    if (text.substr(definition.body, 32).find("OFFRAMP_ORIGINAL") != std::string::npos)
      throw Left{"it is rewritten already"};

    Edits& edits = edits_[path];
    if (edits.insertions.contains(definition.body))
      throw Left{"another file's copy of it is rewritten"};
    edits.includes.insert(definition.include);
    edits.insertions.emplace(definition.body,
                             (definition.body_starts_line ? "" : "\n") +
                                 text_of(replacement, finding, backend_, definition.indent));
    Comparison& comparison = comparisons_[finding.symbol.unit];
    comparison.unit = finding.symbol.unit;
    comparison.functions.push_back({finding.function, *verdict.recipe});
    summary_ += fmt::format("  {}: {}\n", finding.function, name_of(finding));
  }

  void finish(Rewrite& rewrite) {
    if (edits_.empty()) return;
    std::vector<Path> files;
    for (const auto& [path, edits] : edits_) files.push_back(path);
    const Path& root = rewrite.root = root_for(files);
    rewrite.patch = fmt::format(
        "Call {0} in place of these functions\n\n{1}\n"
        "Build with: {2}{3}{4}\nThe originals stay, and -DOFFRAMP_ORIGINAL builds them alone.\n"
        "Compare the two with: sh {5}/test_{6}.sh\n\n",
        backend_.title, summary_, backend_.compile_flags, backend_.compile_flags.empty() ? "" : " ",
        backend_.link_flags, kFolder, backend_.name);
    for (auto& [path, edits] : edits_) {
      const Path header =
          (root / kFolder / backend_.headers[0]).lexically_proximate(path.parent_path());
      for (const size_t offset : edits.includes) {
        edits.insertions.emplace(
            offset, fmt::format("#ifndef OFFRAMP_ORIGINAL\n#include \"{}\"\n#endif\n", header));
      }
      rewrite.patch +=
          diff_of_insertions(path.lexically_relative(root), read_file(path), edits.insertions);
    }
    rewrite.patch += new_files(root);
  }

 private:
  struct Edits {
    std::set<size_t> includes;
    Insertions insertions;
  };

  // A function of the program with a library function's name would take that one's calls.
  void require_no_clash(const std::string& symbol, size_t unit) const {
    if (symbol.empty()) return;
    if (project_.resolve(unit, symbol) ||
        proof::Program(project_).find({unit, symbol}) != nullptr) {
      throw Left{fmt::format("the program has a {} of its own, as {} does; rename it", symbol,
                             backend_.title)};
    }
  }

  // An earlier patch may have added some of them.
  std::string new_files(const Path& root) {
    const auto unused_name = [&](const std::string& stem, const Path& extension) {
      std::string name = stem + extension.native();
      for (int copy = 2; exists(root / kFolder / name) || !names_.insert(name).second; ++copy) {
        name = fmt::format("{}_{}{}", stem, copy, extension);
      }
      return name;
    };
    const auto add_file = [&](std::string_view name, const std::string& text) {
      return exists(root / kFolder / name) ? "" : diff_of_new_file(Path(kFolder) / name, text);
    };
    std::string diff;
    std::vector<std::string_view> headers = backend_.headers;
    headers.emplace_back("compare.h");
    for (const std::string_view header : headers)
      diff += add_file(header, read_file(program_folder() / "data/rewrite" / header));

    std::vector<Comparison> all;
    for (auto& [unit, comparison] : comparisons_) {
      const Path& source = project_.units()[unit].source;
      comparison.file = unused_name(fmt::format("test_{}_{}", backend_.name, source.stem()),
                                    is_c(source) ? ".c" : ".cpp");
      diff += add_file(comparison.file, comparison_source(comparison, project_, root, backend_));
      all.push_back(comparison);
    }
    return diff + add_file(unused_name(fmt::format("test_{}", backend_.name), ".sh"),
                           comparison_script(all, project_, root, backend_));
  }

  const Project& project_;
  const Backend& backend_;
  std::map<Path, Edits> edits_;
  std::map<size_t, Comparison> comparisons_;
  std::set<std::string> names_;
  std::string summary_;
};

}  // namespace

std::vector<std::string> rewrite_backends() {
  std::vector<std::string> names;
  for (const Backend& backend : backends()) names.emplace_back(backend.name);
  return names;
}

Rewrite rewrite(const Project& project, std::span<const Finding> findings,
                std::string_view backend) {
  Patch patch(project, *std::ranges::find(backends(), backend, &Backend::name));
  const std::vector<proof::Verdict> verdicts = proof::examine(project, findings);
  Rewrite result;
  for (size_t i = 0; i < findings.size(); ++i) {
    result.reasons.emplace_back();
    try {
      patch.add(findings[i], verdicts[i]);
    } catch (Left& left) {
      result.reasons.back() = std::move(left.reason);
    }
  }
  patch.finish(result);
  return result;
}

}  // namespace offramp
