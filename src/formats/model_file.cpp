#include "formats/model_file.h"

#include <array>
#include <new>

#include "formats/json.h"
#include "formats/lightgbm.h"
#include "formats/limits.h"
#include "formats/onnx/reader.h"
#include "formats/validate.h"
#include "formats/xgboost.h"

namespace offramp {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kPickle =
    "it is a Python pickle, which only Python can read. Export the model as ONNX:\n"
    "  from skl2onnx import to_onnx\n"
    "  open(\"model.onnx\", \"wb\").write(to_onnx(model, X[:1].astype(\"float32\"))"
    ".SerializeToString())\n"
    "For XGBoost use model.save_model(\"model.json\"), and for LightGBM "
    "model.booster_.save_model(\"model.txt\")";
constexpr std::string_view kOldXgboost =
    "it is in XGBoost's old binary format; load it there and call save_model(\"model.json\")";
constexpr std::string_view kDump =
    "it is a dump of trees, which lacks their intercepts and settings; use save_model() instead of "
    "dump_model()";
constexpr std::string_view kCapture = "it is a packet capture, not a model";

// Other things that users take for model files, by their first bytes.
constexpr auto kLookalikes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\x80", kPickle},
    {"ccopy_reg", kPickle},
    {"\x78\x5e", kPickle},  // joblib compresses with zlib, at these levels.
    {"\x78\x9c", kPickle},
    {"\x78\x01", kPickle},
    {"\x78\xda", kPickle},
    {"\x1f\x8b", "it is compressed with gzip; decompress it first"},
    {"PK\x03\x04", "it is a ZIP archive, as skops, PyTorch and Keras write; export it as ONNX"},
    {"\x89HDF", "it is an HDF5 file, as Keras writes; export it as ONNX"},
    {"CBM1", "it is in CatBoost's own format, which is not supported"},
    {"<", "it is XML, perhaps PMML; export it as ONNX"},
    {"binf", kOldXgboost},
    {"booster[", kDump},
    {"[", kDump},
    {"version https://git-lfs", "it is a Git LFS pointer; run `git lfs pull`"},
    {"\xd4\xc3\xb2\xa1", kCapture},
    {"\xa1\xb2\xc3\xd4", kCapture},
    {"\x0a\x0d\x0d\x0a", kCapture},
    {"\xff\xfe", "it is UTF-16 text; save it as UTF-8"},
    {"\xfe\xff", "it is UTF-16 text; save it as UTF-8"},
});

Model read_json_model(const Json& file) {
  if (file.find("learner")) return read_xgboost(file);
  // A model that XGBoost serialised with its training settings.
  if (file.get("Model").find("learner")) return read_xgboost(file.at("Model"));
  if (file.find("tree_info")) throw Error("{}", kDump);
  throw Error("it is JSON, but not an XGBoost model");
}

Model read_any(std::string_view content) {
  // ONNX starts with its field ir_version.
  if (content.starts_with('\x08')) return onnx::read(content);

  std::string_view text = content;
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (text.empty()) throw Error("it is empty");
  if (text.starts_with("tree\n") || text.starts_with("tree\r")) return read_lightgbm(text);
  if (text.starts_with('{')) {
    // In UBJSON the type of a key's length follows the brace.
    const bool binary = text.size() > 1 && "LlIiU#$"sv.find(text[1]) != text.npos;
    return read_json_model(binary ? parse_ubjson(text) : parse_json(text));
  }

  for (const auto& [start, advice] : kLookalikes) {
    if (content.starts_with(start)) throw Error("{}", advice);
  }
  if (content.substr(0, 256).find("gbtree") != content.npos) throw Error("{}", kOldXgboost);
  throw Error(
      "it is not a model; offramp reads ONNX, XGBoost's JSON and UBJSON, and LightGBM's text");
}

}  // namespace

Model parse_model(std::string_view content) {
  Model model = read_any(content);
  validate(model);
  return model;
}

Model read_model(const Path& path) {
  const std::string content = read_file(path, kMaxModelBytes);
  try {
    return parse_model(content);
  } catch (const Error& error) {
    throw Error("{}: {}", path, error.what());
  } catch (const std::bad_alloc&) {
    throw Error("{}: there is too little memory to read its {} MB", path, content.size() >> 20);
  }
}

}  // namespace offramp
