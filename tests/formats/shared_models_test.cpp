// The models of the IoT captures, against the answers of the libraries that trained them.

#include <algorithm>
#include <set>

#include "formats/agreement.h"

namespace offramp {
namespace {

using Cells = std::vector<std::vector<std::string>>;

Cells cells_in(const Path& path) {
  Cells cells;
  for (const std::string& line : lines_of(read_file(path))) cells.push_back(cells_of(line));
  return cells;
}

// Where each feature is in the header. An exporter may have turned its dots into underscores.
std::vector<size_t> columns_of(const Model& model, const std::vector<std::string>& header) {
  std::vector<size_t> columns;
  for (std::string name : feature_names(model)) {
    std::ranges::replace(name, '_', '.');
    columns.push_back(std::ranges::find(header, name) - header.begin());
  }
  return columns;
}

// The lines on which the model gives neither its library's answer nor ONNX Runtime's.
std::set<size_t> wrong_lines(const Model& model, const Cells& rows, const Cells& expected) {
  const std::vector<size_t> columns = columns_of(model, rows[0]);
  std::set<size_t> lines;
  std::vector<double> row(columns.size());
  for (size_t i = 1; i < rows.size(); ++i) {
    for (size_t j = 0; j < row.size(); ++j) row[j] = std::stod(rows[i].at(columns[j]));
    const std::string& label = label_of(model, row);
    if (label != expected[i].front() && label != expected[i].back()) lines.insert(i + 1);
  }
  return lines;
}

TEST(SharedModels, GiveTheirExpectedAnswersAndSurviveOnnx) {
  SKIP_WITHOUT_SHARED();
  const Cells rows = cells_in(shared_path("models/iot_rows.csv"));
  size_t files = 0;
  for (const Path& path : std::filesystem::recursive_directory_iterator(shared_path("models"))) {
    if (path.stem() != "model") continue;
    SCOPED_TRACE(path);
    ++files;
    const Model model = read_model(path);
    const std::string name = path.parent_path().filename();
    // On these lines the margin is under 4e-6, and either class is right.
    const auto ties = name == "svc_linear_ovo" ? std::set<size_t>{4548, 4619} : std::set<size_t>{};
    EXPECT_THAT(wrong_lines(model, rows, cells_in(path.parent_path() / "expected.csv")),
                testing::IsSubsetOf(ties));
    if (name != "knn_3" && name != "mlp_16x8") expect_round_trip(model);
  }
  EXPECT_GT(files, 30);
}

TEST(SharedModels, KMeansComesOutLinear) {
  SKIP_WITHOUT_SHARED();
  const Model model = read_model(shared_path("models/kmeans_5/model.onnx"));
  for (const std::vector<Term>& terms : std::get<Polynomial>(model.form).terms) {
    EXPECT_THAT(terms, testing::Each(testing::Field(&Term::square, 0)));
  }
}

TEST(SharedModels, SayWhatTheirScoresMean) {
  SKIP_WITHOUT_SHARED();
  const auto scale_of = [](const Path& file) {
    return read_model(shared_path("models" / file)).scale;
  };
  EXPECT_EQ(scale_of("rf_10xd8/model.onnx"), Scale::kProbability);
  EXPECT_EQ(scale_of("gaussian_nb/model.onnx"), Scale::kLogOdds);
  EXPECT_EQ(scale_of("xgb_binary/model.ubj"), Scale::kLogOdds);
  EXPECT_EQ(scale_of("linear_svc/model.onnx"), Scale::kOther);
}

}  // namespace
}  // namespace offramp
