#include "findings/advice.h"

#include <strings.h>

#include <algorithm>
#include <optional>
#include <set>

namespace offramp {
namespace {

// Empty where running the function did not tell, or where it has no one value.
std::optional<std::string> value_of(const std::string& name, const Finding& finding,
                                    const Finding& core) {
  const Parameter* parameter = find_parameter(finding, name);
  if (parameter == nullptr) parameter = find_parameter(core, name);
  if (parameter == nullptr) return std::nullopt;
  std::string text = to_text(*parameter);
  return text == "block" || text == "both" ? std::nullopt : std::optional(std::move(text));
}

// 0x04C11DB7 is 0x4c11db7.
bool is_same_value(const std::string& one, const std::string& other) {
  if (one.starts_with("0x") && other.starts_with("0x")) {
    return strtoull(one.c_str(), nullptr, 16) == strtoull(other.c_str(), nullptr, 16);
  }
  return strcasecmp(one.c_str(), other.c_str()) == 0;
}

Advice advise_on(const Accelerator& engine, const Finding& finding, const Finding& core) {
  if (engine.absent) return {Takes::kNo, "", engine.what, engine.source};
  Advice advice{engine.unconfirmed ? Takes::kUnknown : Takes::kYes, engine.api, engine.what,
                engine.source};
  bool in_doubt = false;
  for (const Limits* limits : {&engine.needs, &engine.only}) {
    for (const auto& [name, values] : *limits) {
      const std::optional<std::string> value = value_of(name, finding, core);
      in_doubt |= !value && limits == &engine.needs;
      if (value &&
          std::ranges::none_of(values, [&](auto& taken) { return is_same_value(taken, *value); })) {
        return {Takes::kNo, "",
                fmt::format("it has {}, and this has {} {}", engine.what, name, *value),
                engine.source};
      }
    }
  }
  if (!in_doubt) return advice;
  return {Takes::kUnknown, engine.api,
          fmt::format("it has {}, and which this is was not found", engine.what), engine.source};
}

struct Protocol {
  const char* name;
  std::vector<std::vector<std::string>> needs;  // One class from each list.
};

const std::vector<Protocol> kProtocols = {
    {"IPsec", {{"aes", "des", "chacha"}, {"hmac", "GCM"}}},
    {"TLS", {{"aes", "chacha"}, {"hmac", "sha2"}, {"rsa", "ecc"}}},
    {"MACsec", {{"GCM"}}},
    {"DPI", {{"regex"}, {"ternary", "lpm", "checksum"}}},
};

// The classes that were found, and the modes of AES.
std::set<std::string> ingredients_of(std::span<const Group> groups) {
  std::set<std::string> found;
  for (const Group& group : groups) {
    found.insert(group.core->algorithm);
    std::vector<const Finding*> all = group.members;
    all.push_back(group.core);
    for (const Finding* finding : all) {
      if (is_same_value(value_of("mode", *finding, *finding).value_or(""), "GCM"))
        found.insert("GCM");
    }
  }
  return found;
}

}  // namespace

std::string_view to_text(Takes takes) {
  return takes == Takes::kYes ? "yes" : takes == Takes::kNo ? "no" : "unknown";
}

Advice advise(const Card& card, const Finding& finding, const Finding& core) {
  if (finding.near_miss || core.near_miss)
    return {Takes::kNo, "", "it differs from the standard algorithm"};
  std::optional<Advice> best;
  for (const Accelerator& engine : card.engines) {
    if (engine.algorithm != finding.algorithm) continue;
    Advice advice = advise_on(engine, finding, core);
    if (!best || advice.takes > best->takes) best = std::move(advice);
  }
  return best.value_or(Advice{Takes::kUnknown, "", "its sources name no such engine"});
}

Advice advise(const Card& card, const Group& group) {
  std::optional<Advice> best;
  for (const Finding* member : group.members) {
    if (!value_of("mode", *member, *member)) continue;
    Advice advice = advise(card, *member, *group.core);
    if (!best || advice.takes > best->takes) best = std::move(advice);
  }
  return best && best->takes == Takes::kNo ? *best : advise(card, *group.core, *group.core);
}

std::vector<ProtocolAdvice> advise_protocols(const Card& card, std::span<const Group> groups) {
  const std::set<std::string> found = ingredients_of(groups);
  const auto is_found = [&](const std::string& name) { return found.contains(name); };
  std::vector<ProtocolAdvice> list;
  for (const Protocol& protocol : kProtocols) {
    if (!std::ranges::all_of(protocol.needs,
                             [&](auto& any) { return std::ranges::any_of(any, is_found); }))
      continue;
    ProtocolAdvice& entry = list.emplace_back(ProtocolAdvice{protocol.name});
    for (const auto& any : protocol.needs)
      std::ranges::copy_if(any, std::back_inserter(entry.algorithms), is_found);
    entry.advice.why = "its sources name no such engine";
    const auto engine = std::ranges::find(card.protocols, entry.protocol, &Accelerator::algorithm);
    if (engine != card.protocols.end()) entry.advice = advise_on(*engine, {}, {});
  }
  return list;
}

std::vector<Coverage> rank_cards(std::span<const Card> cards, std::span<const Group> groups) {
  std::vector<Coverage> ranking;
  for (const Card& card : cards) {
    Coverage coverage{&card};
    std::set<std::string> classes;
    for (const Group& group : groups) {
      const Takes takes = advise(card, group).takes;
      ++(takes == Takes::kYes  ? coverage.yes
         : takes == Takes::kNo ? coverage.no
                               : coverage.unknown);
      if (takes != Takes::kYes) continue;
      classes.insert(group.core->algorithm);
      coverage.cpu_share = std::min(1.0, coverage.cpu_share + group.cpu_share.value_or(0));
    }
    coverage.classes.assign(classes.begin(), classes.end());
    ranking.push_back(std::move(coverage));
  }
  std::ranges::stable_sort(ranking, std::greater(), [](const Coverage& one) {
    return std::tuple(one.cpu_share, one.classes.size(), one.yes, one.unknown);
  });
  return ranking;
}

}  // namespace offramp
