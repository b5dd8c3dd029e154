// A bill of materials for cryptography, so CRCs, look-ups and compression are not in it.

#include <algorithm>
#include <map>

#include "findings/algorithms.h"
#include "report/scan/json_values.h"
#include "report/scan/phrases.h"
#include "support/letters.h"

namespace offramp {
namespace {

// CycloneDX's name for what the algorithm is; null if it is not cryptography.
const char* primitive_of(const std::string& algorithm) {
  switch (family_of(algorithm)) {
    case Family::kCipher:
      return algorithm == "chacha" ? "stream-cipher" : "block-cipher";
    case Family::kDigest:
      return "hash";
    case Family::kMac:
      return "mac";
    case Family::kPublicKey:
      return "unknown";  // The same arithmetic serves signatures, encryption and key agreement.
    default:
      return nullptr;
  }
}

Json algorithm_properties(const Finding& finding) {
  Json properties = {{"primitive", primitive_of(finding.algorithm)},
                     {"executionEnvironment", "software-plain-ram"}};
  if (const Parameter* bits = find_parameter(finding, "key_bits"))
    properties["parameterSetIdentifier"] = to_text(*bits);
  if (const Parameter* parameter = find_parameter(finding, "mode")) {
    static constexpr std::array kModes = {"cbc", "ecb", "ccm", "gcm", "cfb", "ofb", "ctr"};
    const std::string mode = lower_case(to_text(*parameter));
    properties["mode"] = std::ranges::count(kModes, mode) > 0 ? mode : "other";
  }
  return properties;
}

}  // namespace

std::string scan_cbom(const ScanReport& report) {
  const auto cores = cores_of(report);
  std::map<std::string, Json> assets;
  for (const Finding& finding : report.scan.findings) {
    if (primitive_of(finding.algorithm) == nullptr) continue;
    const Finding& known = finding.parameters.empty() ? *cores.at(&finding) : finding;
    const Parameter* bits = find_parameter(known, "key_bits");
    const std::string name =
        headline_of(known) + (bits != nullptr ? fmt::format(", {} bits", to_text(*bits)) : "");
    Json& asset = assets[name];
    if (asset.is_null()) {
      asset = {
          {"type", "cryptographic-asset"},
          {"bom-ref", fmt::format("{}-{}", finding.algorithm, assets.size())},
          {"name", name},
          {"cryptoProperties",
           {{"assetType", "algorithm"}, {"algorithmProperties", algorithm_properties(known)}}}};
    }
    asset["evidence"]["occurrences"].push_back({{"location", finding.file.native()},
                                                {"line", finding.line},
                                                {"symbol", finding.function},
                                                {"additionalContext", standing_of(finding)}});
  }
  Json components = Json::array();
  for (auto& [name, asset] : assets) components.push_back(std::move(asset));
  const Json tool = {{"type", "application"}, {"name", "offramp"}, {"version", OFFRAMP_VERSION}};
  return json_text({{"bomFormat", "CycloneDX"},
                    {"specVersion", "1.6"},
                    {"version", 1},
                    {"metadata", {{"tools", {{"components", Json::array({tool})}}}}},
                    {"components", components}});
}

}  // namespace offramp
