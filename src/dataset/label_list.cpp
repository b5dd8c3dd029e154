#include "dataset/label_list.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "dataset/list_lines.h"
#include "dataset/number.h"
#include "dataset/text.h"
#include "support/error.h"

namespace offramp {
namespace {

constexpr size_t kMostRivals = 100;  // Classes that are kept for one address.
constexpr std::string_view kClassWords[] = {"device", "device_type", "type", "group", "category"};

size_t find_class_column(const Path& path, const Record& header, std::span<const ListLine> rows,
                         size_t key, const std::string& wanted) {
  std::vector<size_t> filled;
  for (size_t column = 0; column < std::max(header.size(), rows[0].cells.size()); ++column) {
    const auto has_text = [&](const ListLine& row) { return !row.cell(column).empty(); };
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
size_t first_row(std::span<const ListLine> lines, size_t first, size_t key) {
  for (size_t row = first; row > 0; --row) {
    const std::string above = name_key(lines[row - 1].cell(key));
    if (lines[row - 1].cells.size() > 1 && (above == "mac" || above == "mac_address")) return row;
  }
  while (first > 0 && resembles_mac(lines[first - 1].cell(key))) --first;
  return first;
}

template <typename Key>
void enter(const Path& path, const ListLine& line, size_t key_column, size_t class_column,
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

bool is_title(const ListLine& line) {
  return line.cells.size() - std::ranges::count(line.cells, "") < 2;
}

// The column that names the most inputs.
size_t find_name_column(std::span<const ListLine> lines, const std::set<std::string>& inputs) {
  std::vector<std::set<std::string>> named(1);
  for (const ListLine& line : lines) {
    named.resize(std::max(named.size(), line.cells.size()));
    for (size_t column = 0; column < line.cells.size(); ++column) {
      if (inputs.contains(line.cells[column])) named[column].insert(line.cells[column]);
    }
  }
  return std::ranges::max_element(named, {}, std::ranges::size) - named.begin();
}

}  // namespace

LabelList read_label_list(const Path& path, const std::string& column,
                          const std::set<std::string>& inputs) {
  const std::vector<ListLine> lines = read_list_lines(path);
  const auto with_mac = std::ranges::find_if(
      lines, [](const ListLine& line) { return line.mac_column().has_value(); });
  LabelList list;
  if (with_mac == lines.end()) {
    // A header needs no care here: it lists a folder that is not there.
    const size_t key = find_name_column(lines, inputs);
    const auto top = std::find_if_not(lines.begin(), lines.end() - 1, is_title);
    const size_t classes = find_class_column(path, top->cells, {top, lines.end()}, key, column);
    for (const ListLine& line : lines) {
      if (!line.cell(classes).empty())
        enter(path, line, key, classes, line.cell(key), list.by_name);
    }
    return list;
  }

  const size_t key = with_mac->mac_column().value_or(0);
  const size_t first = first_row(lines, with_mac - lines.begin(), key);
  const Record header = first == 0 ? Record() : lines[first - 1].cells;
  const auto rows = std::span(lines).subspan(first);
  const size_t classes = find_class_column(path, header, rows, key, column);
  for (const ListLine& line : rows) {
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
