#include "report/train/summary.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace offramp {
namespace {

using Json = nlohmann::ordered_json;

// A larger matrix wraps on any terminal.
constexpr size_t kMostClassesShown = 40;
constexpr size_t kMostFieldsShown = 18;

std::string counted(double count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", with_commas(static_cast<uint64_t>(count)), count == 1 ? one : many);
}

std::string confusion_text(const Confusion& confusion, size_t answers) {
  if (confusion.labels.size() > kMostClassesShown) {
    return "The confusion matrix is too wide to print; --json and --report have it.\n";
  }
  Cells cells = {{"", "True class"}};
  for (size_t i = 0; i < answers; ++i) cells[0].push_back(std::to_string(i + 1));
  for (size_t i = 0; i < confusion.labels.size(); ++i) {
    auto& row = cells.emplace_back(std::vector{std::to_string(i + 1), confusion.labels[i]});
    for (const uint64_t count : std::span(confusion.counts[i]).first(answers)) {
      row.push_back(count == 0 ? "." : std::to_string(count));
    }
  }
  return "Confusion matrix, with a column for each answer:\n" + text_table(cells);
}

Json classes_json(const Confusion& confusion) {
  Json classes = Json::array();
  for (size_t i = 0; i < confusion.labels.size(); ++i) {
    const ClassScore score = class_score(confusion, i);
    classes.push_back({{"label", confusion.labels[i]},
                       {"precision", score.precision},
                       {"recall", score.recall},
                       {"f1", score.f1},
                       {"rows", score.rows}});
  }
  return classes;
}

std::string describe_fields(const Model& model) {
  const std::vector<std::string> names = feature_names(model);
  if (names.size() > kMostFieldsShown)
    return fmt::format("{} ({} to {})", names.size(), names.front(), names.back());
  return fmt::format("{}", fmt::join(names, ","));
}

Json footprint_json(const Footprint& footprint) {
  return {{"stages", footprint.stages},
          {"entries", footprint.entries},
          {"tcam_blocks", footprint.tcam_blocks},
          {"sram_blocks", footprint.sram_blocks}};
}

Json search_json(const Search& search) {
  Json json = {{"device", search.device.name}, {"tried", search.tried}};
  json.update(footprint_json(search.footprint));
  for (const Trial& trial : search.worth_having) {
    Json candidate = {{"description", describe(trial.recipe)},
                      {"fields", trial.columns.size()},
                      {"validation_accuracy", trial.accuracy}};
    candidate.update(footprint_json(trial.footprint));
    json["candidates"].push_back(candidate);
  }
  return json;
}

}  // namespace

std::string describe_data(const Dataset& data) {
  const std::string classes =
      data.labels.size() > 1 ? fmt::format(" of {} classes", data.labels.size()) : "";
  return fmt::format("{} ({} distinct){} in {}", counted(total(all_weights(data)), "row", "rows"),
                     with_commas(data.size()), classes, counted(data.files, "file", "files"));
}

std::string describe_exam(const Course& course) {
  const std::string rows = counted(total(course.examined()), "row", "rows");
  if (course.other) return rows + " of test data";
  const HeldOut& held_out = course.data.held_out;
  const std::string files = counted(held_out.files.size(), "whole file", "whole files");
  if (held_out.classes_by_time.empty()) return fmt::format("{} kept back: {}", rows, files);
  if (held_out.files.empty()) return rows + " kept back: the last of each class";
  return fmt::format("{} kept back: {}, and the last of {} with only one file", rows, files,
                     counted(held_out.classes_by_time.size(), "class", "classes"));
}

Cells score_cells(const Confusion& confusion) {
  Cells cells = {{"Class", "Precision", "Recall", "F1", "Rows"}};
  for (size_t i = 0; i < confusion.labels.size(); ++i) {
    const ClassScore score = class_score(confusion, i);
    cells.push_back({confusion.labels[i], fmt::format("{:.3f}", score.precision),
                     fmt::format("{:.3f}", score.recall), fmt::format("{:.3f}", score.f1),
                     with_commas(score.rows)});
  }
  return cells;
}

Cells trial_cells(std::span<const Trial> trials) {
  Cells cells = {
      {"Model", "Fields", "Accuracy", "Stages", "Entries", "TCAM blocks", "SRAM blocks"}};
  for (const auto& [recipe, columns, score, footprint] : trials) {
    cells.push_back({describe(recipe), with_commas(columns.size()), fmt::format("{:.4f}", score),
                     with_commas(footprint.stages), with_commas(footprint.entries),
                     with_commas(footprint.tcam_blocks), with_commas(footprint.sram_blocks)});
  }
  return cells;
}

std::string training_text(const Result& result) {
  const auto& [course, training, search] = result;
  const Confusion& confusion = training.confusion;
  std::string text;
  if (!confusion.labels.empty()) {
    text = fmt::format("{}\n{}\n", confusion_text(confusion, training.model.labels.size()),
                       text_table(score_cells(confusion)));
  }
  if (search) {
    text += fmt::format(
        "Of {} models tried, these fit {} and are worth having. Accuracy is on validation "
        "data:\n{}\n",
        search->tried, search->device.name, text_table(trial_cells(search->worth_having)));
  }
  text += fmt::format("Data      {}\nModel     {}\nFields    {}\n", describe_data(course.data),
                      describe(training.recipe), describe_fields(training.model));
  if (search) {
    text += fmt::format(
        "Takes     {} and {} on {}\n", counted(search->footprint.stages, "stage", "stages"),
        counted(search->footprint.entries, "entry", "entries"), search->device.name);
  }
  if (confusion.labels.empty()) return text;
  return text + fmt::format("Scored on {}\nAccuracy  {:.4f}\nMacro F1  {:.4f}\n",
                            describe_exam(course), accuracy(confusion), macro_f1(confusion));
}

std::string training_json(const Result& result) {
  const auto& [course, training, search] = result;
  const Confusion& confusion = training.confusion;
  Json json = {{"model", kKindNames[static_cast<size_t>(training.recipe.kind)]},
               {"description", describe(training.recipe)},
               {"fields", feature_names(training.model)},
               {"rows", static_cast<uint64_t>(total(all_weights(course.data)))},
               {"distinct_rows", course.data.size()}};
  if (confusion.labels.empty()) return json_text(json);

  json["accuracy"] = accuracy(confusion);
  json["macro_f1"] = macro_f1(confusion);
  json["test_rows"] = row_count(confusion);
  if (!course.other) {
    json["held_out"] = {{"files", course.data.held_out.files},
                        {"classes_by_time", course.data.held_out.classes_by_time}};
  }
  if (search) json["fit"] = search_json(*search);
  json["classes"] = classes_json(confusion);
  json["confusion"] = confusion.counts;
  return json_text(json);
}

}  // namespace offramp
