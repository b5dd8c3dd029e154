#include "scan/corpus/corpus.h"

#include <algorithm>

#include "cli/command.h"
#include "cli/terminal.h"
#include "report/corpus/summary.h"
#include "scan/ir/cache.h"
#include "support/error.h"
#include "support/suggest.h"

namespace offramp {
namespace {

struct Options {
  std::string step;
  std::vector<Path> manifests;
  std::vector<Path> additions;
  Path work;
  std::optional<size_t> variants;
  bool drop_duplicates = false;
  Path output;
  std::vector<std::string> hold_out;
  bool cross_validate = false;
  bool paper = false;
  bool no_run = false;
  bool mistakes = false;
  bool json = false;
};

// The shipped model learns from each function as it is.
constexpr size_t kUsualVariants = 1;

TrainingPlan plan_of(const Options& options) {
  const size_t variants = options.variants.value_or(options.paper ? kAllVariants : kUsualVariants);
  if (variants < 1 || variants > kAllVariants)
    throw Error("--variants takes 1 to {}", kAllVariants);
  return {variants, options.drop_duplicates};
}

std::vector<Package> packages_of(const Options& options) {
  std::vector<Path> manifests = options.manifests;
  if (manifests.empty()) manifests.push_back(program_folder() / "data/scan/manifest.json");
  manifests.insert(manifests.end(), options.additions.begin(), options.additions.end());
  std::vector<Package> packages = read_manifests(manifests);
  if (options.hold_out.empty() && !options.cross_validate) return packages;

  std::vector<std::string> names;
  std::ranges::transform(packages, std::back_inserter(names), &Package::name);
  for (const std::string& name : options.hold_out) {
    if (std::ranges::count(names, name) == 0)
      throw Error("the manifest has no package {}{}", name, did_you_mean(name, names));
  }
  // Those that the manifest holds out stay unseen while others are used for tuning.
  std::erase_if(packages, [&](const Package& package) {
    return package.held_out && std::ranges::count(options.hold_out, package.name) == 0;
  });
  for (Package& package : packages)
    package.held_out = std::ranges::count(options.hold_out, package.name) > 0;
  return packages;
}

void print_evaluation(const Packages& all, const TrainingPlan& plan, const Options& options) {
  Packages training;
  Packages held_out;
  for (const CompiledPackage* one : all)
    (one->package.held_out ? held_out : training).push_back(one);
  if (options.paper) {
    const Experiment experiment = run_paper_experiment(training, plan);
    if (!options.output.empty()) write_file(options.output, experiment.table);
    return print(experiment_summary(experiment, options.json));
  }
  if (options.cross_validate) {
    return print(evaluation_summary(cross_validate(all, plan, !options.no_run), options.mistakes,
                                    options.json));
  }
  if (training.empty() || held_out.empty())
    throw Error("hold out some packages but not all, with --hold-out NAME");
  print(evaluation_summary(evaluate(training, held_out, plan, !options.no_run), options.mistakes,
                           options.json));
}

Status run(const Options& options) {
  const std::vector<std::string> steps = {"build", "train", "evaluate"};
  if (std::ranges::count(steps, options.step) == 0) {
    throw Error("corpus takes build, train or evaluate, not {}{}", options.step,
                did_you_mean(options.step, steps));
  }
  if (options.step == "train" && options.output.empty())
    throw Error("corpus train needs -o DIR for the model");
  const TrainingPlan plan = plan_of(options);
  const Corpus corpus = load_corpus(
      packages_of(options), options.work.empty() ? cache_folder() / "corpus" : options.work);
  Packages all;
  for (const CompiledPackage& package : corpus) all.push_back(&package);

  if (options.step == "evaluate") {
    print_evaluation(all, plan, options);
    return Status::kDone;
  }
  if (options.step == "train") write_scan_model(train_scan_model(all, plan).model, options.output);
  print(corpus_summary(all, training_samples(all, plan), options.json));
  print_next_step(options.step == "train"
                      ? fmt::format("offramp scan PATH --model {}", options.output)
                      : "offramp corpus train -o DIR");
  return Status::kDone;
}

Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.positional("STEP", options->step,
                   "build: fetch, compile and expand; train: write a model; evaluate: measure");
  flags.option("--add", "FILE", options->additions,
               "A manifest of your own code or classes, beside the shipped one");
  flags.option("--manifest", "FILE", options->manifests, "A manifest in place of the shipped one");
  flags.option("--work", "DIR", options->work,
               "Where the sources are kept (default: in the cache)");
  flags.option("--variants", "N", options->variants,
               "How many forms of each function to use, up to 306");
  flags.flag("--drop-duplicates", options->drop_duplicates,
             "Keep one of the variants that have the same embedding");
  flags.option("-o,--output", "PATH", options->output,
               "The model's folder; with --paper, a table of the variants");
  flags.option("--hold-out", "NAME", options->hold_out,
               "Measure on this package, in place of the manifest's choice");
  flags.flag("--cross-validate", options->cross_validate,
             "Measure on each fifth of the training packages in turn, for tuning");
  flags.flag("--paper", options->paper,
             "Measure by the paper's protocol: a random split of variants");
  flags.flag("--no-run", options->no_run, "Measure without testing or proving the findings");
  flags.flag("--mistakes", options->mistakes, "List each function that the scanner got wrong");
  flags.flag("--json", options->json, "Print the summary as JSON");
  return [options] { return run(*options); };
}

const Command kCorpus("corpus", declare);

}  // namespace
}  // namespace offramp
