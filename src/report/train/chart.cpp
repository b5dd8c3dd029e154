#include "report/train/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "report/page.h"

namespace offramp {
namespace {

constexpr double kWidth = 540;
constexpr double kHeight = 280;
constexpr double kLeft = 52;
constexpr double kRight = kWidth - 24;
constexpr double kTop = 12;
constexpr double kBottom = kHeight - 44;

// Evenly spaced marks that take in all from `low` to `high`.
std::vector<double> ticks(double low, double high, double step) {
  std::vector<double> marks = {std::floor(low / step) * step};
  while (marks.size() < 2 || marks.back() < high - step / 1000)
    marks.push_back(marks.back() + step);
  return marks;
}

// 1, 2 or 5 times a power of ten, for about five steps.
double round_step(double span) {
  const double power = std::pow(10, std::floor(std::log10(span / 6)));
  for (const double factor : {1, 2, 5}) {
    if (span <= 6 * factor * power) return factor * power;
  }
  return 10 * power;
}

double scaled(double value, const std::vector<double>& marks, double from, double to) {
  return std::lerp(from, to, (value - marks.front()) / (marks.back() - marks.front()));
}

std::string label(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     escape_html(text));
}

}  // namespace

std::string accuracy_chart(std::span<const ChartPoint> points, std::string_view x_title,
                           Spacing spacing) {
  if (points.empty()) return "";
  const bool logarithmic = spacing == Spacing::kLogarithmic;
  const auto along = [&](const ChartPoint& point) {
    return logarithmic ? std::log10(point.x) : point.x;
  };
  const auto [first, last] = std::ranges::minmax(points, {}, &ChartPoint::x);
  const auto [worst, best] = std::ranges::minmax(points, {}, &ChartPoint::accuracy);
  const auto xs = ticks(along(first), along(last), logarithmic ? 1 : round_step(last.x));
  const double y_step = round_step(std::max(best.accuracy - worst.accuracy, 0.05));
  const auto ys = ticks(std::min(worst.accuracy, 1 - y_step), best.accuracy, y_step);

  std::string svg = fmt::format(
      R"(<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="Accuracy against {}">)",
      kWidth, kHeight, escape_html(x_title));
  for (const double mark : ys) {
    const double y = scaled(mark, ys, kBottom, kTop);
    svg += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", kLeft, y, kRight);
    svg += label(kLeft - 8, y + 4, "end", fmt::format("{:.2f}", mark));
  }
  for (const double mark : xs) {
    svg += label(scaled(mark, xs, kLeft, kRight), kBottom + 18, "middle",
                 with_commas(std::llround(logarithmic ? std::pow(10, mark) : mark)));
  }
  svg += label((kLeft + kRight) / 2, kHeight - 6, "middle", x_title);

  std::string line;
  std::string dots;
  for (const ChartPoint& point : points) {
    const double x = scaled(along(point), xs, kLeft, kRight);
    const double y = scaled(point.accuracy, ys, kBottom, kTop);
    line += fmt::format("{:.1f},{:.1f} ", x, y);
    dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" {}><title>{}: {:.4f}</title></circle>)",
                        x, y, point.is_chosen ? R"(r="6" class="chosen")" : R"(r="3.5")",
                        escape_html(point.note), point.accuracy);
  }
  return fmt::format("{}<polyline points=\"{}\"/>{}</svg>\n", svg, line, dots);
}

}  // namespace offramp
