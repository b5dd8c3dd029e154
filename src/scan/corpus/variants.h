// The paper's way to more data: a compiler turns one function into many that mean the same. The
// variants are the function as it is, five -O levels, and 300 seeded sequences of passes.

#pragma once

#include <string>
#include <vector>

#include "scan/corpus/corpus.h"
#include "scan/detect/embedding.h"

namespace offramp {

constexpr size_t kAllVariants = 306;

// As `opt -passes` takes it. That of variant 0 is empty.
std::string pipeline_of(size_t variant);

struct Variant {
  EntityCounts entities;
  std::string opcodes;               // A letter for each instruction.
  std::vector<std::string> callees;  // One for each call that is left.

  void serialize(auto& archive) { archive(entities, opcodes, callees); }
};

struct Sample {
  const CompiledPackage* package;
  FunctionId function;
  std::vector<Variant> variants;

  const std::string& label() const { return package->labels[function]; }
};

// The labelled functions. Of class "none", a sample of about `most_none` is taken, but all that
// have a clue, which are the hard negatives.
std::vector<Sample> samples_of(const Packages& packages, size_t most_none);

// Gives each sample its first `count` variants. They are cached, so an interrupted run resumes.
void expand(std::span<Sample> samples, size_t count);

// `folded` is embed_with_callees() of the sample's package.
Embedding embed_with_callees(const Sample& sample, const Variant& variant,
                             std::span<const Embedding> folded, const Matrix& vocabulary);

// Of variants that have the same embedding, keeps the first.
void drop_duplicates(Sample& sample);

}  // namespace offramp
