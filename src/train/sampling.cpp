#include "train/sampling.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace offramp {
namespace {

constexpr size_t kSmallMeans = 33;
constexpr size_t kQuantiles = 256;
using Quantiles = std::array<std::array<uint8_t, kQuantiles>, kSmallMeans>;

Quantiles poisson_quantiles() {
  Quantiles table{};
  for (size_t mean = 0; mean < kSmallMeans; ++mean) {
    uint8_t count = 0;
    double chance = std::exp(-static_cast<double>(mean));
    double so_far = chance;
    for (size_t i = 0; i < kQuantiles; ++i) {
      while (so_far < (i + 0.5) / kQuantiles) {
        chance *= static_cast<double>(mean) / ++count;
        so_far += chance;
      }
      table[mean][i] = count;
    }
  }
  return table;
}

// With a large mean the number is near normal, as a sum of uniform numbers is.
double large_poisson(double mean, Random& random) {
  const double normal = 2 * (random.fraction() + random.fraction() + random.fraction()) - 3;
  return std::round(mean + normal * std::sqrt(mean));
}

}  // namespace

// A row that occurs n times is drawn a Poisson number of times, with the mean n.
Weights bootstrap(const Weights& weights, Random& random) {
  static const Quantiles kPoisson = poisson_quantiles();
  Weights drawn(weights.size());
  for (size_t row = 0; row < weights.size(); ++row) {
    const double mean = weights[row];
    drawn[row] = mean < kSmallMeans ? kPoisson[static_cast<int>(mean)][random.below(kQuantiles)]
                                    : large_poisson(mean, random);
  }
  if (std::ranges::all_of(drawn, [](double count) { return count == 0; })) return weights;
  return drawn;
}

Weights thin_out(Weights weights, size_t most) {
  const double step = total(weights) / static_cast<double>(most);
  if (step <= 1) return weights;
  double owed = 0;
  for (double& weight : weights) {
    owed += weight / step;
    weight = std::floor(owed);
    owed -= weight;
  }
  return weights;
}

}  // namespace offramp
