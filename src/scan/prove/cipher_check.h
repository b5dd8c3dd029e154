// Tells which cipher a run with scratch arguments computed, and confirms it.

#pragma once

#include <optional>

#include "scan/prove/verdict.h"

namespace offramp::proof {

// The length that probes give to a function that takes one: whole blocks, and no key's size.
constexpr size_t kCipherProbeSize = 48;

struct CipherMatch {
  Cipher cipher;
  Protocol protocol;    // With each argument's use filled in.
  size_t fixed = 0;     // The only length that it takes, or 0.
  unsigned rounds = 0;  // 0 for the standard number.
};

// With `other_rounds`, it looks for AES, DES and ChaCha with any number of rounds but the standard
// one.
std::optional<CipherMatch> match_cipher(Runner& runner, const Protocol& probe,
                                        const Outcome& outcome, bool other_rounds = false);

// Compares the function with OpenSSL on a known answer, on its special cases, and on random inputs
// until those reach no new entries of its tables. The verdict has no parameters.
Verdict check_cipher(Runner& runner, const CipherMatch& match);

void add_cipher_recipe(Verdict& verdict, Runner& runner, const CipherMatch& match);

}  // namespace offramp::proof
