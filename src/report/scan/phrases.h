// The wording that the views of a scan share.

#pragma once

#include <map>
#include <string>

#include "report/scan/views.h"
#include "report/text.h"

namespace offramp {

// "CRC-32/ISCSI" or "AES, CBC" where running it told; else the class's title.
std::string headline_of(const Finding& finding);

// "proven", "tested", "near miss" or "confidence 0.93".
std::string standing_of(const Finding& finding);

// "width 32, poly 0x1edc6f41, ..."
std::string parameters_text(const Finding& finding);

std::string near_miss_text(const NearMiss& miss);
std::string advice_text(const Card& card, const Advice& advice);
std::string protocol_text(const ProtocolAdvice& entry);
std::string problem_text(const Problem& problem);
std::string percent_text(double share);
std::string count_text(size_t count, std::string_view noun);
std::string_view role_name(Role role);

Cells ranking_cells(const ScanReport& report);

// The core of each finding's group.
std::map<const Finding*, const Finding*> cores_of(const ScanReport& report);

}  // namespace offramp
