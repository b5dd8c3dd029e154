#include "scan/evidence/facts.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <atomic>
#include <cereal/types/array.hpp>
#include <cereal/types/bitset.hpp>
#include <cereal/types/utility.hpp>

#include "scan/evidence/asides.h"
#include "scan/evidence/body.h"
#include "scan/evidence/calls.h"
#include "scan/evidence/canonical.h"
#include "scan/evidence/entities.h"
#include "scan/evidence/known_words.h"
#include "scan/evidence/motifs.h"
#include "scan/evidence/tables.h"
#include "scan/ir/cache.h"
#include "support/parallel.h"
#include "support/progress.h"

namespace offramp {
namespace {

constexpr std::array kShapes = {find_crc,         find_checksum,     find_hash,
                                find_rounds,      find_instructions, find_modular_arithmetic,
                                find_two_levels,  find_regex,        find_automata,
                                find_compression, find_huffman,      find_coders,
                                find_ciphers};

// "Cipher::encrypt", without parameters.
std::string source_name(const llvm::Function& function) {
  const std::string symbol = function.getName().ltrim('\1').str();
  llvm::ItaniumPartialDemangler demangler;
  if (!demangler.partialDemangle(symbol.c_str()) && demangler.isFunction()) {
    const std::unique_ptr<char, void (*)(void*)> name(demangler.getFunctionName(nullptr, nullptr),
                                                      free);
    llvm::StringRef text = name.get();
    text.consume_front("(anonymous namespace)::");
    return text.str();
  }
  const llvm::DISubprogram* source = function.getSubprogram();
  return source != nullptr && !source->getName().empty() ? source->getName().str() : symbol;
}

void locate(const llvm::Function& function, FunctionFacts& facts) {
  const llvm::DISubprogram* source = function.getSubprogram();
  if (source == nullptr) return;
  facts.file =
      (Path(source->getDirectory().str()) / source->getFilename().str()).lexically_normal();
  facts.line = facts.last_line = source->getLine();
  for (const Instruction& instruction : instructions(function)) {
    const llvm::DILocation* place = instruction.getDebugLoc();
    if (place != nullptr && place->getInlinedAt() == nullptr &&
        place->getFile() == source->getFile()) {
      facts.last_line = std::max(facts.last_line, place->getLine());
    }
  }
}

void note_tables(const llvm::Function& function, FunctionFacts& facts) {
  std::set<std::string> read;
  std::set<std::string> written;
  const auto note = [](const Value* address, std::set<std::string>& names) {
    const auto* table = dyn_cast<llvm::GlobalVariable>(getUnderlyingObject(address));
    if (table != nullptr && table->getValueType()->isAggregateType())
      names.emplace(table->getName());
  };
  for (const Instruction& instruction : instructions(function)) {
    if (isa<llvm::GetElementPtrInst, llvm::ReturnInst>(instruction)) continue;
    for (const llvm::Use& operand : instruction.operands()) {
      if (!operand->getType()->isPointerTy()) continue;
      const bool stores = isa<llvm::StoreInst>(instruction) && operand.getOperandNo() == 1;
      note(operand, stores ? written : read);
    }
  }
  facts.tables_read.assign(read.begin(), read.end());
  facts.tables_written.assign(written.begin(), written.end());
}

void note_structures(const llvm::Function& function, FunctionFacts& facts) {
  std::set<std::string> names;
  for (const Instruction& instruction : instructions(function)) {
    const auto* field = dyn_cast<llvm::GetElementPtrInst>(&instruction);
    const auto* type = field ? dyn_cast<llvm::StructType>(field->getSourceElementType()) : nullptr;
    if (type != nullptr && type->hasName() && !type->getName().contains(".anon"))
      names.emplace(type->getName());
  }
  // The entries of one table of methods belong together too.
  for (const llvm::User* table : function.users()) {
    if (!isa<llvm::ConstantStruct>(table) || !table->hasOneUse()) continue;
    if (const auto* owner = dyn_cast<llvm::GlobalVariable>(table->user_back()))
      names.emplace(facts.file + owner->getName().str());
  }
  facts.structures.assign(names.begin(), names.end());
}

// The C library's.
bool is_address(llvm::StringRef structure) {
  return llvm::is_contained({"struct.in_addr", "struct.in6_addr", "struct.sockaddr",
                             "struct.sockaddr_in", "struct.sockaddr_in6"},
                            structure);
}

// A shape that came with an inlined helper is the helper's, and not its caller's.
void drop_borrowed_clues(std::vector<FunctionFacts>& functions, const llvm::Module& module,
                         const std::vector<Clues>& shapes) {
  llvm::StringMap<const Clues*> of_helper;
  for (size_t i = 0; i < functions.size(); ++i) {
    if (module.getFunction(functions[i].symbol)->hasFnAttribute(llvm::Attribute::AlwaysInline)) {
      of_helper[functions[i].symbol] = &shapes[i];
    }
  }
  for (size_t i = 0; i < functions.size(); ++i) {
    for (const Clue& clue : shapes[i]) {
      const bool borrowed = llvm::any_of(functions[i].calls, [&](const Call& call) {
        const Clues* clues = of_helper.lookup(call.callee);
        return clues != nullptr && llvm::is_contained(*clues, clue);
      });
      if (!borrowed && !llvm::is_contained(functions[i].clues, clue))
        functions[i].clues.push_back(clue);
    }
  }
}

UnitFacts facts_of(llvm::Module& module) {
  UnitFacts unit;
  for (const llvm::GlobalVariable& table : module.globals()) {
    if (!table.hasInitializer() || !table.getValueType()->isAggregateType()) continue;
    unit.tables.push_back(
        {table.getName().str(), clues_in_table(flatten(*table.getInitializer()))});
  }
  for (const llvm::GlobalAlias& alias : module.aliases()) {
    unit.aliases.emplace_back(alias.getName(), alias.getAliaseeObject()->getName());
  }
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || !function.hasName() || is_system_function(function)) continue;
    FunctionFacts facts{.symbol = function.getName().str(),
                        .name = source_name(function),
                        .entities = count_entities(function),
                        .needs = needs_of(function)};
    locate(function, facts);
    unit.functions.push_back(std::move(facts));
  }

  const auto messages = drop_asides(module);
  std::vector<Literals> literals;
  for (FunctionFacts& facts : unit.functions) {
    llvm::Function& function = *module.getFunction(facts.symbol);
    facts.ordering = ordering_of(function);
    facts.calls = calls_of(function);
    note_tables(function, facts);
    note_structures(function, facts);
    literals.push_back(literals_of(function));
    find_known_words(literals.back().numbers, facts.clues);
  }

  make_canonical(module);
  std::vector<Clues> shapes(unit.functions.size());
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Body body(*module.getFunction(unit.functions[i].symbol), literals[i]);
    unit.functions[i].measures = measure(body);
    unit.functions[i].measures[kAddressUses] +=
        llvm::count_if(unit.functions[i].structures, is_address);
    unit.functions[i].measures[kMessages] = messages.lookup(&body.function);
    unit.functions[i].compared = literals[i].compared;
    unit.functions[i].motifs = motifs_of(body);
    unit.functions[i].sifting = sifting_of(body);
    for (const auto find_shape : kShapes) find_shape(body, shapes[i]);
  }
  drop_borrowed_clues(unit.functions, module, shapes);
  return unit;
}

}  // namespace

std::vector<UnitFacts> gather_facts(const Project& project) {
  std::vector<UnitFacts> units(project.units().size());
  std::atomic<size_t> done = 0;
  parallel_for(units.size(), [&](size_t i) {
    const std::string key = digest_of("facts" + program_stamp() + project.units()[i].digest);
    if (std::optional<UnitFacts> cached = fetch_from_cache<UnitFacts>(key)) {
      units[i] = std::move(*cached);
    } else {
      llvm::LLVMContext context;
      units[i] = facts_of(*project.load(i, context));
      store_in_cache(key, units[i]);
    }
    progress("Reading", ++done, units.size());
  });
  return units;
}

}  // namespace offramp
