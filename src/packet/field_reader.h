#pragma once

#include <memory>
#include <span>
#include <vector>

#include "packet/capture.h"
#include "packet/fields.h"
#include "support/columns.h"

namespace offramp {

class FlowTable;

// Turns packets into rows, with a column for each chosen field. It remembers their flows, so each
// capture needs a parser of its own.
class FieldParser {
 public:
  explicit FieldParser(std::vector<const Field*> fields);
  FieldParser(FieldParser&&) noexcept;
  ~FieldParser();

  // Adds a row for each packet to a batch that has the room.
  void append(std::span<const Packet> packets, FieldBatch& batch);

 private:
  std::vector<const Field*> fields_;
  bool iisy_only_;
  std::unique_ptr<FlowTable> flows_;
};

// Streams the fields of a capture:
//
//   FieldReader reader(ByteSource(path), fields);
//   FieldBatch batch(fields.size(), 2048);
//   while (reader.read(batch)) classify(batch);
class FieldReader {
 public:
  FieldReader(ByteSource source, std::vector<const Field*> fields);

  // Replaces the batch's rows with the next ones; false at the end. A file fills the batch. A pipe
  // gives what has arrived, so that live traffic is not held back.
  bool read(FieldBatch& batch);

  // The same, but it may give fewer rows, and returns the packet of each: none at the end. They
  // last until the next read.
  std::span<const Packet> read_with_packets(FieldBatch& batch);

 private:
  CaptureReader capture_;
  FieldParser parser_;
};

}  // namespace offramp
