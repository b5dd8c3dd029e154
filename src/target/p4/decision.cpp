#include "target/p4/decision.h"

#include <fmt/format.h>

#include "target/p4/sign_bits.h"

namespace offramp {
namespace {

std::string count_votes(const Pipeline& pipeline, const Vote& vote) {
  const auto one_more = [&](size_t i) {
    return fmt::format("{0} = {0} + 1;\n", expression(pipeline, vote.tallies[i]));
  };
  std::string text = "// Each hyperplane votes for one of its two classes.\n";
  auto margin = vote.margins.begin();
  for (size_t i = 0; i < vote.tallies.size(); ++i) {
    for (size_t j = i + 1; j < vote.tallies.size(); ++j) {
      text += fmt::format("if ({} > 0) {{\n{}}} else {{\n{}}}\n",
                          signed_expression(pipeline, *margin++), indent(one_more(i)),
                          indent(one_more(j)));
    }
  }
  return text + "\n";
}

std::string find_highest(const Pipeline& pipeline, const Highest& highest) {
  const std::string result = expression(pipeline, pipeline.result);
  std::string text =
      fmt::format("// The highest wins, and the first of equals.\nint<{}> best = {};\n{} = 0;\n",
                  pipeline.variables[highest.scores[0]].bits,
                  signed_expression(pipeline, highest.scores[0]), result);
  for (size_t i = 1; i < highest.scores.size(); ++i) {
    const std::string score = signed_expression(pipeline, highest.scores[i]);
    text += block(fmt::format("if ({} > best)", score),
                  fmt::format("best = {};\n{} = {};\n", score, result, i));
  }
  if (!highest.lead) return text;

  text += "\n// The model is unsure if a second score comes close.\nbit<16> close = 0;\n";
  for (const VariableId score : highest.scores) {
    text += block(fmt::format("if (best - {} < {})", signed_expression(pipeline, score),
                              signed_expression(pipeline, *highest.lead)),
                  "close = close + 1;\n");
  }
  return text + block("if (close > 1)", fmt::format("{} = {};\n", result, highest.scores.size()));
}

}  // namespace

ControlText write_decision(const Pipeline& pipeline, Comparisons comparisons) {
  if (gives_class_directly(pipeline)) return {};
  const auto& highest = std::get<Highest>(pipeline.steps.back());
  const auto* vote = std::get_if<Vote>(&pipeline.steps[pipeline.steps.size() - 2]);
  if (comparisons == Comparisons::kSignBits) {
    return vote != nullptr ? vote_by_sign_bits(pipeline, *vote)
                           : highest_by_sign_bits(pipeline, highest);
  }
  return {"",
          (vote != nullptr ? count_votes(pipeline, *vote) : "") + find_highest(pipeline, highest)};
}

}  // namespace offramp
