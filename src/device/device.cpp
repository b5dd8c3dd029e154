#include "device/device.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pipeline/entry_text.h"
#include "support/profile_file.h"
#include "support/suggest.h"

namespace offramp {
namespace {

using Json = nlohmann::json;

Path profile_folder() { return program_folder() / "data/devices"; }

// A mistyped key would otherwise leave its limit off without a word.
void check_keys(const Json& object, const std::vector<std::string>& known) {
  for (const auto& [key, value] : object.items()) {
    if (std::ranges::count(known, key) == 0) {
      throw Error("there is no setting `{}`{}", key, did_you_mean(key, known));
    }
  }
}

size_t limit_of(const Json& object, std::string_view key) {
  const auto found = object.find(key);
  if (found == object.end() || found->is_null()) return kUnlimited;
  const double limit = found->is_number() ? found->get<double>() : 0;
  if (limit < 1 || limit > static_cast<double>(kUnlimited) || limit != std::floor(limit)) {
    throw Error("`{}` must be a whole number above zero, or null for no limit", key);
  }
  return static_cast<size_t>(limit);
}

std::optional<MemoryBlock> block_of(const Json& profile, std::string_view key) {
  const auto found = profile.find(key);
  if (found == profile.end() || found->is_null()) return std::nullopt;
  check_keys(*found, {"rows", "bits"});
  return MemoryBlock{limit_of(*found, "rows"), limit_of(*found, "bits")};
}

Match match_of(const std::string& name) {
  for (const Match match : Device().match_kinds) {
    if (name_of(match) == name) return match;
  }
  throw Error("`{}` is no match kind; they are exact, lpm, ternary and range", name);
}

Device parse_profile(const Json& profile, const Path& file) {
  check_keys(profile,
             {"title", "target", "source", "stages", "per_stage", "tcam_block", "sram_block",
              "entries_per_table", "metadata_bits", "containers", "operand_group", "match_kinds",
              "range_key_bits", "compares_fields", "hitless"});
  Device device{
      .name = file.stem(),
      .file = file,
      .title = setting<std::string>(profile, "title"),
      .target = setting<std::string>(profile, "target"),
      .source = setting<std::string>(profile, "source", ""),
      .stages = limit_of(profile, "stages"),
      .tcam_block = block_of(profile, "tcam_block"),
      .sram_block = block_of(profile, "sram_block"),
      .entries_per_table = limit_of(profile, "entries_per_table"),
      .metadata_bits = limit_of(profile, "metadata_bits"),
      .containers = limit_of(profile, "containers"),
      .operand_group = limit_of(profile, "operand_group"),
      .match_kinds = {},
      .range_key_bits = limit_of(profile, "range_key_bits"),
      .compares_fields = setting<bool>(profile, "compares_fields"),
      .hitless = setting<bool>(profile, "hitless"),
  };
  for (const std::string& kind : setting<std::vector<std::string>>(profile, "match_kinds")) {
    device.match_kinds.push_back(match_of(kind));
  }
  std::vector<std::string> keys;
  for (size_t i = 0; i < kResourceCount; ++i) {
    keys.emplace_back(kResourceNames[i].key);
    device.per_stage[i] = limit_of(profile.at("per_stage"), keys.back());
  }
  check_keys(profile.at("per_stage"), keys);
  return device;
}

}  // namespace

bool Device::has(Match match) const { return std::ranges::count(match_kinds, match) > 0; }

Device read_device(const Path& file) {
  return read_profile_file(file, [&](const Json& profile) { return parse_profile(profile, file); });
}

std::vector<std::string> device_names() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(profile_folder())) {
    if (file.path().extension() == ".json") names.push_back(file.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

Device load_device(const std::string& name_or_path) {
  const std::vector<std::string> names = device_names();
  const bool shipped = std::ranges::count(names, name_or_path) > 0;
  const Path path = shipped ? profile_folder() / (name_or_path + ".json") : Path(name_or_path);
  if (!exists(path)) {
    throw Error("{} is neither a profile's file nor one of the switches {}{}", name_or_path,
                fmt::join(names, ", "), did_you_mean(name_or_path, names));
  }
  return read_device(path);
}

Device after_reserving(Device device, double share) {
  if (!(share >= 0 && share < 1)) {
    throw Error("--reserve takes a share from 0 up to 1, as 0.25 or 25%; {} is none", share);
  }
  for (size_t* amount : {&device.per_stage[kTcamBlocks], &device.per_stage[kSramBlocks],
                         &device.per_stage[kTables], &device.metadata_bits, &device.containers}) {
    if (*amount != kUnlimited)
      *amount = static_cast<size_t>(static_cast<double>(*amount) * (1 - share));
  }
  return device;
}

}  // namespace offramp
