#include "dataset/list_lines.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "dataset/number.h"
#include "dataset/text.h"
#include "support/error.h"

namespace offramp {
namespace {

constexpr size_t kLargestList = size_t{16} << 20;

// The first address that stands between blanks, or by an equals sign.
std::string_view find_mac(std::string_view text) {
  constexpr std::string_view kGaps = " \t=";
  constexpr size_t kSpacedLength = 17;  // Of "aa bb cc 0d 0e 0f".
  while (!text.empty()) {
    const size_t word = std::min(text.find_first_of(kGaps), text.size());
    for (const size_t end : {word, text.find_first_of(kGaps, kSpacedLength)}) {
      if (parse_mac(text.substr(0, end))) return text.substr(0, end);
    }
    text.remove_prefix(std::min(word + 1, text.size()));
  }
  return {};
}

// A line with no separator, as in /etc/ethers or "camera = ADDRESS", is what stands before its
// address, the address, and what follows. A header's names are parted by two blanks or more.
Record split_at_blanks(std::string_view text) {
  text = text.substr(0, text.find(" # "));
  const std::string_view address = find_mac(text);
  Record cells;
  const auto add = [&](std::string_view cell) {
    cell = trim(cell);
    if (cell.starts_with('=')) cell.remove_prefix(1);
    if (cell.ends_with('=') || cell.ends_with(':')) cell.remove_suffix(1);
    if (!trim(cell).empty()) cells.emplace_back(trim(cell));
  };
  if (address.empty()) {
    for (const auto name : std::views::split(text, std::string_view("  "))) {
      add({name.begin(), name.end()});
    }
  } else {
    add({text.begin(), address.begin()});
    add(address);
    add({address.end(), text.end()});
  }
  return cells;
}

// Columns that are lined up by eye have as many tabs between them as it takes.
void close_up_tabs(std::vector<ListLine>& lines) {
  std::set<size_t> widths;
  std::set<size_t> filled;
  for (const ListLine& line : lines) {
    if (line.cells.size() > 1) widths.insert(line.cells.size());
    if (line.mac_column()) filled.insert(line.cells.size() - std::ranges::count(line.cells, ""));
  }
  if (widths.size() < 2 || filled.size() != 1) return;
  for (ListLine& line : lines) std::erase(line.cells, "");
}

}  // namespace

std::optional<size_t> ListLine::mac_column() const {
  for (size_t column = 0; column < cells.size(); ++column) {
    if (parse_mac(cells[column])) return column;
  }
  return std::nullopt;
}

std::vector<ListLine> read_list_lines(const Path& path) {
  RecordReader reader((ByteSource(path)));
  std::vector<ListLine> lines;
  size_t size = 0;
  while (reader.next()) {
    ListLine line{.number = reader.line()};
    for (const std::string_view cell : reader.cells()) {
      auto text = tidy(cell);
      if (!text) throw Error("{}: line {} is not UTF-8; save it as CSV UTF-8", path, line.number);
      line.cells.push_back(*std::move(text));
      size += cell.size() + sizeof(std::string);
    }
    if (size > kLargestList) throw Error("{}: is too long for a list of labels", path);
    if (line.cells[0].starts_with('#')) continue;
    if (line.cells.size() == 1) line.cells = split_at_blanks(line.cells[0]);
    lines.push_back(std::move(line));
  }
  if (lines.empty()) throw Error("{}: is empty; list a MAC address and a class on each line", path);
  if (reader.separator() == '\t') close_up_tabs(lines);
  return lines;
}

}  // namespace offramp
