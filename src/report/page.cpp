#include "report/page.h"

#include <fmt/format.h>

namespace offramp {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --ink: #1c2330; --muted: #5b6577; --paper: #fff; --panel: #f4f6f9;
  --line: #d8dde6; --accent: #1f62c9; --good: #17753f; --warn: #935b00; --bad: #bb2d2d; }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ef; --muted: #9aa5b6; --paper: #12161d; --panel: #1c222c; --line: #323b49;
    --accent: #72a9ff; --good: #58c98b; --warn: #e6b04e; --bad: #ff8585; }
}
* { box-sizing: border-box; print-color-adjust: exact; }
body { margin: 0 auto; max-width: 72rem; padding: 2rem 1.5rem 4rem; color: var(--ink);
  background: var(--paper); font: 15px/1.5 system-ui, sans-serif; }
h1 { font-size: 1.7rem; margin: 0 0 1rem; overflow-wrap: anywhere; }
h2 { font-size: 1.15rem; margin: 2.2rem 0 .6rem; break-after: avoid; }
a { color: var(--accent); }
code, pre { font: .88em/1.45 ui-monospace, monospace; }
pre, .panel { background: var(--panel); border-radius: 6px; padding: .7rem .9rem; }
pre, .scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .7rem; text-align: left; border-bottom: 1px solid var(--line); }
th, .muted { color: var(--muted); }
tr, .panel, svg { break-inside: avoid; }
input, select { font: inherit; color: inherit; background: var(--paper); padding: .2rem .4rem;
  border: 1px solid var(--line); border-radius: 4px; }
.number { text-align: right; }
.good { color: var(--good); } .warn { color: var(--warn); } .bad { color: var(--bad); }
.figures { display: flex; flex-wrap: wrap; gap: .7rem; margin: 1rem 0; }
.figures b { display: block; font-size: 1.45rem; }
@media print { body { max-width: none; padding: 0; font-size: 11px; } pre { white-space: pre-wrap; } }
)";

constexpr std::string_view kPage = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}{2}</style>
<h1>{0}</h1>
{3}
<script>{4}</script>
</html>
)";

}  // namespace

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
      escaped += letter;
    } else {
      escaped += fmt::format("&#{};", int{letter});
    }
  }
  return escaped;
}

std::string html_table(const Cells& rows) {
  const std::vector<bool> numeric = numeric_columns(rows);
  std::string html = "<div class=\"scroll\"><table>\n";
  for (const auto& row : rows) {
    html += "<tr>";
    for (size_t i = 0; i < row.size(); ++i) {
      html += fmt::format("<{0}{1}>{2}</{0}>", &row == &rows.front() ? "th" : "td",
                          numeric[i] ? " class=\"number\"" : "", escape_html(row[i]));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string html_figures(const std::vector<std::pair<std::string, std::string>>& figures) {
  std::string html = "<div class=\"figures\">\n";
  for (const auto& [caption, value] : figures) {
    html += fmt::format("<div class=\"panel\"><b>{}</b><span class=\"muted\">{}</span></div>\n",
                        escape_html(value), escape_html(caption));
  }
  return html + "</div>\n";
}

std::string html_data(std::string_view id, std::string_view json) {
  std::string html = fmt::format(R"(<script type="application/json" id="{}">)", id);
  // In JSON a `<` can only be within a string, where this escape means the same.
  for (const char letter : json) html += letter == '<' ? "\\u003c" : std::string(1, letter);
  return html + "</script>\n";
}

std::string html_page(std::string_view title, std::string_view body, std::string_view style,
                      std::string_view script) {
  return fmt::format(kPage, escape_html(title), kStyle, style, body, script);
}

}  // namespace offramp
