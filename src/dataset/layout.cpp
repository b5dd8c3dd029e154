#include "dataset/layout.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>

namespace offramp {
namespace {

bool is_text(const std::string& cell) { return !is_numeric(cell); }
bool is_number(const std::string& cell) { return !is_missing(cell) && is_numeric(cell); }

// Up to the last cell that is filled.
size_t used_width(const Record& record) {
  size_t width = record.size();
  while (width > 0 && record[width - 1].empty()) --width;
  return width;
}

size_t distinct_cells(const Record& record) {
  std::set<std::string_view> cells(record.begin(), record.end());
  cells.erase("");
  return cells.size();
}

// pandas numbers the columns of a frame that has no names.
bool counts_from_zero(const Record& record) {
  for (size_t i = 0; i + 1 < record.size(); ++i) {
    if (record[i] != std::to_string(i)) return false;
  }
  return record.size() > 3;
}

bool is_all_text(const Record& record) {
  return std::ranges::any_of(record, is_text) && std::ranges::none_of(record, is_number);
}

bool could_be_header(const Record& record, size_t width) {
  // pandas and R leave the column of row numbers nameless.
  const size_t to_name = record[0].empty() ? width - 1 : width;
  if (2 * distinct_cells(record) <= to_name) return false;
  return counts_from_zero(record) || is_all_text(record);
}

// "Traffic of March", "Exported:,2024" or names for groups of columns, perhaps filled up with empty
// cells.
bool is_title(const Record& record, size_t width) {
  if (is_all_text(record)) return true;
  return is_text(record.front()) && used_width(record) < width &&
         (used_width(record) <= 2 || record.size() < width);
}

// As years or bins do in a header, and the values of a row hardly ever.
bool numbers_ascend(const Record& record) {
  double last = -HUGE_VAL;
  for (const std::string& cell : record) {
    const double number = parse_number(cell, DecimalMark::kUnknown).value_or(NAN);
    if (number <= last) return false;
    if (number > last) last = number;
  }
  return true;
}

// Whether a column of numbers starts with text, which shows a header with numbers among its names.
bool names_numbers(std::span<const Record> records) {
  if (!numbers_ascend(records[0])) return false;  // It is a row with a mistyped cell.
  const auto below = records.subspan(1);
  for (size_t column = 0; column < records[0].size() && !below.empty(); ++column) {
    const auto has_number = [&](const Record& row) {
      return column < row.size() && is_number(row[column]);
    };
    if (is_text(records[0][column]) && std::ranges::all_of(below, has_number)) return true;
  }
  return false;
}

// Whether the first record is a row of a table that has only text: unlike names, most of its cells
// come again further down their columns.
bool is_row_of_text(std::span<const Record> records) {
  if (!std::ranges::all_of(records, is_all_text)) return false;
  const Record& first = records[0];
  size_t recurring = 0;
  for (size_t column = 0; column < first.size(); ++column) {
    const auto repeats = [&](const Record& row) {
      return column < row.size() && row[column] == first[column] && row != first;
    };
    recurring += is_text(first[column]) && std::ranges::any_of(records, repeats) ? 1 : 0;
  }
  return 2 * recurring > first.size();
}

// Of several lines of text above the numbers, the header is the one that names the most columns.
void find_header(std::span<const Record> sample, Layout& layout) {
  constexpr size_t kMostTitles = 30;
  size_t most = 0;
  for (size_t i = 0; i < std::min(sample.size(), kMostTitles); ++i) {
    const bool is_row = is_row_of_text(sample.subspan(i));
    if (!is_row && could_be_header(sample[i], layout.width)) {
      if (distinct_cells(sample[i]) <= most) continue;
      most = distinct_cells(sample[i]);
      layout.titles = i;
      layout.has_header = true;
    } else if (is_row || !is_title(sample[i], layout.width)) {
      if (layout.has_header) return;
      layout.titles = i;
      layout.has_header = names_numbers(sample.subspan(i));
      return;
    }
  }
}

const Field* field_in(const Record& header, size_t column) {
  return column < header.size() ? find_field(header[column]) : nullptr;
}

// A cell such as "0,5" can be read in one way only, and settles it for the whole table.
DecimalMark find_mark(std::span<const Record> rows, const Record& header, char separator) {
  size_t points = 0;
  size_t commas = 0;
  for (const Record& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      if (row[column].find_first_of(".,") == std::string::npos) continue;
      const bool with_point = parse_number(row[column], DecimalMark::kPoint).has_value();
      const bool with_comma = parse_number(row[column], DecimalMark::kComma).has_value();
      points += with_point && !with_comma ? 1 : 0;
      // In a header field, "1,17" is a list.
      commas += with_comma && !with_point && field_in(header, column) == nullptr ? 1 : 0;
    }
  }
  if (commas > points) return DecimalMark::kComma;
  return points > 0 || separator == ',' ? DecimalMark::kPoint : DecimalMark::kUnknown;
}

Content content_of(std::span<const Record> rows, size_t column, const Field* field) {
  const auto is_field_value = [&](const std::string& cell) {
    return field != nullptr && parse_field(cell, *field, DecimalMark::kUnknown);
  };
  size_t filled = 0;
  size_t texts = 0;
  for (const Record& row : rows) {
    if (column >= row.size() || is_missing(row[column])) continue;
    ++filled;
    texts += is_text(row[column]) && !is_field_value(row[column]) ? 1 : 0;
  }
  if (filled == 0 && field == nullptr) return Content::kNothing;
  return 2 * texts > filled ? Content::kText : Content::kNumbers;
}

}  // namespace

Layout find_layout(std::span<const Record> sample, char separator) {
  Layout layout;
  const size_t common = common_width(sample).cells;
  for (const Record& record : sample) {
    if (record.size() >= common) {
      layout.width = std::max(layout.width, std::min(used_width(record), common));
    }
  }
  find_header(sample, layout);

  Record header;
  if (layout.has_header) header = sample[layout.titles];
  layout.width =
      layout.has_header ? std::clamp(layout.width, used_width(header), header.size()) : common;
  const auto rows = sample.subspan(layout.titles + (layout.has_header ? 1 : 0));
  layout.mark = find_mark(rows, header, separator);
  for (size_t column = 0; column < layout.width; ++column) {
    layout.contents.push_back(content_of(rows, column, field_in(header, column)));
  }
  return layout;
}

}  // namespace offramp
