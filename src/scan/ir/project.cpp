#include "scan/ir/project.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <deque>
#include <map>

#include "scan/ir/passes.h"
#include "support/error.h"

namespace offramp {
namespace {

using ModulePointer = std::unique_ptr<llvm::Module>;

void check(llvm::Error error, const Unit& unit) {
  if (error) throw Error("{}: cannot read its IR: {}", unit.source, toString(std::move(error)));
}

// Function bodies are read only when asked for.
ModulePointer open_lazily(const Unit& unit, llvm::LLVMContext& context) {
  auto module = getOwningLazyBitcodeModule(
      llvm::MemoryBuffer::getMemBufferCopy(read_file(unit.bitcode), unit.source.native()), context);
  check(module.takeError(), unit);
  return std::move(*module);
}

// Follows references from some roots, nearest first, opening files as it comes to them.
class Closure {
 public:
  Closure(const Project& project, llvm::LLVMContext& context, size_t most_functions)
      : project_(project), context_(context), functions_left_(most_functions) {}

  void add(const Symbol& symbol) {
    ModulePointer& module = modules_[symbol.unit];
    if (!module) module = open_lazily(project_.units()[symbol.unit], context_);
    reach(symbol.unit, module->getNamedValue(symbol.name));
  }

  // Each file that was reached, with what was not reached turned into declarations.
  std::map<size_t, ModulePointer> finish() {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      visit(waiting_.front().first, *waiting_.front().second);
    }
    for (auto& [unit, module] : modules_) {
      drop_unreached(*module);
      check(module->materializeAll(), project_.units()[unit]);
    }
    return std::move(modules_);
  }

 private:
  void reach(size_t unit, llvm::Value* value) {
    auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(value);
    if (constant == nullptr || llvm::isa<llvm::ConstantData>(constant)) return;
    if (llvm::isa<llvm::Function>(constant) && functions_left_ == 0) return;
    if (!reached_.insert(constant).second) return;
    const auto* function = llvm::dyn_cast<llvm::Function>(constant);
    if (function != nullptr && !function->isDeclaration()) --functions_left_;
    waiting_.emplace_back(unit, constant);
  }

  void visit(size_t unit, llvm::Constant& constant) {
    const auto* global = llvm::dyn_cast<llvm::GlobalValue>(&constant);
    if (global != nullptr && global->isDeclaration()) {
      if (const auto symbol = project_.resolve(unit, global->getName().str())) add(*symbol);
      return;
    }
    if (auto* function = llvm::dyn_cast<llvm::Function>(&constant)) {
      check(function->materialize(), project_.units()[unit]);
      for (llvm::Instruction& instruction : instructions(*function)) {
        for (llvm::Value* operand : instruction.operands()) reach(unit, operand);
      }
    }
    for (llvm::Value* operand : constant.operands()) reach(unit, operand);
  }

  void drop_unreached(llvm::Module& module) const {
    module.setModuleInlineAsm("");
    for (llvm::GlobalAlias& alias : make_early_inc_range(module.aliases())) {
      if (reached_.contains(&alias)) continue;
      alias.replaceAllUsesWith(llvm::PoisonValue::get(alias.getType()));
      alias.eraseFromParent();
    }
    for (llvm::Function& function : module) {
      function.setComdat(nullptr);
      if (!reached_.contains(&function)) function.deleteBody();
      if (function.hasAvailableExternallyLinkage()) function.setLinkage(function.InternalLinkage);
    }
    for (llvm::GlobalVariable& table : make_early_inc_range(module.globals())) {
      table.setComdat(nullptr);
      if (reached_.contains(&table)) continue;
      table.replaceAllUsesWith(llvm::PoisonValue::get(table.getType()));
      table.eraseFromParent();
    }
  }

  const Project& project_;
  llvm::LLVMContext& context_;
  size_t functions_left_;
  std::map<size_t, ModulePointer> modules_;
  llvm::DenseSet<const llvm::Constant*> reached_;
  std::deque<std::pair<size_t, llvm::Constant*>> waiting_;
};

// A folder may hold several programs, so two files may define one name. Weak definitions link.
void prepare_to_link(llvm::Module& module, size_t unit, std::span<const Symbol> roots) {
  for (llvm::GlobalValue& global : module.global_values()) {
    if (global.isDeclaration()) continue;
    if (std::ranges::count(roots, Symbol{unit, global.getName().str()}) > 0) {
      global.setLinkage(global.ExternalLinkage);
    } else if (!global.hasLocalLinkage()) {
      global.setLinkage(global.WeakAnyLinkage);
    }
  }
  if (llvm::NamedMDNode* flags = module.getModuleFlagsMetadata()) flags->eraseFromParent();
}

}  // namespace

size_t shared_depth(const Path& one, const Path& other) {
  const auto end = std::ranges::mismatch(one.native(), other.native()).in1;
  return std::count(one.native().begin(), end, '/');
}

Project::Project(std::vector<Unit> units) : units_(std::move(units)) {
  for (size_t unit = 0; unit < units_.size(); ++unit) {
    for (const std::string& name : units_[unit].exports) exporters_[name].push_back(unit);
  }
}

std::optional<Symbol> Project::resolve(size_t unit, const std::string& name) const {
  const auto found = exporters_.find(name);
  if (found == exporters_.end()) return std::nullopt;
  const auto nearness = [&](size_t other) {
    return shared_depth(units_[unit].source, units_[other].source);
  };
  return Symbol{std::ranges::max(found->second, {}, nearness), name};
}

ModulePointer Project::load(size_t unit, llvm::LLVMContext& context) const {
  ModulePointer module = open_lazily(units_[unit], context);
  check(module->materializeAll(), units_[unit]);
  return module;
}

ModulePointer Project::extract(std::span<const Symbol> roots, llvm::LLVMContext& context,
                               size_t most_functions) const {
  Closure closure(*this, context, most_functions);
  for (const Symbol& root : roots) closure.add(root);

  // Without a handler of its own, the linker ends the process on an error.
  context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});
  ModulePointer whole;
  for (auto& [unit, module] : closure.finish()) {
    prepare_to_link(*module, unit, roots);
    if (!whole) {
      whole = std::move(module);
    } else if (llvm::Linker::linkModules(*whole, std::move(module))) {
      throw Error("{}: cannot link its IR with that of its callers", units_[unit].source);
    }
  }
  for (llvm::GlobalValue& global : whole->global_values()) {
    if (!global.hasWeakAnyLinkage()) continue;
    global.setVisibility(global.DefaultVisibility);
    global.setLinkage(global.InternalLinkage);
  }
  run_passes(*whole, "globaldce");
  return whole;
}

}  // namespace offramp
