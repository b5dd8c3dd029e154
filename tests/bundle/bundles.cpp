#include "bundle/bundles.h"

#include "formats/model_file.h"

namespace offramp {

Path Bundles::write_model(const std::string& name, double cut, size_t trees,
                          const Words& labels) const {
  const Tree tree{{{0, 1, 2}, {0}, {1, 3, 4}, {1}, {2}}, 0, 2, {0.75, 0.25, 1, 0, 0, 1}};
  const double last = cut_of_float(static_cast<float>(cut));
  const Forest forest{{{0, {last}}, {1, {last}}}, std::vector<Tree>(trees, tree), {0, 0}};
  return scratch_.write(name, to_onnx({{{"ip.ttl"}, {"tcp.dstport"}}, labels, {}, forest}));
}

Outcome Bundles::compile(const Path& model, const std::string& bundle, const Words& flags) const {
  Words words = {"compile", model, "-o", scratch_ / bundle};
  words.insert(words.end(), flags.begin(), flags.end());
  return run_offramp(words);
}

nlohmann::json Bundles::compiled(const Path& model, const std::string& bundle, Words flags) const {
  flags.emplace_back("--json");
  const Outcome outcome = compile(model, bundle, flags);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(outcome.out);
}

Outcome Bundles::verify(const std::string& bundle) const {
  return run_offramp({"verify", scratch_ / bundle});
}

void Bundles::edit(const Path& file, std::string_view from, std::string_view to) const {
  std::string text = read_file(scratch_ / file);
  scratch_.write(file, text.replace(text.find(from), from.size(), to));
}

Path shared_model(const std::string& name) {
  for (const char* file : {"model.onnx", "model.json"}) {
    if (const Path path = shared_path("models") / name / file; exists(path)) return path;
  }
  return shared_path("models") / name / "model.txt";
}

}  // namespace offramp
