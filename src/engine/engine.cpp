#include "engine/engine.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "circuit/reals.h"
#include "engine/decide.h"
#include "engine/dense.h"
#include "engine/forest_blocks.h"
#include "engine/forest_walk.h"
#include "engine/lazy.h"
#include "engine/linear_screen.h"
#include "model/evaluate.h"
#include "support/parallel.h"

namespace offramp {
namespace {

// A circuit takes every row through every split, however few rows its block has. A walk takes each
// row through a few splits, and one such step costs about as much as a split's gates.
size_t fewest_rows_for_circuit(const Forest& forest) {
  constexpr double kMostSplits = 2e6;  // Beyond this, the circuit is too large to keep.
  double splits = 0;
  double steps = 1;
  for (const Tree& tree : forest.trees) {
    splits += tree.leaf_count();
    steps += std::log2(tree.leaf_count()) + 2;
  }
  return splits > kMostSplits ? kBlockRows + 1 : splits / steps;
}

size_t form_width(const Model& model) {
  return model.layers.empty() ? model.features.size() : model.layers.back().bias.size();
}

// It lasts until the thread's next call.
template <typename Value>
std::span<const double> row_of(Block<Value> block, size_t index, size_t width) {
  thread_local std::vector<double> row;
  row.resize(width);
  for (size_t i = 0; i < width; ++i) row[i] = block.column(i)[index];
  return row;
}

}  // namespace

class Engine::Parts {
 public:
  explicit Parts(Model model)
      : model_(std::move(model)),
        forest_(std::get_if<Forest>(&model_.form)),
        fewest_rows_(forest_ != nullptr ? fewest_rows_for_circuit(*forest_) : 0),
        screen_(make_screen(model_)) {}

  const Model& model() const { return model_; }

  template <typename Value>
  void classify(const Columns<Value>& batch, size_t begin, size_t end, uint32_t* classes) {
    for (size_t first = begin; first < end; first += kBlockRows) {
      const Block block(batch, first);
      alignas(64) uint32_t found[kBlockRows];
      classify(block, found);
      std::copy_n(found, block.rows(), classes + first);
    }
  }

  template <typename Value>
  void classify_in_parallel(const Columns<Value>& batch, uint32_t* classes) {
    // Memory sends long runs fastest, so each core gets a few large shares.
    constexpr size_t kFewestBlocks = 32;
    const size_t blocks = batch.rows() / kBlockRows / (4 * core_count()) + 1;
    const size_t share = std::max(blocks, kFewestBlocks) * kBlockRows;
    parallel_for((batch.rows() + share - 1) / share, [&](size_t i) {
      classify(batch, i * share, std::min((i + 1) * share, batch.rows()), classes);
    });
  }

  uint32_t classify(std::span<const double> row) {
    if (forest_ == nullptr) return decide(model_, dense_outputs(model_, row));
    return walk(model_.layers.empty() ? row : dense_outputs(model_, row));
  }

 private:
  template <typename Value>
  void classify(Block<Value> block, uint32_t* classes) {
    constexpr size_t kMostDoubts = 32;
    if (!screen_) return classify_exactly(block, classes);
    const std::span<const size_t> doubts = screen_block(*screen_, block, classes);
    if (doubts.size() > kMostDoubts) return classify_exactly(block, classes);
    for (const size_t i : doubts) classes[i] = classify(row_of(block, i, model_.features.size()));
  }

  // Reals often hold header fields, whose circuit is a third the size.
  template <typename Value>
  void classify_exactly(Block<Value> block, uint32_t* classes) {
    const size_t width = model_.features.size();
    if constexpr (std::is_floating_point_v<Value>) {
      const FieldBatch* fields = as_fields(block, width);
      if (fields != nullptr) return classify_exactly(Block(*fields), classes);
    }
    if constexpr (std::is_same_v<Value, float>) {
      classify_exactly(Block(as_doubles(block, width)), classes);
    } else {
      classify_by_form(block, classes);
    }
  }

  template <typename Value>
  void classify_by_form(Block<Value> block, uint32_t* classes) {
    if (forest_ == nullptr) return decide_columns(model_, dense_outputs(model_, block), classes);
    if (model_.layers.empty()) return classify_by_forest(block, classes);
    classify_by_forest(Block(dense_outputs(model_, block)), classes);
  }

  template <typename Value>
  void classify_by_forest(Block<Value> block, uint32_t* classes) {
    if (block.rows() >= fewest_rows_) {
      return std::get<Lazy<ForestBlocks<Value>>>(blocks_).get(model_).classify(block, classes);
    }
    for (size_t i = 0; i < block.rows(); ++i)
      classes[i] = walk(row_of(block, i, form_width(model_)));
  }

  uint32_t walk(std::span<const double> row) { return walk_.get(model_).classify(row); }

  Model model_;
  const Forest* forest_;
  size_t fewest_rows_;
  std::optional<LinearScreen> screen_;
  std::tuple<Lazy<ForestBlocks<uint32_t>>, Lazy<ForestBlocks<double>>> blocks_;
  Lazy<ForestWalk> walk_;
};

Engine::Engine(Model model) : parts_(std::make_unique<Parts>(std::move(model))) {}
Engine::Engine(Engine&&) noexcept = default;
Engine::~Engine() = default;

const Model& Engine::model() const { return parts_->model(); }

void Engine::classify(const FieldBatch& batch, std::span<uint32_t> classes) const {
  parts_->classify(batch, 0, batch.rows(), classes.data());
}

void Engine::classify(const FloatBatch& batch, std::span<uint32_t> classes) const {
  parts_->classify(batch, 0, batch.rows(), classes.data());
}

void Engine::classify(const RealBatch& batch, std::span<uint32_t> classes) const {
  parts_->classify(batch, 0, batch.rows(), classes.data());
}

void Engine::classify_in_parallel(const FieldBatch& batch, std::span<uint32_t> classes) const {
  parts_->classify_in_parallel(batch, classes.data());
}

void Engine::classify_in_parallel(const RealBatch& batch, std::span<uint32_t> classes) const {
  parts_->classify_in_parallel(batch, classes.data());
}

uint32_t Engine::classify(std::span<const double> row) const { return parts_->classify(row); }

}  // namespace offramp
