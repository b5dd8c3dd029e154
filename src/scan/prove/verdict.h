// What running one function showed.

#pragma once

#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "findings/finding.h"
#include "scan/prove/machine/protocol.h"
#include "scan/prove/reference/checksum.h"
#include "scan/prove/reference/ciphers.h"
#include "scan/prove/reference/crc.h"
#include "scan/prove/reference/digests.h"
#include "scan/prove/reference/hashes.h"
#include "scan/prove/symbolic/induction.h"

namespace offramp::proof {

struct DigestFunction {
  const Digest* digest = nullptr;
  enum Form { kWhole, kHmac, kCompression } form = kWhole;
};

struct CipherFunction {
  Cipher cipher;
  bool chains = false;  // It leaves in the IV what a next call needs to carry on.
};

using Computation =
    std::variant<CrcFunction, ChecksumFunction, const Hash*, DigestFunction, CipherFunction>;

// A call that fills a table. Each argument is a number, or the name of a variable to point to.
struct StartUpCall {
  Symbol function;
  std::vector<std::variant<uint64_t, std::string>> arguments;
};

// A patch's own test compares a function with its replacement on up to this many bytes.
constexpr uint64_t kLongestCompared = 2048;

// All that one call of a function does, so that other code can do it instead.
struct Recipe {
  Computation computation;
  std::vector<Argument> arguments;
  std::vector<Type> types;  // Of the arguments.
  std::vector<Place> planted;
  Place result;
  std::optional<uint64_t> status;  // What it returns, where that is not its result.
  Lengths lengths;
  uint64_t longest = 0;
  std::vector<StartUpCall> start_up;
  std::set<size_t> units;  // The files that it needs.
};

struct Verdict {
  std::string algorithm;
  bool tested = false;
  bool proven = false;
  bool refuted = false;  // It ran, and is surely not what was guessed.
  Parameters parameters;
  std::string evidence;
  std::optional<NearMiss> near_miss;
  bool never_agreed = false;  // So a near miss may only have been called wrongly.

  // A run that gave the reference's answer, which also speaks for the other functions in it.
  Protocol protocol;
  Inputs inputs;
  bool has_other_arithmetic = false;  // As GCM has GHASH. The run then speaks only for its steps.
  std::vector<Verdict> variants;  // What it computes with other partners, as SHA-224 is to SHA-256.

  std::optional<Recipe> recipe;
  std::string irreplaceable;  // Why there is no recipe.
};

// Gives a tested verdict a recipe, if its protocol is one call that does nothing but compute.
// The recipe is for data of up to `longest` bytes, or as long as the function's own buffers allow.
void add_recipe(Verdict& verdict, Runner& runner, const Protocol& protocol, Computation computation,
                Lengths lengths, uint64_t longest);

// The verdict on a function that is only one piece of its algorithm.
Verdict tested_piece(std::string_view algorithm, Parameters parameters, Protocol protocol,
                     Inputs inputs, std::string_view finding);

// 128, or "128,256".
Parameter one_or_list(const std::set<int64_t>& numbers);

std::string hex(const Bytes& bytes);

}  // namespace offramp::proof
