#include "dataset/csv.h"

#include <algorithm>

#include "dataset/text.h"
#include "support/error.h"
#include "support/progress.h"
#include "support/suggest.h"

namespace offramp {
namespace {

constexpr size_t kSampleRecords = 1000;
constexpr size_t kMostColumns = 4096;

bool packet_may_lack(const CsvColumn& column) {
  return column.field != nullptr && column.field->origin != kDevice;
}

bool has_spaces_between_fields(std::string_view header) {
  const size_t space = header.find(' ');
  return space != header.npos && find_field(header.substr(0, space)) != nullptr;
}

bool is_units_row(const Record& row) {
  return std::ranges::all_of(row,
                             [](const std::string& cell) { return cell.empty() || cell == "-"; });
}

}  // namespace

CsvReader::CsvReader(ByteSource source, size_t patience) : records_(std::move(source), patience) {
  const std::vector<Record> sample = records_.sample(kSampleRecords);
  if (sample.empty() && !records_.next()) throw Error("{}: is empty", name());
  if (sample.empty() || common_width(sample).cells > kMostColumns) {
    throw Error("{}: its rows pass the limit of {} columns, or of 256 kB for the first", name(),
                kMostColumns);
  }
  const Layout layout = find_layout(sample, records_.separator());
  mark_ = layout.mark;
  if (layout.width == 1 && has_spaces_between_fields(sample[0][0])) {
    throw Error(
        "{}: has spaces between its columns; use commas or tabs (in TShark, -E separator=/t)",
        name());
  }
  for (size_t i = 0; i < layout.titles; ++i) records_.next();
  if (layout.has_header && records_.next()) header_ = sample[layout.titles];
  name_columns(layout.width);
  for (size_t i = 0; i < layout.width; ++i) columns_[i].content = layout.contents[i];

  const size_t first_row = layout.titles + (layout.has_header ? 1 : 0);
  if (first_row < sample.size() && is_units_row(sample[first_row])) {
    notice(
        fmt::format("{}: its first row has only dashes, and counts as a row of missing values; "
                    "if it gives units, delete it",
                    name()));
  }

  // TShark writes an empty row for a packet that has none of the fields.
  watches_for_empty_row_ = std::ranges::all_of(columns_, packet_may_lack);
  if (watches_for_empty_row_) records_.keep_blank_records(columns_.size());
}

void CsvReader::name_columns(size_t width) {
  TextMap<size_t> uses;
  for (size_t i = 0; i < width; ++i) {
    CsvColumn& column = columns_.emplace_back();
    column.is_named = has_header() && !header_[i].empty();
    column.name = column.is_named ? std::string(without_single_quotes(text(i)))
                                  : fmt::format("column_{}", i + 1);
    column.field = find_field(column.name);
    if (column.field != nullptr) column.name = column.field->name;
    if (const size_t earlier = uses[column.name]++) {
      notice(fmt::format("{}: column {} repeats the name {}, so it is called {}.{}", name(), i + 1,
                         column.name, column.name, earlier));
      column.name += fmt::format(".{}", earlier);
    }
  }
}

std::optional<size_t> CsvReader::find(std::string_view wanted) const {
  const auto exact = std::ranges::find(columns_, wanted, &CsvColumn::name);
  if (exact != columns_.end()) return exact - columns_.begin();

  const std::string key = name_key(wanted);
  std::optional<size_t> found;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (name_key(columns_[i].name) != key) continue;
    if (found) {
      throw Error("{}: columns {} and {} could each be {}; rename one", name(), *found + 1, i + 1,
                  wanted);
    }
    found = i;
  }
  return found;
}

size_t CsvReader::column(std::string_view wanted) const {
  if (const auto found = find(wanted)) return *found;
  if (!has_header()) {
    throw Error(
        "{}: has no column {}: it has no header row, so its columns are column_1 to column_{}; add "
        "a header (in TShark, with -E header=y)",
        name(), wanted, columns_.size());
  }
  std::vector<std::string> names;
  names.reserve(columns_.size());
  for (const CsvColumn& each : columns_) {
    // One header field is no misspelling of another.
    if (each.field == nullptr || find_field(wanted) == nullptr) names.push_back(each.name);
  }
  throw Error("{}: its header, on line {}, has no column {}{}", name(), records_.line(), wanted,
              did_you_mean(wanted, names));
}

bool CsvReader::next() {
  while (records_.next()) {
    if (records_.cells().size() != columns_.size()) check_width();
    if (cell(0) == "Total" || cell(0) == "TOTAL") check_total();
    if (watches_for_empty_row_) point_out_empty_row();
    if (!repeats_header()) return true;
  }
  return false;
}

void CsvReader::check_width() const {
  const auto cells = records_.cells();
  if (cells.size() < columns_.size()) {
    throw Error("{} has only {} of the table's {} columns; complete or delete the row", place(),
                cells.size(), columns_.size());
  }
  for (const std::string_view extra : cells.subspan(columns_.size())) {
    if (trim(extra).empty()) continue;
    throw Error(
        "{} has {} cells where the table has {} columns; put quotes around a cell that holds {:?} "
        "(in TShark, use -E occurrence=f)",
        place(), cells.size(), columns_.size(), records_.separator());
  }
}

void CsvReader::check_total() const {
  if (columns_[0].is_text() && std::ranges::count(records_.cells(), "") == 0) return;
  throw Error("{} is a row of totals; delete it", place());
}

void CsvReader::point_out_empty_row() {
  if (!std::ranges::all_of(records_.cells(), &std::string_view::empty, trim)) return;
  notice(fmt::format("{} is empty; such a row counts as a packet that has none of the fields",
                     place()));
  watches_for_empty_row_ = false;
}

// As where several files were joined.
bool CsvReader::repeats_header() const {
  if (!has_header() || cell(0).size() < header_[0].size()) return false;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (trim(cell(i)) != header_[i]) return false;
  }
  return true;
}

std::string CsvReader::text(size_t column) const {
  if (auto tidied = tidy(cell(column))) return *std::move(tidied);
  throw Error("{}: {} is not UTF-8; save the file as CSV UTF-8", place(), excerpt(cell(column)));
}

double CsvReader::any_number(size_t column) const {
  const Field* const field = columns_[column].field;
  const std::string_view written = cell(column);
  const auto value =
      field != nullptr ? parse_field(written, *field, mark_) : parse_number(written, mark_);
  if (value) return *value;

  std::string problem = "is not a number; correct it, or leave the cell empty";
  if (field != nullptr && written.starts_with("0x")) {
    problem = fmt::format("is not a value of {} bits; use TShark 4.0 or later", field->bits);
  } else if (field != nullptr && is_numeric(written)) {
    problem = "is ambiguous; write it in digits alone (in TShark, use -E occurrence=f)";
  } else if (is_numeric(written)) {
    problem =
        "has a mark that may be for decimals or for thousands; write no thousands marks, and "
        "one decimal mark throughout";
  }
  throw Error("{}, column {}: {} {}", place(), columns_[column].name, excerpt(written), problem);
}

std::string CsvReader::place() const { return fmt::format("{}: line {}", name(), records_.line()); }

}  // namespace offramp
