#include "dataset/load.h"

#include "dataset/collector.h"
#include "dataset/load_captures.h"
#include "dataset/load_tables.h"
#include "dataset/number.h"
#include "dataset/rows.h"
#include "packet/capture.h"
#include "support/error.h"
#include "support/progress.h"

namespace offramp {
namespace {

Dataset with_rows(Dataset data, std::span<const Path> paths) {
  if (data.size() == 0) throw Error("{}: has no packets or rows", paths[0]);
  return data;
}

Dataset load(std::span<const Path> paths, const Selection& selection, const Dataset* training) {
  const Inputs inputs = list_inputs(paths);
  ByteSource first(inputs.files[0].path);
  if (!is_capture(first) && inputs.class_folders.empty()) {
    return load_tables(inputs, std::move(first), selection, training);
  }
  if (training == nullptr && !selection.label.empty() && selection.labels.empty()) {
    throw Error(
        "{}: is a capture, and --label is for a table's column; did you mean --labels FILE?",
        first.name());
  }
  const auto features = training != nullptr ? training->features : choose_fields(selection);
  return with_rows(load_captures(inputs, std::move(first), selection, features), paths);
}

void point_out_alike_labels(const Dataset& data) {
  TextMap<std::string> first_with_key;
  for (const std::string& label : data.labels) {
    const auto [first, is_new] = first_with_key.try_emplace(name_key(label), label);
    if (is_new || is_numeric(label)) continue;
    notice(fmt::format("{} and {} are two classes; if they are one, spell them alike",
                       excerpt(first->second), excerpt(label)));
  }
}

}  // namespace

Dataset read_training_data(std::span<const Path> paths, const Selection& selection) {
  Dataset data = load(paths, selection, nullptr);
  if (data.labels.size() < 2 && !selection.unlabelled) {
    throw Error("{}: has the one class {}, and a classifier needs two{}", paths[0],
                excerpt(data.labels[0]),
                is_directory(paths[0]) ? "; give a folder with a subfolder for each class" : "");
  }
  point_out_alike_labels(data);
  return data;
}

Dataset read_test_data(std::span<const Path> paths, const Selection& selection,
                       const Dataset& training) {
  return load(paths, selection, &training);
}

Dataset read_rows(std::span<const Path> paths, std::span<const Feature> features) {
  Collector collector({features.begin(), features.end()});
  const uint32_t nameless = collector.class_of("");
  const auto add_rows = [&](const auto& batch) {
    for (size_t row = 0; row < batch.rows(); ++row) collector.add(batch, row, nameless);
  };
  for (const Input& input : list_inputs(paths).files) {
    collector.start_file(input.path);
    RowReader reader(input.path, features);
    while (const Batch* batch = reader.next()) std::visit(add_rows, *batch);
  }
  return with_rows(std::move(collector).finish(), paths);
}

}  // namespace offramp
