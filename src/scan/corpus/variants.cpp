#include "scan/corpus/variants.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cereal/types/utility.hpp>
#include <random>
#include <set>

#include "scan/evidence/entities.h"
#include "scan/ir/cache.h"
#include "scan/ir/children.h"
#include "scan/ir/passes.h"

namespace offramp {
namespace {

constexpr std::array kLevels = {
    "", "default<O1>", "default<O2>", "default<O3>", "default<Os>", "default<Oz>"};

constexpr std::array kPasses = {"adce",
                                "aggressive-instcombine",
                                "bdce",
                                "break-crit-edges",
                                "dce",
                                "correlated-propagation",
                                "div-rem-pairs",
                                "dse",
                                "early-cse",
                                "gvn",
                                "instsimplify",
                                "instcombine<no-verify-fixpoint>",
                                "jump-threading",
                                "lcssa",
                                "loop(indvars)",
                                "loop(loop-deletion)",
                                "loop(loop-idiom)",
                                "loop(loop-rotate)",
                                "loop-mssa(licm)",
                                "loop-simplify",
                                "loop-unroll",
                                "lower-switch",
                                "memcpyopt",
                                "mergereturn",
                                "mldst-motion",
                                "reassociate",
                                "sccp",
                                "simplifycfg",
                                "sink",
                                "sroa",
                                "tailcallelim",
                                "reg2mem"};

// Raise it when the variants of the same function would change.
constexpr int kVariantsVersion = 1;

// The function, and the small callees that a pass might inline.
std::unique_ptr<llvm::Module> isolate(const Sample& sample, llvm::LLVMContext& context) {
  constexpr size_t kNearest = 6;
  constexpr size_t kSmall = 60;
  const Symbol root = sample.package->graph[sample.function].symbol();
  std::unique_ptr<llvm::Module> module =
      sample.package->project.extract({&root, 1}, context, kNearest);
  for (llvm::Function& function : *module) {
    if (function.getName() != root.name && function.getInstructionCount() > kSmall)
      function.deleteBody();
  }
  StripDebugInfo(*module);
  run_passes(*module, "globaldce");
  return module;
}

Variant describe(const llvm::Function& function) {
  Variant variant{count_entities(function)};
  for (const llvm::Instruction& instruction : instructions(function)) {
    variant.opcodes += char('0' + instruction.getOpcode());
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && call->getCalledFunction() != nullptr) {
      variant.callees.emplace_back(call->getCalledFunction()->getName());
    }
  }
  return variant;
}

std::vector<Variant> make_variants(const Sample& sample, size_t count) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> base = isolate(sample, context);
  std::vector<Variant> variants;
  for (size_t i = 0; i < count; ++i) {
    const std::unique_ptr<llvm::Module> module = CloneModule(*base);
    if (i > 0) run_passes(*module, pipeline_of(i));
    variants.push_back(
        describe(*module->getFunction(sample.package->graph[sample.function].facts->symbol)));
  }
  return variants;
}

std::string key_of(const Sample& sample, size_t count) {
  const FunctionNode& node = sample.package->graph[sample.function];
  return digest_of(fmt::format("variants {} {} {} {}", kVariantsVersion, count,
                               sample.package->project.units()[node.unit].digest,
                               node.facts->symbol));
}

}  // namespace

std::string pipeline_of(size_t variant) {
  if (variant < kLevels.size()) return kLevels[variant];
  constexpr size_t kLongest = 12;
  std::mt19937 random(variant);
  std::vector<std::string_view> passes(1 + random() % kLongest);
  for (std::string_view& pass : passes) pass = kPasses[random() % kPasses.size()];
  return fmt::format("{}function({})", random() % 4 == 0 ? "cgscc(inline)," : "",
                     fmt::join(passes, ","));
}

std::vector<Sample> samples_of(const Packages& packages, size_t most_none) {
  size_t none = 0;
  for (const CompiledPackage* package : packages)
    none += std::ranges::count(package->labels, kNone);
  std::vector<Sample> samples;
  for (const CompiledPackage* package : packages) {
    for (FunctionId id = 0; id < package->graph.size(); ++id) {
      const FunctionNode& node = package->graph[id];
      const std::string& label = package->labels[id];
      // The draw depends on the function alone, so that variants in the cache stay of use.
      const bool drawn =
          std::hash<std::string>()(node.facts->symbol) % 1000 * none < 1000 * most_none;
      if (!label.empty() && (label != kNone || drawn || !node.clues.empty()))
        samples.push_back({package, id});
    }
  }
  return samples;
}

void expand(std::span<Sample> samples, size_t count) {
  std::vector<const Sample*> missing;
  for (const Sample& sample : samples) {
    if (count > 1 && !exists(cache_entry(key_of(sample, count)))) missing.push_back(&sample);
  }
  // An unusual order of passes can crash LLVM; that function then keeps its one form.
  for_each_in_child("Expanding", missing.size(), [&](size_t i) {
    store_in_cache(key_of(*missing[i], count), make_variants(*missing[i], count));
  });
  for (Sample& sample : samples) {
    const FunctionFacts& facts = *sample.package->graph[sample.function].facts;
    Variant as_it_is{facts.entities};
    for (const Call& call : facts.calls) as_it_is.callees.push_back(call.callee);
    sample.variants = fetch_from_cache<std::vector<Variant>>(key_of(sample, count))
                          .value_or(std::vector{as_it_is});
  }
}

Embedding embed_with_callees(const Sample& sample, const Variant& variant,
                             std::span<const Embedding> folded, const Matrix& vocabulary) {
  const CallGraph& graph = sample.package->graph;
  // A call may have come from a callee that was inlined.
  std::map<std::string_view, FunctionId> near;
  for (const FunctionId callee : graph[sample.function].callees) {
    near.emplace(graph[callee].facts->symbol, callee);
    for (const FunctionId next : graph[callee].callees)
      near.emplace(graph[next].facts->symbol, next);
  }
  Embedding sum = embed(variant.entities, vocabulary);
  for (const std::string& name : variant.callees) {
    const auto callee = near.find(name);
    if (callee != near.end() && callee->second != sample.function)
      add_to(sum, folded[callee->second]);
  }
  return sum;
}

void drop_duplicates(Sample& sample) {
  std::set<std::pair<EntityCounts, std::vector<std::string>>> seen;
  std::erase_if(sample.variants, [&](const Variant& variant) {
    return !seen.emplace(variant.entities, variant.callees).second;
  });
}

}  // namespace offramp
