#include "scan/rewrite/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace offramp::rewriting {
namespace {

struct Line {
  char mark = ' ';
  std::string text;  // With its line ending, if it has one.
};

std::vector<std::string> split_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.emplace_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return lines;
}

std::string with_endings(std::string_view text, bool carriage_returns) {
  std::string result;
  for (const char letter : text) {
    if (letter == '\n' && carriage_returns) result += '\r';
    result += letter;
  }
  return result;
}

std::vector<Line> mark_lines(std::string_view text, const Insertions& insertions) {
  std::vector<Line> marked;
  size_t start = 0;
  for (const std::string& line : split_lines(text)) {
    std::string edited = line;
    const auto first = insertions.lower_bound(start);
    for (auto it = insertions.lower_bound(start + line.size()); it != first;) {
      --it;
      edited.insert(it->first - start, with_endings(it->second, line.ends_with("\r\n")));
    }
    start += line.size();

    const std::vector<std::string> lines = split_lines(edited);
    const bool stays = lines.back() == line;
    if (!stays) marked.push_back({'-', line});
    for (const std::string& added : lines) marked.push_back({'+', added});
    if (stays) marked.back().mark = ' ';
  }
  return marked;
}

std::string text_of(const Line& line) {
  return line.mark + line.text +
         (line.text.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

// A tab ends a name that has a space in it.
std::string name_in_header(char side, const std::string& path) {
  return fmt::format("{}/{}{}", side, path, path.find(' ') == std::string::npos ? "" : "\t");
}

}  // namespace

std::string diff_of_insertions(const std::string& path, std::string_view text,
                               const Insertions& insertions) {
  constexpr size_t kContext = 3;
  const std::vector<Line> lines = mark_lines(text, insertions);
  const auto is_shown = [&](size_t at) {
    return std::any_of(lines.begin() + (at - std::min(at, kContext)),
                       lines.begin() + std::min(at + kContext + 1, lines.size()),
                       [](const Line& line) { return line.mark != ' '; });
  };
  std::string diff =
      fmt::format("--- {}\n+++ {}\n", name_in_header('a', path), name_in_header('b', path));
  size_t old_number = 1;
  size_t new_number = 1;
  for (size_t at = 0; at < lines.size(); ++at, ++old_number, ++new_number) {
    if (!is_shown(at)) continue;
    const size_t old_start = old_number;
    const size_t new_start = new_number;
    std::string hunk;
    for (; at < lines.size() && is_shown(at); ++at) {
      hunk += text_of(lines[at]);
      old_number += lines[at].mark != '+' ? 1 : 0;
      new_number += lines[at].mark != '-' ? 1 : 0;
    }
    diff += fmt::format("@@ -{},{} +{},{} @@\n{}", old_start, old_number - old_start, new_start,
                        new_number - new_start, hunk);
  }
  return diff;
}

std::string diff_of_new_file(const std::string& path, std::string_view text) {
  const std::vector<std::string> lines = split_lines(text);
  std::string diff = fmt::format("--- /dev/null\n+++ {}\n@@ -0,0 +1,{} @@\n",
                                 name_in_header('b', path), lines.size());
  for (const std::string& line : lines) diff += text_of({'+', line});
  return diff;
}

}  // namespace offramp::rewriting
