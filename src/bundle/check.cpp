#include "bundle/check.h"

#include <algorithm>

#include "bundle/bundle.h"
#include "bundle/digests.h"
#include "bundle/targets.h"
#include "formats/model_file.h"
#include "model/unsure.h"
#include "packet/fields.h"
#include "pipeline/size.h"
#include "support/error.h"
#include "target/p4/commands.h"
#include "target/p4/runtime_json.h"

namespace offramp {
namespace {

struct EntryFile {
  std::string_view name;
  void (*read)(std::string_view text, LoadedTables& tables);
};

constexpr EntryFile kEntryFiles[] = {{kCommandsFile, read_commands},
                                     {kRuntimeFile, read_runtime_json}};

// A model that was swapped in may spell its features otherwise, or not name them.
Model read_bundle_model(const Path& folder, const Pipeline& pipeline) {
  Model model = read_model(folder / kModelFile);
  for (size_t i = 0; i < model.features.size(); ++i) {
    std::string& name = model.features[i].name;
    if (name.empty() && model.features.size() != pipeline.inputs.size()) {
      throw Error("{}: has {} unnamed inputs, and the bundle has {}", folder / kModelFile,
                  model.features.size(), pipeline.inputs.size());
    }
    if (name.empty()) name = pipeline.inputs[i];
    const Field* field = find_field(name);
    if (field != nullptr && std::ranges::count(pipeline.inputs, name) == 0) name = field->name;
  }
  return pipeline.unsure ? with_unsure(std::move(model), pipeline.min_confidence) : model;
}

Pipeline load(const Path& path, const EntryFile& file, const Pipeline& program,
              Architecture architecture) {
  const std::string text = read_file(path);
  LoadedTables tables(program, architecture);
  try {
    file.read(text, tables);
  } catch (const Error& error) {
    throw Refusal("a switch would not load it: {}", error.what());
  }
  return std::move(tables).pipeline();
}

}  // namespace

BundleVerdict verify_bundle(const Path& folder) {
  const auto [target, pipeline] = read_bundle(folder);
  const Model model = read_bundle_model(folder, pipeline);
  BundleVerdict result{
      verify(model, pipeline), {std::string(kPipelineFile)}, size_of(pipeline).entries};
  const auto architecture = find_target(target).architecture;
  if (!result.verdict.proven || !architecture) return result;

  for (const EntryFile& file : kEntryFiles) {
    Verdict verdict = result.verdict;
    try {
      const Pipeline loaded = load(folder / file.name, file, pipeline, *architecture);
      if (loaded != pipeline) verdict = verify(model, loaded);
    } catch (const Refusal& refusal) {
      verdict = {.reason = refusal.what()};
    }
    if (!verdict.proven) return {verdict, {std::string(file.name)}, result.entries};
    result.verdict.bound = std::max(result.verdict.bound, verdict.bound);
    result.files.emplace_back(file.name);
  }
  if (const std::optional<std::string> file = first_changed_file(folder)) {
    return {{.reason = "it has changed since the bundle was compiled"}, {*file}, result.entries};
  }
  return result;
}

}  // namespace offramp
