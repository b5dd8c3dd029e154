#include "target/p4/sign_bits.h"

#include <fmt/format.h>

#include <algorithm>

#include "pipeline/decision_plan.h"

namespace offramp {
namespace {

// For each difference: '0' if it is at least zero, '1' if it is negative, '_' for either.
using Signs = std::string;

struct Outcome {
  Signs signs;
  size_t label = 0;
};

void add_action(ControlText& text, const std::string& name, std::string_view body) {
  text.declarations += block("action " + name + "()", body) + "\n";
  text.statements += name + "();\n";
}

void add_table(ControlText& text, const Pipeline& pipeline,
               const std::vector<std::string>& differences, int bits,
               const std::vector<Outcome>& outcomes) {
  std::string keys;
  for (const std::string& name : differences) {
    keys += fmt::format("{0}[{1}:{1}] : ternary @name(\"{0}_sign\");\n", name, bits - 1);
  }
  std::string entries;
  for (const auto& [signs, label] : outcomes) {
    entries += fmt::format("({}) : choose({});\n", fmt::join(signs, ", "), label);
  }
  const Variable& result = pipeline.variables[pipeline.result];
  text.declarations +=
      "// Picks the class from the signs of the differences; 1 is negative.\n" +
      block(fmt::format("action choose({} winner)", type_of(result)),
            fmt::format("meta.{} = winner;\n", result.name)) +
      block("table winner_by_signs", block("key =", keys) + "actions = { choose; }\n" +
                                         block("const entries =", entries) +
                                         "const default_action = choose(0);\n") +
      "\n";
  text.statements += "winner_by_signs.apply();\n";
}

// One subtraction for each pair. A class wins if it beats all before it, and none after it beats
// it.
ControlText by_pairs(const Pipeline& pipeline, const std::vector<VariableId>& scores) {
  const Variable& first = pipeline.variables[scores[0]];
  ControlText text;
  std::vector<std::string> differences;
  std::string body;
  std::vector<Outcome> outcomes(scores.size(),
                                {Signs(scores.size() * (scores.size() - 1) / 2, '_')});
  for (size_t i = 0; i < scores.size(); ++i) {
    outcomes[i].label = i;
    for (size_t j = i + 1; j < scores.size(); ++j) {
      outcomes[i].signs[differences.size()] = '0';
      outcomes[j].signs[differences.size()] = '1';
      differences.push_back(fmt::format("gap_{}_{}", i, j));
      text.declarations += fmt::format("{} {};\n", type_of(first), differences.back());
      body += fmt::format("{} = {} - {};\n", differences.back(), expression(pipeline, scores[i]),
                          expression(pipeline, scores[j]));
    }
  }
  add_action(text, "subtract_pairs", body);
  add_table(text, pipeline, differences, first.bits, outcomes);
  return text;
}

// A tournament finds the highest score. Less that, only the winners' scores are not negative.
ControlText by_maximum(const Pipeline& pipeline, const std::vector<VariableId>& scores) {
  const Variable& first = pipeline.variables[scores[0]];
  ControlText text;
  std::vector<std::string> names;
  for (const VariableId score : scores) names.push_back(expression(pipeline, score));
  for (size_t i = 0; i < scores.size() / 2; ++i) {
    text.declarations += fmt::format("{} top_{};\n", type_of(first), i);
  }
  std::vector<std::string> left = names;
  for (int round = 1; left.size() > 1; ++round) {
    std::string body;
    std::vector<std::string> winners;
    for (size_t i = 0; i + 1 < left.size(); i += 2) {
      winners.push_back(round == 1 ? fmt::format("top_{}", i / 2) : left[i]);
      body += fmt::format("{} = max({}, {});\n", winners.back(), left[i], left[i + 1]);
    }
    if (left.size() % 2 == 1) winners.push_back(left.back());
    add_action(text, fmt::format("play_round_{}", round), body);
    left = winners;
  }

  std::string body;
  std::vector<Outcome> outcomes;
  for (size_t i = 0; i < names.size(); ++i) {
    body += fmt::format("{0} = {0} - {1};\n", names[i], left[0]);
    outcomes.push_back({Signs(names.size(), '_'), i});
    outcomes.back().signs[i] = '0';
  }
  add_action(text, "subtract_highest", body);
  add_table(text, pipeline, names, first.bits, outcomes);
  return text;
}

// Adds outcomes for all ways to complete `signs`, one for each prefix that settles the winner.
void count_votes(const Signs& signs, size_t classes, std::vector<Outcome>& outcomes) {
  const size_t open = signs.find('_');
  if (open == Signs::npos) {
    std::vector<size_t> votes(classes);
    auto sign = signs.begin();
    for (size_t i = 0; i < classes; ++i) {
      for (size_t j = i + 1; j < classes; ++j) ++votes[*sign++ == '0' ? i : j];
    }
    return outcomes.push_back(
        {signs, static_cast<size_t>(std::ranges::max_element(votes) - votes.begin())});
  }
  const size_t before = outcomes.size();
  for (const char sign : {'0', '1'})
    count_votes(Signs(signs).replace(open, 1, 1, sign), classes, outcomes);
  if (outcomes.size() == before + 2 && outcomes[before].label == outcomes.back().label) {
    outcomes.pop_back();
    outcomes.back().signs = signs;
  }
}

}  // namespace

ControlText highest_by_sign_bits(const Pipeline& pipeline, const Highest& highest) {
  return plan_decision(pipeline).by_pairs ? by_pairs(pipeline, highest.scores)
                                          : by_maximum(pipeline, highest.scores);
}

ControlText vote_by_sign_bits(const Pipeline& pipeline, const Vote& vote) {
  ControlText text;
  std::vector<std::string> margins;
  std::string body = "// A margin is above zero if, less one, it is not negative.\n";
  for (const VariableId margin : vote.margins) {
    margins.push_back(expression(pipeline, margin));
    body += fmt::format("{0} = {0} - 1;\n", margins.back());
  }
  add_action(text, "lower_margins", body);
  std::vector<Outcome> outcomes;
  count_votes(Signs(margins.size(), '_'), vote.tallies.size(), outcomes);
  add_table(text, pipeline, margins, pipeline.variables[vote.margins[0]].bits, outcomes);
  return text;
}

}  // namespace offramp
