#include "deploy/deployment.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "pipeline/size.h"
#include "support/progress.h"

namespace offramp {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, model, digest, entries, fields, labels, actions,
                                   has_policy)

std::string record_text(const Record& record) {
  return nlohmann::json(record).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<Record> parse_record(std::string_view text) {
  try {
    auto record = nlohmann::json::parse(text).get<Record>();
    if (record.actions.size() != record.labels.size()) return std::nullopt;
    return record;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

Release release_of(Pipeline pipeline, Policy policy) {
  Record record{
      .entries = size_of(pipeline).entries, .fields = pipeline.inputs, .labels = pipeline.labels};
  for (const Treatment& treatment : policy) record.actions.push_back(describe(treatment));
  return {std::move(pipeline), std::move(policy), std::move(record)};
}

void notice_lost_policy(std::string_view place, const Record& before, const Record& after) {
  if (!before.has_policy || after.has_policy) return;
  notice(fmt::format("{} had a policy and now has the default; give --policy to keep one", place));
}

}  // namespace offramp
