// Self-contained HTML pages, for light and dark screens and for paper.
//
// The style sheet gives the colours --ink, --muted, --paper, --panel, --line, --accent, --good,
// --warn and --bad, and styles h1, h2, table, code, pre, input and select, and the classes `number`
// (a cell set right), `muted`, `good`, `warn`, `bad`, `panel`, `scroll` and `figures` (see below).

#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/text.h"

namespace offramp {

// Safe within an element and within a quoted attribute.
std::string escape_html(std::string_view text);

// The first row is the heading. Cells are text, not HTML.
std::string html_table(const Cells& rows);

// A row of headline figures, each a caption and a value.
std::string html_figures(const std::vector<std::pair<std::string, std::string>>& figures);

// JSON for a script to read with JSON.parse(document.getElementById(id).textContent).
std::string html_data(std::string_view id, std::string_view json);

// `title` is text; the others are HTML, CSS and JavaScript. The page may load nothing.
std::string html_page(std::string_view title, std::string_view body, std::string_view style = "",
                      std::string_view script = "");

}  // namespace offramp
