#include "dataset/inputs.h"

#include <algorithm>

#include "dataset/text.h"
#include "packet/capture.h"
#include "support/error.h"
#include "support/progress.h"

namespace offramp {
namespace {

namespace fs = std::filesystem;

// It also ends a loop of links.
constexpr int kDeepestFolder = 32;

// Without what file managers and archivers leave behind.
std::vector<fs::directory_entry> visible_entries(const Path& folder) {
  std::vector<fs::directory_entry> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || name == "__MACOSX" || name == "Thumbs.db") continue;
    entries.push_back(entry);
  }
  std::ranges::sort(entries, {},
                    [](const auto& entry) { return std::string_view(entry.path().native()); });
  return entries;
}

// A file named like a capture counts whatever it holds, so that damage is reported and not skipped.
bool counts_as_capture(const fs::directory_entry& entry) {
  Path name = entry.path().filename();
  if (name.extension() == ".gz" || name.extension() == ".zst") name = name.stem();
  const std::string extension = name_key(name.extension().native());
  if (extension.starts_with("pcap") || extension == "cap") return true;
  if (!entry.is_regular_file()) return false;
  ByteSource source(entry.path());
  return is_capture(source);
}

void add_captures(const Path& folder, const Path& class_folder, int depth, Inputs& inputs) {
  if (depth > kDeepestFolder) {
    throw Error("{}: has folders more than {} deep; is there a loop of links?", class_folder,
                kDeepestFolder);
  }
  for (const fs::directory_entry& entry : visible_entries(folder)) {
    if (entry.is_directory()) {
      add_captures(entry.path(), class_folder, depth + 1, inputs);
    } else if (counts_as_capture(entry)) {
      inputs.files.push_back({entry.path(), class_folder});
    } else {
      notice(fmt::format("{}: is not a capture, and is left out", entry.path()));
    }
  }
}

void add_class(const Path& folder, Inputs& inputs) {
  inputs.class_folders.push_back(folder);
  add_captures(folder, folder, 0, inputs);
}

void add_folder(const Path& folder, Inputs& inputs) {
  const std::vector<fs::directory_entry> entries = visible_entries(folder);
  if (std::ranges::none_of(entries, [](const auto& entry) { return entry.is_directory(); })) {
    return add_class(folder, inputs);
  }
  for (const fs::directory_entry& entry : entries) {
    if (entry.is_directory()) {
      add_class(entry.path(), inputs);
    } else if (counts_as_capture(entry)) {
      inputs.files.push_back({.path = entry.path()});
    }
  }
}

}  // namespace

Inputs list_inputs(std::span<const Path> paths) {
  Inputs inputs;
  for (const Path& path : paths) {
    if (!fs::is_directory(path)) {
      inputs.files.push_back({.path = path});
      continue;
    }
    const size_t before = inputs.files.size();
    add_folder(path, inputs);
    if (inputs.files.size() == before) {
      throw Error("{}: holds no captures; give pcap or pcapng files, or name a CSV itself", path);
    }
  }
  return inputs;
}

std::optional<std::string> name_of(const Path& path) {
  Path whole = fs::absolute(path).lexically_normal();
  if (!whole.has_filename()) whole = whole.parent_path();
  return tidy(whole.filename().native());
}

std::string label_of(const Path& path) {
  if (auto label = name_of(path)) return *std::move(label);
  throw Error("{}: its name is not UTF-8; rename it", path);
}

}  // namespace offramp
