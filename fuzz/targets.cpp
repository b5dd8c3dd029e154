#include "fuzz/targets.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <memory>
#include <stdexcept>

#include "dataset/csv.h"
#include "dataset/label_list.h"
#include "device/placement.h"
#include "findings/advice.h"
#include "findings/profile.h"
#include "formats/model_file.h"
#include "model/evaluate.h"
#include "packet/field_reader.h"
#include "pipeline/interpret.h"
#include "pipeline/store.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "target/p4/commands.h"
#include "target/p4/loaded.h"
#include "target/p4/runtime_json.h"
#include "target/policy/policy_file.h"

namespace offramp {
namespace {

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::logic_error(otherwise);
}

// For the parsers that take a path: a file in memory, which lasts until the next call.
Path file_holding(std::string_view bytes) {
  static const Descriptor memory(memfd_create("input", 0));
  Path path = fmt::format("/proc/self/fd/{}", memory.get());
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

// A model that is accepted must be safe to run.
void model(std::string_view bytes) {
  const Model parsed = parse_model(bytes);
  for (const double value : {0.0, -1.5, 65535.0, +NAN * 1.0}) {
    const std::vector<double> row(parsed.features.size(), value);
    require(predict(parsed, row) < parsed.labels.size(), "a class has no label");
  }
}

std::vector<const Field*> all_fields() {
  std::vector<const Field*> fields;
  for (const Field& field : kFields) {
    if (field.origin != kQueue) fields.push_back(&field);
  }
  return fields;
}

void capture(std::string_view bytes) {
  static const std::vector<const Field*> fields = all_fields();
  static FieldBatch batch(fields.size(), 1);
  CaptureReader reader(ByteSource("input", std::string(bytes)));
  FieldParser parser(fields);
  for (auto packets = reader.next(1); !packets.empty(); packets = reader.next(1)) {
    // In a buffer of its own, a read past the packet's end is noticed.
    Packet packet = packets[0];
    const auto copy = std::make_unique<uint8_t[]>(packet.bytes.size());
    std::ranges::copy(packet.bytes, copy.get());
    packet.bytes = {copy.get(), packet.bytes.size()};
    batch.set_rows(0);
    parser.append({&packet, 1}, batch);
    for (size_t i = 0; i < fields.size(); ++i) {
      require(batch.column(i)[0] <= fields[i]->largest(), "a value is wider than its field");
    }
  }
}

void table(std::string_view bytes) {
  CsvReader reader(ByteSource("input", std::string(bytes)));
  while (reader.next()) {
    for (size_t i = 0; i < reader.columns().size(); ++i) {
      reader.text(i);
      if (!reader.columns()[i].is_text()) reader.number(i);
    }
  }
}

void labels(std::string_view bytes) { read_label_list(file_holding(bytes), "", {"cam"}); }

void run_on_zeros(const Pipeline& pipeline) {
  const std::vector<uint64_t> keys(pipeline.inputs.size());
  interpret(pipeline, keys);
}

void pipeline(std::string_view bytes) { run_on_zeros(parse_pipeline_json(bytes).pipeline); }

// The program that entries and policies are for.
const Pipeline& program() {
  static const Pipeline pipeline =
      parse_pipeline_json(read_file(INPUTS_DIR "/pipeline/small.json")).pipeline;
  return pipeline;
}

template <void (*kRead)(std::string_view, LoadedTables&)>
void entries(std::string_view bytes) {
  LoadedTables tables(program(), Architecture::kV1model);
  kRead(bytes, tables);
  run_on_zeros(std::move(tables).pipeline());
}

void policy(std::string_view bytes) { read_policy(file_holding(bytes), program()); }

void device(std::string_view bytes) { place(program(), read_device(file_holding(bytes))); }

// The finding that cards and profiles are for.
Finding finding() {
  return {.function = "crc32", .algorithm = "crc", .parameters = {{"width", 32}}};
}

void card(std::string_view bytes) { advise(read_card(file_holding(bytes)), finding(), finding()); }

void perf(std::string_view bytes) {
  Scan scan{.findings = {finding()}};
  apply_profile(file_holding(bytes), scan);
  require(scan.findings.front().cpu_share >= 0, "a share is negative, or no number");
}

constexpr auto kTargets = std::to_array<FuzzTarget>({
    {"capture", capture},
    {"card", card},
    {"commands", entries<read_commands>},
    {"device", device},
    {"labels", labels},
    {"lightgbm", model},
    {"onnx", model},
    {"perf", perf},
    {"pipeline", pipeline},
    {"policy", policy},
    {"runtime", entries<read_runtime_json>},
    {"table", table},
    {"xgboost", model},
});

}  // namespace

std::span<const FuzzTarget> fuzz_targets() { return kTargets; }

}  // namespace offramp
