#include "report/scan/json_values.h"
#include "report/scan/phrases.h"

namespace offramp {
namespace {

Json protocols_json(const Card& card, const ScanReport& report) {
  Json list = Json::array();
  for (const ProtocolAdvice& entry : advise_protocols(card, report.groups)) {
    list.push_back({{"protocol", entry.protocol},
                    {"from", entry.algorithms},
                    {"advice", advice_json(card, entry.advice)}});
  }
  return list;
}

Json ranking_json(const ScanReport& report) {
  Json list = Json::array();
  const std::span<const Card> cards = report.device ? std::span(&*report.device, 1) : report.cards;
  for (const Coverage& coverage : rank_cards(cards, report.groups)) {
    list.push_back({{"name", coverage.card->name},
                    {"yes", coverage.yes},
                    {"unknown", coverage.unknown},
                    {"no", coverage.no},
                    {"classes", coverage.classes},
                    {"protocols", protocols_json(*coverage.card, report)}});
    if (!report.groups.empty() && report.groups.front().cpu_share)
      list.back()["cpu_share"] = coverage.cpu_share;
  }
  return list;
}

}  // namespace

std::string scan_json(const ScanReport& report) {
  const auto cores = cores_of(report);
  Json findings = Json::array();
  for (const Finding& finding : report.scan.findings) {
    const Finding& core = *cores.at(&finding);
    Json entry = {{"file", finding.file.native()}, {"line", finding.line}};
    entry.update(facts_json(finding));
    if (&core != &finding) entry["core"] = core.function;
    if (report.device)
      entry["advice"] = advice_json(*report.device, advise(*report.device, finding, core));
    findings.push_back(std::move(entry));
  }
  Json problems = Json::array();
  for (const Problem& problem : report.scan.problems) {
    problems.push_back({{"file", problem.file.native()},
                        {"error", problem.first_error},
                        {"scanned_in_part", problem.scanned_in_part}});
  }
  return json_text({{"findings", std::move(findings)},
                    {"errors", std::move(problems)},
                    {"cards", ranking_json(report)},
                    {"files", report.scan.files},
                    {"functions", report.scan.functions}});
}

}  // namespace offramp
