#include <map>
#include <sstream>

#include "findings/algorithms.h"
#include "report/page.h"
#include "report/scan/phrases.h"

namespace offramp {
namespace {

constexpr std::string_view kStyle = R"css(
#filters { display: flex; flex-wrap: wrap; gap: .6rem; align-items: center; }
#filters input { flex: 1; min-width: 12rem; }
#matrix td, #matrix th + th { text-align: center; }
article { margin: .9rem 0; overflow-wrap: anywhere; }
article h3 { margin: 0; display: flex; flex-wrap: wrap; gap: .2rem .8rem; align-items: baseline; }
article h3 small { font-weight: normal; }
article h3 small:last-child { margin-left: auto; }
article p, article ul { margin: .4rem 0; }
article pre { max-height: 28rem; overflow: auto; tab-size: 4; }
pre i { display: inline-block; width: 3.2em; font-style: normal; color: var(--muted); user-select: none; }
summary { cursor: pointer; color: var(--accent); }
@media print { #filters { display: none; } article { break-inside: avoid; } article pre { max-height: none; } }
)css";

constexpr std::string_view kScript = R"js(
const value = id => document.getElementById(id).value;
function filter() {
  const words = value('words').toLowerCase();
  let shown = 0;
  for (const item of document.querySelectorAll('article')) {
    item.hidden = !(['', item.dataset.algorithm].includes(value('algorithm')) &&
        (!value('standing') || item.dataset.standing.split('|').includes(value('standing'))) &&
        (!value('card') || item.dataset.cards.split('|').includes(value('card'))) &&
        item.textContent.toLowerCase().includes(words));
    shown += !item.hidden;
  }
  document.getElementById('shown').textContent = shown + ' shown';
}
document.getElementById('filters').addEventListener('input', filter);
filter();
)js";

const char* colour_of(Takes takes) {
  return takes == Takes::kYes ? "good" : takes == Takes::kNo ? "bad" : "muted";
}

// The first lines of a function. Empty where there is no text to show, as for bitcode.
std::string source_html(const Finding& finding) {
  constexpr unsigned kMostLines = 60;
  constexpr size_t kMostColumns = 200;
  if (!is_regular_file(finding.file) || finding.file.extension() == ".bc") return "";
  std::istringstream text(read_file(finding.file));
  const unsigned last = std::min(finding.last_line, finding.line + kMostLines - 1);
  std::string lines;
  std::string line;
  for (unsigned number = 1; number <= last && getline(text, line); ++number) {
    if (number >= finding.line)
      lines += fmt::format("<i>{}</i>{}\n", number, escape_html(line.substr(0, kMostColumns)));
  }
  if (last < finding.last_line)
    lines += fmt::format("<i></i>... {} more lines\n", finding.last_line - last);
  return fmt::format("<details{}><summary>Source</summary><pre>{}</pre></details>",
                     last - finding.line < 14 ? " open" : "", lines);
}

std::string members_html(const ScanReport& report, const Group& group) {
  if (group.members.empty()) return "";
  Cells rows = {{"Function", "Role", "Place", "Is", "Standing"}};
  if (report.device) rows.back().push_back(report.device->name);
  for (const Finding* member : group.members) {
    rows.push_back({member->function, std::string(role_name(member->role)),
                    fmt::format("{}:{}", member->file, member->line), headline_of(*member),
                    standing_of(*member)});
    if (report.device)
      rows.back().emplace_back(to_text(advise(*report.device, *member, *group.core).takes));
  }
  return fmt::format("<details><summary>Wrappers and parts: {}</summary>{}</details>",
                     group.members.size(), html_table(rows));
}

std::string group_html(const ScanReport& report, const Group& group) {
  const Finding& core = *group.core;
  std::string body;
  const auto add = [&](const std::string& line, const char* colour) {
    if (!line.empty()) body += fmt::format(R"(<p class="{}">{}</p>)", colour, escape_html(line));
  };
  add(fmt::format("{}:{}{}", core.file, core.line,
                  group.cpu_share ? ", " + percent_text(*group.cpu_share) + " of CPU time" : ""),
      "muted");
  add(parameters_text(core), "");
  if (core.near_miss) add(near_miss_text(*core.near_miss), "bad");
  body += "<ul>";
  for (const std::string& line : core.evidence)
    body += fmt::format("<li>{}</li>", escape_html(line));
  body += "</ul>";

  std::vector<std::string> takers;
  for (const Card& card : report.cards) {
    if (advise(card, group).takes == Takes::kYes) takers.push_back(card.name);
  }
  if (report.device) {
    const Advice advice = advise(*report.device, group);
    add(advice_text(*report.device, advice), colour_of(advice.takes));
  } else {
    add(takers.empty() ? "No card is known to take it."
                       : fmt::format("Taken by {}.", fmt::join(takers, ", ")),
        "");
  }
  return fmt::format(
      R"(<article class="panel" data-algorithm="{}" data-standing="{}{}" data-cards="{}"><h3><code>{}</code> <small>{}</small> <small class="{}">{}</small></h3>{}{}{}</article>)",
      escape_html(core.algorithm), standing_of(core), core.tested ? "|tested" : "",
      escape_html(fmt::format("{}", fmt::join(takers, "|"))), escape_html(core.function),
      escape_html(headline_of(core)),
      core.near_miss ? "bad"
      : core.tested  ? "good"
                     : "muted",
      standing_of(core), body, members_html(report, group), source_html(core));
}

using ByClass = std::map<std::string, std::vector<const Group*>>;

std::string matrix_cell(const Card& card, std::span<const Group* const> groups) {
  Advice best{Takes::kNo};
  size_t taken = 0;
  for (const Group* group : groups) {
    const Advice advice = advise(card, *group);
    taken += advice.takes == Takes::kYes;
    if (advice.takes >= best.takes) best = advice;
  }
  const bool partly = taken > 0 && taken < groups.size();
  return fmt::format(
      R"(<td class="{}" title="{}">{}</td>)", partly ? "warn" : colour_of(best.takes),
      escape_html(advice_text(card, best)),
      partly ? fmt::format("{} of {}", taken, groups.size()) : std::string(to_text(best.takes)));
}

std::string matrix_html(const ScanReport& report, const ByClass& classes) {
  const std::vector<Coverage> ranking = rank_cards(report.cards, report.groups);
  std::string html =
      R"(<div class="scroll"><table id="matrix"><tr><th>Algorithm</th><th>Found</th>)";
  for (const Coverage& coverage : ranking)
    html += fmt::format("<th>{}</th>", escape_html(coverage.card->name));
  for (const auto& [algorithm, groups] : classes) {
    html += fmt::format("</tr>\n<tr><th>{}</th><td>{}</td>", escape_html(title_of(algorithm)),
                        groups.size());
    for (const Coverage& coverage : ranking) html += matrix_cell(*coverage.card, groups);
  }
  return html + "</tr></table></div>";
}

std::string select_html(const char* id, const char* any, const std::vector<std::string>& choices) {
  std::string html =
      fmt::format(R"(<select id="{0}" aria-label="{0}"><option value="">{1}</option>)", id, any);
  for (const std::string& choice : choices)
    html += fmt::format("<option>{}</option>", escape_html(choice));
  return html + "</select>";
}

std::string filters_html(const ScanReport& report, const ByClass& classes) {
  std::vector<std::string> algorithms;
  std::vector<std::string> cards;
  for (const auto& [algorithm, groups] : classes) algorithms.push_back(algorithm);
  std::ranges::transform(report.cards, std::back_inserter(cards), &Card::name);
  return fmt::format(
      R"(<div id="filters"><input id="words" type="search" aria-label="Search" placeholder="Function, file or any text">{}{}{}<span id="shown" class="muted"></span></div>)",
      select_html("algorithm", "Any class", algorithms),
      select_html("standing", "Any standing", {"proven", "tested", "near miss"}),
      select_html("card", "Any card or none", cards));
}

}  // namespace

std::string scan_html(const ScanReport& report) {
  const Scan& scan = report.scan;
  ByClass classes;
  for (const Group& group : report.groups) classes[group.core->algorithm].push_back(&group);

  std::string body = html_figures(
      {{"algorithms", with_commas(report.groups.size())},
       {"functions that hold them", with_commas(scan.findings.size())},
       {"tested", with_commas(std::ranges::count(scan.findings, true, &Finding::tested))},
       {"proven", with_commas(std::ranges::count(scan.findings, true, &Finding::proven))},
       {"files scanned", with_commas(scan.files)}});
  if (!classes.empty()) {
    body += "<h2>Algorithms against cards</h2>" + matrix_html(report, classes);
    body += "<h2>Cards by coverage</h2>" + html_table(ranking_cells(report));
  }
  body += "<h2>Findings</h2>" + filters_html(report, classes);
  for (const Group& group : report.groups) body += group_html(report, group) + '\n';
  if (!scan.problems.empty()) {
    Cells rows = {{"File", "First error"}};
    for (const Problem& problem : scan.problems)
      rows.push_back({problem.file, problem_text(problem)});
    body += "<h2>Files that did not compile</h2>" + html_table(rows);
  }
  return html_page("What a SmartNIC can take over", body, kStyle, kScript);
}

}  // namespace offramp
