#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "packet/catalogue.h"

namespace offramp {

// A row of the catalogue, which explains the members.
struct Field {
  FieldId id;
  std::string_view name;
  Origin origin;
  int offset;
  int bits;  // At most 32.
  int shift;
  std::string_view meaning;

  constexpr uint32_t largest() const { return ~uint32_t{0} >> (32 - bits); }
};

inline constexpr Field kFields[] = {
#define OFFRAMP_FIELD_ROW(...) {__VA_ARGS__},
    OFFRAMP_FIELDS(OFFRAMP_FIELD_ROW)
#undef OFFRAMP_FIELD_ROW
};

// The default fields, which `iisy` stands for.
inline constexpr FieldId kIisyFields[] = {kFrameLen, kEthType,    kIpProto,    kIpFlags,
                                          kIpv6Nxt,  kIpv6Opt,    kTcpSrcport, kTcpDstport,
                                          kTcpFlags, kUdpSrcport, kUdpDstport};

// Null if there is none. Letter case does not matter, and `_` may stand for `.`.
const Field* find_field(std::string_view name);

// The names in a list such as "iisy, ip.ttl". The groups `iisy`, `flow`, `dns` and `payload` become
// their fields; all else stays as typed, since it may name a column of a table.
std::vector<std::string> expand_fields(std::string_view list);

// The fields of those names. An unknown one is an error that suggests the nearest.
std::vector<const Field*> find_fields(std::span<const std::string> names);

// The two steps above. A field that the list names twice counts once.
std::vector<const Field*> parse_fields(std::string_view list);

std::vector<std::string> names_of(std::span<const Field* const> fields);

bool any_from(std::span<const Field* const> fields, Origin origin);

}  // namespace offramp
