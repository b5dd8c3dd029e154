#include "report/compile/summary.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "pipeline/size.h"
#include "report/text.h"

namespace offramp {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMostShortfalls = 4;
constexpr size_t kMostNames = 6;

std::string stage_map(const Placement& placement, const Device& device) {
  Cells rows = {{"stage", "TCAM", "SRAM", "tables"}};
  for (const Stage& stage : placement.stages) {
    const auto use = [&](Resource r) {
      return fmt::format("{}/{}", stage.used[r], device.per_stage[r]);
    };
    const auto shown = std::span(stage.tables).first(std::min(stage.tables.size(), kMostNames));
    const size_t more = stage.tables.size() - shown.size();
    rows.push_back({std::to_string(rows.size() - 1), use(kTcamBlocks), use(kSramBlocks),
                    fmt::format("{}{}", fmt::join(shown, ", "),
                                more > 0 ? fmt::format(" and {} more", more) : "")});
  }
  return text_table(rows);
}

std::string witness_text(const Witness& witness) {
  Cells rows = {{"input", "value"}};
  for (size_t i = 0; i < witness.names.size(); ++i) {
    const double value = witness.values[i];
    rows.push_back({witness.names[i], std::isnan(value) ? "missing" : fmt::format("{}", value)});
  }
  return fmt::format("\n{}\nThe model answers {}; the tables answer {}.\n", text_table(rows),
                     witness.model_label, witness.tables_label);
}

}  // namespace

std::string compile_text(const Compilation& compilation) {
  const auto& [pipeline, placement] = compilation.fit;
  const Size size = size_of(pipeline);
  std::string text =
      fmt::format("Wrote {} for {}: {} classes from {} {}.\n", compilation.bundle,
                  compilation.target, pipeline.labels.size(), pipeline.inputs.size(),
                  pipeline.source == Source::kPacket ? "fields" : "features in a feature header");
  if (const auto& imitation = compilation.imitation) {
    text += fmt::format(
        "The tables imitate the model with {} leaves in {} tree(s). They disagree with it on "
        "{:.2f}% of {} rows kept apart.\n",
        with_commas(imitation->leaves), imitation->trees, 100 * imitation->disagreement,
        with_commas(imitation->rows));
  }
  if (const size_t passes = pipeline.pass_starts.size() + 1; passes > 1) {
    text += fmt::format(
        "Each packet makes {0} passes, which leaves at most 1/{0} of the throughput.\n", passes);
  }
  text += "\n" + text_table({{"tables", "entries", "ternary bits", "widest key", "stages"},
                             {with_commas(size.tables), with_commas(size.entries),
                              with_commas(size.ternary_bits), with_commas(size.widest_key),
                              with_commas(placement.stages.size())}});
  if (compilation.device.stages != kUnlimited)
    text += "\n" + stage_map(placement, compilation.device);
  return text;
}

std::string compile_json(const Compilation& compilation) {
  const auto& [pipeline, placement] = compilation.fit;
  const Size size = size_of(pipeline);
  Json json = {{"target", compilation.target},
               {"fits", placement.fits()},
               {"tables", size.tables},
               {"entries", size.entries},
               {"ternary_bits", size.ternary_bits},
               {"stages", placement.stages.size()},
               {"widest_key", size.widest_key},
               {"passes", pipeline.pass_starts.size() + 1},
               {"fields", pipeline.inputs},
               {"classes", pipeline.labels}};
  if (const auto& imitation = compilation.imitation) {
    json["disagreement"] = imitation->disagreement;
    json["rows_measured"] = imitation->rows;
  }
  if (compilation.device.stages != kUnlimited && placement.fits()) {
    for (const Stage& stage : placement.stages) {
      Json& item = json["stage_map"].emplace_back(Json{{"names", stage.tables}});
      for (size_t i = 0; i < kResourceCount; ++i) item[kResourceNames[i].key] = stage.used[i];
    }
  }
  for (const auto& [resource, needed, available] : placement.shortfalls) {
    json["shortfalls"].push_back(
        {{"resource", resource}, {"needed", needed}, {"available", available}});
  }
  if (!placement.fits()) json["advice"] = compilation.advice;
  return json_text(json);
}

std::string shortfall_text(const Compilation& compilation) {
  const auto& shortfalls = compilation.fit.placement.shortfalls;
  std::string text = fmt::format("the model does not fit {}", compilation.device.title);
  for (const auto& [resource, needed, available] :
       std::span(shortfalls).first(std::min(shortfalls.size(), kMostShortfalls))) {
    text += fmt::format("\n  {}: it needs {} and has {}, {} short", resource, with_commas(needed),
                        with_commas(available), with_commas(needed - available));
  }
  text += "\nWhat would fit:";
  for (const std::string& line : compilation.advice) text += "\n  " + line;
  return text;
}

std::string verdict_sentence(const Verdict& verdict) {
  if (!verdict.proven)
    return (verdict.witness ? "Differs: " : "Not proven: ") + verdict.reason + ".";
  if (verdict.bound == 0) return "Proven: the tables give the model's answer on every input.";
  return fmt::format(
      "Proven: the tables give the model's answer on every input, unless the two best scores are "
      "within {:.2g} of each other.",
      verdict.bound);
}

std::string verify_text(const Path& bundle, const BundleVerdict& result) {
  const Verdict& verdict = result.verdict;
  if (verdict.proven) {
    return fmt::format("{}\nChecked {} entries in {}.\n", verdict_sentence(verdict),
                       with_commas(result.entries), fmt::join(result.files, ", "));
  }
  return fmt::format("{}: {}\n{}", bundle / result.files.front(), verdict_sentence(verdict),
                     verdict.witness ? witness_text(*verdict.witness) : "");
}

std::string verify_json(const BundleVerdict& result) {
  const Verdict& verdict = result.verdict;
  Json json = {{"proven", verdict.proven}, {"files", result.files}, {"entries", result.entries}};
  if (verdict.proven) json["bound"] = verdict.bound;
  if (!verdict.proven) json["reason"] = verdict.reason;
  if (const auto& witness = verdict.witness) {
    for (size_t i = 0; i < witness->names.size(); ++i) {
      const double value = witness->values[i];
      const bool whole = std::abs(value) < 0x1p53 && value == std::floor(value);
      json["input"][witness->names[i]] = whole ? Json(static_cast<int64_t>(value)) : Json(value);
    }
    json["model"] = witness->model_label;
    json["tables"] = witness->tables_label;
  }
  return json_text(json);
}

}  // namespace offramp
