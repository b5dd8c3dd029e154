// From what the user named to the files to compile.

#pragma once

#include <string>
#include <vector>

#include "support/files.h"

namespace offramp {

struct Sources {
  std::vector<Path> paths;  // Files, folders, or a compile_commands.json.
  Path build_folder;        // Holds a compile_commands.json; may be empty.
  std::vector<std::string> clang_flags;
  Path project_folder;  // Where headers are sought; if empty, around the paths.
};

enum class FileKind { kC, kCpp, kHeader, kIr, kOther };

FileKind kind_of(const Path& file);

struct SourceFile {
  Path path;               // Absolute.
  Path working_directory;  // Empty unless a compilation database gives it.
  std::vector<std::string> flags;

  // Without a build's own flags, the scan works out headers and configuration itself.
  bool is_configured() const { return !working_directory.empty(); }
};

struct SourceList {
  std::vector<SourceFile> files;
  std::vector<SourceFile> headers;  // Those in the folders; one that nothing includes is compiled.
};

SourceList list_sources(const Sources& sources);

// The files below a folder, in order, without those in hidden or linked folders.
std::vector<Path> files_below(const Path& folder, int depth = 64);

}  // namespace offramp
