#include "scan/prove/examiner.h"

#include <algorithm>
#include <ranges>

#include "findings/algorithms.h"
#include "scan/prove/other_work.h"
#include "scan/prove/shapes.h"

namespace offramp::proof {
namespace {

bool is_digest(std::string_view algorithm) {
  return family_of(algorithm) == Family::kDigest || family_of(algorithm) == Family::kMac;
}

bool is_cipher(std::string_view algorithm) { return family_of(algorithm) == Family::kCipher; }

bool is_shown(const Finding& finding) { return finding.confidence >= kShownConfidence; }

// Detection mistakes sums for ciphers and digests, but hardly for searches or big numbers.
bool may_be_a_sum(const Finding& finding) {
  const Family family = family_of(finding.algorithm);
  return !is_shown(finding) ||
         (family != Family::kLookup && family != Family::kPublicKey && family != Family::kText);
}

bool has_costlier_tests(std::string_view algorithm) {
  return is_digest(algorithm) || is_cipher(algorithm) || algorithm == "crc" ||
         algorithm == "checksum";
}

// Detection's word is enough for a core that also copies its data, or counts it. Any caller of a
// sum can be given a scene in which it does little else, so there detection must be sure.
bool is_a_mere_user(Runner& runner, const Verdict& verdict, const Finding& finding) {
  constexpr double kSure = 0.8;
  const auto is_sum = [](std::string_view name) { return family_of(name) == Family::kValue; };
  if (!is_sum(verdict.algorithm) || verdict.protocol.steps.empty()) return false;
  const bool is_wrapper = finding.role == Role::kWrapper;
  if (is_shown(finding) && is_sum(finding.algorithm) && !is_wrapper) return false;
  return (is_wrapper && finding.confidence < kSure && passes(verdict.protocol, Use::kGiven)) ||
         does_other_work(runner, verdict);
}

// A function's nearest callers. For an HMAC also what may be its update, which is too plain to be
// noticed.
std::vector<const Function*> witnesses_of(Program& program, const Finding& finding) try {
  constexpr size_t kMost = 6;
  std::vector<const Function*> witnesses = {program.find(finding.symbol)};
  if (witnesses[0] == nullptr) return {};
  for (size_t i = 0; i < std::min(witnesses.size(), kMost); ++i)
    append(witnesses, program.callers_of(*witnesses[i]));
  witnesses.resize(std::min(witnesses.size(), kMost));
  if (finding.algorithm != "hmac") return witnesses;
  for (const Function* partner : program.functions_in(finding.symbol.unit)) {
    if (partner->parameters.size() == 3 && witnesses.size() < 2 * kMost)
      witnesses.push_back(partner);
  }
  return witnesses;
} catch (const Trap&) {
  return {};  // The file has more functions than the machine can number.
}

template <typename Testers = std::initializer_list<std::optional<Verdict> (*)(const Subject&)>>
std::optional<Verdict> first_verdict(const Testers& testers, const Subject& subject) {
  for (const auto& tester : testers) {
    if (auto verdict = tester(subject)) return verdict;
  }
  return std::nullopt;
}

}  // namespace

Examiner::Examiner(const Project& project, std::span<const Finding> findings, size_t unit,
                   std::span<const Verdict> so_far)
    : project_(project),
      findings_(findings),
      unit_(unit),
      effort_(so_far.empty() ? Effort::kUsual : Effort::kMore),
      program_(project) {
  for (size_t i = 0; i < so_far.size(); ++i) {
    if (findings[i].symbol.unit == unit && is_shown(findings[i]))
      found_.insert(findings[i].algorithm);
    if (findings[i].symbol.unit == unit && so_far[i].tested) found_.insert(so_far[i].algorithm);
  }
}

Verdict Examiner::examine(const Finding& finding) {
  return run(finding, [&](const Subject& subject) {
    std::optional<Verdict> verdict = test_whole(subject);
    return verdict || !may_be_a_sum(finding) ? verdict : test_sum(subject);
  });
}

std::optional<Verdict> Examiner::examine_again(const Finding& finding, bool has_tested_core) {
  if (is_vouched_for(finding)) return std::nullopt;
  const bool is_own = is_shown(finding) && has_costlier_tests(finding.algorithm);
  const std::vector<Tester> testers =
      is_own ? costlier_testers(finding, has_tested_core) : testers_for_neighbour(finding);
  if (testers.empty()) return std::nullopt;
  Verdict verdict =
      run(finding, [&](const Subject& subject) { return first_verdict(testers, subject); });
  if (verdict.tested) return verdict;
  if (is_own && finding.role == Role::kCore) call_witnesses(finding);
  return std::nullopt;
}

Verdict Examiner::run(const Finding& finding, const Tester& tester) {
  // Each function gets a machine of its own, so that what one breaks no other sees.
  Runner runner(program_);
  try {
    const Function* function = program_.find(finding.symbol);
    if (function == nullptr) return {};
    std::optional<Verdict> verdict = tester(
        {runner, *function, finding.algorithm, is_shown(finding), effort_, finding.initialisers});
    spent_ += runner.spent();
    if (verdict && is_a_mere_user(runner, *verdict, finding))
      return {.irreplaceable = "it does more than compute"};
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

// Notes whom a verdict's protocols speak for: nobody, if the main step is a mere caller.
Verdict Examiner::with_credits(Runner& runner, Verdict verdict, const Finding& finding) {
  const auto give_credit = [&](const Verdict& one) -> std::optional<std::string> {
    const std::vector<Credit> credits = credits_of(runner, one, standings_);
    if (credits.empty()) return std::nullopt;
    const bool is_vouched = vouches(credits[one.protocol.main], finding);
    if (is_vouched || is_shown(finding)) append(credits_, credits);
    return is_vouched ? std::optional(credits[0].verdict.evidence) : std::nullopt;
  };
  if (verdict.protocol.steps.empty()) return verdict;
  const std::optional<std::string> evidence = give_credit(verdict);
  for (const Verdict& variant : std::exchange(verdict.variants, {})) give_credit(variant);
  if (!evidence) return {.irreplaceable = "it does more than compute"};
  verdict.evidence = *evidence;
  verdict.protocol = {};
  return verdict;
}

// Any but a sum, which every function is tried as.
std::optional<Verdict> Examiner::test_whole(const Subject& subject) {
  if (is_cipher(subject.guess)) return test_any_cipher(subject);
  if (subject.guess == "rsa")
    return first_verdict({test_modular_power, test_power_on_structs}, subject);
  if (subject.guess == "compression") return test_deflate(subject);
  if (subject.guess == "regex") return test_wildcards(subject);
  if (!is_digest(subject.guess)) return std::nullopt;
  std::optional<Verdict> step = test_compression_function(subject);
  if (step && step->tested) return step;
  std::optional<Verdict> whole = test_digest(subject, digest_partners());
  return whole ? whole : step;
}

std::optional<Verdict> Examiner::test_any_cipher(const Subject& subject) {
  Partners& near = near_partners(subject.guess);
  std::vector<Tester> testers = {test_cipher};
  if (effort_ == Effort::kMore && subject.guess == "aes")
    testers.emplace_back([&](const Subject& one) { return test_sealing(one, near); });
  testers.emplace_back([&](const Subject& one) { return test_keyed_cipher(one, near); });
  if (subject.guess == "chacha") testers.emplace_back(test_chacha_block);
  testers.emplace_back(
      [&](const Subject& one) { return test_keyed_cipher(one, far_partners(one.guess)); });
  if (effort_ == Effort::kMore && subject.guess == "des") {
    testers.emplace_back([&](const Subject& one) { return test_des_on_bits(one, near); });
    testers.emplace_back(test_unix_crypt);
  }
  return first_verdict(testers, subject);
}

std::optional<Verdict> Examiner::test_piece(const Subject& subject) {
  if (is_digest(subject.guess)) {
    std::optional<Verdict> verdict = test_first_state(subject, digest_partners());
    return verdict ? verdict : test_scattered_state(subject);
  }
  if (subject.guess == "aes")
    return first_verdict({test_aes_step, test_aes_rounds, test_aes_schedule}, subject);
  if (subject.guess == "des")
    return first_verdict({test_des_schedule, test_des_step, test_des_table}, subject);
  if (subject.guess == "crc")
    return first_verdict({test_crc_table, test_verifier, test_crc_parts, test_inner_sum}, subject);
  if (subject.guess != "checksum") return std::nullopt;
  return first_verdict({test_verifier, test_checksum_parts}, subject);
}

std::vector<Examiner::Tester> Examiner::costlier_testers(const Finding& finding,
                                                         bool has_tested_core) {
  constexpr uint64_t kMostForWrappers = 25'000'000;
  const auto whole = [this, &finding,
                      has_tested_core](const Subject& subject) -> std::optional<Verdict> {
    // Around a cipher that is tested, only a mode has more to tell, and most of all one with a tag.
    const size_t arguments = subject.function.parameters.size();
    const bool is_spared = (has_tested_core && is_cipher(subject.guess) && arguments < 5) ||
                           (spent_ > kMostForWrappers && arguments < 9);
    if (finding.role == Role::kWrapper && is_spared) return std::nullopt;
    examined_again_.insert(finding.symbol);
    return test_whole(subject);
  };
  std::vector<Tester> testers;
  if (finding.role != Role::kPart) testers.emplace_back(whole);
  if (finding.role != Role::kWrapper)
    testers.emplace_back([this](const Subject& subject) { return test_piece(subject); });
  return testers;
}

// What detection has passed over, or takes for a hash, may be a piece of what else is in its file,
// or of the cipher or digest that it was nearly taken for.
std::vector<Examiner::Tester> Examiner::testers_for_neighbour(const Finding& finding) {
  std::vector<Tester> testers;
  if (is_shown(finding) && finding.algorithm != "hash") return testers;
  // Many a table's hash is a standard one, reduced to the table's size.
  if (is_shown(finding) && finding.role == Role::kCore) testers.emplace_back(test_inner_sum);
  if (found_.contains("aes")) testers.emplace_back(test_aes_step);
  if (found_.contains("des")) testers.emplace_back(test_des_step);
  const auto add_unless_a_caller = [&](auto tester) {
    testers.emplace_back([tester](const Subject& subject) {
      return hands_on_an_address(subject.runner.program(), subject.function) ? std::nullopt
                                                                             : tester(subject);
    });
  };
  constexpr double kDoubted = 0.3;
  if (finding.confidence >= kDoubted &&
      (is_cipher(finding.algorithm) || is_digest(finding.algorithm)))
    add_unless_a_caller([this](const Subject& subject) { return test_piece(subject); });
  if (found_.contains("checksum")) add_unless_a_caller(test_checksum_parts);
  if (found_.contains("crc")) add_unless_a_caller(test_crc_table);
  if (found_.contains("crc") || is_shown(finding)) add_unless_a_caller(test_crc_parts);
  return testers;
}

// A function that cannot be called by itself may run within a caller that can. The caller may do
// more besides, so the test speaks only for the other functions in it.
void Examiner::call_witnesses(const Finding& finding) {
  for (const Function* witness : witnesses_of(program_, finding)) {
    if (!examined_again_.insert(witness->symbol).second) continue;
    const size_t first = credits_.size();
    examine({.algorithm = finding.algorithm, .confidence = 1, .symbol = witness->symbol});
    for (Credit& credit : credits_ | std::views::drop(first)) {
      if (credit.symbol == witness->symbol) credit.share = Credit::kDetail;
    }
    if (is_vouched_for(finding)) return;
  }
}

bool Examiner::is_vouched_for(const Finding& finding) const {
  return std::ranges::any_of(credits_, [&](const Credit& credit) {
    return credit.symbol == finding.symbol && vouches(credit, finding);
  });
}

Partners& Examiner::digest_partners() {
  if (digest_partners_) return *digest_partners_;
  const std::vector<const Finding*> digests = findings_of(is_digest);
  Partners& partners = digest_partners_.emplace(partners_within(program_, unit_, digests));
  if (effort_ == Effort::kUsual) return partners;
  add_siblings(partners, program_, project_, unit_);
  // An HMAC is told its digest by a descriptor from that digest's file.
  if (found_.contains("hmac"))
    append(partners.descriptors, partners_around(program_, project_, unit_, digests).descriptors);
  return partners;
}

Partners& Examiner::near_partners(std::string_view cipher) {
  std::optional<Partners>& near = near_partners_[std::string(cipher)];
  if (!near) near = partners_within(program_, unit_, findings_of(is_cipher));
  return *near;
}

Partners& Examiner::far_partners(std::string_view cipher) {
  std::optional<Partners>& far = far_partners_[std::string(cipher)];
  if (far) return *far;
  const auto is_same = [&](std::string_view algorithm) { return algorithm == cipher; };
  far = partners_around(program_, project_, unit_, findings_of(is_same));
  if (effort_ == Effort::kMore) add_siblings(*far, program_, project_, unit_);
  return *far;
}

std::vector<const Finding*> Examiner::findings_of(
    const std::function<bool(std::string_view)>& is_wanted) const {
  std::vector<const Finding*> found;
  for (const Finding& finding : findings_) {
    if (is_wanted(finding.algorithm)) found.push_back(&finding);
  }
  return found;
}

}  // namespace offramp::proof
