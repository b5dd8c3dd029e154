#include "scan/rewrite/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "scan/rewrite/definition.h"
#include "support/shell.h"

namespace offramp::rewriting {
namespace {

using proof::Recipe;
using proof::Use;

std::string argument_text(const Recipe& recipe, size_t position) {
  const proof::Argument& argument = recipe.arguments[position];
  switch (argument.use) {
    case Use::kData:
      return "OFFRAMP_POINTER(one->data)";
    case Use::kEnd:
      return "OFFRAMP_POINTER(one->data + one->size)";
    case Use::kKey:
      return "OFFRAMP_POINTER(one->key)";
    case Use::kIv:
      return "OFFRAMP_POINTER(one->iv)";
    case Use::kContext:
      return "OFFRAMP_POINTER(one->context)";
    case Use::kOutput:
      return "OFFRAMP_POINTER(one->output)";
    case Use::kSeed:
      return "one->seed";
    case Use::kLength:
      return argument.value == 8 ? "one->size" : fmt::format("one->size / {}", argument.value / 8);
    case Use::kKeyLength:
      return "one->key_size";
    default:
      return recipe.types[position].is_pointer() ? "OFFRAMP_POINTER(one->spare)"
                                                 : std::to_string(argument.value);
  }
}

// Makes random inputs valid: a running value must fit, and a key schedule must be a key's.
std::string preparation(const Recipe& recipe) {
  const auto* crc = std::get_if<proof::CrcFunction>(&recipe.computation);
  std::string text =
      fmt::format("  one->seed &= {:#x}u;\n", crc != nullptr ? crc->mask() : 0x7fff7fff);
  for (const proof::Place& place : recipe.planted) {
    if (place.use == Use::kSeed && place.size <= 8) {
      text += fmt::format("  offramp_store(one->context + {}, {}, one->seed);\n", place.offset,
                          place.size);
    }
    if (place.use != Use::kSchedule) continue;
    const size_t key_size = std::get<proof::CipherFunction>(recipe.computation).cipher.key_size;
    const proof::Bytes schedule =
        proof::aes_schedule(proof::random_bytes(key_size, 1), 6 + key_size / 4);
    text += fmt::format("  offramp_copy_words(one->context + {},", place.offset);
    for (size_t at = 0; at < schedule.size(); at += 16) {
      text +=
          fmt::format("\n      \"\\x{:02x}\"", fmt::join(proof::slice(schedule, at, 16), "\\x"));
    }
    text += fmt::format(", {}, {});\n", place.size, place.word);
  }
  return text;
}

// The calls that fill a function's tables. One in another file is reached by its linker name.
std::string start_up(const Recipe& recipe, size_t unit, std::string& declarations) {
  std::string text;
  for (const proof::StartUpCall& call : recipe.start_up) {
    std::string name = call.function.name;
    std::vector<std::string> arguments;
    for (const auto& argument : call.arguments) {
      const auto* variable = std::get_if<std::string>(&argument);
      arguments.push_back(variable != nullptr
                              ? fmt::format("OFFRAMP_POINTER(&{})", *variable)
                              : fmt::format("{:#x}u", std::get<uint64_t>(argument)));
    }
    if (call.function.unit != unit) {
      name = fmt::format("offramp_start_{}", declarations.size());
      const std::vector<std::string> types(arguments.size(), "offramp_u64");
      declarations += fmt::format("void {}({}) __asm__(\"{}\");\n", name, fmt::join(types, ", "),
                                  call.function.name);
    } else {
      name = proof::source_name(name);
    }
    text += fmt::format("  {}({});\n", name, fmt::join(arguments, ", "));
  }
  return text;
}

std::string path_from(const Path& root, const Path& path) {
  const Path relative = path.lexically_proximate(root);
  return relative.native().starts_with("..") ? path : Path(".") / relative;
}

// Only the flags that say what a file means. Others might name a plugin, or a file to write.
std::string flags_of(const Unit& unit, const Path& root) {
  std::vector<std::string> flags = unit.flags;
  flags.insert(flags.end(), unit.header_flags.begin(), unit.header_flags.end());
  std::string text;
  for (size_t i = 0; i < flags.size(); ++i) {
    for (const std::string flag :
         {"-D", "-U", "-std=", "-I", "-isystem", "-iquote", "-idirafter", "-include"}) {
      if (!flags[i].starts_with(flag)) continue;
      std::string value = flags[i].substr(flag.size());
      if (value.empty() && i + 1 < flags.size()) value = flags[++i];
      if (std::tolower(flag[1]) == 'i') value = path_from(root, value);
      text += " " + shell_word(flag + value);
      break;
    }
  }
  return text;
}

std::string compiler_for(const Path& source) { return is_c(source) ? "${CC:-cc}" : "${CXX:-c++}"; }

}  // namespace

bool is_c(const Path& source) { return source.extension() == ".c" || source.extension() == ".h"; }

void require_testable(const Recipe& recipe) {
  for (const proof::StartUpCall& call : recipe.start_up) {
    if (call.function.name == "main")
      throw Left{"main fills its table, so no test could call it alone"};
  }
}

std::string comparison_source(const Comparison& comparison, const Project& project,
                              const Path& root, const Backend& backend) {
  std::string functions;
  std::string declarations;
  std::string calls;
  for (size_t number = 0; const auto& [name, recipe] : comparison.functions) {
    std::vector<std::string> arguments;
    for (size_t i = 0; i < recipe.arguments.size(); ++i)
      arguments.push_back(argument_text(recipe, i));
    const bool returns = recipe.status || recipe.result.use == Use::kReturned;
    functions += fmt::format(
        "static void offramp_prepare_{0}(struct offramp_case *one) {{\n{1}}}\n\n"
        "static void offramp_call_{0}(struct offramp_case *one) {{\n  {2}{3}({4});\n}}\n\n",
        ++number, preparation(recipe), returns ? "one->returned = " : "", name,
        fmt::join(arguments, ", "));
    const uint64_t unit = recipe.lengths.fixed != 0 ? recipe.lengths.fixed : recipe.lengths.unit;
    calls += start_up(recipe, comparison.unit, declarations);
    calls += fmt::format(
        "  failures += offramp_compare(\"{0}\", offramp_prepare_{1}, offramp_call_{1}, {2}, {3}, "
        "replaces);\n",
        name, number, unit, std::min(recipe.longest, proof::kLongestCompared) / unit * unit);
  }
  const bool needs_device = backend.name == "dpdk";
  return fmt::format(
      R"(/* Compares the rewritten functions of one file with their originals. test_{backend}.sh builds it. */

static int offramp_test_replaces, offramp_test_count;
#define OFFRAMP_TRY(condition) (offramp_test_replaces && (condition) && ++offramp_test_count)

#define main offramp_programs_main
#include "{source}"
#undef main

#include "compare.h"
{declarations}
{functions}int main(int argc, char **argv) {{
  /* {comment} */
  const int replaces = {replaces};
  int failures = 0;
{calls}  return failures != 0;
}}
)",
      fmt::arg("backend", backend.name),
      fmt::arg("source",
               project.units()[comparison.unit].source.lexically_proximate(root / kFolder)),
      fmt::arg("declarations", declarations), fmt::arg("functions", functions),
      fmt::arg("calls", calls),
      fmt::arg(
          "comment",
          needs_device
              ? "The arguments are DPDK's. Without any there is no device, and the originals run."
              : "A replacement that never runs is a failure."),
      fmt::arg("replaces", needs_device ? "argc > 1 && rte_eal_init(argc, argv) >= 0" : "1"));
}

std::string comparison_script(std::span<const Comparison> comparisons, const Project& project,
                              const Path& root, const Backend& backend) {
  std::string script = fmt::format(
      R"(#!/bin/sh
# Builds and runs the tests that compare each function that now calls {} with its original, and
# times both. Set CFLAGS to any flags that the sources need. Arguments go to the tests.
set -e
cd "$(dirname "$0")/.."
out=$(mktemp -d)
trap 'rm -r "$out"' EXIT
flags="-O2 -w -ffunction-sections -fdata-sections {} $CFLAGS"
libraries="-Wl,--gc-sections {} -lm $LDFLAGS"
)",
      backend.title, backend.compile_flags, backend.link_flags);
  for (const Comparison& comparison : comparisons) {
    std::set<size_t> others;
    for (const Compared& compared : comparison.functions)
      others.insert(compared.recipe.units.begin(), compared.recipe.units.end());
    others.erase(comparison.unit);
    std::string objects;
    script += "\n";
    for (const size_t number : others) {
      const Unit& other = project.units()[number];
      script += fmt::format(
          "{0} $flags{1} -DOFFRAMP_ORIGINAL -Dmain=offramp_main_{2} -c {3} -o \"$out/{2}.o\"\n",
          compiler_for(other.source), flags_of(other, root), number,
          shell_word(path_from(root, other.source)));
      objects += fmt::format(" \"$out/{}.o\"", number);
    }
    const Unit& unit = project.units()[comparison.unit];
    script += fmt::format("{} $flags{} {}/{}{} $libraries -o \"$out/test\"\n\"$out/test\" \"$@\"\n",
                          compiler_for(unit.source), flags_of(unit, root), kFolder,
                          shell_word(comparison.file), objects);
  }
  return script;
}

}  // namespace offramp::rewriting
