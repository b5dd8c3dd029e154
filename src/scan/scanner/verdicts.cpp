#include "scan/scanner/verdicts.h"

#include <cereal/types/optional.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>

#include "scan/ir/cache.h"
#include "scan/prove/prove.h"

namespace offramp {

void serialize(auto& archive, NearMiss& miss) { archive(miss.reason, miss.input); }

// Only what running may change.
void serialize(auto& archive, Finding& finding) {
  archive(finding.algorithm, finding.confidence, finding.evidence, finding.tested, finding.proven,
          finding.parameters, finding.near_miss);
}

namespace {

// A digest's init, update and final are run together, so verdicts are cached a file at a time.
struct Batch {
  std::string key;
  std::span<Finding> candidates;
};

std::vector<Batch> batches_of(std::span<Finding> candidates,
                              std::span<const uint64_t> fingerprints) {
  std::vector<Batch> batches;
  for (size_t start = 0, end = 0; start < candidates.size(); start = end) {
    std::string text = "verdicts" + program_stamp();
    for (; end < candidates.size() && candidates[end].symbol.unit == candidates[start].symbol.unit;
         ++end) {
      const Finding& candidate = candidates[end];
      // A change far away can move a confidence a little, which is no reason to run again.
      text += fmt::format("\n{} {} {} {} {}", candidate.symbol.name, candidate.algorithm,
                          candidate.confidence >= kShownConfidence,
                          fmt::join(candidate.evidence, ","), fingerprints[end]);
    }
    batches.push_back({digest_of(text), candidates.subspan(start, end - start)});
  }
  return batches;
}

void adopt(std::span<const Finding> verdicts, std::span<Finding> candidates) {
  for (size_t i = 0; i < candidates.size(); ++i) {
    candidates[i].algorithm = verdicts[i].algorithm;
    candidates[i].confidence = verdicts[i].confidence;
    candidates[i].evidence = verdicts[i].evidence;
    copy_results(verdicts[i], candidates[i]);
  }
}

}  // namespace

void copy_results(const Finding& from, Finding& to) {
  to.tested = from.tested;
  to.proven = from.proven;
  to.parameters = from.parameters;
  to.near_miss = from.near_miss;
}

void add_verdicts(const Project& project, std::span<Finding> candidates,
                  std::span<const uint64_t> fingerprints) {
  std::vector<Batch> stale;
  std::vector<Finding> to_run;
  for (const Batch& batch : batches_of(candidates, fingerprints)) {
    const auto cached = fetch_from_cache<std::vector<Finding>>(batch.key);
    if (cached && cached->size() == batch.candidates.size()) {
      adopt(*cached, batch.candidates);
    } else {
      stale.push_back(batch);
      to_run.insert(to_run.end(), batch.candidates.begin(), batch.candidates.end());
    }
  }

  prove(project, to_run);

  auto next = to_run.begin();
  for (const Batch& batch : stale) {
    const std::vector<Finding> verdicts(next, next + batch.candidates.size());
    next += verdicts.size();
    adopt(verdicts, batch.candidates);
    store_in_cache(batch.key, verdicts);
  }
}

}  // namespace offramp
