#include <map>

#include "findings/algorithms.h"
#include "report/scan/json_values.h"
#include "report/scan/phrases.h"

namespace offramp {
namespace {

// A relative path stays relative, which is what code review tools match against a repository.
std::string uri_of(const Path& file) {
  std::string uri = file.is_absolute() ? "file://" : "";
  for (const unsigned char letter : file.native()) {
    const bool plain =
        std::isalnum(letter) != 0 || std::string_view("/-._~").find(letter) != std::string::npos;
    uri += plain ? std::string(1, letter) : fmt::format("%{:02X}", letter);
  }
  return uri;
}

Json place_of(const Path& file) {
  return {{"physicalLocation", {{"artifactLocation", {{"uri", uri_of(file)}}}}}};
}

Json sarif_result(const ScanReport& report, const Finding& finding, const Finding& core) {
  std::string message = fmt::format(
      "{} is {} ({}): {}.", finding.function, headline_of(finding), standing_of(finding),
      finding.near_miss ? near_miss_text(*finding.near_miss)
                        : fmt::format("{}", fmt::join(finding.evidence, "; ")));
  Json properties = facts_json(finding);
  if (report.device) {
    const Advice advice = advise(*report.device, finding, core);
    message += fmt::format(" {}.", advice_text(*report.device, advice));
    properties["advice"] = advice_json(*report.device, advice);
  }
  Json place = place_of(finding.file);
  place["physicalLocation"]["region"] = {{"startLine", finding.line},
                                         {"endLine", std::max(finding.line, finding.last_line)}};
  place["logicalLocations"].push_back({{"name", finding.function}, {"kind", "function"}});
  return {{"ruleId", finding.algorithm},
          {"level", finding.near_miss ? "warning" : "note"},
          {"message", {{"text", message}}},
          {"locations", Json::array({place})},
          {"properties", properties}};
}

}  // namespace

std::string scan_sarif(const ScanReport& report) {
  const auto cores = cores_of(report);
  Json results = Json::array();
  Json rules = Json::array();
  std::map<std::string, size_t> rule_numbers;
  for (const Finding& finding : report.scan.findings) {
    const auto [rule, is_new] = rule_numbers.emplace(finding.algorithm, rules.size());
    if (is_new) {
      const std::string text =
          fmt::format("{}, which an accelerator may take over", title_of(finding.algorithm));
      rules.push_back({{"id", finding.algorithm}, {"shortDescription", {{"text", text}}}});
    }
    results.push_back(sarif_result(report, finding, *cores.at(&finding)));
    results.back()["ruleIndex"] = rule->second;
  }
  Json notices = Json::array();
  for (const Problem& problem : report.scan.problems) {
    notices.push_back({{"level", "warning"},
                       {"message", {{"text", problem_text(problem)}}},
                       {"locations", Json::array({place_of(problem.file)})}});
  }
  const Json invocation = {{"executionSuccessful", true}, {"toolExecutionNotifications", notices}};
  const Json run = {
      {"tool", {{"driver", {{"name", "offramp"}, {"version", OFFRAMP_VERSION}, {"rules", rules}}}}},
      {"invocations", Json::array({invocation})},
      {"results", results}};
  return json_text({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({run})}});
}

}  // namespace offramp
