// Processors have instructions for some of the algorithms, which code reaches through intrinsics
// or inline assembly.

#include <fmt/format.h>

#include "scan/evidence/body.h"

namespace offramp {
namespace {

struct Mnemonic {
  const char* start;
  const char* algorithm;
  float weight = kStrong;
};

constexpr auto kMnemonics = std::to_array<Mnemonic>({
    {"crc32", "crc"},
    {"aesenc", "aes"},
    {"aesdec", "aes"},
    {"aeskeygen", "aes"},
    {"aesimc", "aes"},
    {"aesmc", "aes"},
    {"sha1rnds", "sha1"},
    {"sha1su", "sha1"},
    {"sha256rnds", "sha2"},
    {"sha256h", "sha2"},
    {"adcw", "checksum", kFair},
    {"adcl $$0xffff", "checksum", kFair},
});

}  // namespace

void find_instructions(const Body& body, Clues& clues) {
  for (const Instruction* instruction : body.instructions) {
    const llvm::StringRef text = machine_text(*instruction);
    for (const Mnemonic& known : kMnemonics) {
      if (!text.contains(known.start)) continue;
      clues.push_back({known.algorithm, known.weight,
                       fmt::format("uses the processor's {} instruction",
                                   llvm::StringRef(known.start).split(' ').first.str())});
    }
  }
}

}  // namespace offramp
