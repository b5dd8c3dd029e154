#include "formats/agreement.h"

namespace offramp {
namespace {

auto parsing(const std::string& content) {
  return [content] { parse_model(content); };
}

TEST(ModelFile, IsKnownByItsContent) {
  const Scratch scratch;
  const std::string text = read_file(source_path("fuzz/inputs/lightgbm/small.txt"));
  EXPECT_EQ(read_model(scratch.write("model.onnx", text)).features.size(), 2);
}

TEST(ModelFile, IsNamedInItsErrors) {
  const Scratch scratch;
  EXPECT_THAT([&] { read_model(scratch.write("rows.csv", "a,b\n1,2\n")); },
              fails_with("rows.csv: it is not a model"));
}

TEST(ModelFile, TellsHowToExportAPickle) {
  EXPECT_THAT(parsing("\x80\x04\x95"), fails_with("from skl2onnx import to_onnx\n"));
}

TEST(ModelFile, NamesOtherKinds) {
  EXPECT_THAT(parsing(""), fails_with("empty"));
  EXPECT_THAT(parsing("binf"), fails_with("old binary format"));
  EXPECT_THAT(parsing(R"([{"nodeid": 0}])"), fails_with("save_model()"));
  EXPECT_THAT(parsing(R"({"tree_info": []})"), fails_with("save_model()"));
  EXPECT_THAT(parsing(R"({"name": "x"})"), fails_with("not an XGBoost model"));
  EXPECT_THAT(parsing("\xd4\xc3\xb2\xa1"), fails_with("capture"));
}

TEST(ModelFile, RefusesDeepNesting) {
  const std::string brackets(1'000'000, '[');
  EXPECT_THAT(parsing(R"({"learner":)" + brackets), fails_with("levels of nesting"));
  EXPECT_THAT(parsing("{i\x01x" + brackets), fails_with("levels of nesting"));
}

TEST(ModelFile, RefusesAListThatOnlyClaimsToBeHuge) {
  EXPECT_THAT(parsing("{i\x01x[$Z#l\x7f\x7f\x7f\x7f"), fails_with("which is the limit"));
}

TEST(ModelFile, RefusesEveryFileCutInItsModel) {
  for (const Path file :
       {"xgboost/small.json", "lightgbm/small.txt", "onnx/format-1-forest.onnx"}) {
    const std::string whole = read_file(source_path("fuzz/inputs" / file));
    // What follows these marks is optional.
    const size_t end =
        std::min({whole.find("end of trees"), whole.find("classifier"), whole.size() - 1});
    for (size_t size = 0; size < end; ++size) {
      EXPECT_THROW(parse_model(whole.substr(0, size)), Error) << file << " at " << size;
    }
  }
}

}  // namespace
}  // namespace offramp
