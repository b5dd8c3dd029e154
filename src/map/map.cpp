#include "map/map.h"

#include <fmt/format.h>

#include <algorithm>

#include "map/cells.h"
#include "map/digits.h"
#include "map/program.h"
#include "map/trees.h"
#include "model/reorder.h"
#include "pipeline/size.h"
#include "support/error.h"
#include "support/overloaded.h"

namespace offramp {
namespace {

void require_exact_tables(const Model& model, const MapOptions& options) {
  if (const auto reason = why_no_exact_tables(model, options)) {
    throw Error(
        "no tables give exactly the answers of {}. To compile trees that imitate it, pass "
        "--max-disagreement P (as 0.01) and --data with rows or captures to measure that on",
        *reason);
  }
}

void check_budget(const Pipeline& pipeline, const MapOptions& options) {
  if (const size_t entries = size_of(pipeline).entries; entries > options.max_entries) {
    throw Refusal("the tables need {} entries, past the budget of {}; {}", entries,
                  options.max_entries,
                  options.match == Match::kExact            ? "--match range needs far fewer"
                  : options.mapping != Mapping::kPerFeature ? "--mapping per-feature needs fewer"
                                                            : "raise it with --max-entries");
  }
}

template <typename Kind>
bool has(const Pipeline& pipeline) {
  return std::ranges::any_of(pipeline.steps,
                             [](const Step& step) { return std::holds_alternative<Kind>(step); });
}

// Throws unless the program decides as the model does, from as many scores.
void check_decision(const Model& model, const Pipeline& like) {
  const auto* forest = std::get_if<Forest>(&model.form);
  const bool for_trees =
      gives_class_directly(like) ||
      std::ranges::any_of(tables_of(like), [](auto* t) { return t->tree.has_value(); });
  if (for_trees != (forest != nullptr)) throw Refusal("it is for another family of models");
  if (like.source == Source::kFloat32 && !forest->single_precision) {
    throw Refusal("it reads 32-bit floats, and this model needs 64");
  }
  if (gives_class_directly(like)) {
    if (forest->trees.size() != 1)
      throw Refusal("it is for one tree, not {}", forest->trees.size());
    if ((model.labels.size() - 1) >> like.variables[like.result].bits != 0) {
      throw Refusal("it cannot number {} classes", model.labels.size());
    }
    return;
  }
  const auto& highest = std::get<Highest>(like.steps.back());
  if (has<Vote>(like) != (model.rule == Rule::kPairwise) ||
      highest.lead.has_value() != (model.lead > 0)) {
    throw Refusal("it picks the class by another rule");
  }
  if (const size_t classes = highest.scores.size() + (highest.lead ? 1 : 0);
      classes != model.labels.size()) {
    throw Refusal("it is for {} classes, not {}", classes, model.labels.size());
  }
}

}  // namespace

std::optional<std::string> why_no_exact_tables(const Model& model, const MapOptions& options) {
  using Reason = std::optional<std::string>;
  const bool mixed = !model.layers.empty();
  return std::visit(
      Overloaded{
          [&](const Forest& forest) -> Reason {
            if (mixed) return "trees that split on mixtures of features, as after PCA";
            const auto is_plain = [](const Tree& tree) { return tree.linear.empty(); };
            if (!std::ranges::all_of(forest.trees, is_plain)) return "trees with linear leaves";
            return std::nullopt;
          },
          [&](const Polynomial&) -> Reason {
            if (mixed) return "a model that squares mixtures of features, as naive Bayes after PCA";
            if (!field_bits(model)) return "a sum over features that are not header fields";
            if (options.mapping != Mapping::kPerClass &&
                !digits_are_exact(model, options.style.score_bits)) {
              return fmt::format("a model whose scores span more than {} bits",
                                 options.style.score_bits);
            }
            return std::nullopt;
          },
          [](const Outputs&) -> Reason { return "a neural network"; },
          [](const Neighbours&) -> Reason { return "nearest neighbours"; },
          [](const KernelMachine&) -> Reason { return "a kernel SVM"; },
      },
      model.form);
}

Pipeline map_model(const Model& model, const MapOptions& options) {
  require_exact_tables(model, options);
  Pipeline pipeline = begin_program(model, options);
  pipeline.labels = model.labels;
  if (const auto* forest = std::get_if<Forest>(&model.form)) {
    if (options.mapping != Mapping::kPerFeature) {
      throw Error("trees have one mapping, per-feature; leave --mapping out");
    }
    const auto subtrees =
        subtrees_of(model, pipeline, forest->trees.size() == 1, options.style.widest_code);
    plan_trees(pipeline, model, subtrees, options);
    fill_trees(pipeline, model, subtrees);
    size_trees(pipeline, subtrees, options);
  } else if (options.mapping == Mapping::kPerClass) {
    plan_cells(pipeline, model, options);
    fill_cells(pipeline, model, options.max_entries);
    const size_t entries = size_of(pipeline).entries;
    for (Table* table : tables_of(pipeline)) {
      const size_t share = entries / score_count(model);
      if (!table->keys.empty()) {
        table->capacity =
            with_room(table->entries.size() + (leaves_room(options) ? share : 0), options);
      }
    }
  } else {
    plan_digits(pipeline, model, options);
    fill_digits(pipeline, model);
  }
  for (Table* table : tables_of(pipeline)) {
    table->capacity =
        std::min(table->capacity, std::max(table->entries.size(), options.style.most_entries));
  }
  check_budget(pipeline, options);
  return pipeline;
}

Pipeline map_model_like(const Model& model, Pipeline like, const MapOptions& options) {
  MapOptions kept = options;
  kept.mapping = has<Gather>(like) ? Mapping::kPerClass : Mapping::kPerFeature;
  require_exact_tables(model, kept);
  const std::optional<Model> ordered = with_features(model, like.inputs);
  if (!ordered) throw Refusal("it reads only {}", fmt::join(like.inputs, ", "));
  check_decision(*ordered, like);

  like.labels = model.labels;
  for (Table* table : tables_of(like)) table->entries.clear();
  if (std::holds_alternative<Forest>(model.form)) {
    fill_trees(like, *ordered,
               subtrees_of(*ordered, like, gives_class_directly(like), options.style.widest_code));
  } else if (kept.mapping == Mapping::kPerClass) {
    fill_cells(like, *ordered, options.max_entries);
  } else {
    fill_digits(like, *ordered);
  }
  for (const Table* table : tables_of(like)) {
    if (table->entries.size() > table->capacity) {
      throw Refusal("table {} holds {} entries, and this model needs {}", table->name,
                    table->capacity, table->entries.size());
    }
  }
  return like;
}

}  // namespace offramp
