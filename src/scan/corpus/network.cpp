#include "scan/corpus/network.h"

#include <Eigen/Core>
#include <algorithm>
#include <random>

#include "support/progress.h"

namespace offramp {
namespace {

// A column for each example of a batch.
using Batch = Eigen::ArrayXXf;
using Column = Eigen::ArrayXf;

constexpr int kBatchSize = 64;
constexpr float kDropout = 0.25F;
constexpr float kMomentum = 0.9F;
constexpr float kMemory = 0.99F;  // Of the running mean and variance.
constexpr float kEpsilon = 1e-5F;

struct Trainable {
  Batch value;
  Batch velocity = Batch::Zero(value.rows(), value.cols());

  void descend(const Batch& gradient, float rate) {
    velocity = kMomentum * velocity - rate * gradient;
    value += velocity;
  }
};

Batch product(const Batch& left, const Batch& right) { return left.matrix() * right.matrix(); }

class TrainingLayer {
 public:
  TrainingLayer(size_t inputs, size_t outputs, bool is_hidden, std::mt19937& random)
      : is_hidden_(is_hidden),
        weights_{Batch::Zero(outputs, inputs)},
        gain_{Batch::Ones(outputs, 1)},
        bias_{Batch::Zero(outputs, 1)},
        mean_(Column::Zero(outputs)),
        variance_(Column::Ones(outputs)) {
    std::normal_distribution<float> normal(0, std::sqrt(2.0F / inputs));
    if (is_hidden) weights_.value = weights_.value.unaryExpr([&](float) { return normal(random); });
  }

  Batch forward(const Batch& input, std::mt19937& random) {
    input_ = input;
    Batch sums = product(weights_.value, input);
    if (!is_hidden_) return sums.colwise() + bias_.value.col(0);

    const Column mean = sums.rowwise().mean();
    sums.colwise() -= mean;
    const Column variance = sums.square().rowwise().mean();
    mean_ = kMemory * mean_ + (1 - kMemory) * mean;
    variance_ = kMemory * variance_ + (1 - kMemory) * variance;
    spread_ = (variance + kEpsilon).sqrt();
    normalised_ = sums.colwise() / spread_;

    const Batch output =
        (normalised_.colwise() * gain_.value.col(0)).colwise() + bias_.value.col(0);
    gate_ = output.unaryExpr([&](float value) {
      return value > 0 && random() >= kDropout * double(std::mt19937::max()) ? 1 / (1 - kDropout)
                                                                             : 0.0F;
    });
    return output * gate_;
  }

  // Takes the loss's gradient by the outputs, and returns that by the inputs.
  Batch backward(Batch gradient, float rate, float decay) {
    if (is_hidden_) gradient *= gate_;
    bias_.descend(gradient.rowwise().sum(), rate);
    if (is_hidden_) {
      const Column by_gain = (gradient * normalised_).rowwise().sum();
      const Column mean = gradient.rowwise().mean();
      gradient = (gradient.colwise() - mean) - normalised_.colwise() * (by_gain / kBatchSize);
      gradient.colwise() *= Column(gain_.value.col(0) / spread_);
      gain_.descend(by_gain, rate);
    }
    Batch by_input = product(weights_.value.transpose(), gradient);
    weights_.descend(product(gradient, input_.transpose()) + decay * weights_.value, rate);
    return by_input;
  }

  // The plain layer that answers the same on inputs before `(x - lowest) / range`.
  Layer finished(const Column& lowest, const Column& range) const {
    Layer layer{{size_t(weights_.value.rows()), size_t(weights_.value.cols())}};
    layer.activation = is_hidden_ ? Activation::kRelu : Activation::kIdentity;
    for (Eigen::Index row = 0; row < weights_.value.rows(); ++row) {
      const double scale = is_hidden_ ? gain_.value(row) / std::sqrt(variance_(row) + kEpsilon) : 1;
      double bias = bias_.value(row) - scale * mean_(row);
      for (Eigen::Index i = 0; i < weights_.value.cols(); ++i) {
        layer.weights.values.push_back(scale * weights_.value(row, i) / range(i));
        bias -= layer.weights.values.back() * lowest(i);
      }
      layer.bias.push_back(bias);
    }
    return layer;
  }

  Layer finished() const {
    return finished(Column::Zero(weights_.value.cols()), Column::Ones(weights_.value.cols()));
  }

 private:
  bool is_hidden_;
  Trainable weights_;
  Trainable gain_;
  Trainable bias_;
  Column mean_;
  Column variance_;
  // Of the last batch.
  Batch input_;
  Batch normalised_;
  Batch gate_;
  Column spread_;
};

Batch cross_entropy_gradient(const Batch& scores, std::span<const uint32_t> classes) {
  Batch chances = (scores.rowwise() - scores.colwise().maxCoeff()).exp();
  chances.rowwise() /= chances.colwise().sum().eval();
  for (size_t i = 0; i < classes.size(); ++i) chances(classes[i], i) -= 1;
  return chances / kBatchSize;
}

}  // namespace

void Examples::add(std::span<const double> row, const std::string& label, double weight) {
  width = row.size();
  rows.insert(rows.end(), row.begin(), row.end());
  classes.push_back(std::ranges::find(labels, label) - labels.begin());
  weights.push_back(weight);
}

Model train_network(const Examples& examples, const NetworkPlan& plan) {
  const Eigen::Map<const Batch> rows(examples.rows.data(), examples.width, examples.classes.size());
  const Column lowest = rows.rowwise().minCoeff();
  const Column span = rows.rowwise().maxCoeff() - lowest;
  const Column range = (span > 0).select(span, 1);

  std::mt19937 random(
      1);  // NOLINT(bugprone-random-generator-seed): the same corpus, the same model
  std::vector<TrainingLayer> layers;
  layers.reserve(plan.hidden.size() + 1);
  size_t inputs = examples.width;
  for (const size_t outputs : plan.hidden)
    layers.emplace_back(std::exchange(inputs, outputs), outputs, true, random);
  layers.emplace_back(inputs, examples.labels.size(), false, random);

  std::discrete_distribution<size_t> draw(examples.weights.begin(), examples.weights.end());
  std::vector<uint32_t> classes(kBatchSize);
  for (size_t step = 0; step < plan.steps; ++step) {
    Batch batch(examples.width, kBatchSize);
    for (int i = 0; i < kBatchSize; ++i) {
      const size_t example = draw(random);
      batch.col(i) = (rows.col(example) - lowest) / range;
      classes[i] = examples.classes[example];
    }
    for (TrainingLayer& layer : layers) batch = layer.forward(batch, random);
    batch = cross_entropy_gradient(batch, classes);
    const float rate = plan.rate * (plan.steps - step) / plan.steps;
    for (size_t i = layers.size(); i-- > 0;) batch = layers[i].backward(batch, rate, plan.decay);
    progress("Training", step + 1, plan.steps);
  }

  Model model{
      .labels = examples.labels, .layers = {layers[0].finished(lowest, range)}, .form = Outputs{}};
  for (size_t i = 1; i < layers.size(); ++i) model.layers.push_back(layers[i].finished());
  return model;
}

}  // namespace offramp
