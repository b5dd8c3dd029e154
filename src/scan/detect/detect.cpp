#include "scan/detect/detect.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <set>

#include "findings/algorithms.h"

namespace offramp {
namespace {

constexpr float kSameFile = 0.25F;

// The weight of the network's opinion. Alone it would take any block cipher for AES, and among a
// program's thousands of functions some always look like a compressor. So it only seconds a clue,
// but for a user's own class, which has none.
float say_of(const Opinion& opinion) {
  if (family_of(opinion.algorithm) == Family::kOther && opinion.probability >= 0.9) return kEnough;
  return opinion.probability >= 0.6 ? 0.3F : 0;
}

class Detection {
 public:
  Detection(const CallGraph& graph, std::span<const Opinion> opinions, const Judge& judge,
            const std::map<FunctionId, Conclusion>& settled)
      : graph_(graph),
        opinions_(opinions),
        judge_(judge),
        settled_(settled),
        look_alike_(graph.size()) {}

  std::vector<Conclusion> run() {
    for (int round = 0; round < 2; ++round) {
      conclusions_.assign(graph_.size(), {});
      for (const std::vector<FunctionId>& group : graph_.bottom_up()) {
        for (size_t pass = 0; pass < std::min<size_t>(group.size(), 2); ++pass) {
          for (const FunctionId id : group) conclude(id);
        }
      }
      for (FunctionId id = 0; id < graph_.size(); ++id) {
        if (conclusions_[id].holds()) in_file_[place_of(id, conclusions_[id].algorithm)].insert(id);
      }
    }
    for (const std::vector<FunctionId>& group : std::views::reverse(graph_.bottom_up())) {
      for (const FunctionId id : group) {
        if (!conclusions_[id].holds() && !settled_.contains(id)) weigh(as_part(id));
      }
    }
    join_weak_cores();
    return std::move(conclusions_);
  }

 private:
  using Place = std::tuple<size_t, std::string, std::string>;

  Place place_of(FunctionId id, const std::string& algorithm) const {
    return {graph_[id].unit, graph_[id].facts->file, algorithm};
  }

  bool has_neighbour(FunctionId id, const std::string& algorithm) const {
    const auto found = in_file_.find(place_of(id, algorithm));
    return found != in_file_.end() && found->second.size() > found->second.count(id);
  }

  // What was found only thanks to its neighbours, such as a digest's init, is a part of theirs.
  void join_weak_cores() {
    std::map<FunctionId, FunctionId> joined;
    for (const auto& [place, members] : in_file_) {
      const std::string& algorithm = std::get<2>(place);
      const auto is_core = [&](FunctionId id) {
        return conclusions_[id].holds() && conclusions_[id].algorithm == algorithm &&
               conclusions_[id].role == Role::kCore;
      };
      const auto strength = [&](FunctionId id) {
        return is_core(id) ? weight_of(graph_[id].clues, algorithm) : -1;
      };
      const FunctionId strongest = std::ranges::max(members, {}, strength);
      for (const FunctionId id : members) {
        const bool is_weak = strength(id) < kEnough && !settled_.contains(id);
        if (is_core(id) && is_weak && strength(strongest) >= kEnough) joined[id] = strongest;
      }
    }
    for (const auto& [id, core] : joined) conclusions_[id].role = Role::kPart;
    for (Conclusion& conclusion : conclusions_) {
      if (conclusion.holds() && joined.contains(conclusion.core))
        conclusion.core = joined[conclusion.core];
    }
  }

  void conclude(FunctionId id) {
    if (const auto known = settled_.find(id); known != settled_.end()) {
      conclusions_[id] = known->second;
      return;
    }
    const FunctionNode& node = graph_[id];
    look_alike_[id] =
        weight_of(node.clues, kNone) > 0 ||
        std::ranges::any_of(node.callees, [&](FunctionId callee) {
          return weight_of(graph_[callee].clues, kNone) > 0 && !conclusions_[callee].holds();
        });
    if (conclusions_[id].holds()) return;
    const std::optional<Case> core = as_core(id);
    const std::optional<Case> wrapper = as_wrapper(id);
    // A caller resembles its callee, so resemblance must not make it a core.
    const bool borrows = core && wrapper &&
                         core->proposal.algorithm == wrapper->proposal.algorithm &&
                         weight_of(node.clues, core->proposal.algorithm) < kEnough;
    if (!borrows) weigh(core);
    if (!conclusions_[id].holds()) weigh(wrapper);
  }

  void weigh(std::optional<Case> at_hand) {
    if (!at_hand) return;
    const FunctionId id = at_hand->function;
    Conclusion& proposal = at_hand->proposal;
    if (opinions_[id].algorithm == proposal.algorithm)
      at_hand->probability = opinions_[id].probability;
    const bool is_guess = proposal.role == Role::kCore && at_hand->support < kEnough;
    proposal.confidence = is_guess ? at_hand->support * kShownConfidence
                                   : judge_(*at_hand, judge_row(graph_, conclusions_, *at_hand));
    if (proposal.confidence > conclusions_[id].confidence) conclusions_[id] = std::move(proposal);
  }

  // All that speaks for one class in a function itself.
  Case case_for(FunctionId id, const std::string& algorithm) const {
    Case result{id, {.algorithm = algorithm, .core = id}};
    const auto add = [&](float weight, std::string why) {
      if (std::ranges::count(result.proposal.evidence, why) > 0) return;
      result.support += weight;
      result.proposal.evidence.push_back(std::move(why));
    };
    const Clues& own = graph_[id].clues;
    for (const Clue& clue : own) {
      if (clue.algorithm == algorithm) add(clue.weight, clue.why);
    }
    for (const FunctionId callee : graph_[id].callees) {
      for (const Clue& clue : graph_[callee].clues) {
        if (result.support == 0 || result.support >= kEnough || clue.algorithm != algorithm)
          continue;
        if (std::ranges::count(own, clue) == 0)
          add(std::min(clue.weight, kHint), "calls code that " + clue.why);
      }
    }
    if (const Opinion& opinion = opinions_[id];
        opinion.algorithm == algorithm && say_of(opinion) > 0) {
      add(say_of(opinion), fmt::format("its IR is like that of other {} code", algorithm));
    }
    const bool has_a_sign = weight_of(own, algorithm) > 0 ||
                            (result.support > 0 && family_of(algorithm) == Family::kText);
    if (has_a_sign && has_neighbour(id, algorithm)) {
      // Small look-alikes, such as a field's product, often lie beside a CRC or a compressor.
      const bool is_risky =
          family_of(algorithm) == Family::kValue || family_of(algorithm) == Family::kText;
      result.support +=
          is_risky && opinions_[id].algorithm != algorithm ? kSameFile / 2 : kSameFile;
      if (result.support < kFair) add(0, fmt::format("stands beside other {} code", algorithm));
    }
    return result;
  }

  std::optional<Case> as_core(FunctionId id) const {
    std::set<std::string> classes;
    for (const Clue& clue : graph_[id].clues) classes.insert(clue.algorithm);
    if (say_of(opinions_[id]) > 0) classes.insert(opinions_[id].algorithm);
    classes.erase(kNone);

    std::optional<Case> best;
    const auto rank = [](const Case& at_hand) {
      // An HMAC holds its digest, if that is inlined, and every digest stirs as a hash does.
      const std::string& algorithm = at_hand.proposal.algorithm;
      return at_hand.support * (algorithm == "hmac" ? 3 : algorithm == "hash" ? 0.9 : 1);
    };
    for (const std::string& algorithm : classes) {
      if (look_alike_[id] && weight_of(graph_[id].clues, algorithm) < kStrong) continue;
      Case candidate = case_for(id, algorithm);
      if (!best || rank(candidate) > rank(*best)) best = std::move(candidate);
    }
    return best;
  }

  std::optional<Case> as_wrapper(FunctionId id) const {
    std::optional<FunctionId> wrapped;
    const auto rank = [&](FunctionId callee) {
      const Conclusion& below = conclusions_[callee];
      return std::tuple(precedence_of(below.algorithm), graph_[callee].reach);
    };
    for (const FunctionId callee : graph_[id].callees) {
      if (conclusions_[callee].holds() && (!wrapped || rank(callee) > rank(*wrapped)))
        wrapped = callee;
    }
    if (!wrapped || weight_of(graph_[id].clues, kNone) > 0) return std::nullopt;
    const Conclusion& below = conclusions_[*wrapped];
    // Where the answer is one number, a wrapper has little to do.
    const bool is_busy = graph_[id].measure(kInstructions) > 150 || graph_[id].measure(kLoops) > 2;
    if (family_of(below.algorithm) == Family::kValue && is_busy &&
        weight_of(graph_[id].clues, below.algorithm) == 0) {
      return std::nullopt;
    }
    // Outside its own file, what calls a matcher or a compressor amid other work is its user.
    const bool is_elsewhere = graph_[*wrapped].facts->file != graph_[id].facts->file;
    const auto is_other_work = [&](FunctionId callee) {
      return !conclusions_[callee].holds() && graph_[callee].reach > 80;
    };
    if (family_of(below.algorithm) == Family::kText && is_elsewhere &&
        weight_of(graph_[id].clues, below.algorithm) == 0 && opinions_[id].probability < 0.5 &&
        (graph_[id].measure(kBranches) > 2 ||
         std::ranges::any_of(graph_[id].callees, is_other_work))) {
      return std::nullopt;
    }
    Case result = case_for(id, below.algorithm);
    result.proposal = {below.algorithm,
                       Role::kWrapper,
                       0,
                       below.core,
                       below.distance + 1,
                       {fmt::format("hands its work to {}", graph_[*wrapped].facts->name)}};
    // An HMAC's update and final steps only call the digest, which lies in another file.
    if (family_of(below.algorithm) == Family::kDigest && has_neighbour(id, "hmac") &&
        is_elsewhere) {
      result.proposal.algorithm = "hmac";
      result.proposal.core = *in_file_.at(place_of(id, "hmac")).begin();
    }
    return result;
  }

  std::optional<Case> as_part(FunctionId id) const {
    const FunctionNode& node = graph_[id];
    const Conclusion* above = nullptr;
    for (const FunctionId caller : node.callers) {
      const Conclusion& other = conclusions_[caller];
      if (graph_[caller].is_recursive && node.is_recursive && !other.holds()) continue;
      if (!other.holds() || (above != nullptr && other.algorithm != above->algorithm))
        return std::nullopt;
      if (above == nullptr || other.distance < above->distance) above = &other;
    }
    if (above == nullptr || look_alike_[id] || !is_worth_classifying(node)) return std::nullopt;
    // The helpers of a digest only convert words, and those of a power are plain arithmetic.
    const Family family = family_of(above->algorithm);
    const bool in_cipher = family == Family::kCipher && above->distance <= 1;
    if (!in_cipher && family != Family::kText) return std::nullopt;
    Case result = case_for(id, above->algorithm);
    result.proposal = {above->algorithm,
                       Role::kPart,
                       0,
                       above->core,
                       above->distance + 1,
                       {fmt::format("is a step that only {} code calls", above->algorithm)}};
    return result;
  }

  const CallGraph& graph_;
  std::span<const Opinion> opinions_;
  const Judge& judge_;
  const std::map<FunctionId, Conclusion>& settled_;
  std::vector<bool> look_alike_;
  std::vector<Conclusion> conclusions_;
  std::map<Place, std::set<FunctionId>> in_file_;
};

}  // namespace

Judge judge_of(const ScanModel& model) {
  return [&model](const Case& at_hand, std::span<const double> row) {
    // Only running a function makes it certain.
    constexpr double kMostWithoutRunning = 0.98;
    // The corpus is mostly libraries, where a caller is likelier to be a wrapper than in a program.
    const double odds = at_hand.proposal.role == Role::kCore ? 1 : 0.35;
    const double chance = probabilities(model.judges[size_t(at_hand.proposal.role)], row).back();
    return std::min(odds * chance / (odds * chance + 1 - chance), kMostWithoutRunning);
  };
}

std::vector<Conclusion> detect(const CallGraph& graph, std::span<const Opinion> opinions,
                               const Judge& judge,
                               const std::map<FunctionId, Conclusion>& settled) {
  return Detection(graph, opinions, judge, settled).run();
}

}  // namespace offramp
