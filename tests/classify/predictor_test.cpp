#include <cmath>

#include "classify/samples.h"
#include "offramp/offramp.h"

namespace offramp {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Library = Samples;

TEST_F(Library, ClassifiesFrames) {
  Predictor predictor(tree);
  EXPECT_THAT(predictor.features(), ElementsAre("frame.len", "udp.dstport"));
  EXPECT_EQ(predictor.labels()[predictor.classify({.bytes = frames[0]})], "dns");
  EXPECT_EQ(Predictor(predictor).classify({.bytes = frames[1], .length = 1400}), 2);

  std::vector<Frame> burst(1001);
  for (size_t i = 0; i < burst.size(); ++i) burst[i].bytes = frames[i % 3];
  std::vector<uint32_t> classes(burst.size());
  predictor.classify(burst, classes);
  for (size_t i = 0; i < classes.size(); ++i) ASSERT_EQ(classes[i], i % 3) << i;
}

template <typename Value>
void expect_rows_as_one_by_one(const Predictor& predictor, Value odd) {
  constexpr size_t kRows = 1203;
  const size_t width = predictor.features().size();
  std::vector<Value> values(kRows * width);
  for (size_t i = 0; i < values.size(); ++i) values[i] = i * i % 151;
  std::fill_n(&values[700 * width], width, odd);

  std::vector<uint32_t> classes(kRows);
  predictor.classify_rows(values, classes);
  for (size_t i = 0; i < kRows; ++i) {
    const std::vector<double> row(values.data() + i * width, values.data() + (i + 1) * width);
    ASSERT_EQ(classes[i], predictor.classify_row(row)) << i;
  }
}

TEST_F(Library, ClassifiesRowsOfEachTypeAndWidth) {
  for (const uint32_t width : {2, 4, 7, 11}) {
    Model model = small_tree();
    while (model.features.size() < width) {
      model.features.push_back({fmt::format("x{}", model.features.size())});
    }
    std::get<Forest>(model.form).tests[0].feature = width - 1;
    const Predictor predictor(scratch.write("wide.onnx", to_onnx(model)));
    expect_rows_as_one_by_one<uint32_t>(predictor, UINT32_MAX);
    for (const double odd : {100.75, -200.0, 0x1p32, std::nan("")}) {
      expect_rows_as_one_by_one<float>(predictor, odd);
      expect_rows_as_one_by_one<double>(predictor, odd);
    }
  }
}

TEST_F(Library, ThrowsOnMistakes) {
  const auto throws = [](const std::string& cause) {
    return testing::ThrowsMessage<std::runtime_error>(HasSubstr(cause));
  };
  EXPECT_THAT([&] { Predictor(scratch / "absent.onnx"); }, throws("absent.onnx"));
  EXPECT_THAT([&] { Predictor(tree).classify_row(std::vector{1.0}); }, throws("2 are needed"));

  const auto classifying = [](const Path& model, const std::vector<float>& row) {
    return [=] {
      uint32_t found = 0;
      Predictor(model).classify_rows(row, {&found, 1});
    };
  };
  const Model linear{.features = {{"a"}, {"b"}},
                     .labels = {"x", "y"},
                     .form = Polynomial{{0, 1}, {{{0, 1}, {0, 2}}, {{0, 3}, {0, 4}}}}};
  EXPECT_THAT(classifying(scratch.write("linear.onnx", to_onnx(linear)), {1, NAN}),
              throws("b is missing"));
  ASSERT_EQ(run_offramp({"compile", tree, "-o", scratch / "bundle"}).status, 0);
  EXPECT_THAT(classifying(scratch / "bundle", {60, 65536}), throws("from 0 to 65535"));
}

// Installs, moves the tree, and then uses both the program and the library from there.
TEST_F(Library, WorksFromAnInstalledTreeThatWasMoved) {
  const auto run = [](const std::vector<std::string>& command) {
    const Outcome outcome = run_program(command);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return outcome.out;
  };
  run({"cmake", "--install", build_path("."), "--prefix", scratch / "first"});
  const Path prefix = scratch / "moved here";
  rename(scratch / "first", prefix);
  EXPECT_EQ(run({prefix / "bin/offramp", "classify", tree, capture}), "dns\nchat\nvideo\nchat\n");
  EXPECT_THAT(run({prefix / "bin/offramp", "devices"}), HasSubstr("tofino"));

  run({"cmake", "-S", source_path("examples/library"), "-B", scratch / "example", "-G", "Ninja",
       "-DCMAKE_PREFIX_PATH=" + prefix.string()});
  run({"cmake", "--build", scratch / "example"});
  EXPECT_EQ(run({scratch / "example/count_classes", tree, capture}), "dns 1\nchat 2\nvideo 1\n");
}

}  // namespace
}  // namespace offramp
