// What a function compares with what. Programs differ in their types and in how they cut a search
// into functions, but any search compares something of its caller's with something of each entry's,
// and a rule or a route brings its own mask or length.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace offramp {

// Larger functions do more than search.
constexpr unsigned kLargestSearch = 700;

// Whose a value is: a bit for each parameter that it comes from, and those below.
using Parties = uint16_t;
constexpr unsigned kMostParties = 11;
constexpr Parties kAnyParameter = (1 << kMostParties) - 1;
constexpr Parties kVariable = 1 << 11;
constexpr Parties kConstantTable = 1 << 12;
constexpr Parties kEntry = 1 << 13;    // What a loop goes through.
constexpr Parties kInner = 1 << 14;    // And that loop lies in another, as of a burst of packets.
constexpr Parties kElement = 1 << 15;  // One number after another: a key's words, or plain entries.

struct Source {
  Parties parties = 0;
  int16_t field = 0;  // Its offset.

  void serialize(auto& archive) { archive(parties, field); }
  bool operator==(const Source&) const = default;
};

struct Sift {
  enum Kind : uint8_t {
    // Of `one` with `other`.
    kEquality,
    kMaskedEquality,
    kOrder,
    kUnseen,  // By a function outside the scan.
    // `one` says how much is compared.
    kMask,
    kBitCount,
    kByteCount,
    kKindCount,
  };

  Kind kind = kEquality;
  Source one;
  Source other;

  bool is_comparison() const { return kind < kMask; }
  void serialize(auto& archive) { archive(kind, one, other); }
  bool operator==(const Sift&) const = default;
};

// A call to which some of the comparing may be left.
struct Referral {
  std::string callee;
  std::vector<Source> arguments;
  bool decides = false;  // Its result is tested or returned.

  void serialize(auto& archive) { archive(callee, arguments, decides); }
};

struct Sifting {
  std::vector<Sift> sifts;
  std::vector<Referral> referrals;

  void serialize(auto& archive) { archive(sifts, referrals); }
};

struct Body;
Sifting sifting_of(const Body& body);

}  // namespace offramp
