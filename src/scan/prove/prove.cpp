#include "scan/prove/prove.h"

#include <algorithm>
#include <map>

#include "scan/prove/examine.h"

namespace offramp {
namespace {

constexpr double kNearMissConfidence = 0.95;

void record(Finding& finding, proof::Verdict verdict) {
  if (verdict.refuted) finding.confidence = 0;
  if (!verdict.tested && !verdict.near_miss) return;
  // What detection saw speaks for its own guess only.
  if (finding.algorithm != verdict.algorithm) finding.evidence.clear();
  finding.algorithm = std::move(verdict.algorithm);
  finding.confidence = verdict.tested ? 1 : std::max(finding.confidence, kNearMissConfidence);
  finding.tested = verdict.tested;
  finding.proven = verdict.proven;
  finding.parameters = std::move(verdict.parameters);
  finding.near_miss = std::move(verdict.near_miss);
  if (verdict.tested) finding.evidence.push_back(std::move(verdict.evidence));
}

}  // namespace

void prove(const Project& project, std::span<Finding> findings) {
  std::vector<proof::Verdict> verdicts = proof::examine(project, findings);
  std::map<Symbol, const Finding*> cores;
  for (size_t i = 0; i < findings.size(); ++i) {
    record(findings[i], std::move(verdicts[i]));
    cores[findings[i].symbol] = &findings[i];
  }
  // A wrapper that could not be run is no better than its core.
  for (Finding& finding : findings) {
    const auto core = cores.find(finding.core);
    if (core == cores.end() || finding.role != Role::kWrapper || finding.tested ||
        finding.near_miss)
      continue;
    if (core->second->confidence == 0) finding.confidence = 0;
    if (const auto& near_miss = core->second->near_miss) {
      finding.near_miss = {
          core->second->function + ", which it calls, is a near miss: " + near_miss->reason,
          near_miss->input};
    }
  }
}

}  // namespace offramp
