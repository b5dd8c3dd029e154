#include "report/scan/json_values.h"

#include <cmath>

#include "report/scan/phrases.h"

namespace offramp {

Json facts_json(const Finding& finding) {
  Json parameters = Json::object();
  for (const auto& [name, parameter] : finding.parameters) {
    parameters[name] = std::visit([](const auto& value) { return Json(value); }, parameter);
  }
  Json facts = {{"function", finding.function},
                {"class", finding.algorithm},
                {"confidence", std::round(finding.confidence * 1000) / 1000},
                {"tested", finding.tested},
                {"proven", finding.proven},
                {"parameters", parameters},
                {"role", role_name(finding.role)},
                {"evidence", finding.evidence}};
  if (finding.near_miss)
    facts["near_miss"] = {{"reason", finding.near_miss->reason},
                          {"input", finding.near_miss->input}};
  if (finding.cpu_share) facts["cpu_share"] = std::round(*finding.cpu_share * 1e6) / 1e6;
  return facts;
}

Json advice_json(const Card& card, const Advice& advice) {
  return {{"device", card.name},
          {"takes", to_text(advice.takes)},
          {"api", advice.api},
          {"why", advice.why},
          {"source", advice.source}};
}

}  // namespace offramp
