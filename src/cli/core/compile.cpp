#include <fmt/format.h>

#include <map>
#include <memory>

#include "bundle/bundle.h"
#include "bundle/targets.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "dataset/load.h"
#include "dataset/rows.h"
#include "fit/advice.h"
#include "formats/model_file.h"
#include "model/unsure.h"
#include "report/compile/page.h"
#include "report/compile/summary.h"
#include "support/error.h"
#include "support/progress.h"
#include "support/shell.h"
#include "train/distil.h"

namespace offramp {
namespace {

const std::map<std::string, Mapping> kMappings = {{"per-feature", Mapping::kPerFeature},
                                                  {"per-class-feature", Mapping::kPerClassFeature},
                                                  {"per-class", Mapping::kPerClass}};
const std::map<std::string, Match> kMatches = {{"range", Match::kRange},
                                               {"ternary", Match::kTernary},
                                               {"lpm", Match::kLpm},
                                               {"exact", Match::kExact}};

struct Options {
  Path model;
  Path output;
  std::string fields;
  std::string target;
  std::string device;
  std::string mapping;
  std::string match;
  Path like;
  Path report;
  std::vector<Path> data;
  std::optional<Share> max_disagreement;
  std::optional<Share> min_confidence;
  std::optional<Share> reserve;
  size_t max_entries = MapOptions().max_entries;
  size_t passes = 1;
  bool no_updates = false;
  bool json = false;
};

// The target and its device: from the flags, from the bundle to resemble, or bmv2.
void choose_target(const Options& options, const std::optional<Bundle>& like, Compilation& job) {
  if (!options.device.empty()) job.device = load_device(options.device);
  for (const std::string& named : {options.target, job.device.target, like ? like->target : ""}) {
    if (job.target.empty()) job.target = named;
    if (!named.empty() && named != job.target) {
      throw Error("--target, --device and --like name both {} and {}; keep to one", job.target,
                  named);
    }
  }
  if (job.target.empty()) job.target = "bmv2";
  if (find_target(job.target).has_profile && options.device.empty())
    job.device = load_device(job.target);
  if (options.reserve) job.device = after_reserving(job.device, options.reserve->value);
}

FitOptions fit_options(const Options& options, const std::string& target) {
  FitOptions fit{.passes = options.passes, .updates = !options.no_updates};
  fit.map.max_entries = options.max_entries;
  if (!options.mapping.empty()) fit.map.mapping = kMappings.at(options.mapping);
  if (!options.match.empty()) fit.map.match = kMatches.at(options.match);
  if (target == "xdp") {
    if (options.passes > 1) throw Error("XDP has no passes; leave --passes out");
    // The kernel's arrays are cheap, and each look-up costs time.
    fit.map.style = {.widest_code = 16384, .digit_bits = 8};
  }
  return fit;
}

// The model itself if tables can be exact, or else trees that imitate it, if the user allows.
Model model_for_tables(const Options& options, const MapOptions& map, Compilation& job) {
  Model model = read_model(options.model);
  name_features(model.features, options.fields, options.model);
  if (options.max_disagreement.has_value() == options.data.empty()) {
    throw Error("--max-disagreement and --data go together: the data is what it is measured on");
  }
  if (!options.max_disagreement) return model;
  if (!why_no_exact_tables(model, map)) {
    notice("this model has exact tables, so --max-disagreement is not needed");
    return model;
  }
  Distilled distilled =
      distil(model, read_rows(options.data, model.features), options.max_disagreement->value);
  job.imitation = {distilled.trees, distilled.leaves, distilled.disagreement,
                   distilled.rows_measured};
  return std::move(distilled.model);
}

Fit fit_into(const Model& model, const Bundle& like, const Options& options, const Device& device,
             const FitOptions& settings) {
  if (!options.mapping.empty() || options.passes > 1 || options.no_updates) {
    notice("--like keeps the program as it is, whatever --mapping, --passes and --no-updates say");
  }
  try {
    return fit_like(model, like.pipeline, device, settings);
  } catch (const Refusal& refusal) {
    throw Refusal("{} does not fit the program of {}: {}. Compile it without --like", options.model,
                  options.like, refusal.what());
  }
}

Status run(const Options& options) {
  check_output_folder(options.output);
  std::optional<Bundle> like;
  if (!options.like.empty()) like = read_bundle(options.like);
  Compilation job{.bundle = options.output};
  choose_target(options, like, job);
  const FitOptions settings = fit_options(options, job.target);

  const Model stored = model_for_tables(options, settings.map, job);
  const double confidence = options.min_confidence ? options.min_confidence->value
                            : like                 ? like->pipeline.min_confidence
                                                   : 0;
  const Model model = confidence != 0 ? with_unsure(stored, confidence) : stored;
  job.fit = like ? fit_into(model, *like, options, job.device, settings)
                 : fit(model, job.device, settings);
  job.fit.pipeline.min_confidence = confidence;
  job.fit.pipeline.unsure =
      confidence != 0 ? std::optional<uint32_t>(model.labels.size() - 1) : std::nullopt;

  if (!job.fit.placement.fits()) {
    job.advice =
        what_would_fit(model, job.device, settings, [](const Device& on, const Pipeline& tried) {
          return can_run(find_target(on.target), tried);
        });
    if (options.json) print(compile_json(job));
    throw Refusal("{}", shortfall_text(job));
  }
  const std::string summary = options.json ? compile_json(job) : compile_text(job);
  const std::string page =
      options.report.empty() ? "" : compile_page(job, verify(model, job.fit.pipeline));
  write_bundle(options.output, {job.target, std::move(job.fit.pipeline)}, to_onnx(stored));
  if (!page.empty()) write_file(options.report, page);
  print(summary);
  print_next_step(fmt::format("offramp verify {}", shell_word(options.output)));
  return Status::kDone;
}

Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.positional("MODEL", options->model, "ONNX, XGBoost JSON or UBJSON, or LightGBM text");
  flags.option("-o,--output", "DIR", options->output, "The bundle to write", true);
  flags.option("--fields", "LIST", options->fields,
               "The model's inputs in order, if its file does not name them");
  flags.choice("--target", options->target, target_names(), "What to write for (default: bmv2)");
  flags.choice("--mapping", options->mapping, {"per-feature", "per-class-feature", "per-class"},
               "How scores become tables (default: per-feature, the smallest)");
  flags.choice("--match", options->match, {"range", "ternary", "lpm", "exact"},
               "How features are looked up (default: what suits the target)");
  flags.option("--like", "DIR", options->like,
               "Keep this bundle's program, so that only entries change");
  flags.option("--device", "NAME|FILE", options->device,
               "A device profile to fit; see `offramp devices`");
  flags.option("--reserve", "SHARE", options->reserve,
               "Keep this share of the device for other work");
  flags.option("--passes", "N", options->passes, "Let packets recirculate, for up to N passes");
  flags.flag("--no-updates", options->no_updates, "Give up the room for hitless updates");
  flags.option("--max-entries", "N", options->max_entries, "Stop past this many entries");
  flags.option("--min-confidence", "P", options->min_confidence,
               "Below it, the class is `unsure`, for the host to decide");
  flags.option("--max-disagreement", "P", options->max_disagreement,
               "Let trees imitate a model that has no exact tables");
  flags.option("--data", "PATH", options->data,
               "Captures, a folder of them, or a CSV to imitate it on");
  flags.option("--report", "FILE", options->report, "Also write a page that shows the pipeline");
  flags.flag("--json", options->json, "Print the summary as JSON");
  return [options] { return run(*options); };
}

const Command kCompile("compile", declare);

}  // namespace
}  // namespace offramp
