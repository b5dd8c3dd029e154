// One switch's change from the model that it runs to another.
//
// Every entry carries a version bit, and the start entry says which version is live. So the new
// model is written to the idle half, where no packet sees it; one write makes it live; and the old
// half is cleared. Wherever that is cut short, one whole model is live. Each step starts from what
// the switch is found to hold, so the next changeover also clears away what such a cut left.

#pragma once

#include <array>
#include <optional>

#include "deploy/deployment.h"
#include "deploy/p4runtime/connection.h"
#include "deploy/p4runtime/entries.h"

namespace offramp {

// What a switch holds for one version of a release.
struct Version {
  pb::TableEntry start;
  Entries entries;
};

class Changeover {
 public:
  // `versions` are the release's 0 and 1, which are alike unless it is hitless.
  Changeover(Connection& connection, const Release& release,
             const std::array<Version, 2>& versions);

  void prepare();
  void commit();
  void clean_up();

  // Undoes `prepare`, as far as the switch still answers.
  void abandon();

  size_t writes() const { return writes_; }

 private:
  std::array<Entries, 2> read_halves();
  void make_half(uint32_t version, const Entries& wanted);

  Connection& connection_;
  const Release& release_;
  const std::array<Version, 2>& versions_;

  pb::TableEntry start_;
  std::optional<Record> before_;
  std::array<Entries, 2> halves_;
  uint32_t old_version_ = 0;
  uint32_t new_version_ = 0;
  size_t writes_ = 0;
};

}  // namespace offramp
