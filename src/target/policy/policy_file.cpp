#include "target/policy/policy_file.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <sstream>

#include "support/error.h"
#include "support/letters.h"
#include "support/suggest.h"
#include "support/trim.h"

namespace offramp {
namespace {

constexpr size_t kLargestFile = size_t{1} << 20;
constexpr std::string_view kYamlStart = "---";

const std::vector<std::string> kActions = {"pass",      "drop", "host",    "port",
                                           "interface", "dscp", "priority"};

std::string_view unquoted(std::string_view text) {
  const bool quoted =
      text.size() > 1 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

uint32_t parse_number(std::string_view action, std::string_view word, uint32_t largest) {
  const bool hex = word.starts_with("0x");
  uint32_t number = 0;
  const auto [end, fault] =
      std::from_chars(word.begin() + (hex ? 2 : 0), word.end(), number, hex ? 16 : 10);
  if (fault != std::errc() || end != word.end() || number > largest) {
    throw Error("{} takes a number from 0 to {}, not {:.40}", action, largest, word);
  }
  return number;
}

// The names are those of RFC 2474 (cs), 2597 (af), 3246 (ef) and 8622 (le).
uint32_t parse_dscp(const std::string& word) {
  std::map<std::string, uint32_t> names = {{"be", 0}, {"le", 1}, {"ef", 46}};
  for (uint32_t rank = 0; rank <= 7; ++rank) names[fmt::format("cs{}", rank)] = 8 * rank;
  for (uint32_t rank = 1; rank <= 4; ++rank) {
    for (uint32_t drop = 1; drop <= 3; ++drop) {
      names[fmt::format("af{}{}", rank, drop)] = 8 * rank + 2 * drop;
    }
  }
  return names.contains(word) ? names[word] : parse_number("dscp", word, 63);
}

class TreatmentParser {
 public:
  explicit TreatmentParser(std::string_view text) {
    std::string spaced(text.substr(0, text.find('#')));
    const auto separates = [](char c) { return c == ',' || c == ';' || c == '='; };
    std::ranges::replace_if(spaced, separates, ' ');
    for (size_t at = 0; (at = spaced.find(kNoBreakSpace, at)) != spaced.npos;) {
      spaced.replace(at, kNoBreakSpace.size(), " ");
    }
    words_.str(spaced);
  }

  Treatment parse() {
    size_t actions = 0;
    for (std::string word; words_ >> word; ++actions) add(lower_case(word));
    if (actions == 0) throw Error("it has no action; give one of {}", fmt::join(kActions, ", "));
    const bool marks = treatment_.dscp || treatment_.priority;
    if (treatment_.fate == Fate::kDrop && marks) throw Error("drop goes with no other action");
    return treatment_;
  }

 private:
  void add(const std::string& action) {
    if (action == "pass") return send(action, Fate::kPass);
    if (action == "drop") return send(action, Fate::kDrop);
    if (action == "host") return send(action, Fate::kHost);
    if (action == "dscp")
      return set(action, treatment_.dscp, parse_dscp(lower_case(value(action))));
    if (action == "priority") return set(action, treatment_.priority, number(action, 7));
    if (action == "port") {
      treatment_.port = number(action, UINT32_MAX);
      return send(action, Fate::kPort);
    }
    if (action == "interface") {
      treatment_.interface = unquoted(value(action));
      return send(action, Fate::kInterface);
    }
    throw Error("{:.40} is none of the actions ({}){}", action, fmt::join(kActions, ", "),
                did_you_mean(action, kActions));
  }

  void send(const std::string& action, Fate fate) {
    if (!sent_by_.empty()) throw Error("a packet goes one way: keep {} or {}", sent_by_, action);
    sent_by_ = action;
    treatment_.fate = fate;
  }

  static void set(const std::string& action, std::optional<uint32_t>& setting, uint32_t number) {
    if (setting) throw Error("it gives {} twice", action);
    setting = number;
  }

  std::string value(const std::string& action) {
    std::string word;
    if (!(words_ >> word)) throw Error("{} needs a value after it", action);
    return word;
  }

  uint32_t number(const std::string& action, uint32_t largest) {
    return parse_number(action, lower_case(value(action)), largest);
  }

  std::istringstream words_;
  Treatment treatment_;
  std::string sent_by_;
};

// Classes by name, with one more index for all those that no line names.
using Names = std::map<std::string, size_t, std::less<>>;

struct Rule {
  size_t subject = 0;
  Treatment treatment;
};

// A label may hold a colon too, so the longest that is known wins.
Rule parse_rule(std::string_view line, const Names& names, const Pipeline& pipeline) {
  for (size_t colon = line.rfind(':'); colon != line.npos && colon > 0;
       colon = line.rfind(':', colon - 1)) {
    const std::string_view typed = trim(line.substr(0, colon));
    const auto name = names.find(names.contains(typed) ? typed : unquoted(typed));
    if (name != names.end()) return {name->second, TreatmentParser(line.substr(colon + 1)).parse()};
  }
  if (line.find(':') == line.npos) throw Error("write it as CLASS: ACTION, as in `video: drop`");
  const std::string_view typed = unquoted(trim(line.substr(0, line.find(':'))));
  throw Error("the model has no class {:.80}{}", typed, did_you_mean(typed, pipeline.labels));
}

}  // namespace

Policy read_policy(const Path& path, const Pipeline& pipeline) {
  std::string text = read_file(path, kLargestFile);
  if (text.find('\0') != text.npos) throw Error("{}: it is not UTF-8 text; save it as that", path);
  if (text.find('\n') == text.npos) std::ranges::replace(text, '\r', '\n');

  const size_t others = pipeline.labels.size();
  Names names = {{"*", others}, {"default", others}};
  for (size_t i = 0; i < others; ++i) names[pipeline.labels[i]] = i;

  std::map<size_t, Treatment> given;
  std::istringstream lines(text);
  size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const std::string_view rule_text = trim(line);
    if (rule_text.empty() || rule_text.starts_with('#') || rule_text == kYamlStart) continue;
    try {
      const Rule rule = parse_rule(rule_text, names, pipeline);
      if (!given.emplace(rule.subject, rule.treatment).second) {
        throw Error("an earlier line has the same class; join the two with a comma");
      }
    } catch (const Error& error) {
      throw Error("{}: line {}: {}", path, number, error.what());
    }
  }
  if (given.empty()) throw Error("{}: it has no rule; for the default, leave out --policy", path);

  Policy policy = default_policy(pipeline);
  for (size_t i = 0; i < others; ++i) {
    if (given.contains(others) && i != pipeline.unsure) policy[i] = given[others];
    if (given.contains(i)) policy[i] = given[i];
  }
  return policy;
}

}  // namespace offramp
