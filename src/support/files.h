#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace offramp {

using Path = std::filesystem::path;

// The whole of a file. One of more than `limit` bytes is refused.
std::string read_file(const Path& path, size_t limit = size_t{1} << 30);

// Replaces a file in one step: whatever happens, it holds either its old or its new content.
void write_file(const Path& path, std::string_view content);

// Replaces a folder in one step with what `fill` writes into an empty one.
void write_folder(const Path& path, const std::function<void(const Path&)>& fill);

// The folder of the running program, which also holds its companions and data/.
Path program_folder();

}  // namespace offramp

template <>
struct fmt::formatter<offramp::Path> : formatter<string_view> {
  auto format(const offramp::Path& path, format_context& context) const {
    return formatter<string_view>::format(path.native(), context);
  }
};
