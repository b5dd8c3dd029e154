#include "report/rewrite/rewrite_report.h"

#include <nlohmann/json.hpp>

#include "report/text.h"

namespace offramp {

std::vector<std::string> rewrite_lines(const RewriteReport& report) {
  std::vector<std::string> lines;
  for (size_t i = 0; const Finding& finding : report.findings) {
    const std::string& reason = report.reasons[i++];
    if (reason.empty()) continue;
    lines.push_back(
        fmt::format("{}:{}: left {}: {}", finding.file, finding.line, finding.function, reason));
  }
  const size_t rewritten = report.findings.size() - lines.size();
  lines.push_back(
      fmt::format("rewrote {} of the {} functions found", rewritten, report.findings.size()));
  if (rewritten > 0) lines.back() += fmt::format("; apply the patch in {}", report.root);
  return lines;
}

std::string rewrite_json(const RewriteReport& report) {
  using Json = nlohmann::ordered_json;
  Json json = {{"rewritten", Json::array()},
               {"left", Json::array()},
               {"root", report.root.native()},
               {"patch", report.patch}};
  for (size_t i = 0; const Finding& finding : report.findings) {
    const std::string& reason = report.reasons[i++];
    Json entry = {{"file", finding.file.native()},
                  {"line", finding.line},
                  {"function", finding.function},
                  {"class", finding.algorithm}};
    if (!reason.empty()) entry["reason"] = reason;
    json[reason.empty() ? "rewritten" : "left"].push_back(std::move(entry));
  }
  return json_text(json);
}

}  // namespace offramp
