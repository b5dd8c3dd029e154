// A pipeline read as sums: each output is a starting value plus what each table's hit adds.
//
// The outputs are the scores that the last steps decide on, or the class itself if tables set it.
// Reading the steps backwards shows which variables flow into which output, through any adder tree.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/model.h"
#include "pipeline/pipeline.h"
#include "support/error.h"

namespace offramp {

// The pipeline has a shape that no proof covers.
class Unprovable : public Error {
 public:
  using Error::Error;
};

// A value for each output. Sums wrap around, as they do in the switch.
using Amounts = std::vector<uint64_t>;

struct Account {
  const Table* table = nullptr;
  std::vector<uint32_t> outputs;   // For each effect.
  std::vector<uint64_t> replaced;  // For each effect, the value that it overwrites.

  void add(const Entry& entry, Amounts& amounts) const;
};

struct Ledger {
  int bits = 0;  // Of each output.
  Amounts start;
  std::optional<int64_t> lead;
  const Gather* gather = nullptr;
  std::vector<const Table*> coders;  // Tables that write keys of later ones, and no output.
  std::vector<Account> accounts;     // Tables that write outputs, and nothing else.

  // An amount as a signed number of the outputs' width.
  int64_t as_signed(uint64_t amount) const {
    return static_cast<int64_t>(amount << (64 - bits)) >> (64 - bits);
  }
};

// Throws Unprovable unless the pipeline is such a sum, and decides by the model's rule.
Ledger read_ledger(const Pipeline& pipeline, const Model& model);

}  // namespace offramp
