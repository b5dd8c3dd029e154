// Fresh models from the training libraries, against those libraries and ONNX Runtime.

#include <algorithm>
#include <cstdlib>
#include <map>

#include "formats/agreement.h"
#include "support/progress.h"

namespace offramp {
namespace {

namespace fs = std::filesystem;

struct Example {
  std::vector<double> row;
  std::string answer;
};

// Where a feature is text, the libraries were given "p6" for 6.
std::vector<Example> examples_in(const Path& folder, const Model& model) {
  std::vector<Example> examples;
  for (const std::string& line : lines_of(read_file(folder / "rows.csv"))) {
    const std::vector<std::string> cells = cells_of(line, model.features.size() + 1);
    Example& example = examples.emplace_back(Example{.answer = cells.back()});
    for (const Feature& feature : model.features) {
      double& value = example.row.emplace_back(std::stod(cells[example.row.size()]));
      if (feature.categories.empty()) continue;
      const auto text = std::ranges::find(feature.categories, fmt::format("p{}", value));
      value = text == feature.categories.end() ? -1 : text - feature.categories.begin();
    }
  }
  return examples;
}

void expect_answers(const Model& model, const std::vector<Example>& examples) {
  EXPECT_GT(examples.size(), 100);
  std::vector<std::string> wrong;
  for (const auto& [row, answer] : examples) {
    if (label_of(model, row) == answer) continue;
    wrong.push_back(fmt::format("{} is {}", fmt::join(row, ","), answer));
  }
  EXPECT_EQ(wrong.size(), 0) << wrong.front();
}

// Writes the model and its rows, as floats, for ONNX Runtime. Returns the model's own answers.
std::vector<std::string> write_for_runtime(const Model& model, std::vector<Example> examples,
                                           const Path& folder) {
  std::string rows;
  std::vector<std::string> answers;
  for (Example& example : examples) {
    for (double& value : example.row) value = static_cast<float>(value);
    rows += fmt::format("{}\n", fmt::join(example.row, ","));
    answers.push_back(label_of(model, example.row));
  }
  write_file(folder / "written.csv", rows);
  write_file(folder / "written.onnx", to_onnx(model));
  return answers;
}

// These have no exact tables. Every other model must come out in a form that has.
bool is_for_engine_only(const std::string& name) {
  return testing::Value(
      name,
      testing::MatchesRegex("(pca_forest|pca_bayes|qda|knn|svc_rbf|svc_poly|svc_sigmoid|nu_svc|one_"
                            "class|network_relu|"
                            "network_tanh|network_logistic|one_hot_logistic|lightgbm_linear).*"));
}

TEST(Libraries, AgreeWithTheirModelsAsReadAndAsWritten) {
  const char* python = std::getenv("OFFRAMP_PYTHON");
  if (python == nullptr) GTEST_SKIP() << "OFFRAMP_PYTHON is not set";
  const Scratch scratch;
  const auto script = [&](const std::string& command) {
    return run_program({"env", "OMP_NUM_THREADS=1", python,
                        source_path("tests/formats/libraries.py"), command, scratch.path()});
  };
  const Outcome made = script("make");
  ASSERT_EQ(made.status, 0) << made.err;

  static std::string notices;
  set_listener({.notice = [](std::string_view message) { notices += message; }});
  std::map<Path, std::vector<std::string>> written;
  for (const Path& folder : fs::directory_iterator(scratch.path())) {
    for (const Path& path : std::vector<Path>(fs::directory_iterator(folder), {})) {
      if (path.stem() != "model") continue;
      SCOPED_TRACE(folder.filename() / path.filename());
      if (exists(folder / "refusal.txt")) {
        EXPECT_THAT([&] { read_model(path); }, fails_with(read_file(folder / "refusal.txt")));
        continue;
      }
      Model model;
      notices.clear();
      EXPECT_NO_THROW(model = read_model(path));
      if (model.labels.empty()) continue;
      if (exists(folder / "notice.txt")) {
        EXPECT_THAT(notices, testing::HasSubstr(read_file(folder / "notice.txt")));
        continue;
      }
      EXPECT_THAT(notices, testing::Not(testing::HasSubstr("skl2onnx")));
      const std::vector<Example> examples = examples_in(folder, model);
      expect_answers(model, examples);
      EXPECT_NE(is_storable(model), is_for_engine_only(folder.filename()));
      if (!is_storable(model)) continue;
      expect_round_trip(model);
      written[folder] = write_for_runtime(model, examples, folder);
    }
  }

  set_listener({});
  EXPECT_GT(written.size(), 100);
  const Outcome ran = script("run");
  ASSERT_EQ(ran.status, 0) << ran.err;
  for (const auto& [folder, answers] : written) {
    EXPECT_TRUE(lines_of(read_file(folder / "runtime.txt")) == answers) << folder.filename();
  }
}

}  // namespace
}  // namespace offramp
