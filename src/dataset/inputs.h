// The files that the paths on a command line stand for.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/files.h"

namespace offramp {

struct Input {
  Path path;
  Path class_folder;  // Empty for a file that was named by itself, or lies beside the classes.
};

struct Inputs {
  std::vector<Input> files;
  std::vector<Path> class_folders;  // Also those that hold no capture.
};

// A folder gives the captures at any depth below it, in the order of their names. Each of its
// subfolders is a class's; with no subfolders, it is one itself.
Inputs list_inputs(std::span<const Path> paths);

// The last part of a path, tidied. Nothing if it is not UTF-8.
std::optional<std::string> name_of(const Path& path);

// The same as a class's name, which must be UTF-8.
std::string label_of(const Path& path);

}  // namespace offramp
