#include "scan/ir/database.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <algorithm>
#include <array>

#include "scan/ir/json_file.h"
#include "support/error.h"

namespace offramp {
namespace {

namespace tooling = clang::tooling;
using namespace std::string_view_literals;

// A value follows these, in the same word or the next.
constexpr std::array kFolderFlags = {"-I"sv, "-isystem"sv, "-iquote"sv, "-idirafter"sv};
constexpr std::array kValueFlags = {"-D"sv, "-U"sv,        "-include"sv, "-imacros"sv,
                                    "-x"sv, "--sysroot"sv, "-target"sv};

constexpr std::array kPlainFlags = {
    "-std="sv,          "--target="sv,     "-march="sv,         "-m32"sv,
    "-m64"sv,           "-msse"sv,         "-mssse3"sv,         "-mavx"sv,
    "-maes"sv,          "-mpclmul"sv,      "-msha"sv,           "-mbmi"sv,
    "-mpopcnt"sv,       "-mcrc32"sv,       "-mrtm"sv,           "-nostdinc"sv,
    "-ffreestanding"sv, "-fsigned-char"sv, "-funsigned-char"sv, "-fms-extensions"sv,
    "-fshort-enums"sv,  "-fwrapv"sv,       "-fno-exceptions"sv, "-pthread"sv};

// The next word belongs to these, and goes with them.
constexpr std::array kDroppedPairs = {"-Xclang"sv, "-Xpreprocessor"sv, "-mllvm"sv, "-o"sv,
                                      "-include-pch"sv};

std::string_view prefix_among(std::string_view word, std::span<const std::string_view> prefixes) {
  const auto found =
      std::ranges::find_if(prefixes, [&](auto prefix) { return word.starts_with(prefix); });
  return found == prefixes.end() ? "" : *found;
}

std::vector<std::string> meaningful_flags(std::span<const std::string> command) {
  std::vector<std::string> kept;
  for (size_t i = 1; i < command.size(); ++i) {
    const std::string& word = command[i];
    std::string_view flag = prefix_among(word, kFolderFlags);
    if (flag.empty()) flag = prefix_among(word, kValueFlags);

    if (std::ranges::count(kDroppedPairs, word) > 0) {
      ++i;
    } else if (!flag.empty() && word == flag) {
      if (++i < command.size()) kept.insert(kept.end(), {word, command[i]});
    } else if (!flag.empty() || !prefix_among(word, kPlainFlags).empty()) {
      kept.push_back(word);
    }
  }
  return kept;
}

}  // namespace

std::map<Path, SourceFile> read_database(const Path& file) {
  if (!exists(file)) {
    throw Error(
        "{}: is absent; make it with CMAKE_EXPORT_COMPILE_COMMANDS, Meson or `bear -- make`", file);
  }
  // Clang's reader prints its own complaints, so it gets only text that is known to be JSON.
  std::string text;
  llvm::raw_string_ostream(text) << read_json(file);
  std::string complaint;
  std::unique_ptr<tooling::CompilationDatabase> database =
      tooling::JSONCompilationDatabase::loadFromBuffer(text, complaint,
                                                       tooling::JSONCommandLineSyntax::Gnu);
  if (!database) throw Error("{}: is not a compilation database: {}", file, complaint);
  database = tooling::expandResponseFiles(std::move(database), llvm::vfs::getRealFileSystem());

  std::map<Path, SourceFile> files;
  for (const tooling::CompileCommand& command : database->getAllCompileCommands()) {
    const Path directory = absolute(file).parent_path() / command.Directory;
    const Path path = weakly_canonical(directory / command.Filename);
    if (kind_of(path) != FileKind::kC && kind_of(path) != FileKind::kCpp) continue;
    files.emplace(path, SourceFile{path, directory, meaningful_flags(command.CommandLine)});
  }
  return files;
}

std::vector<std::string> with_absolute_paths(std::span<const std::string> flags) {
  std::vector<std::string> result;
  for (size_t i = 0; i < flags.size(); ++i) {
    const std::string flag(prefix_among(flags[i], kFolderFlags));
    std::string folder = flags[i].substr(flag.size());
    if (folder.empty() && i + 1 < flags.size()) folder = flags[++i];
    result.push_back(flag.empty() || folder.empty() ? flags[i]
                                                    : flag + absolute(Path(folder)).native());
  }
  return result;
}

}  // namespace offramp
