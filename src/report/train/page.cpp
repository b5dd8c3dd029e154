#include "report/train/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/page.h"
#include "report/train/chart.h"

namespace offramp {
namespace {

constexpr size_t kMostClassesShown = 100;

constexpr std::string_view kStyle = R"(
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); gap: 0 2.5rem; }
.pair > * { min-width: 0; }
.chart { width: 100%; max-width: 38rem; font-size: 12px; fill: var(--muted); }
.chart .grid { stroke: var(--line); }
.chart polyline { fill: none; stroke: var(--accent); stroke-width: 2; }
.chart circle { fill: var(--accent); }
.chart .chosen { fill: var(--good); stroke: var(--paper); stroke-width: 2; }
.bar { height: .8rem; border-radius: 2px; background: var(--accent); }
.matrix { font-size: .75rem; }
.matrix td { min-width: 2.1em; padding: .15rem .2rem; text-align: center; border: 1px solid var(--line);
  background: color-mix(in srgb, var(--bad) calc(var(--share, 0) * 60%), transparent); }
.matrix td.right { background: color-mix(in srgb, var(--good) calc(var(--share, 0) * 60%), transparent); }
.matrix th { padding: .15rem .4rem; border: 0; font-weight: normal; white-space: nowrap; }
.matrix thead th { padding: .3rem 0; vertical-align: bottom; text-align: center; }
.matrix thead span { writing-mode: vertical-rl; rotate: 180deg; }
)";

std::string section(std::string_view title, std::string_view lead, std::string_view content) {
  return fmt::format("<section><h2>{}</h2>\n<p class=\"muted\">{}</p>\n{}</section>\n",
                     escape_html(title), escape_html(lead), content);
}

std::string side_by_side(std::string_view left, std::string_view right) {
  return fmt::format("<div class=\"pair\">\n{}{}</div>\n", left, right);
}

std::string matrix_row(const Confusion& confusion, size_t truth, size_t answers) {
  const auto rows = static_cast<double>(class_score(confusion, truth).rows);
  std::string html = fmt::format("<tr><th>{}</th>", escape_html(confusion.labels[truth]));
  for (size_t answer = 0; answer < answers; ++answer) {
    const uint64_t count = confusion.counts[truth][answer];
    if (count == 0) {
      html += "<td></td>";
      continue;
    }
    const double share = static_cast<double>(count) / rows;
    html += fmt::format(R"(<td{} style="--share:{:.2f}" title="{} as {}">{}</td>)",
                        answer == truth ? R"( class="right")" : "", share, with_commas(count),
                        escape_html(confusion.labels[answer]),
                        share < 0.005 ? "&middot;" : fmt::format("{:.0f}", 100 * share));
  }
  return html + "</tr>\n";
}

std::string matrix_section(const Training& training) {
  const Confusion& confusion = training.confusion;
  if (confusion.labels.size() > kMostClassesShown) {
    return section("Confusion matrix", "There are too many classes to draw it; --json has it.", "");
  }
  std::string html = R"(<div class="scroll"><table class="matrix"><thead><tr><th></th>)";
  for (const std::string& label : training.model.labels) {
    html += fmt::format("<th><span>{}</span></th>", escape_html(label));
  }
  html += "</tr></thead>\n";
  for (size_t truth = 0; truth < confusion.labels.size(); ++truth) {
    html += matrix_row(confusion, truth, training.model.labels.size());
  }
  return section("Confusion matrix",
                 "A row for each true class: the percentage of it that got each answer.",
                 html + "</table></div>\n");
}

std::string importance_section(const Model& model, const std::vector<double>& losses) {
  std::vector<size_t> order(losses.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t feature) { return losses[feature]; });
  const double largest = std::max(losses[order[0]], 1e-9);
  std::string html =
      "<table><tr><th>Field</th><th class=\"number\">Loss</th><th "
      "style=\"width:12rem\"></th></tr>\n";
  for (const size_t feature : order) {
    html += fmt::format(
        R"(<tr><td><code>{}</code></td><td class="number">{:.3f}</td><td><div class="bar" style="width:{:.1f}%"></div></td></tr>)",
        escape_html(model.features[feature].name), losses[feature],
        100 * std::max(losses[feature], 0.0) / largest);
  }
  return section("Which fields matter",
                 "The accuracy that is lost when a field's values are shuffled among the rows.",
                 html + "</table>\n");
}

bool is_alike(const Recipe& a, const Recipe& b) { return describe(a) == describe(b); }

std::string depth_section(const Study& study, const Recipe& trained) {
  std::vector<ChartPoint> points;
  points.reserve(study.by_depth.size());
  for (const Trial& trial : study.by_depth) {
    points.push_back({static_cast<double>(trial.recipe.size.depth), trial.accuracy,
                      describe(trial.recipe), is_alike(trial.recipe, trained)});
  }
  return section("Accuracy against depth",
                 trained.kind == Kind::kForest ? "Of a forest of as many trees, on the same fields."
                                               : "Of one tree on the same fields.",
                 accuracy_chart(points, "Depth", Spacing::kLinear));
}

std::string resources_section(const Result& result, const Study& study) {
  std::vector<Trial> trials = result.search ? result.search->worth_having : study.by_depth;
  std::string lead = result.search
                         ? "The models worth having, by their accuracy on the validation data."
                         : "The same depths, as far as they fit; train --fit searches further.";
  const auto misfit =
      std::ranges::find_if(trials, [](const Trial& trial) { return !trial.footprint.fits(); });
  if (misfit != trials.end()) {
    lead +=
        fmt::format(" Depth {} needs {}.", misfit->recipe.size.depth, misfit->footprint.shortfall);
  }
  trials.erase(misfit, trials.end());

  std::vector<ChartPoint> points;
  points.reserve(trials.size());
  for (const Trial& trial : trials) {
    const bool is_chosen =
        result.search ? &trial == &trials.back() : is_alike(trial.recipe, result.training.recipe);
    points.push_back({std::max<double>(trial.footprint.entries, 1), trial.accuracy,
                      describe(trial.recipe), is_chosen});
  }
  return section("Accuracy against resources on " + study.device.title, lead,
                 accuracy_chart(points, "Table entries", Spacing::kLogarithmic) +
                     html_table(trial_cells(trials)));
}

}  // namespace

std::string training_page(const std::string& model_name, const Result& result, const Study& study) {
  const Training& training = result.training;
  std::string body =
      html_figures({{"accuracy", fmt::format("{:.3f}", accuracy(training.confusion))},
                    {"macro F1", fmt::format("{:.3f}", macro_f1(training.confusion))},
                    {"classes", with_commas(training.model.labels.size())},
                    {"fields", with_commas(training.model.features.size())},
                    {"model", describe(training.recipe)}});
  body += fmt::format(
      "<p>The data: {}. Scored on {}. The saved model has learnt from all the data.</p>\n",
      escape_html(describe_data(result.course.data)), escape_html(describe_exam(result.course)));
  body += side_by_side(section("Scores for each class",
                               "Precision is the share of a class's answers that are right; "
                               "recall, the share of its rows that are found.",
                               html_table(score_cells(training.confusion))),
                       "<div>" + importance_section(training.model, study.importance) +
                           depth_section(study, training.recipe) + "</div>");
  body += matrix_section(training) + resources_section(result, study);
  return html_page("Training of " + model_name, body, kStyle);
}

}  // namespace offramp
