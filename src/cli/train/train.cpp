#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "cli/command.h"
#include "cli/terminal.h"
#include "dataset/collector.h"
#include "dataset/load.h"
#include "formats/model_file.h"
#include "report/train/page.h"
#include "report/train/summary.h"
#include "search/field_sets.h"
#include "support/error.h"
#include "support/progress.h"
#include "support/shell.h"

namespace offramp {
namespace {

constexpr size_t kMostTrees = 10000;
constexpr const char* kReportDevice = "tofino";  // Unless --fit names another.

struct Options {
  std::vector<Path> data;
  std::vector<Path> test;
  Path output;
  std::string model;
  std::optional<size_t> depth;
  std::optional<size_t> trees;
  std::optional<size_t> clusters;
  std::string fields;
  Path labels;
  std::string label;
  std::vector<std::string> ignore;
  std::string device;
  std::optional<Share> reserve;
  Path report;
  bool json = false;
};

void check_range(std::string_view flag, std::optional<size_t> value, size_t least, size_t most) {
  if (value && (*value < least || *value > most)) {
    throw Error("{} takes {} to {}, not {}", flag, least, most, *value);
  }
}

// Before the work, so that none is lost.
void check_output(const Path& output, const Options& options) {
  if (is_directory(output)) throw Error("{}: is a folder; name a file to write", output);
  for (const auto& inputs : {options.data, options.test, {options.labels}}) {
    std::error_code absent;
    if (std::ranges::any_of(inputs,
                            [&](const Path& input) { return equivalent(input, output, absent); })) {
      throw Error("{}: is one of the inputs; name another file to write", output);
    }
  }
}

void check(const Options& options) {
  check_range("--depth", options.depth, 1, TreeSize().depth);
  check_range("--trees", options.trees, 1, kMostTrees);
  check_range("--clusters", options.clusters, 2, Collector::kMostClasses);
  if (options.clusters && !options.model.empty() && options.model != "kmeans") {
    throw Error("--clusters is for --model kmeans, not {}", options.model);
  }
  if (options.clusters &&
      (!options.test.empty() || !options.device.empty() || !options.report.empty())) {
    throw Error("--clusters uses no labels, so it has no score for --test, --fit or --report");
  }
  if (options.reserve && options.device.empty()) throw Error("--reserve needs --fit DEVICE");
  if (options.report == options.output)
    throw Error("{}: is both the model and the report", options.output);
  check_output(options.output, options);
  check_output(options.report, options);
}

Kind kind_of(const Options& options) {
  const auto* const named = std::ranges::find(kKindNames, options.model);
  if (named != kKindNames.end()) return static_cast<Kind>(named - kKindNames.begin());
  if (options.clusters) return Kind::kKmeans;
  return options.trees > size_t{1} ? Kind::kForest : Kind::kTree;
}

Recipe recipe_of(const Options& options) {
  Recipe recipe = default_recipe(kind_of(options));
  recipe.clusters = options.clusters;
  const auto apply = [&](std::string_view flag, std::optional<size_t> given, bool applies,
                         size_t& value) {
    if (applies) value = given.value_or(value);
    if (given && *given != value)
      notice(fmt::format("{} has no effect on --model {}", flag, options.model));
  };
  apply("--depth", options.depth, has_trees(recipe.kind), recipe.size.depth);
  apply("--trees", options.trees, recipe.kind == Kind::kForest || recipe.kind == Kind::kBoost,
        recipe.trees);
  return recipe;
}

Course read_course(const Options& options) {
  const Selection selection{.fields = options.fields,
                            .labels = options.labels,
                            .label = options.label,
                            .ignore = fmt::format("{}", fmt::join(options.ignore, ",")),
                            .default_fields = options.device.empty() ? "iisy" : kSearchFields,
                            .unlabelled = options.clusters.has_value()};
  Course course{.data = read_training_data(options.data, selection)};
  if (!options.test.empty()) course.other = read_test_data(options.test, selection, course.data);
  return course;
}

Result train_as_told(const Options& options) {
  const Recipe recipe = recipe_of(options);
  Result result{.course = read_course(options)};
  result.training = train(result.course, recipe);
  return result;
}

Result train_to_fit(const Options& options) {
  Device device = load_device(options.device);
  if (options.reserve) device = after_reserving(device, options.reserve->value);
  Bounds bounds{.depth = options.depth, .trees = options.trees};
  if (!options.model.empty()) bounds.kind = kind_of(options);
  return search_for(read_course(options), device, bounds);
}

void write_report(const Options& options, const Result& result) {
  const Device device = result.search ? result.search->device : load_device(kReportDevice);
  write_file(options.report, training_page(options.output.filename(), result,
                                           study(result.course, result.training, device)));
}

// Each tree takes and frees the same large arrays. By default each would come fresh from the
// kernel, a page fault at a time. So the heap keeps what is freed, and starts with huge pages.
void spare_page_faults() {
  constexpr size_t kFirstBytes = 30 << 20;
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  void* const first = std::aligned_alloc(getpagesize(), kFirstBytes);
  madvise(first, kFirstBytes, MADV_HUGEPAGE);
  std::free(first);
}

Status run(const Options& options) {
  spare_page_faults();
  check(options);
  const Result result = options.device.empty() ? train_as_told(options) : train_to_fit(options);
  const std::string model = to_onnx(result.training.model);
  if (!options.report.empty()) write_report(options, result);
  write_file(options.output, model);

  print(options.json ? training_json(result) : training_text(result));
  std::string next = fmt::format("offramp compile {} -o bundle", shell_word(options.output));
  if (result.search) next += " --device " + shell_word(options.device);
  if (options.reserve) next += fmt::format(" --reserve {}", options.reserve->value);
  print_next_step(next);
  return Status::kDone;
}

Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.positional(
      "DATA", options->data,
      "A folder with a subfolder of captures for each class, captures with --labels, or a CSV");
  flags.option("-o,--output", "MODEL.onnx", options->output, "The model to write", true);
  flags.choice("--model", options->model, {kKindNames.begin(), kKindNames.end()},
               "What to learn (default: tree)");
  flags.option("--depth", "N", options->depth,
               "The trees' greatest depth (default: tree 11, forest 8, boost 5)");
  flags.option("--trees", "N", options->trees,
               "Trees in a forest, or rounds of boosting (default: 10)");
  flags.option("--clusters", "N", options->clusters, "Find N clusters by k-means, with no labels");
  flags.option("--fields", "LIST", options->fields,
               "Header fields (default: iisy), or a CSV's columns (default: all)");
  flags.option("--labels", "FILE", options->labels,
               "A list that gives a class to each MAC address, or to each folder or capture");
  flags.option("--label", "COLUMN", options->label,
               "The CSV's column of classes, by name or from 1");
  flags.option("--ignore", "COLUMNS", options->ignore,
               "Columns or fields to leave out, as id,7,10-12");
  flags.option("--test", "DATA", options->test,
               "Score on this, and not on a part of DATA; may be repeated");
  flags.option("--fit", "DEVICE", options->device,
               "Search for the most accurate model that fits a device or a profile");
  flags.option("--reserve", "SHARE", options->reserve,
               "With --fit, keep this share of the device for other work");
  flags.option("--report", "FILE.html", options->report, "Also write a page of scores and charts");
  flags.flag("--json", options->json, "Print the summary as JSON");
  return [options] { return run(*options); };
}

const Command kTrain("train", declare);

}  // namespace
}  // namespace offramp
