#include "formats/onnx/forms.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "formats/limits.h"

namespace offramp::onnx {
namespace {

// A column for each of some expressions.
using Places = std::map<uint32_t, size_t>;

// Only forests take rows with missing values, so in the other forms these atoms are 0.
bool asks_if_missing(const Expression& atom) {
  return atom.op == Op::kIsNan && atom.source.kind == Source::Kind::kFeature;
}

Places atoms_of(const Algebra& algebra, const Combinations& values) {
  Places atoms;
  for (const Combination& value : values) {
    for (const auto& [atom, weight] : value.weights) {
      if (!asks_if_missing(algebra[atom])) atoms.emplace(atom, 0);
    }
  }
  for (size_t place = 0; auto& entry : atoms) entry.second = place++;
  return atoms;
}

template <typename Predicate>
bool any_atom(const Algebra& algebra, const Places& atoms, Predicate predicate) {
  return std::ranges::any_of(atoms,
                             [&](const auto& atom) { return predicate(algebra[atom.first]); });
}

// Makes each feature's column its own, if the expressions are all features.
bool place_in_row(const Algebra& algebra, Places& places) {
  if (any_atom(algebra, places, [](const auto& atom) { return atom.op != Op::kInput; }))
    return false;
  for (auto& [atom, place] : places) place = algebra[atom].index;
  return true;
}

Layer layer_of(const Combinations& values, const Places& places, size_t columns) {
  check_limit(values.size() * columns, kMaxModelNumbers, "weights");
  Layer layer{{values.size(), columns, std::vector<double>(values.size() * columns)}};
  for (const Combination& value : values) {
    for (const auto& [atom, weight] : value.weights) {
      const auto place = places.find(atom);
      if (place == places.end()) continue;
      layer.weights.values[layer.bias.size() * columns + place->second] = weight;
    }
    layer.bias.push_back(value.bias);
  }
  return layer;
}

bool changes_nothing(const Layer& layer) {
  const Matrix& weights = layer.weights;
  if (weights.rows != weights.columns) return false;
  for (size_t i = 0; i < weights.values.size(); ++i) {
    if (weights.values[i] != (i / weights.columns == i % weights.columns)) return false;
  }
  return std::ranges::all_of(layer.bias, [](double bias) { return bias == 0; });
}

Activation activation_of(const Expression& atom) {
  if (atom.op == Op::kMax && atom.args[1].is(0)) return Activation::kRelu;
  if (atom.op == Op::kTanh) return Activation::kTanh;
  if (atom.op == Op::kSigmoid) return Activation::kLogistic;
  refuse(atom);
}

// An atom as a term in the one expression that it depends on.
struct Part {
  Value base;
  Term term;
};

Part part_of(const Algebra& algebra, uint32_t id) {
  const Expression& atom = algebra[id];
  if (atom.op == Op::kInput) return {{.id = id}, {.linear = 1}};

  // A product x * (linear + square * x), where x = slope * (base - centre).
  const bool squared = atom.op == Op::kPow && atom.args[1].is(2);
  if (!squared && atom.op != Op::kMul) refuse(atom);
  const Value x = atom.args[0];
  const Value base = base_of(algebra, x);
  Combination shifted = expand(algebra, x, base);
  Combination factor = expand(algebra, squared ? x : atom.args[1], x);
  const double square = factor.weights[x.id];
  const double slope = shifted.weights[base.id];
  if (factor.weights.size() != 1 || slope == 0) refuse(atom);
  return {base, {-shifted.bias / slope + 0.0, factor.bias * slope, square * slope * slope}};
}

// Adds `weight` times a term to another. The first curved term sets the centre, so that a Gaussian
// keeps its own. What the move adds at the centre goes to the bias.
void add_term(const Term& term, double weight, Term& sum, double& bias) {
  if (sum.linear == 0 && sum.square == 0) sum.centre = term.centre;
  sum.linear += weight * (term.linear + 2 * term.square * (sum.centre - term.centre));
  sum.square += weight * term.square;
  bias += weight * term.at(sum.centre);
}

void set_polynomial(const Algebra& algebra, const Combinations& scores, const Places& atoms,
                    Model& model) {
  std::vector<Part> parts;
  Places bases;
  for (const auto& [atom, place] : atoms) {
    parts.push_back(part_of(algebra, atom));
    bases.emplace(parts.back().base.id, bases.size());
  }
  size_t columns = algebra.features.size();
  if (!place_in_row(algebra, bases)) {
    Values row(columns = bases.size());
    for (const auto& [base, place] : bases) row[place] = {.id = base};
    model.layers = layers_for(algebra, expand(algebra, row));
  }

  check_limit(scores.size() * columns, kMaxModelParts, "weights");
  Polynomial polynomial;
  for (const Combination& score : scores) {
    double& bias = polynomial.bias.emplace_back(score.bias);
    std::vector<Term>& terms = polynomial.terms.emplace_back(columns);
    // A feature's id is below that of its square, so going down meets the squares first.
    for (const auto& [atom, weight] : std::views::reverse(score.weights)) {
      if (!atoms.contains(atom)) continue;
      const Part& part = parts[atoms.at(atom)];
      add_term(part.term, weight, terms[bases.at(part.base.id)], bias);
    }
  }
  model.form = std::move(polynomial);
}

void set_kernel_machine(const Algebra& algebra, const Combinations& scores, Places atoms,
                        Model& model) {
  for (auto& [id, place] : atoms) {
    const Expression& atom = algebra[id];
    if (atom.op != Op::kKernel || algebra.machines.size() != 1) refuse(atom);
    place = atom.slot;
  }
  auto [row, machine] = algebra.machines.front();
  Layer sums = layer_of(scores, atoms, machine.vectors.rows);
  machine.weights = std::move(sums.weights);
  machine.bias = std::move(sums.bias);
  model.layers = layers_for(algebra, expand(algebra, row));
  model.form = std::move(machine);
}

// One neighbour's vote: Equal(classes[nearest], class), perhaps over that neighbour's distance.
struct Ballot {
  uint32_t rank = 0;
  uint32_t table = 0;
  double choice = 0;
  bool by_distance = false;

  bool operator==(const Ballot&) const = default;
};

Ballot ballot_of(const Algebra& algebra, const Expression& atom) {
  const bool by_distance = atom.op == Op::kMul;
  const Expression& equal = by_distance ? algebra[base_of(algebra, atom.args[0])] : atom;
  if (equal.op != Op::kEqual || !equal.args[1].known()) refuse(atom);
  const Expression& lookup = algebra[equal.args[0]];
  if (lookup.op != Op::kLookup || algebra[lookup.args[0]].op != Op::kNearest) refuse(atom);
  const uint32_t rank = algebra[lookup.args[0]].slot;

  if (by_distance) {
    // 1 / max(distance, a little). The exporter negates the distance; scikit-learn does not.
    const Expression& inverse = algebra[atom.args[1]];
    if (!algebra.from_sklearn || inverse.op != Op::kDiv) refuse(atom);
    const Expression& bounded = algebra[inverse.args[1]];
    if (bounded.op != Op::kMax) refuse(atom);
    const Expression& distance = algebra[base_of(algebra, bounded.args[0])];
    if (distance.op != Op::kNearestDistance || distance.slot != rank) refuse(atom);
  }
  return {rank, lookup.index, equal.args[1].number, by_distance};
}

void set_neighbours(const Algebra& algebra, const Combinations& scores, const Places& atoms,
                    Model& model) {
  const Expression& some_atom = algebra[atoms.begin()->first];
  const Ballot some = ballot_of(algebra, some_atom);
  auto [row, neighbours] = algebra.neighbourhoods.front();
  std::map<double, uint32_t> classes;
  for (const Combination& score : scores) {
    if (score.bias != 0 || score.weights.size() != neighbours.k) refuse(some_atom);
    Ballot expected = some;
    expected.rank = 0;
    expected.choice = ballot_of(algebra, algebra[score.weights.begin()->first]).choice;
    for (const auto& [atom, weight] : score.weights) {
      if (weight != 1 || ballot_of(algebra, algebra[atom]) != expected) refuse(algebra[atom]);
      ++expected.rank;
    }
    if (!classes.emplace(expected.choice, classes.size()).second) refuse(some_atom);
  }
  for (const auto& [point, choice] : algebra.tables[some.table].entries) {
    if (point != neighbours.classes.size() || !classes.contains(choice)) refuse(some_atom);
    neighbours.classes.push_back(classes.at(choice));
  }
  neighbours.by_distance = some.by_distance;
  model.layers = layers_for(algebra, expand(algebra, row));
  model.form = std::move(neighbours);
}

}  // namespace

std::vector<Layer> layers_for(const Algebra& algebra, const Combinations& values) {
  std::vector<Layer> layers;
  Combinations outputs = values;
  Activation activation = Activation::kIdentity;
  size_t weights = 0;
  while (true) {
    Places atoms = atoms_of(algebra, outputs);
    const bool first = place_in_row(algebra, atoms);
    Layer layer = layer_of(outputs, atoms, first ? algebra.features.size() : atoms.size());
    check_limit(weights += layer.weights.values.size(), kMaxModelNumbers, "weights");
    layer.activation = activation;
    if (activation != Activation::kIdentity || !changes_nothing(layer)) {
      layers.insert(layers.begin(), std::move(layer));
    }
    if (first) return layers;

    Values inputs;
    activation = activation_of(algebra[atoms.rbegin()->first]);
    for (const auto& [atom, place] : atoms) {
      if (activation_of(algebra[atom]) != activation) refuse(algebra[atom]);
      inputs.push_back(algebra[atom].args[0]);
    }
    outputs = expand(algebra, inputs);
  }
}

void set_form(const Algebra& algebra, const Combinations& scores, Model& model) {
  const Places atoms = atoms_of(algebra, scores);
  const auto has = [&](Op op) {
    return any_atom(algebra, atoms, [&](const Expression& atom) { return atom.op == op; });
  };
  if (any_atom(algebra, atoms, is_tree_like)) {
    set_forest(algebra, scores, model);
  } else if (has(Op::kKernel)) {
    set_kernel_machine(algebra, scores, atoms, model);
  } else if (!algebra.neighbourhoods.empty() && !atoms.empty()) {
    set_neighbours(algebra, scores, atoms, model);
  } else if (has(Op::kMax) || has(Op::kTanh) || has(Op::kSigmoid)) {
    model.layers = layers_for(algebra, scores);
    model.form = Outputs();
  } else {
    set_polynomial(algebra, scores, atoms, model);
  }
}

}  // namespace offramp::onnx
