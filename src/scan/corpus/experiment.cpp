#include "scan/corpus/experiment.h"

#include <random>

#include "model/evaluate.h"
#include "scan/corpus/vocabulary.h"
#include "scan/detect/classify.h"

namespace offramp {
namespace {

// Wider than the shipped network: here there are 70,000 rows, and all are to be remembered.
const NetworkPlan kExperimentPlan = {.hidden = {256, 128}, .steps = 180'000, .decay = 1e-5F};

// As many of each class as the paper's Table 2 has, and its 55 CRCs, taken evenly from the
// packages.
std::vector<Sample> paper_sized_sample(const Packages& packages) {
  const std::map<std::string, size_t> wanted = {
      {"aes", 42}, {"des", 48}, {"rsa", 31}, {"crc", 55}, {kNone, 120}};
  std::vector<Sample> all = samples_of(packages, SIZE_MAX / 1000);
  std::erase_if(
      all, [](const Sample& sample) { return sample.package->graph[sample.function].reach < 20; });
  std::map<std::string, size_t> totals;
  for (const Sample& sample : all) ++totals[sample.label()];
  std::map<std::string, size_t> passed;
  std::erase_if(all, [&](const Sample& sample) {
    const std::string& label = sample.label();
    return !wanted.contains(label) ||
           passed[label]++ * wanted.at(label) % totals[label] >= wanted.at(label);
  });
  return all;
}

struct Row {
  std::string label;
  bool for_testing;
  Embedding embedding;
};

Confusion run_task(std::span<const Row> rows, const std::vector<std::string>& labels) {
  const auto number = [&](const Row& row) {
    return size_t(std::ranges::find(labels, row.label) - labels.begin());
  };
  Examples examples{labels};
  for (const Row& row : rows) {
    if (!row.for_testing && number(row) < labels.size()) examples.add(row.embedding, row.label);
  }
  const Model network = train_network(examples, kExperimentPlan);
  Confusion confusion{labels, std::vector(labels.size(), std::vector<uint64_t>(labels.size()))};
  for (const Row& row : rows) {
    if (row.for_testing && number(row) < labels.size())
      ++confusion.counts[number(row)][predict(network, row.embedding)];
  }
  return confusion;
}

}  // namespace

double weighted_f1(const Confusion& confusion) {
  double sum = 0;
  for (size_t i = 0; i < confusion.labels.size(); ++i) {
    const ClassScore score = class_score(confusion, i);
    sum += score.f1 * score.rows;
  }
  return sum / row_count(confusion);
}

Experiment run_paper_experiment(const Packages& packages, const TrainingPlan& plan) {
  std::vector<Sample> samples = paper_sized_sample(packages);
  expand(samples, plan.variants);
  if (plan.drop_duplicates) std::ranges::for_each(samples, drop_duplicates);

  Experiment experiment{.functions = samples.size()};
  std::vector<Row> rows;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same split each time
  for_each_variant(samples, train_vocabulary(packages),
                   [&](const Sample& sample, const Variant& variant, const Embedding& folded) {
                     rows.push_back({sample.label(), random() % 5 == 0, folded});
                     experiment.table += fmt::format("{}\t{:d}\t{}\t{:.7g}\n", sample.label(),
                                                     rows.back().for_testing, variant.opcodes,
                                                     fmt::join(folded, "\t"));
                   });
  experiment.variants = rows.size();

  experiment.scores.push_back({"CRC", run_task(rows, {kNone, "crc"})});
  experiment.scores.push_back(
      {"cryptography", run_task(rows, {kNone, "crc", "aes", "des", "rsa"})});
  for (Row& row : rows) row.embedding = direction_and_size(row.embedding);
  experiment.scores.push_back({"CRC, by direction and size", run_task(rows, {kNone, "crc"})});
  experiment.scores.push_back(
      {"cryptography, by direction and size", run_task(rows, {kNone, "crc", "aes", "des", "rsa"})});
  return experiment;
}

}  // namespace offramp
