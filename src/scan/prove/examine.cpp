#include "scan/prove/examine.h"

#include <algorithm>
#include <atomic>
#include <map>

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

bool is_sum(std::string_view algorithm) {
  return algorithm == "crc" || algorithm == "checksum" || algorithm == "hash";
}

std::optional<Verdict> test_sum(const Subject& subject) {
  std::optional<Verdict> verdict;
  std::optional<bool> refuted;
  subject.runner.allow(is_sum(subject.guess) ? 3'000'000 : 500'000, 300'000, 1000);
  for_each_sum(subject.runner, subject.function, [&](const Sum& sum) {
    for (const auto test : {test_crc, test_checksum, test_hash}) {
      verdict = test(sum, subject.guess);
      if (verdict) return true;
    }
    // Only a plain function of a buffer is sure to have been called as its author meant.
    const Step& step = sum.protocol.main_step();
    const bool is_plain =
        step.find(Use::kLength) && !step.find(Use::kConstant) && !step.find(Use::kContext);
    if (is_plain && !refuted) {
      refuted = (subject.guess == "crc" && is_surely_no_crc(sum)) ||
                (subject.guess == "checksum" && is_surely_no_checksum(sum));
    }
    return false;
  });
  if (!verdict && subject.guess == "checksum") verdict = test_checksum_update(subject);
  if (!verdict && subject.guess == "hash") verdict = test_siphash(subject);
  if (!verdict && refuted == true) verdict = {.refuted = true};
  return verdict;
}

// A function that took part in another's test.
struct Credit {
  Symbol symbol;
  bool is_step = false;  // Else it is a callee that did much of the work.
  Verdict verdict;
};

// Examines the findings of one file.
class Examiner {
 public:
  Examiner(const Project& project, std::span<const Finding> findings, size_t unit)
      : project_(project), findings_(findings), unit_(unit), program_(project) {}

  Verdict examine(const Finding& finding) {
    // Each function gets a machine of its own, so that what one breaks no other sees.
    Runner runner(program_);
    std::optional<Verdict> verdict;
    try {
      const Function* function = program_.find(finding.symbol);
      if (function != nullptr) verdict = test({runner, *function, finding.algorithm});
    } catch (const Trap&) {
      return {};  // The file has more functions than the machine can number.
    }
    if (!verdict) {
      const std::string& obstacle = runner.obstacle();
      return {.irreplaceable = obstacle.empty() ? "no way was found to test it"
                                                : "it could not be tested: it " + obstacle};
    }
    give_credit(runner, *verdict);
    for (const Verdict& variant : std::exchange(verdict->variants, {}))
      give_credit(runner, variant);
    verdict->protocol = {};
    return std::move(*verdict);
  }

  std::vector<Credit> take_credits() { return std::move(credits_); }

 private:
  std::optional<Verdict> test(const Subject& subject) {
    std::optional<Verdict> verdict;
    if (is_digest(subject.guess)) {
      verdict = test_compression_function(subject);
      if (!verdict || !verdict->tested) {
        if (auto whole = test_digest(subject, partners_near(digest_partners_, is_digest)))
          verdict = whole;
      }
    } else if (is_cipher(subject.guess)) {
      Partners& partners = partners_near(cipher_partners_[std::string(subject.guess)], is_cipher);
      verdict = test_cipher(subject, partners);
      if (!verdict && subject.guess == "chacha") verdict = test_chacha_block(subject);
      if (!verdict && partners.key_setters && partners.key_setters->empty() &&
          add_far_partners(partners, subject.guess)) {
        verdict = test_cipher(subject, partners);
      }
    } else if (subject.guess == "rsa") {
      verdict = test_modular_power(subject);
    } else if (subject.guess == "compression") {
      verdict = test_deflate(subject);
    }
    return verdict ? verdict : test_sum(subject);
  }

  // The functions of this file, those nearest to findings of the family first.
  Partners& partners_near(Partners& partners, bool (*in_family)(std::string_view)) {
    constexpr size_t kMost = 48;
    if (!partners.functions.empty()) return partners;
    const std::vector<const Function*> all = program_.functions_in(unit_);
    std::vector<size_t> distances(all.size(), all.size());
    for (const Finding& finding : findings_) {
      if (finding.symbol.unit != unit_ || !in_family(finding.algorithm)) continue;
      const ptrdiff_t home = std::ranges::find(all, program_.find(finding.symbol)) - all.begin();
      for (ptrdiff_t i = 0; i < std::ssize(all); ++i)
        distances[i] = std::min<size_t>(distances[i], std::abs(i - home));
    }
    for (size_t distance = 0; distance < kMost; ++distance) {
      for (size_t i = 0; i < all.size() && partners.functions.size() < kMost; ++i) {
        if (distances[i] == distance) partners.functions.push_back(all[i]);
      }
    }
    return partners;
  }

  // A cipher's key schedule may be in a neighbouring file. False if those were added before.
  bool add_far_partners(Partners& partners, std::string_view algorithm) {
    constexpr size_t kMostFiles = 4;
    if (partners.functions.empty() || partners.functions.back()->symbol.unit != unit_) return false;
    const std::string& home = project_.units()[unit_].source.native();
    std::set<std::pair<ptrdiff_t, size_t>> by_nearness;
    for (const Finding& finding : findings_) {
      const size_t unit = finding.symbol.unit;
      if (unit == unit_ || finding.algorithm != algorithm) continue;
      const auto shared = std::ranges::mismatch(home, project_.units()[unit].source.native()).in1;
      by_nearness.emplace(home.begin() - shared, unit);
    }
    std::vector<const Function*> far;
    for (size_t files = 0; const auto& [nearness, unit] : by_nearness) {
      if (files++ == kMostFiles) break;
      for (const Finding& finding : findings_) {
        if (finding.symbol.unit != unit || finding.algorithm != algorithm) continue;
        if (const Function* function = program_.find(finding.symbol)) far.push_back(function);
      }
    }
    if (far.empty()) return false;
    partners = {far};
    return true;
  }

  void give_credit(Runner& runner, const Verdict& verdict) {
    if (!verdict.tested || verdict.protocol.steps.empty()) return;
    const Verdict shared = {.algorithm = verdict.algorithm,
                            .tested = true,
                            .parameters = verdict.parameters,
                            .evidence = verdict.evidence};
    std::map<uint64_t, uint64_t> before = runner.machine().spent_in();
    runner.allow(1'000'000, 1'000'000, 10'000);
    if (!runner.run(verdict.protocol, verdict.inputs)) return;
    const auto spent_in = [&](uint64_t object) {
      return runner.machine().spent_in().at(object) - before[object];
    };

    for (const Step& step : verdict.protocol.steps)
      credits_.push_back({step.function->symbol, true, shared});
    const uint64_t main = spent_in(verdict.protocol.main_step().function->object);
    for (const auto& [object, total] : runner.machine().spent_in()) {
      // A step such as MixColumns may do most of the work, but takes no key or data beside its
      // state.
      const Function& callee = program_.function(object);
      const bool is_whole =
          callee.parameters.size() > 1 && std::ranges::any_of(callee.parameters, &Type::is_pointer);
      if (is_whole && 3 * spent_in(object) >= main)
        credits_.push_back({callee.symbol, false, shared});
    }
  }

  const Project& project_;
  std::span<const Finding> findings_;
  size_t unit_;
  Program program_;
  Partners digest_partners_;
  std::map<std::string, Partners> cipher_partners_;
  std::vector<Credit> credits_;
};

// A function with no verdict of its own is tested if it is a step of a tested protocol, or does a
// third of the work of one and was taken for that algorithm. It gets the parameters that all such
// protocols share.
void apply_credits(Verdict& verdict, const Finding& finding,
                   const std::vector<const Credit*>& credits) {
  if (verdict.tested || verdict.near_miss) return;
  for (const Credit* credit : credits) {
    const bool is_core = finding.algorithm == credit->verdict.algorithm &&
                         finding.role != Role::kPart && finding.confidence >= kShownConfidence;
    if (!credit->is_step && !is_core) continue;
    if (!verdict.tested) {
      verdict = credit->verdict;
      if (!credit->is_step) verdict.evidence = "it does the work when " + verdict.evidence;
      verdict.irreplaceable = "it was tested only together with other functions";
    }
    if (verdict.algorithm != credit->verdict.algorithm) continue;
    std::erase_if(verdict.parameters, [&](const auto& parameter) {
      const bool is_callers = parameter.first == "mode";
      const bool is_shared = parameter.first == "name" && verdict.algorithm != "crc";
      const bool disputed =
          !is_shared && std::ranges::count(credit->verdict.parameters, parameter) == 0;
      return is_callers || disputed;
    });
  }
}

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
