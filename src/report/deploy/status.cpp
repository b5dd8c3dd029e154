#include "report/deploy/status.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/text.h"

namespace offramp {
namespace {

using Json = nlohmann::ordered_json;

std::string counted(size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", with_commas(count), count == 1 ? one : many);
}

std::string table_of(const Deployment& now, const Deployment* earlier, double seconds) {
  uint64_t all = 0;
  for (const Count& count : now.counts) all += count.packets;
  Cells rows = {{"class", "packets", "share", "bytes"}};
  if (earlier != nullptr) rows[0].insert(rows[0].end(), {"packets/s", "bits/s"});
  rows[0].emplace_back("action");

  for (size_t i = 0; i < now.record.labels.size(); ++i) {
    const auto [packets, bytes] = now.counts[i];
    const std::string share = all == 0 ? "-" : fmt::format("{:.1f}%", 100.0 * packets / all);
    auto& row = rows.emplace_back(
        Cells::value_type{now.record.labels[i], with_commas(packets), share, with_commas(bytes)});
    if (earlier != nullptr) {
      // A count that fell was started afresh.
      const Count before = earlier->counts[i].packets > packets ? Count{} : earlier->counts[i];
      row.push_back(with_commas((packets - before.packets) / seconds));
      row.push_back(with_commas(8 * (bytes - before.bytes) / seconds));
    }
    row.push_back(now.record.actions[i]);
  }
  return text_table(rows);
}

void add_counts(Json& json, const Deployment& deployment) {
  for (size_t i = 0; i < deployment.record.labels.size(); ++i) {
    const auto add = [&](const char* key, uint64_t amount) {
      Json& total = json[key][deployment.record.labels[i]];
      total = amount + (total.is_null() ? 0 : total.get<uint64_t>());
    };
    add("classes", deployment.counts[i].packets);
    add("bytes", deployment.counts[i].bytes);
  }
}

Json json_of(const Deployment& deployment) {
  const Record& record = deployment.record;
  Json json = {{"place", deployment.place}, {"plane", deployment.plane}, {"model", record.model},
               {"digest", record.digest},   {"entries", record.entries}, {"fields", record.fields}};
  if (deployment.writes) json["writes"] = *deployment.writes;
  add_counts(json, deployment);
  for (size_t i = 0; i < record.labels.size(); ++i) {
    json["actions"][record.labels[i]] = record.actions[i];
  }
  return json;
}

std::string metric_label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char letter : value) {
    if (letter == '\\' || letter == '"' || letter == '\n') text += '\\';
    text += letter == '\n' ? 'n' : letter;
  }
  return text + '"';
}

std::string counter_metric(std::span<const Deployment> deployments, std::string_view unit,
                           uint64_t Count::* member) {
  const std::string name = fmt::format("offramp_{}_total", unit);
  std::string text = fmt::format("# HELP {0} Classified {1}.\n# TYPE {0} counter\n", name, unit);
  for (const Deployment& deployment : deployments) {
    for (size_t i = 0; i < deployment.record.labels.size(); ++i) {
      text += fmt::format("{}{{{},{}}} {}\n", name, metric_label("place", deployment.place),
                          metric_label("class", deployment.record.labels[i]),
                          deployment.counts[i].*member);
    }
  }
  return text;
}

}  // namespace

std::string headline(const Deployment& deployment) {
  const Record& record = deployment.record;
  const std::string writes =
      deployment.writes ? ", after " + counted(*deployment.writes, "write", "writes") : "";
  return fmt::format("{} ({}) runs {}: {}, {}, {}{}\n", deployment.place, deployment.plane,
                     record.model, counted(record.labels.size(), "class", "classes"),
                     counted(record.fields.size(), "field", "fields"),
                     counted(record.entries, "entry", "entries"), writes);
}

std::string status_text(std::span<const Deployment> deployments,
                        std::span<const Deployment> earlier, double seconds) {
  std::string text;
  for (size_t i = 0; i < deployments.size(); ++i) {
    const Deployment& now = deployments[i];
    const bool comparable = i < earlier.size() && earlier[i].record.labels == now.record.labels;
    text += fmt::format("{}{}\n{}", i > 0 ? "\n" : "", headline(now),
                        table_of(now, comparable ? &earlier[i] : nullptr, seconds));
  }
  return text;
}

Json status_json(std::span<const Deployment> deployments) {
  if (deployments.size() == 1) return json_of(deployments.front());
  Json json;
  for (const Deployment& deployment : deployments) add_counts(json, deployment);
  for (const Deployment& deployment : deployments) json["switches"].push_back(json_of(deployment));
  return json;
}

std::string status_metrics(std::span<const Deployment> deployments) {
  std::string text =
      "# HELP offramp_model_info The deployed model.\n# TYPE offramp_model_info gauge\n";
  for (const Deployment& deployment : deployments) {
    text +=
        fmt::format("offramp_model_info{{{},{},{}}} 1\n", metric_label("place", deployment.place),
                    metric_label("model", deployment.record.model),
                    metric_label("digest", deployment.record.digest));
  }
  return text + counter_metric(deployments, "packets", &Count::packets) +
         counter_metric(deployments, "bytes", &Count::bytes);
}

}  // namespace offramp
