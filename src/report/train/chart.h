#pragma once

#include <span>
#include <string>
#include <string_view>

namespace offramp {

struct ChartPoint {
  double x = 0;
  double accuracy = 0;
  std::string note;  // Shown on hovering.
  bool is_chosen = false;
};

enum class Spacing { kLinear, kLogarithmic };

// A line of accuracies as inline SVG, in the page's colours. The points have positive x.
std::string accuracy_chart(std::span<const ChartPoint> points, std::string_view x_title,
                           Spacing spacing);

}  // namespace offramp
