#include "scan/detect/big_numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

namespace offramp {
namespace {

constexpr int kFar = 100;

// Its operands are all words or else behind pointers, and none is a message.
bool could_be_arithmetic(const Call& call) {
  const bool in_place = call.arguments == 1 && call.pointers == 1;
  return (in_place || (call.arguments >= 2 && call.pointers != 1)) && !call.has(Call::kGivenText);
}

class BigNumberShapes {
 public:
  explicit BigNumberShapes(const CallGraph& graph) : graph_(graph), traits_(graph.size()) {}

  PlacedClues find() {
    PlacedClues clues;
    for (const std::vector<FunctionId>& group : graph_.bottom_up()) {
      // Karatsuba's multiplication calls itself, so distances need a second round to settle.
      for (size_t round = 0; round < std::min<size_t>(group.size(), 2); ++round) {
        for (const FunctionId id : group) measure_distances(id);
      }
      for (const FunctionId id : group) {
        if (std::optional<Clue> clue = examine(id)) clues.emplace_back(id, std::move(*clue));
      }
    }
    return clues;
  }

 private:
  // How many calls away each thing is.
  struct Distances {
    int product = kFar;
    int sum = kFar;
    int formula = kFar;
    int power = kFar;
  };

  void measure_distances(FunctionId id) {
    const FunctionNode& node = graph_[id];
    Distances& own = traits_[id];
    if (node.measure(kLimbProducts) >= (node.measure(kLoops) > 0 ? 1 : 4)) own.product = 0;
    if (node.measure(kReducedProducts) > 0 && node.measure(kInstructions) < 20) own.product = 0;
    if (node.measure(kSums) > 0) own.sum = 0;
    for (const auto& [call, callee] : node.sites) {
      own.sum = std::min(own.sum, traits_[callee].sum + 1);
      if (could_be_arithmetic(*call))
        own.product = std::min(own.product, traits_[callee].product + 1);
      own.formula = std::min(own.formula, traits_[callee].formula + 1);
      own.power = std::min(own.power, traits_[callee].power + 1);
    }
    if (own.product > 4 && doubles_and_adds(node)) own.product = 0;
  }

  // A product without a multiplier: sum = add(sum, sum), and for some bits, sum = add(sum, x).
  bool doubles_and_adds(const FunctionNode& node) const {
    return node.measure(kLoops) > 0 && reads_bits(node) &&
           std::ranges::any_of(node.sites, [&](const Site& site) {
             const Call& call = *site.call;
             return call.has(Call::kInLoop) && call.has(Call::kRepeatsArgument) &&
                    call.pointers >= 2 && graph_[site.callee].measure(kSums) > 0 &&
                    graph_[site.callee].measure(kXors) == 0 &&
                    count_calls_in_loop(node, site.callee) >= 2;
           });
  }

  static size_t count_calls_in_loop(const FunctionNode& node, FunctionId callee) {
    return std::ranges::count_if(node.sites, [&](const Site& site) {
      return site.callee == callee && site.call->has(Call::kInLoop);
    });
  }

  bool multiplies(const Site& site) const {
    return traits_[site.callee].product <= 4 && could_be_arithmetic(*site.call) &&
           traits_[site.callee].power > 1;
  }

  bool adds(const Site& site) const {
    return could_be_arithmetic(*site.call) && traits_[site.callee].sum <= 3 &&
           traits_[site.callee].product > 1 && graph_[site.callee].measure(kXors) < 8;
  }

  // square(out, x) has one input, and multiply(out, x, x) has the same one twice.
  bool squares(const Site& site, const FunctionNode& caller) const {
    if (site.call->has(site.call->pointers == 0 ? Call::kRepeatsArgument : Call::kRepeatsInput))
      return true;
    const bool takes_a_word = site.call->pointers == 2 && site.call->arguments == 3;
    return std::ranges::any_of(caller.sites, [&](const Site& other) {
      return multiplies(other) && (other.callee == site.callee
                                       ? site.call->has(Call::kRepeatsArgument) && !takes_a_word &&
                                             !other.call->has(Call::kRepeatsArgument)
                                       : other.call->pointers == site.call->pointers + 1 &&
                                             other.call->arguments - site.call->arguments <= 2 &&
                                             site.call->arguments <= 5);
    });
  }

  bool reads_bits(const FunctionNode& node) const {
    if (node.measure(kBitPicks) + node.measure(kVariableShifts) > 0) return true;
    return std::ranges::any_of(node.sites, [&](const Site& site) {
      const FunctionNode& callee = graph_[site.callee];
      return site.call->has(Call::kInLoop) && callee.reach < 200 &&
             callee.measure(kLimbProducts) == 0 && callee.measure(kShifts) > 0 &&
             callee.measure(kMasks) + callee.measure(kBitPicks) > 0;
    });
  }

  size_t count_sites(const FunctionNode& node, auto test) const {
    return std::ranges::count_if(node.sites, test);
  }

  // Products are made in more ways than limbs show: in floating point, by Montgomery's method on
  // one word, or by doubling and adding.
  bool may_multiply(const Site& site) const {
    const FunctionNode& callee = graph_[site.callee];
    const bool doubles_words = site.call->pointers == 0 && callee.measure(kLoops) > 0;
    return site.call->has(Call::kInLoop) && could_be_arithmetic(*site.call) &&
           traits_[site.callee].formula > 1 && traits_[site.callee].power > 1 &&
           (callee.has_within(4, kProducts) || callee.has_within(4, kLimbProducts) ||
            callee.has_within(2, kFloatingPoint) || doubles_words);
  }

  // x = multiply(x, x, m) and y = multiply(y, x, m), or the same with a call to reduce after each.
  bool squares_and_reduces(const FunctionNode& node) const {
    const auto is_square = [&](const Site& site) {
      return may_multiply(site) &&
             (site.call->has(Call::kRepeatsArgument) || site.call->has(Call::kRepeatsInput));
    };
    const auto is_modular = [&](const Site& square) {
      if (square.call->arguments >= (square.call->pointers == 0 ? 3 : 5)) return true;
      return std::ranges::any_of(node.facts->calls, [&](const Call& call) {
        return call.callee != square.call->callee && call.has(Call::kInLoop) &&
               call.pointers >= 3 && could_be_arithmetic(call);
      });
    };
    return count_sites(node, [&](const Site& square) {
             return is_square(square) && count_calls_in_loop(node, square.callee) >= 2 &&
                    count_calls_in_loop(node, square.callee) <= 4 && is_modular(square);
           }) > 0;
  }

  // Two operations that are no products, each used several times.
  bool adds_and_subtracts(const FunctionNode& node) const {
    return std::ranges::count_if(node.callees, [&](FunctionId callee) {
             return count_sites(node, [&](const Site& site) {
                      return site.callee == callee && adds(site);
                    }) >= 3;
           }) >= 2;
  }

  // multiply(x, x, x, modulus), in a loop.
  bool squares_in_place(const FunctionNode& node) const {
    return count_sites(node, [&](const Site& site) {
             const Call& call = *site.call;
             return call.has(Call::kInLoop) && call.has(Call::kRepeatsInput) &&
                    call.pointers >= 4 && multiplies(site) && traits_[site.callee].formula > 0;
           }) > 0;
  }

  // A fixed exponent such as 65537, or one that is read some bits at a time, shows no test of a
  // bit.
  std::optional<Clue> examine_squarings(FunctionId id) {
    const FunctionNode& node = graph_[id];
    const bool multiplies_too =
        squares_and_reduces(node) && node.measure(kLoops) <= 3 && !node.is_recursive;
    if (traits_[id].power <= 1 || !(multiplies_too || squares_in_place(node))) return std::nullopt;
    traits_[id].power = 0;
    return multiplies_too
               ? Clue{"rsa", kFair, "squares and multiplies in a loop, modulo a number"}
               : Clue{"rsa", kEnough, "squares a big number again and again, modulo another"};
  }

  std::optional<Clue> examine_loop(FunctionId id) {
    const FunctionNode& node = graph_[id];
    if (node.measure(kLoops) == 0) return std::nullopt;
    if (!reads_bits(node)) return examine_squarings(id);
    const auto in_loop = [](const Site& site) { return site.call->has(Call::kInLoop); };
    const size_t formulas = count_sites(
        node, [&](const Site& site) { return in_loop(site) && traits_[site.callee].formula <= 1; });
    if (formulas >= 2 && !squares_in_place(node))
      return Clue{"ecc", kFair, "doubles and adds points by a scalar's bits"};

    const size_t products =
        count_sites(node, [&](auto& site) { return in_loop(site) && multiplies(site); });
    const size_t sums = count_sites(node, [&](auto& site) { return in_loop(site) && adds(site); });
    // A ladder's step has about ten products; an unrolled window of squarings has many more.
    if (products >= 9 && products <= 16 && sums >= 6 && adds_and_subtracts(node) &&
        node.measure(kLoops) <= 8) {
      return Clue{"ecc", kFair, "climbs a ladder of products and sums by a scalar's bits"};
    }
    if (traits_[id].product == 0 && doubles_and_adds(node) && products == 0) return std::nullopt;
    const bool has_square =
        count_sites(node, [&](const Site& site) {
          return in_loop(site) && multiplies(site) && squares(site, node) &&
                 (site.call->has(Call::kRepeatsArgument) || site.call->has(Call::kRepeatsInput) ||
                  node.measure(kBitPicks) > 0 || count_calls_in_loop(node, site.callee) >= 4);
        }) > 0;
    if (products < 2 || !has_square) return examine_squarings(id);
    if (node.is_recursive && node.measure(kBitPicks) == 0) return std::nullopt;
    // A field's inverse is a power too, but of a fixed prime: its caller passes no modulus.
    const bool has_modulus =
        node.measure(kPointerParameters) >= 3 ||
        count_sites(node,
                    [&](auto& site) { return multiplies(site) && site.call->pointers >= 4; }) > 0 ||
        squares_and_reduces(node);
    if (has_modulus) traits_[id].power = 0;
    return Clue{"rsa", has_modulus ? kFair : kTrace,
                "squares and multiplies big numbers, by an exponent's bits"};
  }

  std::optional<Clue> examine_formula(FunctionId id) {
    const FunctionNode& node = graph_[id];
    // RSA by the Chinese remainder theorem mixes products and sums too, but around a power.
    if (node.is_recursive || traits_[id].power <= 2) return std::nullopt;
    const auto is_product = [&](const Site& site) {
      return multiplies(site) && traits_[site.callee].formula > 2;
    };
    const size_t products = count_sites(node, is_product);
    const size_t square_count =
        count_sites(node, [&](auto& site) { return is_product(site) && squares(site, node); });
    const size_t sums = count_sites(node, [&](const Site& site) { return adds(site); });
    const bool mixed = products >= 5 && square_count >= 2;
    const size_t fewest = node.measure(kBranches) == 0 ? 3 : 8;
    if (sums < 4 || (!mixed && products < fewest) || node.measure(kLoops) > 3) return std::nullopt;
    traits_[id].formula = 0;
    return Clue{"ecc",
                mixed                          ? kFair
                : node.measure(kBranches) == 0 ? kEnough
                                               : kHint,
                fmt::format("chains {} products of big numbers with sums, as adding points does",
                            products)};
  }

  // RSA and Diffie-Hellman take one power, or two by the Chinese remainder theorem. Tests for
  // primes and square roots take them in a loop.
  std::optional<Clue> examine_use_of_power(FunctionId id) const {
    const FunctionNode& node = graph_[id];
    const auto takes_power = [&](const Site& site) {
      return traits_[site.callee].power <= 1 && site.call->pointers >= 2;
    };
    const auto repeats_products = [&](const Site& site) {
      return site.call->has(Call::kInLoop) && (takes_power(site) || multiplies(site));
    };
    const size_t powers = count_sites(node, takes_power);
    if (powers == 0 || powers > 3 || count_sites(node, repeats_products) > 0) return std::nullopt;
    return Clue{"rsa", kTrace, "raises a big number to a power, modulo another"};
  }

  // Where the multiplication is out of sight, a formula is still a long run of calls to a few
  // functions, each with a result and operands.
  static std::optional<Clue> examine_run(const FunctionNode& node) {
    std::set<std::string_view> operations;
    size_t steps = 0;
    size_t in_place = 0;
    for (const Call& call : node.facts->calls) {
      if (call.pointers < 2 || call.has(Call::kPlumbing) || call.has(Call::kGivenText)) continue;
      operations.insert(call.callee);
      steps += call.pointers >= 3;
      in_place += call.has(Call::kRepeatsArgument) || call.has(Call::kRepeatsInput);
    }
    if (steps < 8 || in_place < 2 || 2 * operations.size() > steps + 2) return std::nullopt;
    return Clue{"ecc", kTrace, "is a long run of calls with a result and two operands each"};
  }

  std::optional<Clue> examine(FunctionId id) {
    const Clues& clues = graph_[id].clues;
    if (std::ranges::count(clues, "ecc", &Clue::algorithm) > 0 &&
        graph_[id].measure(kDivisions) > 0) {
      traits_[id].formula = 0;
    }
    std::optional<Clue> loop = examine_loop(id);
    if (loop && loop->weight >= kFair) return loop;
    if (std::optional<Clue> formula = examine_formula(id)) return formula;
    if (loop) return loop;
    if (std::optional<Clue> use = examine_use_of_power(id)) return use;
    return examine_run(graph_[id]);
  }

  const CallGraph& graph_;
  std::vector<Distances> traits_;
};

}  // namespace

PlacedClues find_big_number_shapes(const CallGraph& graph) { return BigNumberShapes(graph).find(); }

}  // namespace offramp
