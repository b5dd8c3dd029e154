#include "scan/ir/headers.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "scan/ir/configure.h"
#include "scan/ir/project.h"
#include "scan/ir/sources.h"

namespace offramp {
namespace {

using namespace std::string_view_literals;

constexpr int kForeign = 4;

int unlikeliness_of(const Path& relative) {
  static constexpr std::array kWeights =
      std::to_array<std::pair<std::string_view, int>>({{"win", kForeign},
                                                       {"msvc", kForeign},
                                                       {"mingw", kForeign},
                                                       {"vms", kForeign},
                                                       {"sparse", kForeign},
                                                       {"debian", kForeign},
                                                       {"inc", -1},
                                                       {"compat", 2},
                                                       {"test", 2},
                                                       {"fuzz", 2},
                                                       {"example", 1},
                                                       {"linux", -1},
                                                       {"unix", -1},
                                                       {"posix", -1},
                                                       {"x86", -1},
                                                       {"generic", -1}});
  int total = 0;
  for (const Path& folder : relative.parent_path()) {
    for (const auto& [start, weight] : kWeights) {
      if (llvm::StringRef(folder.native()).starts_with_insensitive(start)) total += weight;
    }
  }
  return total;
}

// Whether the name is like <stdio.h> or <sys/types.h>, which a project may imitate but not replace.
bool may_be_the_systems(std::string_view name) {
  static constexpr std::array kFolders = {"sys"sv,         "bits"sv, "gnu"sv,   "net"sv,
                                          "netinet"sv,     "arpa"sv, "linux"sv, "asm"sv,
                                          "asm-generic"sv, "ext"sv};
  const size_t slash = name.find('/');
  return slash == name.npos || std::ranges::count(kFolders, name.substr(0, slash)) > 0;
}

// The top of the project that holds a folder, if that is near.
std::optional<Path> project_top(Path folder) {
  for (int up = 0; up < 4 && folder.has_relative_path(); ++up, folder = folder.parent_path()) {
    for (const char* mark : {".git", "COPYING", "LICENSE", "LICENSE.txt", "configure.ac"}) {
      std::error_code unreadable;
      if (exists(folder / mark, unreadable)) return folder;
    }
  }
  return std::nullopt;
}

}  // namespace

HeaderIndex::HeaderIndex(std::span<const Path> paths) {
  constexpr int kAll = 64;
  std::map<Path, int> depths;
  for (const Path& named : paths) {
    const Path path = canonical(named);
    const Path folder = is_directory(path) ? path : path.parent_path();
    if (const std::optional<Path> top = project_top(folder)) {
      depths[*top] = kAll;
    } else {
      depths[folder] = std::max(depths[folder], is_directory(path) ? kAll : 2);
      depths[folder.parent_path() / "include"] = kAll;
    }
  }
  for (const auto& [root, depth] : depths) {
    for (const Path& file : files_below(root, depth)) add(file, root);
  }
}

void HeaderIndex::add(const Path& file, const Path& root) {
  const Path made = made_from(file);
  if (made.extension() == ".o") return;
  const int unlikeliness = unlikeliness_of(file.lexically_relative(root)) + (made == file ? 0 : 1);
  by_name_[made.filename()].push_back({file, made, unlikeliness});
}

const HeaderIndex::Header* HeaderIndex::best(std::string_view name, const Path& source) const {
  const auto found = by_name_.find(Path(name).filename());
  if (found == by_name_.end()) return nullptr;
  const std::string ending = fmt::format("/{}", name);
  const Header* best = nullptr;
  const auto rank = [&](const Header& header) {
    return std::tuple(header.unlikeliness >= kForeign, -int(shared_depth(header.file, source)),
                      header.unlikeliness, std::ranges::count(header.made, '/'));
  };
  for (const Header& header : found->second) {
    if (header.made.ends_with(ending) && (!best || rank(header) < rank(*best))) best = &header;
  }
  return best;
}

std::optional<std::string> HeaderIndex::text_of(std::string_view imaginary,
                                                const Path& source) const {
  const std::string_view folder = imaginary.substr(0, imaginary.find('/', kImaginaryRoot.size()));
  llvm::StringRef name = llvm::StringRef(imaginary).drop_front(folder.size()).ltrim("./");
  if (folder == kAngledFolder && may_be_the_systems(name)) return std::nullopt;

  const Header* header = best(name, source);
  // A build often installs src/api.h as <project/api.h>.
  while (header == nullptr && folder == kLastFolder && !may_be_the_systems(name)) {
    name = name.split('/').second;
    header = best(name, source);
  }
  if (header == nullptr) return std::nullopt;
  if (folder != kLastFolder && header->unlikeliness >= kForeign) return std::nullopt;
  if (header->made != header->file.native()) return fill_template(read_file(header->file));
  return fmt::format("#include \"{}\"\n", header->file);
}

std::string HeaderIndex::flag_for(std::string_view imaginary, const Path& source) const {
  const size_t slash = imaginary.find('/', kImaginaryRoot.size());
  if (slash == imaginary.npos) return "";
  const std::string_view name = imaginary.substr(slash + 1);
  const Header* header = best(name, source);
  if (header == nullptr) return "";
  return (imaginary.starts_with(kQuotedFolder) ? "-iquote" : "-idirafter") +
         header->made.substr(0, header->made.size() - name.size() - 1);
}

}  // namespace offramp
