// A back end turns a recipe into C that calls an accelerator. Its C half is in data/rewrite/.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "scan/prove/verdict.h"

namespace offramp::rewriting {

// A function's arguments as C expressions. Each throws Left where it cannot be written.
class Operands {
 public:
  Operands(const proof::Recipe& recipe, std::vector<std::string> names);

  const proof::Recipe& recipe() const { return recipe_; }
  bool has(proof::Use use) const;
  // The address of an input's bytes.
  std::string address(proof::Use use) const;
  // The size of the big-endian words that an input comes in, or 1.
  size_t word(proof::Use use) const;
  std::string size() const;
  std::string key_size() const;
  std::string seed() const;
  std::string result_address() const;

  // What must hold of the arguments for the recipe to apply.
  std::vector<std::string> conditions(uint64_t longest) const;
  // The statements that end the function with a number as its result, or with its result in place.
  std::vector<std::string> give(const std::string& number) const;
  std::string leave() const;

 private:
  const proof::Argument* find(proof::Use use) const;
  const std::string& name(proof::Use use) const;

  const proof::Recipe& recipe_;
  std::vector<std::string> names_;
};

// if (conditions) { statements }
struct Replacement {
  std::string declaration;  // Goes before it; may be empty.
  std::vector<std::string> conditions;
  std::vector<std::string> statements;
  std::string symbol;  // A function of the library that the program might also define; or empty.
};

struct Backend {
  std::string_view name;
  std::string_view title;
  std::vector<std::string_view> headers;  // The first is the one to include.
  std::string_view compile_flags;         // As a shell would take them.
  std::string_view link_flags;
  Replacement (*replace)(const Operands&) = nullptr;  // Throws Left.
};

std::span<const Backend> backends();

// Throws Left, which names any other back end that would do.
Replacement replace(const Backend& backend, const Operands& operands);

}  // namespace offramp::rewriting
