// A scanned project as LLVM IR: one bitcode file for each source file, kept in the cache.
//
// The IR is as Clang's front end emits it, with line tables, and then tidied: locals are in SSA
// form and constants are folded, but nothing is inlined, unrolled or vectorised.

#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "findings/finding.h"
#include "support/files.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace offramp {

struct Unit {
  Path source;
  Path bitcode;
  std::string digest;                // Of the bitcode.
  std::vector<std::string> exports;  // The functions and tables that it defines for other files.
  std::vector<std::string> flags;    // From the build and the user: -I, -D, -std and the like.
  std::vector<std::string>
      header_flags;  // They name the folders in which headers were guessed to be.
};

class Project {
 public:
  explicit Project(std::vector<Unit> units);

  std::span<const Unit> units() const { return units_; }

  // The definition that `unit` means by a name that it only declares. Of several, the one whose
  // path is nearest.
  std::optional<Symbol> resolve(size_t unit, const std::string& name) const;

  // The whole of one file.
  std::unique_ptr<llvm::Module> load(size_t unit, llvm::LLVMContext& context) const;

  // One module with `roots` and every function and table that they reach, across files. The roots
  // keep their names, which must differ, and become external; the rest become internal. What the
  // project does not define, or what lies past `most_functions`, stays a declaration. Threads may
  // call this at once, each with a context of its own.
  std::unique_ptr<llvm::Module> extract(std::span<const Symbol> roots, llvm::LLVMContext& context,
                                        size_t most_functions = 500) const;

 private:
  std::vector<Unit> units_;
  std::unordered_map<std::string, std::vector<size_t>> exporters_;
};

// How many leading folders two paths share.
size_t shared_depth(const Path& one, const Path& other);

}  // namespace offramp
