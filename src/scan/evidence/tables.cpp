#include "scan/evidence/tables.h"

#include <fmt/format.h>
#include <llvm/IR/Constants.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <optional>

#include "scan/evidence/known_runs.h"
#include "scan/evidence/known_words.h"
#include "scan/evidence/values.h"

namespace offramp {
namespace {

using Entries = std::span<const uint64_t>;

// No algorithm's table is longer, and a firmware image need not be read to its end.
constexpr size_t kMostEntries = 1 << 14;

void append_numbers(const llvm::Constant& constant, Numbers& numbers) {
  llvm::Type* type = constant.getType();
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
    numbers.values.push_back(integer->getValue().getRawData()[0]);
    numbers.bits = integer->getBitWidth();
  } else if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&constant)) {
    if (!data->getElementType()->isIntegerTy()) return;
    numbers.bits = data->getElementType()->getIntegerBitWidth();
    for (size_t i = 0; i < data->getNumElements() && numbers.values.size() < kMostEntries; ++i) {
      numbers.values.push_back(data->getElementAsInteger(i));
    }
  } else if (llvm::isa<llvm::ConstantAggregate>(constant) ||
             (type->isArrayTy() && type->getArrayNumElements() <= 64)) {
    for (unsigned i = 0; numbers.values.size() < kMostEntries; ++i) {
      const llvm::Constant* element = constant.getAggregateElement(i);
      if (element == nullptr) break;
      append_numbers(*element, numbers);
    }
  }
}

// A CRC's table holds i * x^k mod P, so each entry at a power of two is its neighbour shifted by
// one bit, with P added if a bit falls off. Returns P as the table has it.
std::optional<uint64_t> polynomial_of(std::vector<uint64_t> basis, bool reflected) {
  if (reflected) std::ranges::reverse(basis);
  const int bits = std::bit_width(std::ranges::max(basis));
  const uint64_t mask = bits == 0 ? 0 : ~uint64_t{0} >> (64 - bits);
  uint64_t polynomial = 0;
  for (size_t i = 1; i < basis.size(); ++i) {
    const bool falls_off = (reflected ? basis[i - 1] & 1 : basis[i - 1] >> (bits - 1)) != 0;
    const uint64_t added = basis[i] ^ (reflected ? basis[i - 1] >> 1 : basis[i - 1] << 1 & mask);
    if (falls_off && polynomial == 0) polynomial = added;
    if (added != (falls_off ? polynomial : 0)) return std::nullopt;
  }
  const bool is_whole = reflected || basis.front() % 2 == 1;  // A polynomial ends in + 1.
  if (polynomial == 0 && is_whole && std::popcount(basis.front()) >= 2 + (basis.front() < 16)) {
    return basis.front();
  }
  return polynomial == 0 ? std::nullopt : std::optional(polynomial);
}

// Each byte of a word times two, in AES's field.
uint64_t doubled(uint64_t bytes) {
  constexpr uint64_t kTops = 0x8080808080808080;
  return (bytes & ~kTops) << 1 ^ ((bytes & kTops) >> 7) * 0x1b;
}

void find_crc_table(Entries table, unsigned bits, Clues& clues) {
  if (!is_linear(table)) return;
  std::vector<uint64_t> basis;
  std::vector<uint64_t> swapped;
  for (size_t i = 1; i < table.size(); i *= 2) {
    basis.push_back(table[i] ^ table[0]);
    swapped.push_back(__builtin_bswap64(basis.back()) >> (64 - std::clamp(bits, 8U, 64U)));
  }
  if (std::ranges::count(basis, 0) > 1 || std::ranges::max(basis) == 1) return;
  // An entry may hold the products for a whole column. A table that only copies bits is none.
  const auto breaks = [](uint64_t row, uint64_t next) { return doubled(row) != next; };
  if (std::ranges::adjacent_find(basis, breaks) == basis.end() &&
      (basis.front() & 0xf0f0f0f0) == 0 && basis.back() != basis.front() << (basis.size() - 1)) {
    return clues.push_back({"aes", kFair, "reads a table of products in AES's field"});
  }
  for (const std::vector<uint64_t>& form : {basis, swapped}) {
    for (const bool reflected : {false, true}) {
      const std::optional<uint64_t> polynomial = polynomial_of(form, reflected);
      if (!polynomial) continue;
      if (*polynomial >> std::countr_zero(*polynomial) == 0xe1 && basis.back() > 0xff) {
        return clues.push_back({kNone, kFair, "reads GHASH's reduction table"});
      }
      // A run of test bytes, or a table of parities, can pass by chance.
      if (table.size() < 256 && std::ranges::max(basis) <= 0xff) return;
      if (std::ranges::count(basis, 0) > 0) return;
      return clues.push_back(
          {"crc", kStrong,
           fmt::format(
               "reads a table of {} entries that is linear over GF(2), with polynomial {:#x}",
               table.size(), *polynomial)});
    }
  }
  if (table.size() == 256 &&
      std::ranges::any_of(basis, [](auto row) { return std::popcount(row) > 2; })) {
    clues.push_back({"crc", kHint, "reads a table that is linear over GF(2)"});
  }
}

std::array<uint8_t, 256> make_aes_box() {
  std::array<uint8_t, 256> powers{1};  // Of 3, which generates the field.
  for (size_t i = 1; i < 256; ++i) {
    powers[i] = powers[i - 1] ^ powers[i - 1] << 1 ^ (powers[i - 1] >> 7) * 0x1b;
  }
  std::array<uint8_t, 256> box{0x63};
  for (size_t i = 0; i < 255; ++i) {
    box[powers[i]] = 0x63;
    for (int turn = 0; turn < 5; ++turn) box[powers[i]] ^= std::rotl(powers[255 - i], turn);
  }
  return box;
}

// The S-box, a masked copy of it and each T-table are all linear functions of the S-box's output.
void find_aes_table(Entries table, Clues& clues) {
  static const std::array<uint8_t, 256> box = make_aes_box();
  // A few odd entries are forgiven, so a table that is nearly all alike would pass.
  if (llvm::any_of(table.first(32), [&](uint64_t entry) { return llvm::count(table, entry) > 16; }))
    return;
  std::array<uint64_t, 256> forward{};
  std::array<uint64_t, 256> backward{};
  for (size_t i = 0; i < 256; ++i) {
    forward[box[i]] = table[i];
    backward[i] = table[box[i]];
  }
  if (is_linear(forward)) {
    const bool is_tkips = std::bit_width(std::ranges::max(table)) == 16 && table[0] % 256 != 0;
    clues.push_back(is_tkips ? Clue{kNone, kStrong, "reads TKIP's S-box, which is made from AES's"}
                             : Clue{"aes", kStrong, "reads a table made from AES's S-box", true});
  }
  if (is_linear(backward)) {
    clues.push_back({"aes", kStrong, "reads a table made from AES's inverse S-box", true});
  }
}

// In whatever order and with its bits wherever, a DES S-box has each of 16 values four times, and
// those values are closed under XOR.
bool is_des_box(Entries table) {
  std::map<uint64_t, int> counts;
  for (const uint64_t entry : table) ++counts[entry];
  const auto regular = [&](const auto& count) {
    return count.second == 4 && counts.contains(count.first ^ table[1] ^ table[2]);
  };
  return counts.size() == 16 && std::ranges::all_of(counts, regular) && !is_linear(table) &&
         !std::ranges::equal(table.first(16), table.subspan(16, 16));
}

// Bytes joined four at a time; the search for known words allows for either order.
std::vector<uint64_t> as_words(const Numbers& table) {
  if (table.bits != 8 && table.bits != 16) return table.values;
  std::vector<uint64_t> words = table.bits == 16 ? table.values : std::vector<uint64_t>();
  const size_t parts = 32 / table.bits;
  for (size_t i = 0; i + parts <= table.values.size(); i += parts) {
    uint64_t word = 0;
    for (size_t part = 0; part < parts; ++part) word |= table.values[i + part] << part * table.bits;
    words.push_back(word);
    if (table.bits == 16) words.push_back(std::rotl(uint32_t(word), 16));
  }
  return words;
}

}  // namespace

Numbers flatten(const llvm::Constant& constant) {
  Numbers numbers;
  append_numbers(constant, numbers);
  return numbers;
}

bool is_linear(Entries table) {
  // Each step is settled by a vote, so that a damaged entry spoils no other.
  std::vector<uint64_t> expected = {table[0]};
  for (size_t bit = 1; bit < table.size(); bit *= 2) {
    const auto step_at = [&](size_t i) { return table[i] ^ table[i ^ bit]; };
    const uint64_t step = step_at(5) == step_at(14) ? step_at(5) : step_at(0);
    for (size_t i = 0; i < bit; ++i) expected.push_back(expected[i] ^ step);
  }
  size_t damaged = 0;
  for (size_t i = 0; i < table.size(); ++i) damaged += table[i] != expected[i];
  return damaged <= table.size() / 128;
}

Clues clues_in_table(const Numbers& table) {
  Clues clues;
  const Entries entries = table.values;
  find_known_words(as_words(table), clues);
  find_known_runs(entries, clues);
  if (entries.size() == 2 && repeats_byte(entries[0], 0x36) && repeats_byte(entries[1], 0x5c))
    clues.push_back({"hmac", kStrong, "reads a table of the pads 0x36 and 0x5c", true});
  if (entries.size() == 16 || entries.size() == 32)
    find_crc_table(entries.first(16), table.bits, clues);
  for (size_t start = 0; start + 256 <= std::min<size_t>(entries.size(), 1024); start += 256) {
    find_aes_table(entries.subspan(start, 256), clues);
    if (start == 0) find_crc_table(entries.first(256), table.bits, clues);
  }
  if (entries.size() % 64 == 0 && entries.size() / 64 - 1 < 8 && is_des_box(entries.first(64)) &&
      is_des_box(entries.last(64))) {
    // Other ciphers have rows of 16 too, so one box of plain nibbles is no more than a hint.
    const bool plain = std::ranges::max(entries) < 16;
    clues.push_back({"des", plain ? kHint : kFair, "reads tables shaped like DES's S-boxes"});
  }
  return clues;
}

}  // namespace offramp
