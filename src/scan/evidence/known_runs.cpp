#include "scan/evidence/known_runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace offramp {
namespace {

struct KnownRun {
  const char* algorithm;
  float weight;
  const char* what;
  std::vector<uint64_t> numbers;
};

// clang-format off
const std::vector<KnownRun> kKnownRuns = {
    {"des", kStrong, "DES's first S-box", {14, 4, 13, 1, 2, 15, 11, 8, 3, 10, 6, 12}},
    {"des", kStrong, "DES's first S-box", {14, 0, 4, 15, 13, 7, 1, 4, 2, 14, 15, 2}},
    {"des", kStrong, "DES's first S-box", {0xe4, 0xd1, 0x2f, 0xb8, 0x3a, 0x6c, 0x59, 0x07}},
    {"des", kStrong, "DES's first S-box", {0xe0, 0x4f, 0xd7, 0x14, 0x2e, 0xf2, 0xbd, 0x81}},
    {"des", kFair, "DES's initial permutation", {58, 50, 42, 34, 26, 18, 10, 2, 60, 52}},
    {"des", kFair, "DES's final permutation", {40, 8, 48, 16, 56, 24, 64, 32, 39, 7}},
    {"des", kStrong, "DES's round permutation", {16, 7, 20, 21, 29, 12, 28, 17, 1, 15}},
    {"des", kFair, "DES's expansion", {32, 1, 2, 3, 4, 5, 4, 5, 6, 7, 8, 9, 8, 9}},
    {"des", kFair, "DES's choice of key bits", {57, 49, 41, 33, 25, 17, 9, 1, 58, 50}},
    {"des", kStrong, "DES's choice of round key bits", {14, 17, 11, 24, 1, 5, 3, 28, 15, 6}},
    {"des", kFair, "DES's key rotations", {1, 2, 4, 6, 8, 10, 12, 14, 15, 17, 19, 21, 23, 25, 27, 28}},
    {"des", kHint, "DES's key rotations", {1, 1, 2, 2, 2, 2, 2, 2, 1, 2, 2, 2, 2, 2, 2, 1}},
    {"aes", kFair, "AES's round constants", {0x08, 0x10, 0x20, 0x40, 0x80, 0x1b, 0x36}},
    {"aes", kFair, "AES's round constants", {0x20000000, 0x40000000, 0x80000000, 0x1b000000, 0x36000000}},
    {"aes", kHint, "AES's shift of rows", {0, 5, 10, 15, 4, 9, 14, 3, 8, 13, 2, 7, 12, 1, 6, 11}},
    {"chacha", kHint, "ChaCha's rotations", {16, 12, 8, 7}},
    {"chacha", kHint, "ChaCha's diagonals", {0, 5, 10, 15, 1, 6, 11, 12, 2, 7, 8, 13, 3, 4, 9, 14}},
    {"md5", kFair, "MD5's rotations", {7, 12, 17, 22, 5, 9, 14, 20}},
    {"lpm", kTrace, "a table of prefix masks", {0x80, 0xc0, 0xe0, 0xf0, 0xf8, 0xfc, 0xfe}},
    {"lpm", kTrace, "a table of prefix masks", {0x80000000, 0xc0000000, 0xe0000000, 0xf0000000}},
    {"compression", kStrong, "deflate's order of code lengths", {16, 17, 18, 0, 8, 7, 9, 6, 10, 5}},
    {"compression", kStrong, "deflate's match lengths", {19, 23, 27, 31, 35, 43, 51, 59, 67, 83, 99}},
    {"compression", kStrong, "deflate's distances", {129, 193, 257, 385, 513, 769, 1025, 1537, 2049}},
    {"compression", kFair, "deflate's extra bits",
     {0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5, 0}},
    {"compression", kFair, "bzip2's random numbers", {619, 720, 127, 481, 931, 816}},

    {kNone, kStrong, "BLAKE's order of words", {14, 10, 4, 8, 9, 15, 13, 6, 1, 12}},
    {kNone, kStrong, "MD2's substitution", {41, 46, 67, 201, 162, 216, 124, 1}},
    {kNone, kStrong, "ARIA's second S-box", {0xe2, 0x4e, 0x54, 0xfc, 0x94, 0xc2, 0x4a, 0xcc}},
    {kNone, kStrong, "Keccak's round constants", {1, 0x8082, 0x800000000000808a}},
};
// clang-format on

}  // namespace

void find_known_runs(std::span<const uint64_t> table, Clues& clues) {
  for (const KnownRun& known : kKnownRuns) {
    const std::vector<uint64_t>& run = known.numbers;
    for (size_t start = 0; start + run.size() <= table.size(); ++start) {
      const uint64_t offset = run.front() - table[start];
      const auto agree = [&](uint64_t ours, uint64_t theirs) { return ours - theirs == offset; };
      if (offset > 3 || !std::equal(run.begin(), run.end(), &table[start], agree)) continue;
      clues.push_back({known.algorithm, known.weight, fmt::format("reads {}", known.what), true});
      break;
    }
  }
}

}  // namespace offramp
