// Which card takes what a scan found.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "findings/card.h"
#include "findings/group.h"

namespace offramp {

enum class Takes { kNo, kUnknown, kYes };

std::string_view to_text(Takes takes);

struct Advice {
  Takes takes = Takes::kUnknown;
  std::string api;
  std::string why;
  std::string source;
};

// A wrapper that was not run itself is judged by its core's parameters.
Advice advise(const Card& card, const Finding& finding, const Finding& core);

// The advice for a group's core, unless the card takes none of the modes that it is used in.
Advice advise(const Card& card, const Group& group);

// Findings that together could be a protocol's data path, and the card's engine for all of it.
struct ProtocolAdvice {
  std::string protocol;
  std::vector<std::string> algorithms;
  Advice advice;
};

std::vector<ProtocolAdvice> advise_protocols(const Card& card, std::span<const Group> groups);

struct Coverage {
  const Card* card;
  size_t yes = 0;  // Groups.
  size_t unknown = 0;
  size_t no = 0;
  std::vector<std::string> classes;  // In which it takes something.
  double cpu_share = 0;
};

// The best card first: by the CPU time that it frees, then the classes and the groups that it
// takes.
std::vector<Coverage> rank_cards(std::span<const Card> cards, std::span<const Group> groups);

}  // namespace offramp
