// Clang as a library, set to get as much IR as it can from a file. A header that cannot be found
// is passed over, and a function that an error touches is left out, where the compiler would give
// up on the whole file.

#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "scan/ir/headers.h"
#include "scan/ir/sources.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace offramp {

struct Attempt {
  std::unique_ptr<llvm::Module> module;  // Null if Clang gave up.
  std::string first_error;
  size_t errors = 0;
  std::set<std::string> inputs;  // Each real file read, and each imaginary one looked for.

  // What a better guess at the configuration can start from.
  std::set<std::string> unknown_types;
  std::set<std::string> undeclared;  // Taken for variables, though some are types.
  std::string widest_skip;           // The `#if` line that hides most of the file, if one does.
  bool has_own_headers = false;
};

// `prelude` is compiled before the file. Clang may crash on broken code, and leaks by design, so
// call this in a process that ends soon.
Attempt run_clang(const SourceFile& source, const HeaderIndex& headers, const std::string& prelude,
                  llvm::LLVMContext& context);

}  // namespace offramp
