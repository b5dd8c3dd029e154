#include "report/classify/summary.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "report/text.h"

namespace offramp {
namespace {

uint64_t rows_of(const ClassifySummary& summary) {
  return std::accumulate(summary.counts.begin(), summary.counts.end(), uint64_t{0});
}

double share_of(uint64_t rows, const ClassifySummary& summary) {
  return rows == 0 ? 0 : static_cast<double>(rows) / rows_of(summary);
}

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string tradeoff_table(const Tradeoff& tradeoff) {
  Cells rows = {{"", "Sent to host", "Accuracy"}};
  const auto add = [&](const std::string& name, Standing standing) {
    rows.push_back({name, percent(standing.host_share), fmt::format("{:.4f}", standing.accuracy)});
  };
  add("as run", tradeoff.as_run);
  add("first model alone", tradeoff.first_alone);
  for (const auto& [confidence, standing] : tradeoff.by_confidence) {
    add(fmt::format("--min-confidence {}", confidence), standing);
  }
  add("fallback alone", tradeoff.fallback_alone);
  return text_table(rows);
}

}  // namespace

std::string counts_text(const ClassifySummary& summary) {
  Cells rows = {{"Class", "Rows", "Share"}};
  for (size_t i = 0; i < summary.labels.size(); ++i) {
    const uint64_t count = summary.counts[i];
    rows.push_back({summary.labels[i], with_commas(count), percent(share_of(count, summary))});
  }
  return text_table(rows);
}

std::string accuracy_text(const ClassifySummary& summary) {
  std::string text;
  if (summary.sent_to_host) {
    text += fmt::format("{} of {} rows ({}) went to the host.\n",
                        with_commas(*summary.sent_to_host), with_commas(rows_of(summary)),
                        percent(share_of(*summary.sent_to_host, summary)));
  }
  if (!summary.tradeoff) return text;
  text +=
      fmt::format("Accuracy is {:.4f} on {} labelled rows.\n", summary.tradeoff->as_run.accuracy,
                  with_commas(summary.tradeoff->labelled_rows));
  return summary.sent_to_host ? text + "\n" + tradeoff_table(*summary.tradeoff) : text;
}

std::string summary_json(const ClassifySummary& summary) {
  nlohmann::ordered_json json = {{"rows", rows_of(summary)}};
  for (size_t i = 0; i < summary.labels.size(); ++i) {
    json["classes"][summary.labels[i]] = summary.counts[i];
  }
  if (summary.sent_to_host) {
    json["sent_to_host"] = *summary.sent_to_host;
    json["host_share"] = share_of(*summary.sent_to_host, summary);
  }
  if (summary.tradeoff) {
    json["labelled_rows"] = summary.tradeoff->labelled_rows;
    json["accuracy"] = summary.tradeoff->as_run.accuracy;
  }
  if (summary.tradeoff && summary.sent_to_host) {
    json["first_accuracy"] = summary.tradeoff->first_alone.accuracy;
    json["fallback_accuracy"] = summary.tradeoff->fallback_alone.accuracy;
    json["by_confidence"] = nlohmann::ordered_json::array();
    for (const auto& [confidence, standing] : summary.tradeoff->by_confidence) {
      json["by_confidence"].push_back({{"min_confidence", confidence},
                                       {"host_share", standing.host_share},
                                       {"accuracy", standing.accuracy}});
    }
  }
  return json_text(json);
}

}  // namespace offramp
