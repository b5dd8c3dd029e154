// offramp as a library: load a model, then classify packets or rows.
//
//   offramp::Predictor predictor("model.onnx");
//   const uint32_t found = predictor.classify({.bytes = frame});
//   std::cout << predictor.labels()[found];
//
// A mistake in a file or an argument throws a std::runtime_error that names it.

#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#define OFFRAMP_PUBLIC __attribute__((visibility("default")))

namespace offramp {

// An Ethernet frame, without its frame check. The bytes are only read, and only during the call.
struct Frame {
  std::span<const uint8_t> bytes;
  uint32_t length = 0;  // On the wire, if `bytes` is only the start.
  uint64_t time = 0;    // In nanoseconds. Flow features need it.
  uint16_t port = 0;    // The field frame.interface_id.
};

// Threads may share a predictor for rows. For frames each needs its own copy, which shares the
// model but remembers its own flows.
class OFFRAMP_PUBLIC Predictor {
 public:
  // Loads an ONNX, XGBoost or LightGBM file, or a bundle's folder. `fields` names the inputs of a
  // model that does not, as in "iisy" or "frame.len,ip.proto".
  explicit Predictor(const std::filesystem::path& model, std::string_view fields = {});
  Predictor(const Predictor& other);
  Predictor(Predictor&&) noexcept;
  Predictor& operator=(Predictor other) noexcept;
  ~Predictor();

  // The values of a row, in order.
  std::vector<std::string> features() const;
  // A class is a place in this list.
  const std::vector<std::string>& labels() const;

  uint32_t classify(const Frame& frame);
  void classify(std::span<const Frame> frames, std::span<uint32_t> classes);

  // A missing value is NaN.
  uint32_t classify_row(std::span<const double> row) const;

  // `values` holds one row after another, as many as `classes` has places.
  void classify_rows(std::span<const double> values, std::span<uint32_t> classes) const;
  void classify_rows(std::span<const float> values, std::span<uint32_t> classes) const;
  void classify_rows(std::span<const uint32_t> values, std::span<uint32_t> classes) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace offramp
