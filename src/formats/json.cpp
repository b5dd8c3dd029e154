#include "formats/json.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "formats/limits.h"

namespace offramp {
namespace {

// Receives a parser's events. Limits apply as they arrive, before any memory is spent.
class Collector {
 public:
  Json take() && { return std::move(open_.front().value.items.front()); }

  bool null() { return number(NAN); }
  bool boolean(bool value) { return number(value); }
  bool number_integer(int64_t value) { return number(value); }
  bool number_unsigned(uint64_t value) { return number(value); }
  bool number_float(double value, const std::string& /*text*/) { return number(value); }
  bool string(std::string& value) { return add({.text = std::move(value)}); }
  bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
  bool key(std::string& name) {
    open_.back().key = std::move(name);
    return true;
  }
  bool start_object(size_t /*size*/) { return start(false); }
  bool start_array(size_t size) {
    if (size != SIZE_MAX) check_limit(numbers_ + std::min(size, SIZE_MAX / 2), kLimit, "numbers");
    return start(true);
  }
  bool end_object() { return end(); }
  bool end_array() { return end(); }
  bool parse_error(size_t position, const std::string& /*token*/, const std::exception& /*why*/) {
    throw Error("it is cut short or damaged: its JSON breaks off near byte {}", position);
  }

 private:
  static constexpr size_t kLimit = kMaxModelNumbers;

  struct Open {
    Json value;
    bool is_list = false;
    std::string key;  // Of the member that comes next.
  };

  bool number(double value) {
    if (!open_.back().is_list) return add({.numbers = {value}});
    check_limit(++numbers_, kLimit, "numbers");
    open_.back().value.numbers.push_back(value);
    return true;
  }
  bool add(Json value) {
    check_limit(++parts_, kMaxModelParts / 2, "JSON values");
    value.key = std::exchange(open_.back().key, {});
    open_.back().value.items.push_back(std::move(value));
    return true;
  }
  bool start(bool is_list) {
    check_limit(open_.size(), kMaxJsonNesting, "levels of nesting");
    open_.push_back({.is_list = is_list});
    return true;
  }
  bool end() {
    Json value = std::move(open_.back().value);
    open_.pop_back();
    return add(std::move(value));
  }

  std::vector<Open> open_ = {{}};
  size_t numbers_ = 0;
  size_t parts_ = 0;
};

Json parse(std::string_view content, nlohmann::json::input_format_t format) {
  Collector collector;
  nlohmann::json::sax_parse(content.data(), content.data() + content.size(), &collector, format);
  return std::move(collector).take();
}

// NaN becomes null, and Infinity a number that is infinite as a float.
std::string in_standard_words(std::string_view text) {
  std::string standard;
  standard.reserve(text.size());
  bool quoted = false;
  while (!text.empty()) {
    std::string_view from = text.substr(0, quoted && text[0] == '\\' ? 2 : 1);
    std::string_view to = from;
    if (from == "\"") quoted = !quoted;
    if (!quoted && text.starts_with("NaN")) from = "NaN", to = "null";
    if (!quoted && text.starts_with("Infinity")) from = "Infinity", to = "1e308";
    standard += to;
    text.remove_prefix(from.size());
  }
  return standard;
}

}  // namespace

const Json* Json::find(std::string_view name) const {
  const auto member = std::ranges::find(items, name, &Json::key);
  return member == items.end() ? nullptr : &*member;
}

const Json& Json::at(std::string_view name) const {
  if (const Json* member = find(name)) return *member;
  throw Error("it is damaged: \"{}\" is missing", name);
}

const Json& Json::get(std::string_view name) const {
  static const Json kEmpty;
  const Json* member = find(name);
  return member ? *member : kEmpty;
}

std::vector<std::string> Json::texts() const {
  std::vector<std::string> list;
  list.reserve(items.size());
  for (const Json& item : items) list.push_back(item.text);
  return list;
}

Json parse_json(std::string_view text) {
  constexpr auto kFormat = nlohmann::json::input_format_t::json;
  const bool standard = text.find("NaN") == text.npos && text.find("Infinity") == text.npos;
  return standard ? parse(text, kFormat) : parse(in_standard_words(text), kFormat);
}

Json parse_ubjson(std::string_view bytes) {
  return parse(bytes, nlohmann::json::input_format_t::ubjson);
}

std::string json_list(std::span<const std::string> texts) {
  return nlohmann::json(std::vector(texts.begin(), texts.end()))
      .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace offramp
