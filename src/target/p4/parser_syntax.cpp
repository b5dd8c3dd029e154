#include "target/p4/parser_syntax.h"

#include <fmt/core.h>

#include <algorithm>

namespace offramp::parser_syntax {
namespace {

// The state that extracts the last `count` words of an array, and then goes on to `after`.
std::string keep_words(std::string_view array, int count, const std::string& after) {
  return count == 0 ? after : fmt::format("{}_{}", array, count);
}

}  // namespace

Cases operator+(Cases first, const Cases& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string go_to(std::string_view state) { return fmt::format("    transition {};\n", state); }

std::string select(std::string_view key, Cases cases, const std::string& otherwise) {
  std::erase_if(cases, [&](const Case& c) { return !c.needed || c.target == otherwise; });
  if (cases.empty()) return go_to(otherwise);
  cases.push_back({"default", otherwise});

  size_t width = 0;
  for (const Case& c : cases) width = std::max(width, c.match.size() + 1);
  std::string text = fmt::format("    transition select({}) {{\n", key);
  for (const Case& c : cases)
    text += fmt::format("        {:<{}} {};\n", c.match + ":", width, c.target);
  return text + "    }\n";
}

std::string state(std::string_view name, const std::string& body) {
  return fmt::format("state {} {{\n{}}}\n\n", name, body);
}

std::string extract(std::string_view header) {
  return fmt::format("    packet.extract(hdr.{});\n", header);
}

std::string word_states(std::string_view array, int most, const std::string& after) {
  std::string text;
  for (int left = most; left > 0; --left) {
    text += fmt::format("state {} {{ packet.extract(hdr.{}[{}]); transition {}; }}\n",
                        keep_words(array, left, after), array, most - left,
                        keep_words(array, left - 1, after));
  }
  return text + "\n";
}

Cases by_length(std::string_view array, int most, const std::string& after, int first, int step) {
  Cases cases;
  for (int words = 0; words <= most; ++words) {
    cases.push_back({std::to_string(first + step * words), keep_words(array, words, after)});
  }
  return cases;
}

}  // namespace offramp::parser_syntax
