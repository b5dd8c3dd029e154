// Entries as text, spelt as simple_switch_CLI spells them:
//
//   exact 0x50    lpm 0x50/12    ternary 0x50&&&0xf0    range 0x50->0x5f

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pipeline/pipeline.h"

namespace offramp {

std::string_view name_of(Match match);

void append_hex(std::string& text, const Bits& value);

// Decimal, or hexadecimal after 0x. Throws unless it fits `bits`.
Bits parse_bits(std::string_view word, int bits);

// The pattern for two numbers: a value and its prefix length, its mask, or the end of its range.
Pattern parse_pattern(const Key& key, std::string_view first, std::string_view second);
Pattern parse_pattern(const Key& key, std::string_view word);

int prefix_length(const Pattern& pattern);

// "PATTERN... => DATA..."
void append_entry(std::string& text, const std::vector<Key>& keys, const Entry& entry);

std::vector<std::string_view> words_of(std::string_view line);

}  // namespace offramp
