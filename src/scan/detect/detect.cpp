#include "scan/detect/detect.h"

#include <algorithm>
#include <numeric>

#include "findings/algorithms.h"
#include "scan/detect/roles.h"

namespace offramp {
namespace {

// Only running a function makes it certain.
constexpr double kMostWithoutRunning = 0.98;

// A user's class has no judge, so the network must be sure of it.
constexpr double kSureOpinion = 0.9;

// Neighbours that hear each other grow too sure, so the first judge keeps half the say. A case that
// only its findings suggested was never put to it.
float joint_belief(float first, float second) {
  return first == 0 ? 0.9F * second : std::midpoint(first, second);
}

void impose(const std::map<FunctionId, Conclusion>& settled, Beliefs& beliefs) {
  for (const auto& [id, conclusion] : settled) {
    for (size_t i = 0; i < beliefs.size(); ++i)
      beliefs[i][id] =
          known_algorithms()[i].name == conclusion.algorithm ? conclusion.confidence : 0;
  }
}

Conclusion likeliest(const Hearing& hearing, const Beliefs& beliefs, FunctionId id) {
  Conclusion best;
  for (size_t i = 0; i < beliefs.size(); ++i) {
    // A clue that the judges doubt still makes a guess, which running may confirm.
    const double guess = hearing.by_clues()[i][id] * (kShownConfidence - 0.05);
    const double belief = std::max<double>(beliefs[i][id], guess);
    if (belief > best.confidence)
      best = {.algorithm = std::string(known_algorithms()[i].name), .confidence = belief};
  }
  const Opinion& opinion = hearing.opinion(id);
  if (opinion.of_users_class >= std::max(kSureOpinion, best.confidence))
    best = {.algorithm = opinion.users_class, .confidence = opinion.of_users_class};
  best.confidence = std::min(best.confidence, kMostWithoutRunning);
  return best;
}

}  // namespace

std::vector<Conclusion> detect(const Hearing& hearing, const ScanModel& model,
                               const std::map<FunctionId, Conclusion>& settled) {
  const auto ask = [&](const Judge& judge, Beliefs before) {
    impose(settled, before);
    return hearing.reconsider(before, judge);
  };
  const Beliefs first = ask(model.judges.front(), hearing.by_clues());
  Beliefs beliefs = ask(model.judges.back(), first);
  for (size_t i = 0; i < beliefs.size(); ++i)
    std::ranges::transform(first[i], beliefs[i], beliefs[i].begin(), joint_belief);
  std::vector<Conclusion> conclusions;
  for (FunctionId id = 0; id < hearing.graph().size(); ++id) {
    const auto known = settled.find(id);
    conclusions.push_back(known == settled.end() ? likeliest(hearing, beliefs, id) : known->second);
  }
  assign_roles(hearing, conclusions);
  return conclusions;
}

}  // namespace offramp
