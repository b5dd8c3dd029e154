#include "findings/card.h"

#include <algorithm>

#include "support/profile_file.h"
#include "support/suggest.h"

namespace offramp {
namespace {

using Json = nlohmann::json;

std::vector<Accelerator> read_accelerators(const Json& profile, const char* list, const char* key) {
  std::vector<Accelerator> accelerators;
  if (!profile.contains(list)) return accelerators;
  for (const Json& entry : profile.at(list)) {
    const auto source = setting<std::string>(entry, "source");
    accelerators.push_back({.algorithm = setting<std::string>(entry, key),
                            .what = setting<std::string>(entry, "what"),
                            .api = setting<std::string>(entry, "api", ""),
                            .source = setting<std::string>(profile.at("sources"), source),
                            .only = setting<Limits>(entry, "only", Limits()),
                            .needs = setting<Limits>(entry, "needs", Limits()),
                            .absent = setting<bool>(entry, "absent", false),
                            .unconfirmed = setting<bool>(entry, "unconfirmed", false)});
  }
  return accelerators;
}

}  // namespace

Card read_card(const Path& file) {
  return read_profile_file(file, [&](const Json& profile) -> Card {
    return {file.stem(), setting<std::string>(profile, "title"),
            read_accelerators(profile, "engines", "class"),
            read_accelerators(profile, "protocols", "name"),
            read_accelerators(profile, "others", "name")};
  });
}

std::vector<Card> all_cards() {
  std::vector<Card> cards;
  for (const auto& entry : std::filesystem::directory_iterator(program_folder() / "data/cards")) {
    if (entry.path().extension() == ".json") cards.push_back(read_card(entry));
  }
  std::ranges::sort(cards, {}, &Card::name);
  return cards;
}

Card find_card(const std::string& name) {
  if (name.ends_with(".json") || is_regular_file(Path(name))) return read_card(name);
  std::vector<std::string> names;
  for (Card& card : all_cards()) {
    if (strcasecmp(card.name.c_str(), name.c_str()) == 0) return std::move(card);
    names.push_back(card.name);
  }
  throw Error("there is no card {}; the cards are {}{}", name, fmt::join(names, ", "),
              did_you_mean(name, names));
}

}  // namespace offramp
