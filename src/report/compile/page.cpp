#include "report/compile/page.h"

#include <fmt/format.h>

#include <map>

#include "pipeline/entry_text.h"
#include "pipeline/size.h"
#include "pipeline/store.h"
#include "report/compile/tracer.h"
#include "report/page.h"

namespace offramp {
namespace {

constexpr size_t kMostChips = 16;

constexpr std::string_view kStyle = R"(
.stages { display: grid; grid-template-columns: repeat(auto-fill, minmax(11rem, 1fr)); gap: .7rem; }
.stages h3 { margin: 0 0 .4rem; font-size: 1rem; }
.chip { display: flex; justify-content: space-between; gap: .5rem; margin-top: .25rem; padding: .1rem .4rem;
  border-left: 3px solid var(--line); background: var(--paper); font-size: .85rem; overflow-wrap: anywhere; }
.chip span { flex: none; }
.chip.hit { border-color: var(--accent); }
.gauge { font-size: .8rem; }
.gauge div { height: .4rem; margin-bottom: .25rem; background: var(--line); }
.gauge i { display: block; height: 100%; background: var(--accent); }
#packet { display: grid; grid-template-columns: repeat(auto-fill, minmax(9rem, 1fr)); gap: .5rem .8rem; }
#packet input { width: 100%; }
#packet input[aria-invalid=true] { border-color: var(--bad); }
#answer { font-size: 1.2rem; }
#hits td:last-child { font: .8rem ui-monospace, monospace; overflow-wrap: anywhere; }
)";

std::string gauge(const Stage& stage, const Device& device, Resource resource) {
  if (device.per_stage[resource] == kUnlimited) return "";
  return fmt::format(
      R"(<div class="gauge muted">{} of {} {}<div><i style="width:{}%"></i></div></div>)",
      stage.used[resource], device.per_stage[resource], kResourceNames[resource].words,
      100 * stage.used[resource] / std::max<size_t>(device.per_stage[resource], 1));
}

std::string stages(const Compilation& compilation) {
  std::map<std::string, std::string> entries;
  for (const Table* table : tables_of(compilation.fit.pipeline)) {
    if (!table->keys.empty()) entries[table->name] = with_commas(table->entries.size());
  }
  std::string html = "<div class=\"stages\">\n";
  for (size_t number = 0; const Stage& stage : compilation.fit.placement.stages) {
    html += fmt::format(R"(<div class="panel"><h3>Stage {}</h3>{}{})", number++,
                        gauge(stage, compilation.device, kTcamBlocks),
                        gauge(stage, compilation.device, kSramBlocks));
    for (size_t i = 0; i < std::min(stage.tables.size(), kMostChips); ++i) {
      html += fmt::format(
          R"(<div class="chip" data-table="{0}">{0}<span class="muted">{1}</span></div>)",
          escape_html(stage.tables[i]), entries[stage.tables[i]]);
    }
    if (stage.tables.size() > kMostChips) {
      html += fmt::format(R"(<div class="chip muted">and {} more</div>)",
                          stage.tables.size() - kMostChips);
    }
    html += "</div>\n";
  }
  return html + "</div>\n";
}

std::string table_list(const Pipeline& pipeline) {
  Cells rows = {{"Table", "Match", "Key bits", "Entries", "Room for"}};
  for (const Table* table : tables_of(pipeline)) {
    if (table->keys.empty()) continue;
    rows.push_back({table->name, std::string(name_of(table->keys.back().match)),
                    with_commas(key_bits(*table)), with_commas(table->entries.size()),
                    with_commas(table->capacity)});
  }
  return html_table(rows);
}

}  // namespace

std::string compile_page(const Compilation& compilation, const Verdict& verdict) {
  const auto& [pipeline, placement] = compilation.fit;
  const Size size = size_of(pipeline);
  std::string body = fmt::format("<p class=\"panel {}\">{}</p>\n", verdict.proven ? "good" : "bad",
                                 escape_html(verdict_sentence(verdict)));
  body += html_figures({{"classes", with_commas(pipeline.labels.size())},
                        {"tables", with_commas(size.tables)},
                        {"entries", with_commas(size.entries)},
                        {"ternary bits", with_commas(size.ternary_bits)},
                        {"stages", with_commas(placement.stages.size())}});
  body +=
      "<h2>Stages</h2>\n<p class=\"muted\">Beside each table, its entries. A bar marks those that "
      "the packet below hits.</p>\n";
  body += stages(compilation);
  body +=
      "<h2>Try a packet</h2>\n<form id=\"packet\"></form>\n<p id=\"answer\" "
      "aria-live=\"polite\"></p>\n<table id=\"hits\"></table>\n";
  body += "<h2>Tables</h2>\n" + table_list(pipeline);
  body += html_data("pipeline", pipeline_json({compilation.target, pipeline}));
  return html_page("A classifier for " + compilation.target, body, kStyle, kTracerScript);
}

}  // namespace offramp
