#include "report/compile/switches.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/text.h"
#include "support/profile_file.h"

namespace offramp {
namespace {

using Json = nlohmann::ordered_json;

std::string limit_text(size_t limit) {
  return limit == kUnlimited ? "unknown" : with_commas(limit);
}

void add_rows(Cells& rows, const std::string& name, const Json& value) {
  if (value.is_object()) {
    for (const auto& [key, inner] : value.items())
      add_rows(rows, name.empty() ? key : fmt::format("{}.{}", name, key), inner);
  } else {
    rows.push_back({name, value.is_null()     ? "unknown"
                          : value.is_string() ? value.get<std::string>()
                                              : value.dump()});
  }
}

}  // namespace

Json switch_json(const Device& device) {
  Json json = {{"name", device.name}, {"file", device.file.string()}};
  read_profile_file<Json>(device.file, [&](const Json& profile) { json.update(profile); });
  return json;
}

std::string switch_text(const Device& device) {
  Cells rows;
  add_rows(rows, "", switch_json(device));
  return text_table(rows);
}

std::string switches_text(std::span<const Device> devices) {
  Cells rows = {{"switch", "title", "stages", "TCAM blocks a stage", "SRAM blocks a stage"}};
  for (const Device& device : devices) {
    rows.push_back({device.name, device.title, limit_text(device.stages),
                    limit_text(device.per_stage[kTcamBlocks]),
                    limit_text(device.per_stage[kSramBlocks])});
  }
  return text_table(rows);
}

}  // namespace offramp
