#include <algorithm>
#include <cstdio>

#include "classify/split.h"
#include "classify/stream.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "dataset/inputs.h"
#include "dataset/load.h"
#include "report/classify/lines.h"
#include "report/classify/summary.h"
#include "support/error.h"

namespace offramp {
namespace {

struct Options {
  Path model;
  std::vector<Path> inputs;
  std::string fields;
  bool explain = false;
  Path split;
  Path fallback;
  std::optional<Share> min_confidence;
  std::string host_classes;
  Selection truth;
  bool summary = false;
  bool json = false;
};

constexpr double kUsualConfidence = 0.9;

// Text is held back up to this size, so that damage in all but a large input prints no line.
constexpr size_t kHeldBack = size_t{4} << 20;

Hybrid load_models(const Options& options) {
  LoadOptions load{.fields = options.fields,
                   .with_model = options.explain || !options.fallback.empty()};
  if (options.min_confidence) load.min_confidence = options.min_confidence->value;
  if (options.fallback.empty()) {
    if (!options.host_classes.empty()) throw Error("--host-classes needs --fallback MODEL");
    return {load_classifier(options.model, load), {}, {}};
  }
  load.fields_may_differ = true;
  if (!load.min_confidence && options.host_classes.empty() && !is_directory(options.model)) {
    load.min_confidence = kUsualConfidence;
  }
  Classifier first = load_classifier(options.model, load);
  load.min_confidence.reset();
  return {std::move(first), load_classifier(options.fallback, load), options.host_classes};
}

// Names the row that a batch failed on.
Answers answer(const Hybrid& hybrid, const InputRows& rows, const Path& input) {
  try {
    return hybrid.classify(*rows.batch);
  } catch (const Error&) {
    RealBatch one(hybrid.features().size(), 1);
    for (size_t i = 0; i < row_count(*rows.batch); ++i) {
      one.set_rows(0);
      one.append(row_of(*rows.batch, i));
      try {
        hybrid.classify(one);
      } catch (const Error& error) {
        throw Error("{}: row {}: {}", input, rows.first + i + 1, error.what());
      }
    }
    throw;
  }
}

ClassifySummary classify_files(const Options& options, const Hybrid& hybrid,
                               std::span<const Path> files, ClassCaptures* captures) {
  ClassifySummary summary{hybrid.labels(), std::vector<uint64_t>(hybrid.labels().size())};
  const LabelLines label_lines(hybrid.labels());
  const bool live = std::ranges::any_of(files, is_live);
  std::string held;
  uint64_t sent = 0;

  stream_rows(files, hybrid.features(), captures != nullptr, [&](const InputRows& rows) {
    Answers answers = answer(hybrid, rows, files[rows.input]);
    std::string lines;
    if (!options.summary) {
      lines = options.explain ? explained_lines(hybrid, *rows.batch, answers)
                              : label_lines(answers.classes);
    }
    return [&, rows, answers = std::move(answers), lines = std::move(lines)] {
      if (options.summary || hybrid.fallback()) {
        for (const uint32_t found : answers.classes) ++summary.counts[found];
      }
      sent += answers.sent.size();
      if (captures != nullptr) captures->write(rows.packets, answers.classes);
      held += lines;
      if (!live && held.size() < kHeldBack) return;
      print(held);
      held.clear();
    };
  });
  print(held);
  if (hybrid.fallback()) summary.sent_to_host = sent;
  return summary;
}

ClassifySummary classify_and_split(const Options& options, const Hybrid& hybrid,
                                   std::span<const Path> files) {
  if (exists(options.split) && !(is_directory(options.split) && is_empty(options.split))) {
    throw Error("{}: is not an empty folder; remove it, or give --split another", options.split);
  }
  ClassifySummary summary;
  write_folder(options.split, [&](const Path& draft) {
    ClassCaptures captures(draft, hybrid.labels());
    summary = classify_files(options, hybrid, files, &captures);
    captures.finish();
  });
  return summary;
}

// The true classes come from the flags, or from folders that are named after the model's classes.
std::optional<Tradeoff> score(const Options& options, const Hybrid& hybrid, const Inputs& inputs) {
  const bool told = !options.truth.labels.empty() || !options.truth.label.empty();
  const auto names_class = [&](const Path& folder) {
    return std::ranges::count(hybrid.labels(), label_of(folder)) > 0;
  };
  const bool in_folders = std::ranges::any_of(inputs.class_folders, names_class) &&
                          std::ranges::none_of(inputs.files, [](const Input& file) {
                            return file.class_folder.empty();
                          });
  if (!told && !(in_folders && (options.summary || hybrid.fallback()))) return std::nullopt;

  if (std::ranges::any_of(options.inputs,
                          [](const Path& input) { return input == "-" || is_live(input); })) {
    throw Error("--label and --labels read the input twice; save it to a file first");
  }
  const Dataset data = read_test_data(options.inputs, options.truth, {hybrid.features()});
  std::optional<Tradeoff> tradeoff = measure_tradeoff(hybrid, data);
  if (tradeoff) return tradeoff;
  throw Error("none of the true classes, such as {}, is one of the model's, such as {}",
              data.labels.front(), hybrid.labels().front());
}

Status run(Options options) {
  options.summary |= options.json;
  if (options.summary && options.explain) {
    throw Error("--explain adds to each row's line, which --summary and --json leave out");
  }
  const Hybrid hybrid = load_models(options);
  const Inputs inputs = list_inputs(options.inputs);
  std::vector<Path> files;
  files.reserve(inputs.files.size());
  for (const Input& input : inputs.files) files.push_back(input.path);

  std::optional<Tradeoff> tradeoff = score(options, hybrid, inputs);
  ClassifySummary summary = options.split.empty() ? classify_files(options, hybrid, files, nullptr)
                                                  : classify_and_split(options, hybrid, files);
  summary.tradeoff = std::move(tradeoff);

  const std::string accuracy = accuracy_text(summary);
  if (options.json) {
    print(summary_json(summary));
  } else if (options.summary) {
    print(counts_text(summary) + (accuracy.empty() ? "" : "\n" + accuracy));
  } else {
    std::fputs(accuracy.c_str(), stderr);
  }
  return Status::kDone;
}

Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.positional("MODEL", options->model, "A model file, or a bundle, whose tables then run");
  flags.positional("INPUT", options->inputs, "Captures, folders of them, or CSV files; - is stdin");
  flags.option("--fields", "LIST", options->fields, "The model's inputs, if it does not name them");
  flags.flag("--explain", options->explain, "Give the rule behind each answer");
  flags.option("--split", "DIR", options->split,
               "Write a capture for each class into a new folder");
  flags.option("--fallback", "MODEL", options->fallback,
               "A larger model, which decides where the first is unsure");
  flags.option("--min-confidence", "P", options->min_confidence,
               "The model is unsure below this; with --fallback alone, 0.9");
  flags.option("--host-classes", "LIST", options->host_classes,
               "Classes that always go to the fallback");
  flags.option("--labels", "FILE", options->truth.labels,
               "True classes by MAC address or file name, to report accuracy");
  flags.option("--label", "COLUMN", options->truth.label, "The column of true classes");
  flags.flag("--summary", options->summary, "Print totals in place of a line for each row");
  flags.flag("--json", options->json, "Print those totals as JSON");
  return [options] { return run(*options); };
}

const Command kClassify("classify", declare);

}  // namespace
}  // namespace offramp
