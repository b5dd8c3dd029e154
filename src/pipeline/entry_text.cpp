#include "pipeline/entry_text.h"

#include <array>

#include "support/error.h"

namespace offramp {
namespace {

constexpr std::array<std::string_view, 4> kNames = {"exact", "lpm", "ternary", "range"};
constexpr std::array<std::string_view, 4> kSeparators = {"", "/", "&&&", "->"};

std::string_view separator_of(Match match) { return kSeparators[static_cast<size_t>(match)]; }

}  // namespace

std::string_view name_of(Match match) { return kNames[static_cast<size_t>(match)]; }

void append_hex(std::string& text, const Bits& value) {
  text += "0x";
  const size_t start = text.size();
  text.resize(start + mpz_sizeinbase(value.get_mpz_t(), 16));
  mpz_get_str(&text[start], 16, value.get_mpz_t());
}

Bits parse_bits(std::string_view word, int bits) {
  const bool hex = word.starts_with("0x") || word.starts_with("0X");
  Bits value;
  if (value.set_str(std::string(word.substr(hex ? 2 : 0)), hex ? 16 : 10) != 0 || value < 0 ||
      mpz_sizeinbase(value.get_mpz_t(), 2) > static_cast<size_t>(bits)) {
    throw Error("`{:.40}` is not a number of {} bits", word, bits);
  }
  return value;
}

Pattern parse_pattern(const Key& key, std::string_view first, std::string_view second) {
  const int bits = key.slice.bits;
  Pattern pattern = only(key, parse_bits(first, bits));
  if (key.match == Match::kLpm) {
    const auto length = static_cast<int>(parse_bits(second, 24).get_si());
    if (length > bits) throw Error("a prefix of {} is longer than its key of {}", length, bits);
    pattern.extent = ones(length) << (bits - length);
  } else if (key.match != Match::kExact) {
    pattern.extent = parse_bits(second, bits);
  }
  if (key.match != Match::kRange) pattern.value &= pattern.extent;
  return pattern;
}

Pattern parse_pattern(const Key& key, std::string_view word) {
  if (key.match == Match::kExact) return parse_pattern(key, word, "");
  const std::string_view separator = separator_of(key.match);
  const size_t middle = word.find(separator);
  if (middle == std::string_view::npos) {
    throw Error("`{:.40}` lacks the `{}` of a {} key", word, separator, name_of(key.match));
  }
  return parse_pattern(key, word.substr(0, middle), word.substr(middle + separator.size()));
}

int prefix_length(const Pattern& pattern) {
  return static_cast<int>(mpz_popcount(pattern.extent.get_mpz_t()));
}

void append_entry(std::string& text, const std::vector<Key>& keys, const Entry& entry) {
  for (size_t i = 0; i < keys.size(); ++i) {
    append_hex(text, entry.patterns[i].value);
    text += separator_of(keys[i].match);
    if (keys[i].match == Match::kLpm) {
      text += std::to_string(prefix_length(entry.patterns[i]));
    } else if (keys[i].match != Match::kExact) {
      append_hex(text, entry.patterns[i].extent);
    }
    text += ' ';
  }
  text += "=>";
  for (const Bits& value : entry.data) append_hex(text += ' ', value);
}

std::vector<std::string_view> words_of(std::string_view line) {
  const auto is_blank = [&](size_t at) { return static_cast<unsigned char>(line[at]) <= ' '; };
  std::vector<std::string_view> words;
  for (size_t start = 0, end = 0; start < line.size(); start = end + 1) {
    for (end = start; end < line.size() && !is_blank(end);) ++end;
    if (end > start) words.push_back(line.substr(start, end - start));
  }
  return words;
}

}  // namespace offramp
