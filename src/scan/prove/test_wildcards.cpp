// A matcher of wildcards takes a pattern and a text, and says yes or no in a way of its own.

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "scan/prove/shapes.h"
#include "scan/prove/testers.h"

namespace offramp::proof {
namespace {

struct Syntax {
  std::string_view name;
  char any_run;
  char any_one = 0;
  int most_runs = 3;
};

constexpr std::array kSyntaxes = {Syntax{"* and ?", '*', '?'}, Syntax{"*", '*'},
                                  Syntax{"% and _", '%', '_'}, Syntax{"one *", '*', 0, 1}};

// A pattern is written as fnmatch() takes it.
struct Trial {
  std::string pattern;
  std::string text;

  bool matches() const { return fnmatch(pattern.c_str(), text.c_str(), 0) == 0; }

  Inputs in(const Syntax& syntax) const {
    Inputs inputs{.data = {text.begin(), text.end()}, .pattern = {pattern.begin(), pattern.end()}};
    std::ranges::replace(inputs.pattern, '*', syntax.any_run);
    std::ranges::replace(inputs.pattern, '?', syntax.any_one);
    return inputs;
  }
};

// A text, and a pattern that is made from it by leaving parts open. Half then have a wrong letter.
Trial random_trial(const Syntax& syntax, uint64_t number) {
  Trial trial;
  for (const uint8_t choice : random_bytes(1 + number % 7, number)) {
    const char letter = "abc"[choice % 3];
    const int way = choice / 3 % 6;
    const bool is_run = way < 2 && !trial.pattern.ends_with('*') &&
                        std::ranges::count(trial.pattern, '*') < syntax.most_runs;
    trial.text.append(is_run ? choice / 18 % 3 : 1, letter);
    trial.pattern += is_run ? '*' : way == 2 && syntax.any_one != 0 ? '?' : letter;
  }
  if (number % 2 == 1 || trial.text.empty())
    trial.text.insert(number % (trial.text.size() + 1), "d");
  return trial;
}

// How a function is called, and what it gives for a match and for none.
class Matcher {
 public:
  Matcher(Runner& runner, const Step& step, const Syntax& syntax)
      : runner_(runner), syntax_(syntax), protocol_{.steps = {step}, .result = {.size = 8}} {}

  std::optional<Verdict> test() {
    constexpr size_t kTrials = 48;
    const Trial match = {"a*c", "abbc"};
    const std::optional<bool> on_match = gives_zero(match);
    if (!on_match) return std::nullopt;
    const auto agrees = [&](const Trial& trial) {
      return gives_zero(trial) == (trial.matches() == *on_match);
    };
    if (!agrees({"a*c", "abbd"})) return std::nullopt;
    for (size_t i = 0; i < kTrials; ++i) {
      if (!agrees(random_trial(syntax_, i))) return std::nullopt;
    }
    return Verdict{.algorithm = "regex",
                   .tested = true,
                   .parameters = {{"name", fmt::format("wildcards {}", syntax_.name)}},
                   .evidence = fmt::format("{} agreed with fnmatch on {} patterns of letters, {}",
                                           describe(protocol_), kTrials, syntax_.name),
                   .protocol = protocol_,
                   .inputs = match.in(syntax_),
                   .irreplaceable = "what else its patterns may hold is not known"};
  }

 private:
  std::optional<bool> gives_zero(const Trial& trial) {
    const std::optional<Bytes> answer = runner_.answer(protocol_, trial.in(syntax_));
    return answer ? std::optional(to_number(*answer) == 0) : std::nullopt;
  }

  Runner& runner_;
  const Syntax& syntax_;
  Protocol protocol_;
};

}  // namespace

std::optional<Verdict> test_wildcards(const Subject& subject) {
  constexpr size_t kMostParameters = 6;
  if (subject.function.parameters.size() > kMostParameters) return std::nullopt;
  subject.runner.allow(1'000'000, 30'000, 0);
  const Choices pointers = {{Use::kPattern}, {Use::kData}, {Use::kConstant}, {Use::kContext}};
  const Choices integers = {{Use::kPatternLength}, {Use::kLength, 8}, {Use::kConstant}};
  for (const Step& step : steps_for(subject.function, pointers, integers)) {
    if (!step.find(Use::kPattern) || !step.find(Use::kData)) continue;
    for (const Syntax& syntax : kSyntaxes) {
      if (auto verdict = Matcher(subject.runner, step, syntax).test()) return verdict;
    }
  }
  return std::nullopt;
}

}  // namespace offramp::proof
