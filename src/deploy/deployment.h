// What a data plane runs. offramp keeps no state of its own: this record is stored in the data
// plane, and changes in the same step as the model, so it can be neither stale nor left behind.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/pipeline.h"
#include "target/policy/policy.h"

namespace offramp {

struct Record {
  std::string model;   // The bundle's name.
  std::string digest;  // Of its pipeline.
  size_t entries = 0;
  std::vector<std::string> fields;
  std::vector<std::string> labels;
  std::vector<std::string> actions;  // For each class.
  bool has_policy = false;           // From a file, and not the default one.
};

std::string record_text(const Record& record);

// Nothing unless the text is a record.
std::optional<Record> parse_record(std::string_view text);

// What to deploy.
struct Release {
  Pipeline pipeline;
  Policy policy;
  Record record;
};

// Its record still lacks the name, the digest and `has_policy`, which tell where it came from.
Release release_of(Pipeline pipeline, Policy policy);

// Tells the user if a release drops the policy that was in force.
void notice_lost_policy(std::string_view place, const Record& before, const Record& after);

struct Count {
  uint64_t packets = 0;
  uint64_t bytes = 0;
};

struct Deployment {
  std::string place;  // An interface's name or a switch's address.
  std::string plane;  // As "XDP, native mode".
  Record record;
  std::vector<Count> counts;     // For each class.
  std::optional<size_t> writes;  // The updates that it just took, on a switch.
};

}  // namespace offramp
