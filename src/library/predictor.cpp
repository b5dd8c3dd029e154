#include <algorithm>
#include <optional>

#include "circuit/block.h"
#include "classify/classifier.h"
#include "engine/transpose.h"
#include "offramp/offramp.h"
#include "packet/field_reader.h"
#include "support/error.h"

namespace offramp {
namespace {

void check_size(size_t given, size_t needed, std::string_view what) {
  if (given != needed) throw Error("{} {} were given, but {} are needed", given, what, needed);
}

template <typename Value>
void classify_all(const Classifier& classifier, std::span<const Value> values,
                  std::span<uint32_t> classes) {
  const size_t width = classifier.features().size();
  check_size(values.size(), classes.size() * width, "values");
  for (size_t first = 0; first < classes.size(); first += kBlockRows) {
    const size_t rows = std::min(kBlockRows, classes.size() - first);
    Columns<Value>& batch = to_columns(&values[first * width], width, rows);
    batch.set_upcoming(as_bytes(values.subspan((first + rows) * width)));
    classifier.classify(batch, classes.subspan(first, rows));
  }
}

}  // namespace

struct Predictor::State {
  std::shared_ptr<const Classifier> classifier;
  std::optional<FieldParser> parser;  // Made for the first frame.
  std::vector<Packet> packets;
};

Predictor::Predictor(const std::filesystem::path& model, std::string_view fields)
    : state_(std::make_unique<State>(
          std::make_shared<const Classifier>(load_classifier(model, {fields})))) {}

Predictor::Predictor(const Predictor& other)
    : state_(std::make_unique<State>(other.state_->classifier)) {}

Predictor::Predictor(Predictor&&) noexcept = default;
Predictor::~Predictor() = default;

Predictor& Predictor::operator=(Predictor other) noexcept {
  state_.swap(other.state_);
  return *this;
}

std::vector<std::string> Predictor::features() const {
  std::vector<std::string> names;
  for (const Feature& feature : state_->classifier->features()) names.push_back(feature.name);
  return names;
}

const std::vector<std::string>& Predictor::labels() const { return state_->classifier->labels(); }

uint32_t Predictor::classify(const Frame& frame) {
  uint32_t found = 0;
  classify({&frame, 1}, {&found, 1});
  return found;
}

void Predictor::classify(std::span<const Frame> frames, std::span<uint32_t> classes) {
  check_size(classes.size(), frames.size(), "places for classes");
  auto& [classifier, parser, packets] = *state_;
  if (!parser) parser.emplace(find_fields(features()));

  for (size_t first = 0; first < frames.size(); first += kBlockRows) {
    packets.clear();
    for (const Frame& frame : frames.subspan(first, std::min(kBlockRows, frames.size() - first))) {
      const uint32_t length = std::max<size_t>(frame.length, frame.bytes.size());
      packets.push_back({frame.bytes, frame.time, length, Link::kEthernet, frame.port});
    }
    FieldBatch& batch = scratch<uint32_t, Frame>(classifier->features().size(), 0);
    parser->append(packets, batch);
    classifier->classify(batch, classes.subspan(first, packets.size()));
  }
}

uint32_t Predictor::classify_row(std::span<const double> row) const {
  check_size(row.size(), state_->classifier->features().size(), "values");
  return state_->classifier->classify(row);
}

void Predictor::classify_rows(std::span<const double> values, std::span<uint32_t> classes) const {
  classify_all(*state_->classifier, values, classes);
}

void Predictor::classify_rows(std::span<const float> values, std::span<uint32_t> classes) const {
  classify_all(*state_->classifier, values, classes);
}

void Predictor::classify_rows(std::span<const uint32_t> values, std::span<uint32_t> classes) const {
  classify_all(*state_->classifier, values, classes);
}

}  // namespace offramp
