#include "report/classify/lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <utility>

#include "classify/explain.h"
#include "classify/stream.h"
#include "packet/fields.h"

namespace offramp {
namespace {

// Lines are copied in pieces of this size, each of which is one move.
constexpr size_t kPiece = 16;

std::string one_line(std::string_view text) {
  std::string line;
  for (const unsigned char c : text) {
    line += std::iscntrl(c) != 0 ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  }
  return line;
}

std::string value_text(const Feature& feature, double value) {
  if (std::isnan(value)) return feature.name + " is missing";
  if (feature.categories.empty()) return fmt::format("{} = {}", feature.name, value);
  if (value < 0) return feature.name + " is a text not seen in training";
  return fmt::format("{} = \"{}\"", feature.name, feature.categories[static_cast<size_t>(value)]);
}

// Empty if every value of the field meets the condition.
std::string field_range_text(const Field& field, const Condition& condition) {
  const double least = std::max(0.0, std::floor(condition.above) + 1);
  const double most = std::min<double>(field.largest(), std::floor(condition.at_most));
  if (least == most) return fmt::format("{} = {}", field.name, least);
  if (most == field.largest()) return least == 0 ? "" : fmt::format("{} >= {}", field.name, least);
  if (least == 0) return fmt::format("{} <= {}", field.name, most);
  return fmt::format("{} <= {} <= {}", least, field.name, most);
}

std::string condition_text(const Feature& feature, const Condition& condition) {
  const double value = condition.value;
  if (std::isnan(value) || !feature.categories.empty()) return value_text(feature, value);
  const Field* const field = find_field(feature.name);
  if (field != nullptr && value >= 0 && value <= field->largest() && value == std::floor(value)) {
    return field_range_text(*field, condition);
  }
  const double above = condition.above;
  const double at_most = condition.at_most;
  if (above == -HUGE_VAL) return fmt::format("{} <= {:.7g}", feature.name, at_most);
  if (at_most == HUGE_VAL) return fmt::format("{} > {:.7g}", feature.name, above);
  return fmt::format("{:.7g} < {} <= {:.7g}", above, feature.name, at_most);
}

std::string rule_text(const Model& model, std::span<const Condition> rule) {
  std::vector<std::string> parts;
  for (const Condition& condition : rule) {
    parts.push_back(condition_text(model.features[condition.feature], condition));
  }
  std::erase(parts, "");
  return parts.empty() ? "always" : fmt::to_string(fmt::join(parts, " and "));
}

std::string reason_text(const Model& model, const Explanation& why) {
  if (!why.contest) return rule_text(model, why.rule);
  const auto [best, next, margin] = *why.contest;
  std::string text = fmt::format("{} leads {} by {:.4g}{}", model.labels[best], model.labels[next],
                                 margin, model.rule == Rule::kPairwise ? " in votes" : "");
  if (why.tree)
    text += fmt::format(", most from tree {}: {}", *why.tree, rule_text(model, why.rule));
  const char* separator = ", most from ";
  for (const auto [feature, value, amount] : why.contributions) {
    text += fmt::format("{}{} ({:+.4g})", std::exchange(separator, ", "),
                        value_text(model.features[feature], value), amount);
  }
  return text;
}

std::string reason_for(const Classifier& classifier, std::span<const double> row,
                       const std::string& answer) {
  const Model& model = classifier.model();
  std::string reason = reason_text(model, explain(model, row));
  const bool unsure = classifier.unsure() && answer == classifier.labels()[*classifier.unsure()];
  if (!classifier.runs_tables() || unsure) return reason;
  const std::string& expected = model.labels[classifier.engine().classify(row)];
  return expected == answer ? reason : fmt::format("but the model says {}: {}", expected, reason);
}

}  // namespace

LabelLines::LabelLines(std::span<const std::string> labels) {
  std::vector<std::string> lines;
  for (const std::string& label : labels) {
    lengths_.push_back(lines.emplace_back(one_line(label) + '\n').size());
  }
  stride_ = (std::ranges::max(lengths_) + kPiece - 1) / kPiece * kPiece;
  for (const std::string& line : lines) padded_ += line + std::string(stride_ - line.size(), ' ');
}

std::string LabelLines::operator()(std::span<const uint32_t> classes) const {
  size_t size = 0;
  for (const uint32_t found : classes) size += lengths_[found];
  std::string text(size + kPiece, ' ');
  char* at = text.data();
  for (const uint32_t found : classes) {
    const char* const line = &padded_[found * stride_];
    const size_t length = lengths_[found];
    for (size_t i = 0; i < length; i += kPiece) std::memcpy(at + i, line + i, kPiece);
    at += length;
  }
  text.resize(size);
  return text;
}

std::string explained_lines(const Hybrid& hybrid, const Batch& batch, const Answers& answers) {
  std::string text;
  for (uint32_t i = 0; i < answers.classes.size(); ++i) {
    const std::string& label = hybrid.labels()[answers.classes[i]];
    const std::vector<double> values = row_of(batch, i);
    std::string reason;
    if (std::ranges::binary_search(answers.sent, i)) {
      std::vector<double> row;
      for (const uint32_t column : hybrid.fallback_columns()) row.push_back(values[column]);
      reason = "on the host, " + reason_for(*hybrid.fallback(), row, label);
    } else {
      const Classifier& first = hybrid.first();
      reason = reason_for(first, std::span(values).first(first.features().size()), label);
    }
    text += fmt::format("{}\t{}\n", one_line(label), one_line(reason));
  }
  return text;
}

}  // namespace offramp
