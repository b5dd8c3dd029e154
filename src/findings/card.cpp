#include "findings/card.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/suggest.h"

namespace offramp {
namespace {

using Json = nlohmann::json;

std::vector<Accelerator> read_accelerators(const Json& profile, const char* list, const char* key) {
  std::vector<Accelerator> accelerators;
  if (!profile.contains(list)) return accelerators;
  for (const Json& entry : profile.at(list)) {
    accelerators.push_back(
        {.algorithm = entry.at(key),
         .what = entry.at("what"),
         .api = entry.value("api", ""),
         .source = profile.at("sources").at(entry.at("source").get<std::string>()),
         .only = entry.value("only", Limits()),
         .needs = entry.value("needs", Limits()),
         .absent = entry.value("absent", false),
         .unconfirmed = entry.value("unconfirmed", false)});
  }
  return accelerators;
}

}  // namespace

Card read_card(const Path& file) {
  try {
    const Json profile = Json::parse(read_file(file, size_t{1} << 20));
    return {file.stem(), profile.at("title"), read_accelerators(profile, "engines", "class"),
            read_accelerators(profile, "protocols", "name"),
            read_accelerators(profile, "others", "name")};
  } catch (const Json::exception& fault) {
    const std::string_view message = fault.what();
    throw Error("{}: is not a card's profile: {}; docs/cards.md shows the form", file,
                message.substr(message.find(' ') + 1));
  }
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
  if (name.ends_with(".json")) return read_card(name);
  std::vector<std::string> names;
  for (Card& card : all_cards()) {
    if (strcasecmp(card.name.c_str(), name.c_str()) == 0) return std::move(card);
    names.push_back(card.name);
  }
  throw Error("there is no card {}; the cards are {}{}", name, fmt::join(names, ", "),
              did_you_mean(name, names));
}

}  // namespace offramp
