#include "report/devices/cards.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "findings/algorithms.h"
#include "report/text.h"

namespace offramp {
namespace {

using Json = nlohmann::ordered_json;

const char* presence(const Accelerator& engine) {
  return engine.absent ? "no" : engine.unconfirmed ? "unknown" : "yes";
}

std::vector<std::string> unknown_classes(const Card& card) {
  std::vector<std::string> names;
  for (const Algorithm& algorithm : known_algorithms()) {
    if (std::ranges::count(card.engines, algorithm.name, &Accelerator::algorithm) == 0)
      names.emplace_back(algorithm.name);
  }
  std::ranges::sort(names);
  return names;
}

Json accelerators_json(std::span<const Accelerator> engines, const char* key) {
  Json list = Json::array();
  for (const Accelerator& engine : engines) {
    list.push_back({{key, engine.algorithm},
                    {"takes", presence(engine)},
                    {"what", engine.what},
                    {"api", engine.api},
                    {"source", engine.source}});
  }
  return list;
}

}  // namespace

std::string card_text(const Card& card) {
  Cells rows = {{"For", "Engine", "What", "Through", "Source"}};
  std::vector<std::string> sources;
  for (const auto* list : {&card.engines, &card.protocols, &card.others}) {
    for (const Accelerator& engine : *list) {
      if (std::ranges::count(sources, engine.source) == 0) sources.push_back(engine.source);
      const size_t number = std::ranges::find(sources, engine.source) - sources.begin() + 1;
      rows.push_back({engine.algorithm, presence(engine), engine.what, engine.api,
                      fmt::format("[{}]", number)});
    }
  }
  std::string text = fmt::format("{}: {}\n\n{}\nUnknown: {}\n\n", card.name, card.title,
                                 text_table(rows), fmt::join(unknown_classes(card), ", "));
  for (size_t i = 0; i < sources.size(); ++i) text += fmt::format("[{}] {}\n", i + 1, sources[i]);
  return text;
}

Json card_json(const Card& card) {
  return {{"name", card.name},
          {"title", card.title},
          {"engines", accelerators_json(card.engines, "class")},
          {"protocols", accelerators_json(card.protocols, "name")},
          {"others", accelerators_json(card.others, "name")},
          {"unknown", unknown_classes(card)}};
}

std::string cards_text(std::span<const Card> cards) {
  Cells rows = {{"Card", "Title", "Has engines for"}};
  for (const Card& card : cards) {
    std::vector<std::string> names;
    for (const auto* list : {&card.engines, &card.protocols}) {
      for (const Accelerator& engine : *list) {
        const bool is_new = std::ranges::count(names, engine.algorithm) == 0;
        if (is_new && !engine.absent && !engine.unconfirmed) names.push_back(engine.algorithm);
      }
    }
    rows.push_back({card.name, card.title, fmt::format("{}", fmt::join(names, " "))});
  }
  return text_table(rows);
}

Json cards_json(std::span<const Card> cards) {
  Json list = Json::array();
  for (const Card& card : cards) list.push_back(card_json(card));
  return list;
}

}  // namespace offramp
