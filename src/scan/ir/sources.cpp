#include "scan/ir/sources.h"

#include <algorithm>
#include <map>

#include "scan/ir/database.h"
#include "support/error.h"

namespace offramp {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDatabase = "compile_commands.json";

using Database = std::map<Path, SourceFile>;

class Lister {
 public:
  explicit Lister(const Sources& sources) : sources_(sources) {
    const Path& build = sources.build_folder;
    if (!build.empty()) built_ = read_database(is_directory(build) ? build / kDatabase : build);
    if (sources.paths.empty()) files_ = built_;
  }

  void add(const Path& named) {
    if (!exists(named)) throw Error("{}: there is no such file or folder", named);
    const Path path = canonical(named);
    if (is_directory(path)) return add_folder(path);
    if (path.extension() == ".json") return files_.merge(read_database(path));
    if (kind_of(path) == FileKind::kOther) {
      throw Error("{}: is not C, C++, LLVM IR (.ll, .bc) or a {}", named, kDatabase);
    }
    add_file(path, built_);
  }

  SourceList finish() {
    for (const auto& [path, file] : files_) headers_.erase(path);
    return {with_user_flags(files_), with_user_flags(headers_)};
  }

 private:
  void add_folder(const Path& folder) {
    const bool only_built = !sources_.build_folder.empty();
    const Path own = folder / kDatabase;
    const Database database = !only_built && exists(own) ? read_database(own) : built_;
    for (const Path& path : files_below(folder)) {
      const FileKind kind = kind_of(path);
      if (kind == FileKind::kOther || (only_built && !database.contains(path))) continue;
      if (kind == FileKind::kHeader) {
        headers_.emplace(path, SourceFile{path});
      } else {
        add_file(path, database);
      }
    }
  }

  void add_file(const Path& path, const Database& database) {
    const auto listed = database.find(path);
    files_.emplace(path, listed == database.end() ? SourceFile{path} : listed->second);
  }

  std::vector<SourceFile> with_user_flags(const Database& files) const {
    const std::vector<std::string> flags = with_absolute_paths(sources_.clang_flags);
    std::vector<SourceFile> list;
    for (const auto& [path, file] : files) {
      list.push_back(file);
      std::ranges::copy(flags, std::back_inserter(list.back().flags));
    }
    return list;
  }

  const Sources& sources_;
  Database built_;
  Database files_;
  Database headers_;
};

}  // namespace

FileKind kind_of(const Path& file) {
  using enum FileKind;
  static const std::map<std::string, FileKind> kinds = {
      {".c", kC},        {".cc", kCpp},     {".cpp", kCpp},  {".cxx", kCpp},
      {".c++", kCpp},    {".C", kCpp},      {".h", kHeader}, {".hh", kHeader},
      {".hpp", kHeader}, {".hxx", kHeader}, {".ll", kIr},    {".bc", kIr}};
  const auto found = kinds.find(file.extension());
  return found == kinds.end() ? kOther : found->second;
}

std::vector<Path> files_below(const Path& folder, int depth) {
  std::vector<Path> files;
  std::error_code unreadable;
  fs::recursive_directory_iterator walk(folder, fs::directory_options::skip_permission_denied,
                                        unreadable);
  for (; walk != end(walk); walk.increment(unreadable)) {
    const bool hidden = walk->path().filename().native().starts_with('.');
    if (hidden || walk.depth() >= depth) walk.disable_recursion_pending();
    if (!hidden && walk->is_regular_file(unreadable)) files.push_back(walk->path());
  }
  std::ranges::sort(files, {}, &Path::native);
  return files;
}

SourceList list_sources(const Sources& sources) {
  if (sources.paths.empty() && sources.build_folder.empty()) {
    throw Error("give the files or folders to scan, or a build folder with -p");
  }
  Lister lister(sources);
  for (const Path& path : sources.paths) lister.add(path);
  SourceList list = lister.finish();
  if (list.files.empty() && list.headers.empty()) {
    const Path& place = sources.paths.empty() ? sources.build_folder : sources.paths.front();
    throw Error("{}: holds no C, C++ or LLVM IR file{}", place,
                sources.build_folder.empty() ? "" : " that the build compiles");
  }
  return list;
}

}  // namespace offramp
