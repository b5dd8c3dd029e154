// The labelled functions that the scanner learns from. A manifest is JSON:
//
//   {"packages": [{"name": "zlib", "version": "1:1.2.13.dfsg-1", "held_out": false, "flags": [],
//                  "files": {"crc32.c": {"crc": ["crc32", "crc32_z"], "unsure": ["multmodp"]}}}]}
//
// The functions of a listed file that it does not name are of class "none". Those under "unsure"
// count neither way. In place of a Debian version, "folder" names sources beside the manifest.

#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "support/files.h"

namespace offramp {

constexpr const char* kUnsure = "unsure";

struct Package {
  std::string name;
  std::string version;
  Path folder;
  bool held_out = false;  // From training and tuning, when the scanner is measured.
  std::vector<std::string> flags;
  std::map<Path, std::map<std::string, std::string>> labels;  // By file, then by function.
};

std::vector<Package> read_manifests(std::span<const Path> files);

}  // namespace offramp
