#include "pipeline/store.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "pipeline/entry_text.h"
#include "pipeline/validate.h"
#include "support/error.h"
#include "support/overloaded.h"

namespace offramp {
namespace {

using Json = nlohmann::json;

constexpr int kFormatVersion = 1;
constexpr int kDeepestNesting = 16;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

std::optional<uint32_t> optional_index(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<uint32_t>());
}

}  // namespace

// NOLINTBEGIN: the library's macros
NLOHMANN_JSON_SERIALIZE_ENUM(Match, {{Match::kExact, "exact"},
                                     {Match::kLpm, "lpm"},
                                     {Match::kTernary, "ternary"},
                                     {Match::kRange, "range"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Op, {{Op::kSet, "set"}, {Op::kOr, "or"}, {Op::kAdd, "add"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Source, {{Source::kPacket, "packet"},
                                      {Source::kFloat32, "float32"},
                                      {Source::kFloat64, "float64"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variable, name, bits, is_signed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Slice, variable, low, bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Key, slice, match)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Effect, variable, op)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Table, name, purpose, keys, effects, capacity)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gather, target, parts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sum, targets, sources)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Vote, margins, tallies)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Highest, scores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pipeline, source, inputs, labels, min_confidence, variables,
                                   pass_starts, result, fraction_bits, hitless)
// NOLINTEND

namespace {

Json step_json(const Step& step) {
  return std::visit(
      Overloaded{
          [](const Table& table) -> Json {
            Json entries = Json::array();
            for (const Entry& entry : table.entries) {
              append_entry(entries.emplace_back("").get_ref<std::string&>(), table.keys, entry);
            }
            return {
                {"table", table}, {"tree", or_null(table.tree)}, {"entries", std::move(entries)}};
          },
          [](const Gather& gather) -> Json { return {{"gather", gather}}; },
          [](const Sum& sum) -> Json { return {{"sum", sum}}; },
          [](const Vote& vote) -> Json { return {{"vote", vote}}; },
          [](const Highest& highest) -> Json {
            return {{"highest", highest}, {"lead", or_null(highest.lead)}};
          },
      },
      step);
}

Step parse_step(const Json& json) {
  if (json.contains("gather")) return json.at("gather").get<Gather>();
  if (json.contains("sum")) return json.at("sum").get<Sum>();
  if (json.contains("vote")) return json.at("vote").get<Vote>();
  if (json.contains("highest")) {
    return Highest{json.at("highest").get<Highest>().scores, optional_index(json.at("lead"))};
  }
  auto table = json.at("table").get<Table>();
  table.tree = optional_index(json.at("tree"));
  return table;
}

Entry parse_entry(const Pipeline& pipeline, const Table& table, std::string_view text) {
  const std::vector<std::string_view> words = words_of(text);
  if (words.size() != table.keys.size() + 1 + table.effects.size()) {
    throw Error("it needs {} keys and {} values", table.keys.size(), table.effects.size());
  }
  Entry entry;
  entry.patterns.reserve(table.keys.size());
  entry.data.reserve(table.effects.size());
  auto word = words.begin();
  for (const Key& key : table.keys) entry.patterns.push_back(parse_pattern(key, *word++));
  for (const Effect& effect : table.effects) {
    entry.data.push_back(parse_bits(*++word, pipeline.variables[effect.variable].bits));
  }
  return entry;
}

void parse_entries(const Pipeline& pipeline, Table& table, const std::vector<std::string>& texts) {
  try {
    for (const std::string& text : texts) {
      table.entries.push_back(parse_entry(pipeline, table, text));
    }
  } catch (const Error& error) {
    throw Error("table {}, entry {}: {}", table.name, table.entries.size() + 1, error.what());
  }
  if (table.keys.empty() && table.entries.size() != 1)
    throw Error("the starting values are missing");
}

// The library casts any number to the type that is asked for, so none may be too large for one.
bool check_limits(int depth, Json::parse_event_t /*event*/, const Json& value) {
  if (depth > kDeepestNesting) throw Error("it nests deeper than {}", kDeepestNesting);
  if (!value.is_number()) return true;
  const auto number = value.get<double>();
  const bool fits =
      value.is_number_float() ? number >= 0 && number <= 1 : std::abs(number) <= INT32_MAX;
  if (!fits) throw Error("{} is neither a share nor a whole number of 32 bits", number);
  return true;
}

StoredPipeline parse_program(const Json& json) {
  if (const int version = json.at("format_version"); version != kFormatVersion) {
    throw Error("it has format version {}, and this offramp reads {}", version, kFormatVersion);
  }
  StoredPipeline stored{json.at("target"), json.get<Pipeline>()};
  Pipeline& pipeline = stored.pipeline;
  pipeline.unsure = optional_index(json.at("unsure"));
  for (const Json& step : json.at("steps")) pipeline.steps.push_back(parse_step(step));
  validate_program(pipeline);
  return stored;
}

}  // namespace

std::string pipeline_json(const StoredPipeline& stored) {
  Json json = stored.pipeline;
  json["format_version"] = kFormatVersion;
  json["target"] = stored.target;
  json["unsure"] = or_null(stored.pipeline.unsure);
  for (const Step& step : stored.pipeline.steps) json["steps"].push_back(step_json(step));
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

PipelineReader::PipelineReader(std::string_view text) try {
  Json json = Json::parse(text, check_limits);
  program_ = parse_program(json);
  for (Json& step : json.at("steps")) {
    std::vector<std::string>& texts = entries_.emplace_back();
    if (!step.contains("table")) continue;
    for (Json& entry : step.at("entries"))
      texts.push_back(std::move(entry.get_ref<std::string&>()));
  }
} catch (const Json::exception& error) {
  throw Error("{:.200}", error.what());
}

Step PipelineReader::take_step(size_t index) {
  Step step = program_.pipeline.steps[index];
  if (auto* table = std::get_if<Table>(&step)) {
    parse_entries(program_.pipeline, *table, std::exchange(entries_[index], {}));
  }
  return step;
}

StoredPipeline PipelineReader::take_all() {
  StoredPipeline all = program_;
  for (size_t i = 0; i < entries_.size(); ++i) all.pipeline.steps[i] = take_step(i);
  return all;
}

}  // namespace offramp
