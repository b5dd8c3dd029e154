#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/terminal.h"
#include "report/compile/switches.h"
#include "report/devices/cards.h"
#include "report/text.h"
#include "support/error.h"
#include "support/letters.h"
#include "support/suggest.h"

namespace offramp {
namespace {

struct Options {
  std::string name;
  bool json = false;
};

std::string list_all(bool json) {
  std::vector<Device> switches;
  for (const std::string& name : device_names()) switches.push_back(load_device(name));
  const std::vector<Card> cards = all_cards();
  if (!json) return switches_text(switches) + "\n" + cards_text(cards);
  nlohmann::ordered_json all = {{"switches", {}}, {"cards", cards_json(cards)}};
  for (const Device& device : switches) all["switches"].push_back(switch_json(device));
  return json_text(all);
}

// A user's own file is a switch's if it tells of stages.
bool names_a_switch(const std::string& name) {
  if (is_regular_file(Path(name)))
    return read_file(name).find("\"per_stage\"") != std::string::npos;
  std::vector<std::string> known = device_names();
  if (std::ranges::count(known, name) > 0) return true;
  for (const Card& card : all_cards()) known.push_back(card.name);
  if (std::ranges::count(known, name) > 0) return false;
  throw Error("there is no device {} (see `offramp devices`){}", name, did_you_mean(name, known));
}

std::string show_one(std::string name, bool json) {
  if (!exists(Path(name))) name = lower_case(name);
  if (names_a_switch(name)) {
    const Device device = load_device(name);
    return json ? json_text(switch_json(device)) : switch_text(device);
  }
  const Card card = find_card(name);
  return json ? json_text(card_json(card)) : card_text(card);
}

Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.positional("NAME", options->name, "A switch, a card, or a profile's file", false);
  flags.flag("--json", options->json, "Print JSON");
  return [options] {
    print(options->name.empty() ? list_all(options->json) : show_one(options->name, options->json));
    if (options->name.empty()) print_next_step("offramp devices NAME");
    return Status::kDone;
  };
}

const Command kDevices("devices", declare);

}  // namespace
}  // namespace offramp
