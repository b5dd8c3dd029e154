#include "map/program.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <ranges>

#include "model/fixed_point.h"
#include "packet/fields.h"
#include "support/error.h"

namespace offramp {
namespace {

constexpr size_t kLongestName = 48;

// Users' text never reaches a program but through here.
std::string identifier(std::string_view text) {
  std::string name;
  for (const unsigned char letter : text.substr(0, kLongestName)) {
    if (std::isalnum(letter) != 0) {
      name += static_cast<char>(std::tolower(letter));
    } else if (!name.ends_with('_')) {
      name += '_';
    }
  }
  while (name.ends_with('_')) name.pop_back();
  return name;
}

int bits_to_count(size_t largest) { return largest < 128 ? 8 : 16; }

}  // namespace

std::optional<std::vector<int>> field_bits(const Model& model) {
  std::vector<int> bits;
  for (const Feature& feature : model.features) {
    const Field* field = find_field(feature.name);
    if (field == nullptr || !feature.categories.empty()) return std::nullopt;
    bits.push_back(field->bits);
  }
  return bits;
}

Pipeline begin_program(const Model& model, const MapOptions& options) {
  Pipeline pipeline{.inputs = feature_names(model), .hitless = options.hitless};
  if (field_bits(model)) {
    for (const Field* field : find_fields(pipeline.inputs)) {
      add_variable(pipeline, field->name, field->bits);
    }
  } else {
    const bool single = std::get<Forest>(model.form).single_precision;
    pipeline.source = single ? Source::kFloat32 : Source::kFloat64;
    for (const auto& name : pipeline.inputs) add_variable(pipeline, "in_" + name, single ? 32 : 64);
  }
  pipeline.result = add_variable(pipeline, "class_id", bits_to_count(model.labels.size()));
  pipeline.steps.emplace_back(Table{.name = "start",
                                    .purpose = "Sets the values that the other tables build on.",
                                    .capacity = 1});
  return pipeline;
}

VariableId add_variable(Pipeline& pipeline, std::string_view name, int bits, bool is_signed) {
  std::string unique = identifier(name);
  while (std::ranges::count(pipeline.variables, unique, &Variable::name) > 0) {
    unique += fmt::format("_{}", pipeline.variables.size());
  }
  pipeline.variables.push_back({unique, bits, is_signed});
  return pipeline.variables.size() - 1;
}

std::vector<VariableId> add_scores(Pipeline& pipeline, const Model& model, int bits) {
  std::vector<VariableId> scores;
  const auto add = [&](const std::string& name) {
    scores.push_back(add_variable(pipeline, name, bits, true));
    start_table(pipeline).effects.push_back({scores.back(), Op::kSet});
  };
  const auto& labels = model.labels;
  if (model.rule == Rule::kHighest) {
    for (size_t i = 0; i < score_count(model); ++i) add("score_" + labels[i]);
    return scores;
  }
  for (size_t i = 0; i < labels.size(); ++i) {
    for (size_t j = i + 1; j < labels.size(); ++j)
      add("margin_" + labels[i] + "_over_" + labels[j]);
  }
  return scores;
}

void add_decision(Pipeline& pipeline, const Model& model, const std::vector<VariableId>& scores) {
  Highest highest{scores};
  if (model.rule == Rule::kPairwise) {
    highest.scores.clear();
    for (const std::string& label : model.labels) {
      highest.scores.push_back(
          add_variable(pipeline, "votes_" + label, bits_to_count(model.labels.size()), true));
    }
    pipeline.steps.emplace_back(Vote{scores, highest.scores});
  }
  if (model.lead > 0) {
    highest.lead = add_variable(pipeline, "least_lead", pipeline.variables[scores[0]].bits, true);
    start_table(pipeline).effects.push_back({*highest.lead, Op::kSet});
  }
  pipeline.steps.emplace_back(highest);
}

Table& start_table(Pipeline& pipeline) { return std::get<Table>(pipeline.steps.front()); }

std::vector<std::optional<uint32_t>> score_indices(const Pipeline& pipeline) {
  std::vector<std::optional<uint32_t>> indices(pipeline.variables.size());
  const auto number = [&](const std::vector<VariableId>& scores) {
    std::ranges::fill(indices, std::nullopt);
    for (uint32_t i = 0; i < scores.size(); ++i) indices[scores[i]] = i;
  };
  number({pipeline.result});
  for (const Step& step : std::views::reverse(pipeline.steps)) {
    if (const auto* highest = std::get_if<Highest>(&step)) number(highest->scores);
    if (const auto* vote = std::get_if<Vote>(&step)) number(vote->margins);
    if (const auto* sum = std::get_if<Sum>(&step)) {
      for (size_t i = 0; i < sum->sources.size(); ++i) {
        indices[sum->sources[i]] = indices[sum->targets[i]];
      }
    }
  }
  return indices;
}

Bits wrapped(const Pipeline& pipeline, VariableId variable, int64_t number) {
  return static_cast<uint64_t>(number) & (~uint64_t{0} >> (64 - pipeline.variables[variable].bits));
}

void set_start(Pipeline& pipeline, const Model& model, const std::vector<int64_t>& scores) {
  const auto indices = score_indices(pipeline);
  Entry entry;
  for (const auto [variable, op] : start_table(pipeline).effects) {
    // The one starting value that is no score is the lead. No two scores are further apart than
    // the largest number, so a greater lead means the same.
    const double largest = std::ldexp(0.9999, pipeline.variables[variable].bits - 1);
    const FixedPoint fixed{pipeline.fraction_bits};
    const int64_t value = indices[variable] ? scores.at(*indices[variable])
                                            : fixed(std::min(model.lead, largest * fixed.unit()));
    entry.data.push_back(wrapped(pipeline, variable, value));
  }
  start_table(pipeline).entries = {entry};
}

size_t with_room(size_t count, const MapOptions& options) {
  if (!leaves_room(options)) return std::max<size_t>(count, 1);
  const size_t roomy = static_cast<size_t>(static_cast<double>(count) * options.style.headroom) + 8;
  // A chip's memory comes in blocks, and a spare block is dear.
  const size_t rounded =
      options.style.code_per_feature ? (roomy + 63) / 64 * 64 : std::bit_ceil(roomy);
  return rounded;
}

}  // namespace offramp
