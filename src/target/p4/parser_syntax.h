// How parser states are spelt. The pieces of a state's body are indented lines.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace offramp::parser_syntax {

struct Case {
  std::string match;
  std::string target;
  bool needed = true;
};

using Cases = std::vector<Case>;

Cases operator+(Cases first, const Cases& second);

std::string state(std::string_view name, const std::string& body);
std::string extract(std::string_view header);
std::string go_to(std::string_view state);

// It leaves out the cases that are not needed, and is a plain transition if none is.
std::string select(std::string_view key, Cases cases, const std::string& otherwise = "accept");

// A chain of states that extracts up to `most` words into an array, and then goes to `after`. To
// take n words, enter it n states from its end.
std::string word_states(std::string_view array, int most, const std::string& after);

// The ways into that chain, for a length that reads `first + step * n` when n words follow.
Cases by_length(std::string_view array, int most, const std::string& after, int first, int step);

}  // namespace offramp::parser_syntax
