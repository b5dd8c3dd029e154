#include "dataset/metrics.h"

#include <algorithm>
#include <numeric>

#include "engine/engine.h"
#include "support/parallel.h"

namespace offramp {
namespace {

constexpr size_t kBatchRows = 2048;

double share(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace

std::vector<uint32_t> predict_rows(const Model& model, const Dataset& data,
                                   const Weights& weights) {
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; row < data.size(); ++row) {
    if (weights[row] != 0) rows.push_back(row);
  }
  const Engine engine(model);
  std::vector<uint32_t> answers(data.size());
  parallel_for((rows.size() + kBatchRows - 1) / kBatchRows, [&](size_t number) {
    const size_t first = number * kBatchRows;
    RealBatch batch(data.width(), kBatchRows);
    batch.set_rows(std::min(kBatchRows, rows.size() - first));
    for (size_t i = 0; i < batch.rows(); ++i) {
      for (size_t f = 0; f < batch.width(); ++f) batch.column(f)[i] = data.row(rows[first + i])[f];
    }
    std::vector<uint32_t> classes(batch.rows());
    engine.classify(batch, classes);
    for (size_t i = 0; i < classes.size(); ++i) answers[rows[first + i]] = classes[i];
  });
  return answers;
}

Confusion confusion_of(const Model& model, const Dataset& data, const Weights& weights) {
  Confusion confusion{.labels = model.labels};
  std::vector<size_t> places;
  for (const std::string& label : data.labels) {
    places.push_back(std::ranges::find(confusion.labels, label) - confusion.labels.begin());
    if (places.back() == confusion.labels.size()) confusion.labels.push_back(label);
  }
  confusion.counts.assign(confusion.labels.size(), std::vector<uint64_t>(confusion.labels.size()));
  const std::vector<uint32_t> answers = predict_rows(model, data, weights);
  for (size_t row = 0; row < data.size(); ++row) {
    confusion.counts[places[data.classes[row]]][answers[row]] +=
        static_cast<uint64_t>(weights[row]);
  }
  return confusion;
}

ClassScore class_score(const Confusion& confusion, size_t class_number) {
  ClassScore score;
  for (size_t other = 0; other < confusion.labels.size(); ++other) {
    score.rows += confusion.counts[class_number][other];
    score.answers += confusion.counts[other][class_number];
  }
  const auto right = static_cast<double>(confusion.counts[class_number][class_number]);
  score.precision = share(right, score.answers);
  score.recall = share(right, score.rows);
  score.f1 = share(2 * right, score.rows + score.answers);
  return score;
}

uint64_t row_count(const Confusion& confusion) {
  uint64_t rows = 0;
  for (const auto& counts : confusion.counts) rows += std::reduce(counts.begin(), counts.end());
  return rows;
}

double accuracy(const Confusion& confusion) {
  uint64_t right = 0;
  for (size_t i = 0; i < confusion.labels.size(); ++i) right += confusion.counts[i][i];
  return share(right, row_count(confusion));
}

double macro_f1(const Confusion& confusion) {
  double sum = 0;
  double classes = 0;
  for (size_t i = 0; i < confusion.labels.size(); ++i) {
    const ClassScore score = class_score(confusion, i);
    sum += score.f1;
    classes += score.rows + score.answers > 0 ? 1 : 0;
  }
  return share(sum, classes);
}

}  // namespace offramp
