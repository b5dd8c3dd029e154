// What a scan found. Nothing here needs LLVM.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "support/files.h"

namespace offramp {

// A function or table of a scanned project: its compiled file, by number, and its linker name.
struct Symbol {
  size_t unit = 0;
  std::string name;

  auto operator<=>(const Symbol&) const = default;
};

enum class Role {
  kCore,     // Holds the algorithm's own arithmetic.
  kWrapper,  // A mode, or an interface to a core: CBC, or a digest's update and final.
  kPart,     // A step that only the algorithm calls, such as MixColumns.
};

// What running a function revealed. A CRC has width, poly, init, refin, refout and xorout; others
// have name, key_bits, mode or direction. Bit patterns are text, as in "0x1021".
using Parameter = std::variant<bool, int64_t, std::string>;
using Parameters = std::vector<std::pair<std::string, Parameter>>;

// A function that is almost a standard algorithm, so that no accelerator matches it.
struct NearMiss {
  std::string reason;  // "entry 77 of its table differs from that of CRC-32/ISO-HDLC"
  std::string input;   // In hex: an input on which the two differ.
};

// A finding of lower confidence is only a guess: it is run, and shown only if that confirms it.
constexpr double kShownConfidence = 0.5;

struct Finding {
  Path file;
  unsigned line = 0;
  unsigned last_line = 0;
  std::string function;   // As the source spells it, with any class or namespace.
  std::string algorithm;  // Its class: crc, aes, lpm, ...
  double confidence = 0;
  bool tested = false;  // It gave a reference implementation's answers.
  bool proven = false;  // It does so for every input.
  Parameters parameters;
  std::vector<std::string> evidence;  // Each is one line.
  std::optional<NearMiss> near_miss;

  Role role = Role::kCore;
  Symbol symbol;
  Symbol core;                       // The core that it wraps or serves; for a core, itself.
  std::vector<Symbol> initialisers;  // The functions that fill the tables that it reads.
  std::optional<double> cpu_share;   // From a profile, between 0 and 1.
};

// Null if the finding has no such parameter.
const Parameter* find_parameter(const Finding& finding, std::string_view name);

std::string to_text(const Parameter& parameter);

// A file that did not compile cleanly.
struct Problem {
  Path file;
  std::string first_error;
  bool scanned_in_part = false;  // The functions that no error touches were scanned.
};

struct Scan {
  std::vector<Finding> findings;
  std::vector<Problem> problems;
  size_t files = 0;
  size_t functions = 0;
  bool shares_include_callees = false;  // As in a profile that was recorded with call graphs.
};

}  // namespace offramp
