#include "scan/ir/translate.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include "scan/ir/configure.h"
#include "scan/ir/frontend.h"
#include "scan/ir/passes.h"

namespace offramp {
namespace {

constexpr int kMostRetries = 3;

Attempt read_ir(const Path& file, llvm::LLVMContext& context) {
  llvm::SMDiagnostic complaint;
  Attempt attempt{.module = parseIRFile(file.native(), complaint, context), .inputs = {file}};
  if (!attempt.module) {
    attempt.first_error = fmt::format("{}:{}: {}", file, std::max(complaint.getLineNo(), 1),
                                      complaint.getMessage().str());
  }
  return attempt;
}

// More functions are better, and then fewer errors.
std::pair<ptrdiff_t, ptrdiff_t> merit(const Attempt& attempt) {
  if (!attempt.module) return {-1, -ptrdiff_t(attempt.errors)};
  const auto defined = [](const llvm::Function& function) { return !function.isDeclaration(); };
  return {llvm::count_if(*attempt.module, defined), -ptrdiff_t(attempt.errors)};
}

// What to put before the file on the next try; empty if there is nothing left to guess.
std::string next_guess(const Attempt& attempt, const std::string& prelude) {
  std::string guess;
  const auto add = [&](const std::string& lines) {
    if (prelude.find(lines) == std::string::npos) guess += lines;
  };
  // A file that one option hides is scanned with the option on: the folder does not say which
  // options its users set.
  if (attempt.has_own_headers) {
    for (const std::string& option : options_tested_by(attempt.widest_skip)) {
      add(fmt::format("#define {} 1\n", option));
    }
  }
  // The standard headers come first, since they may explain the other names.
  if (std::ranges::any_of(attempt.unknown_types, may_be_standard) ||
      std::ranges::any_of(attempt.undeclared, may_be_standard)) {
    add(usual_includes());
  }
  for (const std::string& name : attempt.unknown_types) add(guess_type(name));
  for (const std::string& name : attempt.undeclared) {
    if (!attempt.unknown_types.contains(name)) add(guess_name(name));
  }
  return guess;
}

Attempt compile_with_guesses(const SourceFile& source, const HeaderIndex& headers,
                             llvm::LLVMContext& context) {
  std::string prelude = usual_macros();
  if (headers.has("config.h")) prelude += "#define HAVE_CONFIG_H 1\n";
  Attempt best = run_clang(source, headers, prelude, context);
  const std::string own_error = best.first_error;
  std::set<std::string> inputs = best.inputs;

  std::string guess = next_guess(best, prelude);
  for (int retry = 0; retry < kMostRetries && !guess.empty(); ++retry) {
    prelude += guess;
    Attempt attempt = run_clang(source, headers, prelude, context);
    inputs.merge(attempt.inputs);
    guess = next_guess(attempt, prelude);
    if (merit(attempt) > merit(best)) best = std::move(attempt);
  }
  if (!own_error.empty()) best.first_error = own_error;
  best.inputs = std::move(inputs);
  return best;
}

void tidy(llvm::Module& module) {
  for (const char* list : {"llvm.used", "llvm.compiler.used"}) {
    if (llvm::GlobalVariable* used = module.getNamedGlobal(list)) used->eraseFromParent();
  }
  for (llvm::Function& function : module) {
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    function.removeFnAttr(llvm::Attribute::NoInline);
  }
  run_passes(module,
             "function(lower-expect,sroa,lower-constant-intrinsics,early-cse,instsimplify,"
             "simplifycfg,instsimplify)");
}

}  // namespace

Translation translate(const SourceFile& source, const HeaderIndex& headers) {
  llvm::LLVMContext context;
  Attempt attempt;
  if (kind_of(source.path) == FileKind::kIr) {
    attempt = read_ir(source.path, context);
  } else if (source.is_configured()) {
    std::error_code gone;  // Flags with absolute paths work without the build's folder.
    current_path(source.working_directory, gone);
    attempt = run_clang(source, headers, "", context);
  } else {
    attempt = compile_with_guesses(source, headers, context);
  }

  Translation translation{.first_error = attempt.first_error, .inputs = attempt.inputs};
  translation.inputs.insert(source.path);
  if (!attempt.module || verifyModule(*attempt.module)) {
    if (translation.first_error.empty()) translation.first_error = "it gives no valid LLVM IR";
    return translation;
  }
  tidy(*attempt.module);
  for (const llvm::GlobalValue& global : attempt.module->global_values()) {
    if (global.isDeclarationForLinker() || global.hasLocalLinkage()) continue;
    translation.exports.push_back(global.getName().str());
  }
  llvm::raw_string_ostream bitcode(translation.bitcode);
  WriteBitcodeToFile(*attempt.module, bitcode);
  return translation;
}

}  // namespace offramp
