#include "dataset/rows.h"

#include <algorithm>
#include <optional>

#include "dataset/csv_features.h"
#include "dataset/text.h"
#include "packet/field_reader.h"
#include "support/error.h"
#include "support/suggest.h"

namespace offramp {
namespace {

// Enough of a pipe to show the layout, and little enough not to keep a live reader waiting.
constexpr size_t kLivePatience = 1;

void check_distinct(std::span<const std::string> names) {
  TextMap<int> uses;
  for (const std::string& name : names) {
    const Field* const field = find_field(name);
    if (uses[field != nullptr ? std::string(field->name) : name]++ > 0) {
      throw Error("--fields names {} twice; name each input once", name);
    }
  }
}

}  // namespace

void name_features(std::vector<Feature>& features, std::string_view fields, const Path& model) {
  std::vector<std::string> given;
  if (!fields.empty()) given = expand_fields(fields);
  if (!given.empty() && given.size() != features.size()) {
    throw Error("{}: has {} inputs, but --fields names {}", model, features.size(), given.size());
  }
  check_distinct(given);
  for (size_t i = 0; i < features.size(); ++i) {
    std::string& name = features[i].name;
    if (name.empty() && given.empty()) {
      throw Error("{}: does not name its {} inputs; list them in order, as in --fields {}", model,
                  features.size(),
                  features.size() == std::size(kIisyFields) ? "iisy" : "frame.len,ip.proto");
    }
    if (name.empty()) name = given[i];
    if (!given.empty() && name_key(name) != name_key(given[i])) {
      throw Error("{}: its input {} is {}, but --fields says {}; leave --fields out", model, i + 1,
                  name, given[i]);
    }
    if (const Field* field = find_field(name)) name = field->name;
  }
}

bool are_fields(std::span<const Feature> features) {
  return std::ranges::all_of(features, [](const Feature& feature) {
    return feature.categories.empty() && find_field(feature.name) != nullptr;
  });
}

std::vector<const Field*> fields_of(std::span<const Feature> features, const std::string& capture) {
  std::vector<const Field*> fields;
  for (const Feature& feature : features) {
    fields.push_back(feature.categories.empty() ? find_field(feature.name) : nullptr);
    if (fields.back() != nullptr) continue;
    std::vector<std::string> known;
    for (const Field& field : kFields) known.emplace_back(field.name);
    throw Error(
        "{}: is a capture, but the model's input {} is not a header field; give a CSV that has "
        "the model's columns{}",
        capture, feature.name, did_you_mean(feature.name, known));
  }
  return fields;
}

struct RowReader::Input {
  std::optional<FieldReader> capture;
  std::optional<CsvReader> table;
  std::optional<CsvFeatures> columns;
};

RowReader::RowReader(const Path& path, std::span<const Feature> features, size_t batch_rows)
    : input_(std::make_unique<Input>()), batch_(FieldBatch(0, 0)) {
  ByteSource source(path);
  if (is_capture(source)) {
    std::vector<const Field*> fields = fields_of(features, source.name());
    input_->capture.emplace(std::move(source), std::move(fields));
    batch_ = FieldBatch(features.size(), batch_rows);
  } else {
    const size_t patience = source.is_live() ? kLivePatience : RecordReader::kSampleBytes;
    input_->table.emplace(std::move(source), patience);
    input_->columns.emplace(*input_->table, features);
    batch_ = RealBatch(features.size(), batch_rows);
  }
}

RowReader::RowReader(RowReader&&) noexcept = default;
RowReader::~RowReader() = default;

const Batch* RowReader::next() {
  if (auto* const batch = std::get_if<FieldBatch>(&batch_)) {
    if (!keep_packets_) return input_->capture->read(*batch) ? &batch_ : nullptr;
    packets_ = input_->capture->read_with_packets(*batch);
    return packets_.empty() ? nullptr : &batch_;
  }
  auto& batch = std::get<RealBatch>(batch_);
  size_t rows = 0;
  while (rows < batch.capacity() && input_->table->next()) {
    for (size_t i = 0; i < batch.width(); ++i) batch.column(i)[rows] = input_->columns->value(i);
    ++rows;
    if (input_->table->would_wait()) break;
  }
  batch.set_rows(rows);
  return rows > 0 ? &batch_ : nullptr;
}

}  // namespace offramp
