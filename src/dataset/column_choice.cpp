#include "dataset/column_choice.h"

#include <algorithm>

#include "dataset/label_list.h"
#include "dataset/text.h"
#include "support/error.h"
#include "support/progress.h"

namespace offramp {
namespace {

std::optional<size_t> parse_place(const CsvReader& table, std::string_view text) {
  const std::optional<uint64_t> place = parse_digits(text, 10);
  if (!place) return std::nullopt;
  if (*place < 1 || *place > table.columns().size()) {
    throw Error("{}: has no column {}; they count from 1 to {}", table.name(), text,
                table.columns().size());
  }
  return *place - 1;
}

// By name, or by its place counted from 1.
size_t find_column(const CsvReader& table, std::string_view name) {
  if (const auto named = table.find(name)) return *named;
  const auto place = parse_place(table, name);
  return place ? *place : table.column(name);
}

// A group such as `flow` stands for its fields, unless the table has a column of that name.
std::vector<std::string> names_in(const CsvReader& table, std::string_view list) {
  std::vector<std::string> names;
  for (const std::string_view name : items_of(list)) {
    if (name.empty()) continue;
    std::ranges::move(table.find(name) ? std::vector{std::string(name)} : expand_fields(name),
                      std::back_inserter(names));
  }
  return names;
}

// A list of names, places and runs of places: "proto,7,10-12".
std::vector<size_t> find_columns(const CsvReader& table, std::string_view list) {
  std::vector<size_t> columns;
  for (const std::string& name : names_in(table, list)) {
    const size_t dash = name.find('-');
    const bool is_run = dash != std::string::npos && !table.find(name) &&
                        name.find_first_not_of("0123456789-") == std::string::npos;
    const size_t first = find_column(table, is_run ? name.substr(0, dash) : name);
    const size_t last = is_run ? find_column(table, name.substr(dash + 1)) : first;
    for (size_t column = std::min(first, last); column <= std::max(first, last); ++column) {
      if (std::ranges::count(columns, column) == 0) columns.push_back(column);
    }
  }
  return columns;
}

template <typename Predicate>
std::vector<size_t> columns_where(const CsvReader& table, Predicate holds) {
  std::vector<size_t> columns;
  for (size_t i = 0; i < table.columns().size(); ++i) {
    if (holds(table.columns()[i])) columns.push_back(i);
  }
  return columns;
}

// A row's number or time says nothing of the traffic, but gives its class away in a sorted file.
bool numbers_rows(const CsvColumn& column) {
  const std::string key = name_key(column.name);
  const bool is_time = key.starts_with("frame_time") && !key.starts_with("frame_time_delta");
  return is_time || key == "frame_number" || key == "unnamed_0" || column.name == "No.";
}

// Why a column is no feature unless --fields names it. Empty for most.
std::string_view reason_to_leave_out(const CsvColumn& column, bool has_label) {
  if (!column.is_named) return "has no name";
  if (numbers_rows(column)) return "only orders the rows";
  return !has_label && names_labels(column.name) ? "holds classes" : "";
}

[[noreturn]] void ask_for_label(const CsvReader& table) {
  const auto may_be_label = [](const CsvColumn& column) {
    return column.is_text() || names_labels(column.name) ||
           name_key(column.name).find("label") != std::string::npos;
  };
  std::vector<size_t> likely = columns_where(table, may_be_label);
  if (likely.empty()) likely.push_back(table.columns().size() - 1);
  std::vector<std::string> names;
  names.reserve(likely.size());
  for (const size_t column : likely) {
    names.push_back(table.has_header() ? table.columns()[column].name : std::to_string(column + 1));
  }
  throw Error("{}: which column holds the classes? Give --label with its {} (perhaps {})",
              table.name(), table.has_header() ? "name" : "number", fmt::join(names, " or "));
}

}  // namespace

size_t choose_label_column(const CsvReader& table, const Selection& selection) {
  if (!selection.label.empty()) return find_column(table, selection.label);

  const std::vector<size_t> ignored = find_columns(table, selection.ignore);
  std::vector<size_t> named =
      columns_where(table, [](const CsvColumn& column) { return names_labels(column.name); });
  std::erase_if(named, [&](size_t column) { return std::ranges::count(ignored, column) > 0; });
  if (named.size() == 1) return named[0];

  const std::vector<size_t> others = columns_where(table, [](const CsvColumn& column) {
    return column.is_named && column.field == nullptr && !numbers_rows(column);
  });
  const bool stands_out =
      named.empty() && others.size() == 1 && table.columns()[others[0]].is_text();
  if (!stands_out) ask_for_label(table);
  return others[0];
}

std::vector<size_t> choose_feature_columns(const CsvReader& table, const Selection& selection,
                                           std::optional<size_t> label) {
  std::vector<size_t> columns = find_columns(table, selection.fields);
  if (label && std::ranges::count(columns, *label) > 0) {
    throw Error("{}: {} holds the classes; take it out of --fields", table.name(),
                table.columns()[*label].name);
  }
  const bool takes_all = columns.empty();
  if (takes_all) columns = columns_where(table, [](const CsvColumn&) { return true; });

  const std::vector<size_t> ignored = find_columns(table, selection.ignore);
  std::erase_if(columns, [&](size_t index) {
    if (index == label || std::ranges::count(ignored, index) > 0) return true;
    if (!takes_all || !table.has_header()) return false;
    const CsvColumn& column = table.columns()[index];
    const std::string_view reason = reason_to_leave_out(column, label.has_value());
    if (reason.empty()) return false;
    notice(fmt::format("{}: {} {}, and is left out; --fields can take it in", table.name(),
                       column.name, reason));
    return true;
  });
  if (columns.empty()) throw Error("{}: no column is left to learn from", table.name());
  return columns;
}

}  // namespace offramp
