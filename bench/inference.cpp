// Times one model or bundle through the C++ interfaces. bench/run reads its JSON.
//
//   inference-bench [BENCHMARK_FLAGS] MODEL ROWS ANSWERS
//
// ROWS holds the default fields of each row as 32-bit integers. The classes are written to ANSWERS
// in the same form, so that they can be checked against a peer's.

#include <benchmark/benchmark.h>

#include <cstring>

#include "classify/classifier.h"
#include "offramp/offramp.h"

namespace offramp {
namespace {

constexpr std::string_view kFields = "iisy";
constexpr size_t kSingleRows = 100'000;

template <typename Work>
void time_rows(const char* name, size_t rows, Work work) {
  benchmark::RegisterBenchmark(name, [=](benchmark::State& state) {
    while (state.KeepRunning()) work();
    state.SetItemsProcessed(state.iterations() * rows);
  })->UseRealTime();
}

void run(const Path& model, const Path& rows_file, const Path& answers_file) {
  const Classifier classifier = load_classifier(model, {kFields});
  const Predictor predictor(model, kFields);
  const size_t width = classifier.features().size();

  const std::string bytes = read_file(rows_file);
  std::vector<uint32_t> values(bytes.size() / sizeof(uint32_t));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(uint32_t));
  const size_t rows = values.size() / width;
  const size_t single_rows = std::min(rows, kSingleRows);

  FieldBatch batch(width, rows);
  for (size_t row = 0; row < rows; ++row) batch.append({&values[row * width], width});
  const std::vector<float> floats(values.begin(), values.end());
  const std::vector<double> doubles(values.begin(), values.begin() + single_rows * width);

  std::vector<uint32_t> classes(rows);
  classifier.classify(batch, classes);
  write_file(answers_file, {reinterpret_cast<char*>(classes.data()), rows * sizeof(uint32_t)});

  time_rows("batch", rows, [&] { classifier.classify(batch, classes); });
  time_rows("all_cores", rows, [&] { classifier.engine().classify_in_parallel(batch, classes); });
  time_rows("float_rows", rows, [&] { predictor.classify_rows(floats, classes); });
  time_rows("one_row", single_rows, [&] {
    for (size_t row = 0; row < single_rows; ++row) {
      classes[row] = predictor.classify_row({&doubles[row * width], width});
    }
  });
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace offramp

int main(int count, char** arguments) try {
  benchmark::Initialize(&count, arguments);
  if (count != 4) throw std::runtime_error("usage: inference-bench MODEL ROWS ANSWERS");
  offramp::run(arguments[1], arguments[2], arguments[3]);
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 2;
}
