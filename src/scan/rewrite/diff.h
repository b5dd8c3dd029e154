// Unified diffs that only add text.

#pragma once

#include <map>
#include <string>
#include <string_view>

namespace offramp::rewriting {

// Text to insert, by its offset in a file. Its lines end in "\n", whatever the file's do.
using Insertions = std::multimap<size_t, std::string>;

std::string diff_of_insertions(const std::string& path, std::string_view text,
                               const Insertions& insertions);

std::string diff_of_new_file(const std::string& path, std::string_view text);

}  // namespace offramp::rewriting
