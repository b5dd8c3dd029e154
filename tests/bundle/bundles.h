#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "harness/harness.h"

namespace offramp {

using Words = std::vector<std::string>;

// Compiles into a scratch folder, as a user would.
class Bundles : public testing::Test {
 protected:
  // A stump on each of ip.ttl and tcp.dstport, `trees` times over. The second class wins where both
  // fields are above `cut`.
  Path write_model(const std::string& name, double cut, size_t trees = 1,
                   const Words& labels = {"low", "high"}) const;

  Outcome compile(const Path& model, const std::string& bundle, const Words& flags = {}) const;
  // The JSON summary of a compile that must succeed.
  nlohmann::json compiled(const Path& model, const std::string& bundle, Words flags = {}) const;
  Outcome verify(const std::string& bundle) const;

  // Replaces the first `from` in a file.
  void edit(const Path& file, std::string_view from, std::string_view to) const;

  Scratch scratch_;
};

// The one model file in a folder of ../shared/models.
Path shared_model(const std::string& name);

}  // namespace offramp
