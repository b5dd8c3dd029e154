// Views of a scan.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "findings/advice.h"
#include "findings/finding.h"

namespace offramp {

struct ScanReport {
  const Scan& scan;
  std::vector<Card> cards;
  std::optional<Card> device;  // The card that the user asked about.
  std::vector<Group> groups = groups_of(scan);
};

std::string scan_text(const ScanReport& report);
std::string scan_json(const ScanReport& report);
std::string scan_sarif(const ScanReport& report);  // SARIF 2.1.0
std::string scan_cbom(const ScanReport& report);   // CycloneDX 1.6
std::string scan_html(const ScanReport& report);

}  // namespace offramp
