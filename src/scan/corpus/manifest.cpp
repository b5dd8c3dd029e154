#include "scan/corpus/manifest.h"

#include <llvm/Support/JSON.h>

#include <algorithm>

#include "scan/ir/json_file.h"
#include "support/error.h"

namespace offramp {
namespace {

namespace json = llvm::json;

// Names become folders, arguments of apt-get and keys of a model.
bool is_plain_name(const std::string& name) {
  return !name.empty() && std::isalnum(name.front()) != 0 &&
         std::ranges::all_of(name, [](unsigned char letter) {
           return std::isalnum(letter) != 0 ||
                  std::string_view("+-._").find(letter) != std::string::npos;
         });
}

Package read_package(const json::Value& entry, const Path& file) {
  Package package;
  std::string folder;
  std::map<std::string, std::map<std::string, std::vector<std::string>>> files;
  json::Path::Root place("package");
  json::ObjectMapper fields(entry, place);
  if (!fields || !fields.map("name", package.name) || !fields.map("files", files) ||
      !fields.mapOptional("version", package.version) || !fields.mapOptional("folder", folder) ||
      !fields.mapOptional("held_out", package.held_out) ||
      !fields.mapOptional("flags", package.flags)) {
    throw Error("{}: {}; docs/scan-model.md shows the form", file, toString(place.getError()));
  }
  if (folder.empty() == package.version.empty()) {
    throw Error("{}: give package {} either a \"version\" or a \"folder\"", file, package.name);
  }
  if (!folder.empty()) package.folder = file.parent_path() / folder;

  std::vector<std::string> names = {package.name};
  for (const auto& [source, classes] : files) {
    std::map<std::string, std::string>& labels = package.labels[source];
    for (const auto& [label, functions] : classes) {
      names.push_back(label);
      for (const std::string& function : functions) labels[function] = label;
    }
  }
  if (const auto odd = std::ranges::find_if_not(names, is_plain_name); odd != names.end()) {
    throw Error("{}: the name \"{}\" may have only letters, digits and +-._", file, *odd);
  }
  return package;
}

}  // namespace

std::vector<Package> read_manifests(std::span<const Path> files) {
  std::vector<Package> packages;
  for (const Path& file : files) {
    const json::Value root = read_json(file);
    const json::Object* top = root.getAsObject();
    const json::Array* entries = top == nullptr ? nullptr : top->getArray("packages");
    if (entries == nullptr)
      throw Error("{}: has no list \"packages\"; docs/scan-model.md shows the form", file);
    for (const json::Value& entry : *entries) packages.push_back(read_package(entry, file));
  }
  return packages;
}

}  // namespace offramp
