#include "dataset/label_list.h"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <set>
#include <vector>

#include "dataset/number.h"
#include "dataset/records.h"
#include "dataset/text.h"
#include "support/error.h"

namespace offramp {
namespace {

constexpr size_t kLargestList = size_t{16} << 20;

constexpr size_t kMostRivals = 100;  // Classes that are kept for one address.
constexpr std::string_view kClassWords[] = {"device", "device_type", "type", "group", "category"};

struct Line {
  size_t number = 0;
  Record cells;

  std::string cell(size_t column) const { return column < cells.size() ? cells[column] : ""; }
};

bool is_mac(const std::string& cell) { return parse_mac(cell).has_value(); }

bool has_mac(const Line& line) { return std::ranges::any_of(line.cells, is_mac); }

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
void close_up_tabs(std::vector<Line>& lines) {
  std::set<size_t> widths;
  std::set<size_t> filled;
  for (const Line& line : lines) {
    if (line.cells.size() > 1) widths.insert(line.cells.size());
    if (has_mac(line)) filled.insert(line.cells.size() - std::ranges::count(line.cells, ""));
  }
  if (widths.size() < 2 || filled.size() != 1) return;
  for (Line& line : lines) std::erase(line.cells, "");
}

std::vector<Line> read_lines(const Path& path) {
  RecordReader reader((ByteSource(path)));
  std::vector<Line> lines;
  size_t size = 0;
  while (reader.next()) {
    Line line{.number = reader.line()};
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

size_t find_class_column(const Path& path, const Record& header, std::span<const Line> rows,
                         size_t key, const std::string& wanted) {
  std::vector<size_t> filled;
  for (size_t column = 0; column < std::max(header.size(), rows[0].cells.size()); ++column) {
    const auto has_text = [&](const Line& row) { return !row.cell(column).empty(); };
    if (column != key && std::ranges::any_of(rows, has_text)) filled.push_back(column);
  }
  if (filled.empty()) throw Error("{}: has no classes; add them as a second column", path);
  if (filled.size() == 1 && wanted.empty()) return filled[0];

  const auto name_of = [&](size_t column) {
    return column < header.size() ? name_key(header[column]) : "";
  };
  const bool has_label_column = std::ranges::any_of(filled, names_labels, name_of);
  std::erase_if(filled, [&](size_t column) {
    const std::string name = name_of(column);
    if (!wanted.empty()) return name != name_key(wanted) && wanted != std::to_string(column + 1);
    return has_label_column ? !names_labels(name) : std::ranges::count(kClassWords, name) == 0;
  });
  if (filled.size() == 1) return filled[0];
  throw Error("{}: {}; give --label with the name or number of the classes' column", path,
              wanted.empty() ? "has several columns" : "has no column " + wanted);
}

bool resembles_mac(const std::string& cell) {
  const auto digits = std::ranges::count_if(cell, [](unsigned char c) { return std::isxdigit(c); });
  const auto gaps = std::ranges::count(cell, ':') + std::ranges::count(cell, '-');
  return cell.find(' ') == std::string::npos && (gaps >= 3 || (digits >= 10 && cell.size() <= 15));
}

// Where the rows start, given the first that has an address. A mistyped address above that must not
// pass for a header or a title.
size_t first_row(std::span<const Line> lines, size_t first, size_t key) {
  for (size_t row = first; row > 0; --row) {
    const std::string above = name_key(lines[row - 1].cell(key));
    if (lines[row - 1].cells.size() > 1 && (above == "mac" || above == "mac_address")) return row;
  }
  while (first > 0 && resembles_mac(lines[first - 1].cell(key))) --first;
  return first;
}

template <typename Key>
void enter(const Path& path, const Line& line, size_t key_column, size_t class_column,
           const Key& key, std::map<Key, Listed>& list) {
  const std::string label = line.cell(class_column);
  if (label.empty()) {
    throw Error("{}: line {} has no class; fill it in or delete the line", path, line.number);
  }
  Listed& listed = list[key];
  if (listed.labels.size() == kMostRivals || std::ranges::count(listed.labels, label) > 0) return;
  listed.labels.push_back(label);
  if (listed.labels.size() == 1) return;
  listed.conflict =
      fmt::format("{}: line {} makes {} {}, but an earlier line makes it {}; keep one", path,
                  line.number, line.cell(key_column), label, listed.labels[0]);
}

}  // namespace

LabelList read_label_list(const Path& path, const std::string& column) {
  const std::vector<Line> lines = read_lines(path);
  const auto with_mac = std::ranges::find_if(lines, has_mac);
  LabelList list;
  if (with_mac == lines.end()) {
    // A header needs no care here: it lists a folder that is not there.
    const size_t classes = find_class_column(path, lines[0].cells, lines, 0, column);
    for (const Line& line : lines) {
      if (!line.cell(classes).empty()) enter(path, line, 0, classes, line.cell(0), list.by_name);
    }
    return list;
  }

  const size_t key = std::ranges::find_if(with_mac->cells, is_mac) - with_mac->cells.begin();
  const size_t first = first_row(lines, with_mac - lines.begin(), key);
  const Record header = first == 0 ? Record() : lines[first - 1].cells;
  const auto rows = std::span(lines).subspan(first);
  const size_t classes = find_class_column(path, header, rows, key, column);
  for (const Line& line : rows) {
    const auto address = parse_mac(line.cell(key));
    if (!address) {
      throw Error("{}: line {}: {} is not a MAC address such as 00:17:88:24:76:ff", path,
                  line.number, excerpt(line.cell(key)));
    }
    enter(path, line, key, classes, *address, list.by_address);
  }
  return list;
}

bool names_labels(std::string_view name) {
  const std::string key = name_key(name);
  return key == "label" || key == "labels" || key == "class" || key == "target";
}

}  // namespace offramp
