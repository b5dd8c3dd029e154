#include "scan/ir/frontend.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CrashRecoveryContext.h>

#include "scan/ir/command_line.h"
#include "scan/ir/imaginary_files.h"

namespace offramp {
namespace {

using clang::dyn_cast;
using clang::SourceLocation;
using clang::SourceManager;

class ErrorLog : public clang::DiagnosticConsumer {
 public:
  explicit ErrorLog(Attempt& attempt) : attempt_(attempt) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& report) override {
    if (level < clang::DiagnosticsEngine::Error) return;
    llvm::SmallString<128> message;
    report.FormatDiagnostic(message);
    std::string place;
    if (report.getLocation().isValid()) {
      const SourceManager& files = report.getSourceManager();
      places_.push_back(files.getExpansionLoc(report.getLocation()));
      place = places_.back().printToString(files) + ": ";
    }
    ++attempt_.errors;
    if (attempt_.first_error.empty()) attempt_.first_error = place + message.c_str();
    const std::string name = message.str().split('\'').second.rtrim('\'').str();
    if (report.getID() == clang::diag::err_unknown_typename) attempt_.unknown_types.insert(name);
    if (report.getID() == clang::diag::err_undeclared_var_use) attempt_.undeclared.insert(name);
  }

  // Whether an error lies in a declaration, or in something that it uses.
  bool touches(const clang::Decl& declaration, const clang::Stmt* body) const {
    if (places_.empty()) return false;
    const SourceManager& files = declaration.getASTContext().getSourceManager();
    const clang::CharSourceRange range = files.getExpansionRange(declaration.getSourceRange());
    const auto inside = [&](SourceLocation at) {
      return !(at < range.getBegin()) && !(range.getEnd() < at);
    };
    return declaration.isInvalidDecl() || llvm::any_of(places_, inside) || is_broken(body);
  }

 private:
  static bool is_broken(const clang::Stmt* statement) {
    if (statement == nullptr) return false;
    if (const auto* value = dyn_cast<clang::Expr>(statement)) {
      if (value->containsErrors()) return true;
      const clang::RecordDecl* record =
          value->getType().isNull()
              ? nullptr
              : value->getType()->getPointeeOrArrayElementType()->getAsRecordDecl();
      if (record != nullptr && record->isInvalidDecl()) return true;
    }
    const auto* locals = dyn_cast<clang::DeclStmt>(statement);
    const auto invalid = [](const clang::Decl* local) { return local->isInvalidDecl(); };
    return (locals != nullptr && llvm::any_of(locals->decls(), invalid)) ||
           llvm::any_of(statement->children(), is_broken);
  }

  Attempt& attempt_;
  std::vector<SourceLocation> places_;
};

class PreprocessorLog : public clang::PPCallbacks {
 public:
  PreprocessorLog(const SourceManager& files, Attempt& attempt)
      : files_(files), attempt_(attempt) {}

  bool FileNotFound(llvm::StringRef name) override {
    if (attempt_.first_error.empty()) attempt_.first_error = "'" + name.str() + "' file not found";
    attempt_.has_own_headers = true;
    return true;
  }

  void FileChanged(SourceLocation at, FileChangeReason, clang::SrcMgr::CharacteristicKind kind,
                   clang::FileID) override {
    const llvm::StringRef name = files_.getFilename(at);
    if (isSystem(kind) || name.empty() || name.starts_with(kImaginaryRoot)) return;
    if (!files_.isWrittenInMainFile(at)) attempt_.has_own_headers = true;
  }

  void SourceRangeSkipped(clang::SourceRange range, SourceLocation) override {
    if (!files_.isWrittenInMainFile(range.getBegin())) return;
    const llvm::StringRef whole = files_.getBufferData(files_.getMainFileID());
    const llvm::StringRef skipped =
        whole.slice(files_.getFileOffset(range.getBegin()), files_.getFileOffset(range.getEnd()));
    constexpr size_t kFewLines = 50;
    if (skipped.size() > whole.size() * 2 / 5 && skipped.count('\n') > kFewLines) {
      attempt_.widest_skip = skipped.split('\n').first;
    }
  }

 private:
  const SourceManager& files_;
  Attempt& attempt_;
};

// Hands the code generator the declarations that are sound.
class Sieve : public clang::MultiplexConsumer {
 public:
  Sieve(std::unique_ptr<ASTConsumer> generator, const ErrorLog& errors)
      : MultiplexConsumer(std::move(generator)), errors_(errors) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      if (clang::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
        for (clang::Decl* member : clang::cast<clang::DeclContext>(declaration)->decls()) {
          HandleTopLevelDecl(clang::DeclGroupRef(member));
        }
      } else if (admit(*declaration)) {
        MultiplexConsumer::HandleTopLevelDecl(clang::DeclGroupRef(declaration));
      }
    }
    return true;
  }

  void HandleInlineFunctionDefinition(clang::FunctionDecl* function) override {
    if (admit(*function)) MultiplexConsumer::HandleInlineFunctionDefinition(function);
  }

  void HandleTagDeclDefinition(clang::TagDecl* type) override {
    if (!type->isInvalidDecl()) MultiplexConsumer::HandleTagDeclDefinition(type);
  }

 private:
  bool admit(clang::Decl& declaration) const {
    if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration)) {
      return !errors_.touches(declaration, variable->getInit());
    }
    auto* function = dyn_cast<clang::FunctionDecl>(&declaration);
    if (function == nullptr || !function->doesThisDeclarationHaveABody()) {
      return !declaration.isInvalidDecl();
    }
    if (errors_.touches(declaration, function->getBody())) {
      function->setBody(nullptr);
      return false;
    }
    // A static function that nothing calls yet is still part of what the user asked about.
    clang::ASTContext& context = declaration.getASTContext();
    if (context.getSourceManager().isInMainFile(function->getLocation())) {
      function->addAttr(clang::UsedAttr::CreateImplicit(context));
    }
    return true;
  }

  const ErrorLog& errors_;
};

class Salvage : public clang::ASTFrontendAction {
 public:
  Salvage(Attempt& attempt, const ErrorLog& errors, llvm::LLVMContext& context)
      : attempt_(attempt), errors_(errors), context_(context) {
    // The generator stops at the first error that it hears of, so it gets a deaf engine.
    deaf_.setSuppressAllDiagnostics(true);
  }

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<PreprocessorLog>(compiler.getSourceManager(), attempt_));
    auto generator = clang::CreateLLVMCodeGen(
        deaf_, file, compiler.getVirtualFileSystemPtr(), compiler.getHeaderSearchOpts(),
        compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(), context_);
    generator_ = generator.get();
    return std::make_unique<Sieve>(std::move(generator), errors_);
  }

  void EndSourceFileAction() override { attempt_.module = generator_->ReleaseModule(); }

 private:
  Attempt& attempt_;
  const ErrorLog& errors_;
  llvm::LLVMContext& context_;
  clang::DiagnosticOptions options_;
  clang::DiagnosticsEngine deaf_{clang::DiagnosticIDs::create(), options_,
                                 new clang::IgnoringDiagConsumer};
  clang::CodeGenerator* generator_ = nullptr;
};

}  // namespace

Attempt run_clang(const SourceFile& source, const HeaderIndex& headers, const std::string& prelude,
                  llvm::LLVMContext& context) {
  Attempt attempt;
  ErrorLog errors(attempt);
  const std::vector<std::string> words = clang_command_line(source);
  std::vector<const char*> arguments;
  arguments.reserve(words.size());
  for (const std::string& word : words) arguments.push_back(word.c_str());

  clang::DiagnosticOptions options;
  clang::CreateInvocationOptions driver;
  driver.Diags = llvm::makeIntrusiveRefCnt<clang::DiagnosticsEngine>(
      clang::DiagnosticIDs::create(), options, &errors, /*ShouldOwnClient=*/false);
  driver.RecoverOnError = true;
  std::shared_ptr invocation = clang::createInvocation(arguments, driver);
  if (!invocation) return attempt;

  llvm::CrashRecoveryContext::Enable();
  llvm::CrashRecoveryContext().RunSafely([&] {
    clang::CompilerInstance compiler(invocation);
    compiler.setVirtualFileSystem(
        with_imaginary_files(headers, source.path, prelude, attempt.inputs));
    compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
    Salvage salvage(attempt, errors, context);
    compiler.ExecuteAction(salvage);
  });
  return attempt;
}

}  // namespace offramp
