// Views of SmartNIC profiles.

#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

#include "findings/card.h"

namespace offramp {

std::string card_text(const Card& card);
nlohmann::ordered_json card_json(const Card& card);

// A line for each card.
std::string cards_text(std::span<const Card> cards);
nlohmann::ordered_json cards_json(std::span<const Card> cards);

}  // namespace offramp
