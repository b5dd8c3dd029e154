// A model's inputs, from whatever the user has: a capture or a table.
//
//   name_features(model.features, fields_flag, model_path);
//   RowReader reader(path, model.features);
//   while (const Batch* batch = reader.next()) std::visit(classify, *batch);

#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "model/model.h"
#include "packet/fields.h"
#include "packet/packet.h"
#include "support/columns.h"
#include "support/files.h"

namespace offramp {

// Completes the names of a model's features from `--fields`, which may be empty, and spells header
// fields as the catalogue does. It never guesses: unnamed inputs with no list, a list of another
// length and a list that contradicts the model are errors.
void name_features(std::vector<Feature>& features, std::string_view fields, const Path& model);

// Whether all are header fields, so that a capture can supply them.
bool are_fields(std::span<const Feature> features);

// Those fields. Any other feature is an error, which names the capture that cannot supply it.
std::vector<const Field*> fields_of(std::span<const Feature> features, const std::string& capture);

// A column for each feature, in order. Captures give the first kind, and tables the second.
using Batch = std::variant<FieldBatch, RealBatch>;

class RowReader {
 public:
  static constexpr size_t kBatchRows = 2048;

  // "-" is stdin. The content tells a capture from a table, whose columns are found by name.
  RowReader(const Path& path, std::span<const Feature> features, size_t batch_rows = kBatchRows);
  RowReader(RowReader&&) noexcept;
  ~RowReader();

  bool reads_capture() const { return std::holds_alternative<FieldBatch>(batch_); }

  // The next rows, or null at the end. They last until the next call. A pipe gives what has
  // arrived, so that live traffic is not held back.
  const Batch* next();

  // Makes `packets` give the packet of each row. Batches then become smaller.
  void keep_packets() { keep_packets_ = true; }
  std::span<const Packet> packets() const { return packets_; }

 private:
  struct Input;

  std::unique_ptr<Input> input_;
  Batch batch_;
  bool keep_packets_ = false;
  std::span<const Packet> packets_;
};

}  // namespace offramp
