#include "packet/fields.h"

#include <algorithm>
#include <cctype>

#include "support/error.h"
#include "support/suggest.h"
#include "support/trim.h"

namespace offramp {
namespace {

bool same_name(std::string_view a, std::string_view b) {
  const auto fold = [](unsigned char letter) { return letter == '_' ? '.' : std::tolower(letter); };
  return std::ranges::equal(a, b, {}, fold, fold);
}

struct Group {
  std::string_view name;
  Origin origin;
};
constexpr Group kGroups[] = {{"flow", kFlow}, {"dns", kDns}, {"payload", kPayload}};

// Empty if `name` is no group.
std::vector<std::string> members_of(std::string_view name) {
  std::vector<std::string> members;
  if (same_name(name, "iisy")) {
    for (FieldId id : kIisyFields) members.emplace_back(kFields[id].name);
  }
  for (const Group& group : kGroups) {
    if (!same_name(name, group.name)) continue;
    for (const Field& field : kFields) {
      if (field.origin == group.origin) members.emplace_back(field.name);
    }
  }
  return members;
}

// "ip.dsfield.dscp" is "ip.dscp" to most people.
std::string without_middle(std::string_view name) {
  return fmt::format("{}{}", name.substr(0, name.find('.')), name.substr(name.rfind('.')));
}

std::string advice_for(std::string_view name) {
  const std::string_view first_word = name.substr(0, name.find(' '));
  if (find_field(first_word) != nullptr) return "; put commas between fields";
  for (const Field& field : kFields) {
    if (same_name(name, without_middle(field.name))) {
      return fmt::format("; did you mean {}?", field.name);
    }
  }
  std::vector<std::string> known = {"iisy"};
  for (const Group& group : kGroups) known.emplace_back(group.name);
  for (const Field& field : kFields) known.emplace_back(field.name);
  return did_you_mean(name, known);
}

}  // namespace

const Field* find_field(std::string_view name) {
  const Field* found = std::ranges::find_if(
      kFields, [&](const Field& field) { return same_name(field.name, name); });
  return found == std::end(kFields) ? nullptr : found;
}

std::vector<std::string> expand_fields(std::string_view list) {
  std::vector<std::string> names;
  for (const std::string_view name : items_of(list)) {
    const std::vector<std::string> members = members_of(name);
    names.insert(names.end(), members.begin(), members.end());
    if (members.empty() && !name.empty()) names.emplace_back(name);
  }
  if (names.empty()) throw Error("the list of fields is empty; give one such as iisy,ip.ttl");
  return names;
}

std::vector<const Field*> find_fields(std::span<const std::string> names) {
  std::vector<const Field*> fields;
  for (const std::string& name : names) {
    fields.push_back(find_field(name));
    if (fields.back() == nullptr) {
      throw Error("unknown field {} (see `offramp features --list`){}", name, advice_for(name));
    }
  }
  return fields;
}

std::vector<const Field*> parse_fields(std::string_view list) {
  std::vector<const Field*> fields;
  for (const Field* field : find_fields(expand_fields(list))) {
    if (std::ranges::find(fields, field) == fields.end()) fields.push_back(field);
  }
  return fields;
}

std::vector<std::string> names_of(std::span<const Field* const> fields) {
  std::vector<std::string> names;
  for (const Field* field : fields) names.emplace_back(field->name);
  return names;
}

bool any_from(std::span<const Field* const> fields, Origin origin) {
  return std::ranges::any_of(fields, [&](const Field* field) { return field->origin == origin; });
}

}  // namespace offramp
