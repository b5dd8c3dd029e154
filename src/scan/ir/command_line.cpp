#include "scan/ir/command_line.h"

#include <algorithm>

#include "scan/ir/imaginary_files.h"

namespace offramp {
namespace {

bool is_cpp(const Path& file) {
  if (kind_of(file) != FileKind::kHeader) return kind_of(file) == FileKind::kCpp;
  if (file.extension() != ".h") return true;
  const std::string text = read_file(file);
  return std::ranges::any_of(std::array{"\nnamespace ", "\ntemplate", "\nclass ", "std::"},
                             [&](const char* sign) { return text.find(sign) != text.npos; });
}

}  // namespace

std::vector<std::string> clang_command_line(const SourceFile& source) {
  // -O1 makes Clang emit the bodies of inline functions; no optimisation runs.
  std::vector<std::string> words = {OFFRAMP_CLANG,
                                    "--no-default-config",
                                    "-fsyntax-only",
                                    "-O1",
                                    "-gline-tables-only",
                                    "-fdebug-compilation-dir=/",
                                    "-fno-strict-aliasing",
                                    "-Xclang",
                                    "-disable-lifetime-markers",
                                    "-Wno-everything",
                                    "-ferror-limit=0",
                                    "-fno-spell-checking",
                                    "-fno-caret-diagnostics"};
  words.emplace_back(is_cpp(source.path) ? "-xc++" : "-xc");
  if (is_cpp(source.path)) words.emplace_back("-std=gnu++20");
  words.insert(words.end(), source.flags.begin(), source.flags.end());

  if (!source.is_configured()) {
    // The user's folders come before the guesses, also for names in quotes.
    for (const std::string& flag : source.flags) {
      if (flag.starts_with("-I")) words.push_back("-iquote" + flag.substr(2));
    }
    words.push_back(fmt::format("-iquote{}", kQuotedFolder));
    words.push_back(fmt::format("-I{}", kAngledFolder));
  }
  words.push_back(fmt::format("-idirafter{}", kLastFolder));
  words.push_back(fmt::format("-include{}", kPreludeFile));
  words.emplace_back("-U_FORTIFY_SOURCE");
  words.push_back(source.path);
  return words;
}

}  // namespace offramp
