#include "report/scan/phrases.h"

#include "findings/algorithms.h"

namespace offramp {

std::string headline_of(const Finding& finding) {
  const Parameter* name = find_parameter(finding, "name");
  const Parameter* mode = find_parameter(finding, "mode");
  std::string headline =
      name != nullptr ? to_text(*name) : std::string(title_of(finding.algorithm));
  return mode != nullptr ? headline + ", " + to_text(*mode) : headline;
}

std::string standing_of(const Finding& finding) {
  if (finding.proven) return "proven";
  if (finding.tested) return "tested";
  return finding.near_miss ? "near miss" : fmt::format("confidence {:.2f}", finding.confidence);
}

std::string parameters_text(const Finding& finding) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : finding.parameters) {
    if (name != "name" && name != "mode") parts.push_back(name + ' ' + to_text(value));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string near_miss_text(const NearMiss& miss) {
  return miss.input.empty() ? miss.reason
                            : fmt::format("{}; the input {} shows it", miss.reason, miss.input);
}

std::string advice_text(const Card& card, const Advice& advice) {
  return fmt::format("{}: {}{} ({})", card.name, to_text(advice.takes),
                     advice.api.empty() ? "" : ", through " + advice.api, advice.why);
}

std::string protocol_text(const ProtocolAdvice& entry) {
  return fmt::format("{} could be {}", fmt::join(entry.algorithms, " + "), entry.protocol);
}

std::string problem_text(const Problem& problem) {
  return fmt::format("{}: {}", problem.scanned_in_part ? "scanned in part" : "not scanned",
                     problem.first_error);
}

std::string percent_text(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string count_text(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string_view role_name(Role role) {
  return role == Role::kCore ? "core" : role == Role::kWrapper ? "wrapper" : "part";
}

Cells ranking_cells(const ScanReport& report) {
  const bool profiled = !report.groups.empty() && report.groups.front().cpu_share;
  Cells rows = {{"Card", "Yes", "Unknown", "No", "Takes", "Whole protocols"}};
  if (profiled) rows.back().emplace_back("CPU freed");
  for (const Coverage& coverage : rank_cards(report.cards, report.groups)) {
    std::vector<std::string> protocols;
    for (const ProtocolAdvice& entry : advise_protocols(*coverage.card, report.groups)) {
      if (entry.advice.takes == Takes::kYes) protocols.push_back(entry.protocol);
    }
    rows.push_back({coverage.card->name, with_commas(coverage.yes), with_commas(coverage.unknown),
                    with_commas(coverage.no), fmt::format("{}", fmt::join(coverage.classes, " ")),
                    fmt::format("{}", fmt::join(protocols, " "))});
    if (profiled) rows.back().push_back(percent_text(coverage.cpu_share));
  }
  return rows;
}

std::map<const Finding*, const Finding*> cores_of(const ScanReport& report) {
  std::map<const Finding*, const Finding*> cores;
  for (const Group& group : report.groups) {
    cores[group.core] = group.core;
    for (const Finding* member : group.members) cores[member] = group.core;
  }
  return cores;
}

}  // namespace offramp
