#include "scan/prove/examine.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "scan/prove/credit.h"
#include "scan/prove/testers.h"
#include "support/parallel.h"
#include "support/progress.h"

namespace offramp::proof {
namespace {

bool is_digest(std::string_view algorithm) {
  return algorithm == "md5" || algorithm == "sha1" || algorithm == "sha2" || algorithm == "hmac";
}

bool is_cipher(std::string_view algorithm) {
  return algorithm == "aes" || algorithm == "des" || algorithm == "chacha";
}

// Examines the findings of one file.
class Examiner {
 public:
  Examiner(const Project& project, std::span<const Finding> findings, size_t unit)
      : project_(project), findings_(findings), unit_(unit), program_(project) {}

  Verdict examine(const Finding& finding) {
    // Each function gets a machine of its own, so that what one breaks no other sees.
    Runner runner(program_);
    try {
      const Function* function = program_.find(finding.symbol);
      if (function == nullptr) return {};
      const bool is_likely = finding.confidence >= kShownConfidence;
      std::optional<Verdict> verdict = test({runner, *function, finding.algorithm, is_likely});
      if (verdict && verdict->tested) return with_credits(runner, std::move(*verdict), finding);
      // Wrong answers may be the fault of what is missing.
      if (verdict && runner.missing().empty()) {
        verdict->protocol = {};
        verdict->variants.clear();
        return std::move(*verdict);
      }
    } catch (const Trap&) {
      return {};  // The file has more functions than the machine can number.
    }
    const std::string& obstacle = runner.missing().empty() ? runner.obstacle() : runner.missing();
    return {.irreplaceable = obstacle.empty() ? "no way was found to test it"
                                              : "it could not be tested: it " + obstacle};
  }

  std::vector<Credit> take_credits() { return std::move(credits_); }

 private:
  std::optional<Verdict> test(const Subject& subject) {
    std::optional<Verdict> verdict;
    if (is_digest(subject.guess)) {
      verdict = test_compression_function(subject);
      if (!verdict || !verdict->tested) {
        if (!digest_partners_)
          digest_partners_ = partners_within(program_, unit_, findings_of(is_digest));
        if (auto whole = test_digest(subject, *digest_partners_)) verdict = whole;
      }
    } else if (is_cipher(subject.guess)) {
      verdict = test_any_cipher(subject);
    } else if (subject.guess == "rsa") {
      verdict = test_modular_power(subject);
    } else if (subject.guess == "compression") {
      verdict = test_deflate(subject);
    }
    return verdict ? verdict : test_sum(subject);
  }

  std::optional<Verdict> test_any_cipher(const Subject& subject) {
    if (auto verdict = test_cipher(subject)) return verdict;
    auto& [near, far] = cipher_partners_[subject.guess];
    if (!near) near = partners_within(program_, unit_, findings_of(is_cipher));
    if (auto verdict = test_keyed_cipher(subject, *near)) return verdict;
    if (auto verdict = subject.guess == "chacha" ? test_chacha_block(subject) : std::nullopt)
      return verdict;
    const auto is_same = [&](std::string_view algorithm) { return algorithm == subject.guess; };
    if (!far) far = partners_around(program_, project_, unit_, findings_of(is_same));
    return test_keyed_cipher(subject, *far);
  }

  std::vector<const Finding*> findings_of(const auto& is_wanted) const {
    std::vector<const Finding*> found;
    for (const Finding& finding : findings_) {
      if (is_wanted(finding.algorithm)) found.push_back(&finding);
    }
    return found;
  }

  // Notes whom a verdict's protocols speak for: nobody, if the main step is a mere caller.
  Verdict with_credits(Runner& runner, Verdict verdict, const Finding& finding) {
    const auto give_credit = [&](const Verdict& one) -> std::optional<std::string> {
      const std::vector<Credit> credits = credits_of(runner, one);
      if (credits.empty() || !vouches(credits[one.protocol.main], finding)) return std::nullopt;
      credits_.insert(credits_.end(), credits.begin(), credits.end());
      return credits[0].verdict.evidence;
    };
    if (verdict.protocol.steps.empty()) return verdict;
    const std::optional<std::string> evidence = give_credit(verdict);
    for (const Verdict& variant : std::exchange(verdict.variants, {})) give_credit(variant);
    if (!evidence) return {.irreplaceable = "it does more than compute"};
    verdict.evidence = *evidence;
    verdict.protocol = {};
    return verdict;
  }

  const Project& project_;
  std::span<const Finding> findings_;
  size_t unit_;
  Program program_;
  std::optional<Partners> digest_partners_;
  std::map<std::string_view, std::array<std::optional<Partners>, 2>> cipher_partners_;
  std::vector<Credit> credits_;
};

}  // namespace

std::vector<Verdict> examine(const Project& project, std::span<const Finding> findings) {
  std::map<size_t, std::vector<size_t>> by_unit;
  for (size_t i = 0; i < findings.size(); ++i) by_unit[findings[i].symbol.unit].push_back(i);
  const std::vector<std::pair<size_t, std::vector<size_t>>> files(by_unit.begin(), by_unit.end());

  std::vector<Verdict> verdicts(findings.size());
  std::vector<std::vector<Credit>> credits(files.size());
  std::atomic<size_t> done = 0;
  parallel_for(files.size(), [&](size_t file) {
    Examiner examiner(project, findings, files[file].first);
    for (const size_t i : files[file].second) verdicts[i] = examiner.examine(findings[i]);
    credits[file] = examiner.take_credits();
    progress("Running", ++done, files.size());
  });

  std::map<Symbol, std::vector<const Credit*>> by_symbol;
  for (const std::vector<Credit>& of_file : credits) {
    for (const Credit& credit : of_file) by_symbol[credit.symbol].push_back(&credit);
  }
  for (size_t i = 0; i < findings.size(); ++i) {
    apply_credits(verdicts[i], findings[i], by_symbol[findings[i].symbol]);
  }
  return verdicts;
}

}  // namespace offramp::proof
