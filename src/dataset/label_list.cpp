#include "dataset/label_list.h"

#include <algorithm>
#include <vector>

#include "dataset/number.h"
#include "dataset/records.h"
#include "dataset/text.h"
#include "support/error.h"

namespace offramp {
namespace {

constexpr size_t kLargestList = size_t{16} << 20;

constexpr size_t kMostRivals = 100;
constexpr std::string_view kClassWords[] = {"device", "device_type", "type", "group", "category"};

struct Line {
  size_t number = 0;
  Record cells;

  std::string cell(size_t column) const { return column < cells.size() ? cells[column] : ""; }
};

bool is_mac(const std::string& cell) { return parse_mac(cell).has_value(); }

// Like /etc/ethers, a list may have only blanks between an address and its class.
void split_at_blank(Record& cells) {
  const std::string line = cells[0];
  for (const size_t at : {line.find_first_of(" \t"), line.find_last_of(" \t")}) {
    if (at == std::string::npos) return;
    const Record halves = {std::string(trim(line.substr(0, at))),
                           std::string(trim(line.substr(at)))};
    if (std::ranges::any_of(halves, is_mac)) {
      cells = halves;
      return;
    }
  }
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
    if (line.cells.size() == 1) split_at_blank(line.cells);
    lines.push_back(std::move(line));
  }
  if (lines.empty()) throw Error("{}: is empty; list a MAC address and a class on each line", path);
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

// A mistyped address on the first line must not pass for a header or a title.
template <typename Iterator>
Iterator first_row(Iterator top, Iterator first_address, size_t key) {
  for (Iterator line = first_address; line != top; --line) {
    const std::string above = name_key(line[-1].cell(key));
    if (line[-1].cells.size() > 1 && (above == "mac" || above == "mac_address")) return line;
  }
  if (first_address == top) return top;
  const std::string above = first_address[-1].cell(key);
  const bool resembles_mac = above.find(' ') == std::string::npos &&
                             std::ranges::count(above, ':') + std::ranges::count(above, '-') >= 3;
  return resembles_mac ? first_address - 1 : first_address;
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
  auto first = std::ranges::find_if(
      lines, [](const Line& line) { return std::ranges::any_of(line.cells, is_mac); });
  LabelList list;
  if (first == lines.end()) {
    // A header needs no care here: it lists a folder that is not there.
    const size_t classes = find_class_column(path, lines[0].cells, lines, 0, column);
    for (const Line& line : lines) {
      if (!line.cell(classes).empty()) enter(path, line, 0, classes, line.cells[0], list.by_name);
    }
    return list;
  }

  const size_t key = std::ranges::find_if(first->cells, is_mac) - first->cells.begin();
  first = first_row(lines.begin(), first, key);
  const Record header = first == lines.begin() ? Record() : first[-1].cells;
  const std::span<const Line> rows(first, lines.end());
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

std::optional<MacAddress> parse_mac(std::string_view text) {
  if (text.starts_with("0x")) text.remove_prefix(2);
  constexpr std::string_view kGaps = ":-. ";
  const size_t groups =
      1 + std::ranges::count_if(text, [&](char c) { return kGaps.find(c) != kGaps.npos; });
  if (6 % groups != 0) return std::nullopt;

  const size_t digits = 12 / groups;
  MacAddress address = 0;
  for (size_t i = 0; i < groups; ++i) {
    const std::string_view group = text.substr(0, text.find_first_of(kGaps));
    text.remove_prefix(std::min(group.size() + 1, text.size()));
    // Only single bytes are written without their leading zero.
    if (group.size() != digits && (digits != 2 || group.size() != 1)) return std::nullopt;
    const std::optional<uint64_t> value = parse_digits(group, 16);
    if (!value) return std::nullopt;
    address = address << (4 * digits) | *value;
  }
  return address;
}

bool names_labels(std::string_view name) {
  const std::string key = name_key(name);
  return key == "label" || key == "labels" || key == "class" || key == "target";
}

}  // namespace offramp
