#include "scan/rewrite/definition.h"

#include <algorithm>
#include <cctype>
#include <span>

namespace offramp::rewriting {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// A word, a quoted literal, one other character, or a whole preprocessor directive.
struct Token {
  std::string_view text;
  size_t offset = 0;
  unsigned line = 0;

  size_t end() const { return offset + text.size(); }
  bool is_directive() const { return text[0] == '#'; }
};

bool is_word_letter(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '$' || letter >= 0x80;
}

size_t end_of_line(std::string_view text, size_t at) {
  for (; (at = text.find('\n', at)) != std::string_view::npos; ++at) {
    const std::string_view before = text.substr(0, at);
    if (!before.ends_with('\\') && !before.ends_with("\\\r")) return at;
  }
  return text.size();
}

// The end of the comment that begins at `at`, or `at` if none does.
size_t skip_comment(std::string_view text, size_t at) {
  if (text.substr(at).starts_with("//")) return end_of_line(text, at);
  if (!text.substr(at).starts_with("/*")) return at;
  return std::min(text.find("*/", at + 2), text.size() - 2) + 2;
}

size_t end_of_token(std::string_view text, size_t at) {
  const char first = text[at++];
  if (first == '#') {
    while (at < text.size() && (text[at] != '\n' || at != end_of_line(text, at))) {
      at = std::max(skip_comment(text, at), text[at] == '"' ? end_of_token(text, at) : at + 1);
    }
  } else if (first == '"' || first == '\'') {
    // A quote that is never closed, as in text under `#if 0`, ends with its line.
    while (at < text.size() && text[at] != first && text[at] != '\n')
      at += text[at] == '\\' ? 2 : 1;
    if (at < text.size() && text[at] == first) ++at;
  } else if (is_word_letter(first)) {
    const bool is_number = std::isdigit(static_cast<unsigned char>(first)) != 0;
    while (at < text.size() && (is_word_letter(text[at]) || (is_number && text[at] == '\''))) ++at;
  }
  return std::min(at, text.size());
}

std::vector<Token> tokenise(std::string_view text, size_t at) {
  std::vector<Token> tokens;
  for (unsigned line = 1; at < text.size();) {
    size_t end =
        std::isspace(static_cast<unsigned char>(text[at])) != 0 ? at + 1 : skip_comment(text, at);
    if (end == at) {
      end = end_of_token(text, at);
      tokens.push_back({text.substr(at, end - at), at, line});
    }
    line += std::count(text.begin() + at, text.begin() + end, '\n');
    at = end;
  }
  return tokens;
}

// After the last #include that is outside all braces, and is compiled whenever what follows is.
size_t place_for_include(std::span<const Token> before, size_t start) {
  std::vector<size_t> places = {start};  // One for each open #if.
  int braces = 0;
  for (const Token& token : before) {
    braces += token.text == "{" ? 1 : token.text == "}" ? -1 : 0;
    if (!token.is_directive()) continue;
    const std::string_view directive =
        token.text.substr(std::min(token.text.find_first_not_of("# \t"), token.text.size()));
    if (directive.starts_with("if")) places.push_back(places.back());
    if (directive.starts_with("el") && places.size() > 1) places.back() = places.end()[-2];
    if (directive.starts_with("endif") && places.size() > 1) places.pop_back();
    if (directive.starts_with("include") && braces == 0) places.back() = token.end() + 1;
  }
  return places.back();
}

// Reads the names in a parameter list, and leaves `at` just past it.
std::vector<std::string> read_parameters(std::span<const Token> tokens, size_t& at) {
  std::vector<std::string> names(1);
  bool in_default = false;
  for (int depth = 1; depth > 0 && ++at < tokens.size();) {
    const std::string_view text = tokens[at].text;
    depth += text == "(" || text == "[" ? 1 : text == ")" || text == "]" ? -1 : 0;
    if (tokens[at].is_directive()) throw Left{"its parameters depend on the preprocessor"};
    if (depth != 1) continue;
    if (text == ",") names.emplace_back();
    in_default = text == "=" || (in_default && text != ",");
    if (in_default) continue;
    if (text == "&") throw Left{"it takes a C++ reference"};
    if (is_word_letter(text[0]) && !text.starts_with("__attr")) names.back() = text;
  }
  ++at;
  return names;
}

}  // namespace

Definition find_definition(std::string_view text, std::string_view name, unsigned line) {
  const size_t start = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  const std::vector<Token> tokens = tokenise(text, start);
  for (size_t named = 0; named + 1 < tokens.size(); ++named) {
    if (tokens[named].line != line || tokens[named].text != name || tokens[named + 1].text != "(")
      continue;
    for (size_t i = named; i-- > 0 && tokens[i].text != ";" && tokens[i].text != "}";) {
      if (tokens[i].text == "constexpr" || tokens[i].text == "template") {
        throw Left{"it is a template, or may run at compile time"};
      }
    }
    size_t at = named + 1;
    Definition definition = {.parameters = read_parameters(tokens, at)};
    if (at >= tokens.size() || tokens[at].text == ";") continue;
    // An old-style definition declares its parameters here.
    for (; at < tokens.size() && tokens[at].text != "{"; ++at) {
      if (tokens[at].is_directive()) throw Left{"its heading depends on the preprocessor"};
    }
    if (at + 1 >= tokens.size()) break;

    const Token& first = tokens[at + 1];
    const size_t line_start = text.rfind('\n', first.offset) + 1;
    const std::string_view indent = text.substr(line_start, first.offset - line_start);
    const size_t next_line = text.find('\n', tokens[at].end()) + 1;
    const std::string_view rest = text.substr(tokens[at].end(), next_line - tokens[at].end());
    definition.body_starts_line = rest.find_first_not_of(" \t\r\n") == std::string_view::npos;
    definition.body = definition.body_starts_line ? next_line : tokens[at].end();
    const bool is_blank =
        !indent.empty() && indent.find_first_not_of(" \t") == std::string_view::npos;
    definition.indent = is_blank ? indent : "  ";
    definition.include = place_for_include(std::span(tokens).first(named), start);
    return definition;
  }
  throw Left{"a macro writes or renames its definition"};
}

}  // namespace offramp::rewriting
