// A table of named columns, read a row at a time from a file as spreadsheets, pandas or TShark save
// it.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/layout.h"
#include "dataset/number.h"
#include "dataset/records.h"
#include "packet/fields.h"

namespace offramp {

struct CsvColumn {
  // A column that no header names is called after its place: column_1, column_2 and so on.
  std::string name;
  bool is_named = false;
  Content content = Content::kNumbers;  // To judge by the first rows.
  const Field* field = nullptr;         // The header field of that name, if any.

  bool is_text() const { return content == Content::kText; }
};

class CsvReader {
 public:
  explicit CsvReader(ByteSource source, size_t patience = RecordReader::kSampleBytes);

  const std::string& name() const { return records_.name(); }
  bool has_header() const { return !header_.empty(); }
  const std::vector<CsvColumn>& columns() const { return columns_; }

  // The column of that name, in any letter case and with any punctuation.
  std::optional<size_t> find(std::string_view name) const;
  // The same, but its absence is an error.
  size_t column(std::string_view name) const;

  // Moves to the next row; false at the end.
  bool next();
  bool would_wait() const { return records_.would_wait(); }

  // A cell as it was written.
  std::string_view cell(size_t column) const { return records_.cells()[column]; }
  // A cell's text, tidied.
  std::string text(size_t column) const;
  // NaN if it is missing, but 0 for an empty header field.
  double number(size_t column) const {
    const auto value = parse_short_integer(cell(column));
    return value ? *value : any_number(column);
  }

  // "flows.csv: line 7", to start a message.
  std::string place() const;

 private:
  void name_columns(size_t width);
  void check_width() const;
  void check_total() const;
  void point_out_empty_row();
  bool repeats_header() const;
  double any_number(size_t column) const;

  RecordReader records_;
  Record header_;
  std::vector<CsvColumn> columns_;
  DecimalMark mark_;
  bool watches_for_empty_row_ = false;
};

}  // namespace offramp
