// A switch's resources, as a file under data/devices/ gives them.

#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/pipeline.h"
#include "support/files.h"

namespace offramp {

// For a limit that is unknown, or that the device does not have.
inline constexpr size_t kUnlimited = std::numeric_limits<uint32_t>::max();

// What each stage has a fixed amount of.
enum Resource : uint8_t {
  kTcamBlocks,
  kSramBlocks,
  kTables,
  kTernaryTables,
  kExactKeyBytes,
  kTernaryKeyBytes,
  kActionBytes,
  kResourceCount,
};

using Resources = std::array<size_t, kResourceCount>;

struct ResourceName {
  std::string_view key;    // In a profile.
  std::string_view words;  // In a message.
};

inline constexpr std::array<ResourceName, kResourceCount> kResourceNames = {{
    {"tcam_blocks", "TCAM blocks"},
    {"sram_blocks", "SRAM blocks"},
    {"tables", "tables"},
    {"ternary_tables", "ternary tables"},
    {"exact_key_bytes", "exact key bytes"},
    {"ternary_key_bytes", "ternary key bytes"},
    {"action_bytes", "action data bytes"},
}};

struct MemoryBlock {
  size_t rows = 0;
  size_t bits = 0;
};

// By default, a software switch: it has no limits.
struct Device {
  std::string name;
  Path file;
  std::string title;
  std::string target;
  std::string source;

  size_t stages = kUnlimited;
  Resources per_stage = {kUnlimited, kUnlimited, kUnlimited, kUnlimited,
                         kUnlimited, kUnlimited, kUnlimited};
  std::optional<MemoryBlock> tcam_block;
  std::optional<MemoryBlock> sram_block;
  size_t entries_per_table = kUnlimited;
  size_t metadata_bits = kUnlimited;
  size_t containers = kUnlimited;     // That those bits come in. Each variable takes one at least.
  size_t operand_group = kUnlimited;  // 32-bit words that can be operands of one another.

  std::vector<Match> match_kinds = {Match::kExact, Match::kLpm, Match::kTernary, Match::kRange};
  size_t range_key_bits = kUnlimited;
  bool compares_fields = true;
  bool hitless = true;  // A default action can be set at run time, to flip versions.

  bool has(Match match) const;
};

Device read_device(const Path& file);

// The names of the profiles that come with offramp.
std::vector<std::string> device_names();

// One of those, or the path of a profile.
Device load_device(const std::string& name_or_path);

// What is left of a device when `share` of its memory and metadata is kept for other work.
Device after_reserving(Device device, double share);

}  // namespace offramp
