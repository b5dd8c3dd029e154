// A SmartNIC's accelerators, from data/cards/NAME.json. A profile holds only what its sources
// confirm: what it does not mention is unknown, not absent.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/files.h"

namespace offramp {

// For each parameter, the values that an engine takes.
using Limits = std::map<std::string, std::vector<std::string>>;

struct Accelerator {
  std::string algorithm;  // A finding's class; or a whole protocol, "QoS" or "ML".
  std::string what;       // "AES-XTS, AES-GCM"
  std::string api;
  std::string source;
  Limits only;  // It takes these variants. A function that could be any is taken, with that said.
  Limits
      needs;  // It takes only these, so a function whose parameter is not known may not be taken.
  bool absent = false;       // The source says that the card has no such engine.
  bool unconfirmed = false;  // The source does not say so of this very model.
};

struct Card {
  std::string name;
  std::string title;
  std::vector<Accelerator> engines;
  std::vector<Accelerator> protocols;  // Engines for a whole job: IPsec, TLS, MACsec or DPI.
  std::vector<Accelerator> others;     // QoS and ML engines, which no finding asks for.
};

Card read_card(const Path& file);

// The shipped cards, by name.
std::vector<Card> all_cards();

// A shipped card's name in any letter case, or the path of a profile.
Card find_card(const std::string& name);

}  // namespace offramp
