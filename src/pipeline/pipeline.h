// The target-neutral pipeline: what a switch can do to a packet's fields, and no more.
//
// Variables are bit strings that start at zero, but for the first few, which hold the inputs. Steps
// run in order. A forest, for example, becomes:
//
//   start           (no key)         set score_a, score_b
//   frame_len       range            or  code_0, code_1       a bit for each test of each tree
//   tcp_dstport     range            or  code_0, code_1
//   tree_0          ternary code_0   add score_a, score_b
//   tree_1          ternary code_1   add score_a, score_b
//   Highest         score_a, score_b -> class
//
// Learnt values are only in entries. All the rest is the program, which a retrained model can keep.

#pragma once

#include <gmpxx.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace offramp {

// An unsigned value of any width. A signed variable holds its two's complement.
using Bits = mpz_class;

struct Variable {
  std::string name;  // An identifier in P4 and C.
  int bits = 0;
  bool is_signed = false;

  bool operator==(const Variable&) const = default;
};

using VariableId = uint32_t;

// Some adjacent bits of a variable, 64 at most unless they are all of it.
struct Slice {
  VariableId variable = 0;
  int low = 0;
  int bits = 0;

  bool operator==(const Slice&) const = default;
};

enum class Match { kExact, kLpm, kTernary, kRange };

struct Key {
  Slice slice;
  Match match = Match::kExact;

  bool operator==(const Key&) const = default;
};

enum class Op { kSet, kOr, kAdd };

// What a table's one action does with one of its parameters. Additions wrap around.
struct Effect {
  VariableId variable = 0;
  Op op = Op::kSet;

  bool operator==(const Effect&) const = default;
};

// A range matches `value <= x <= extent`. The other kinds match `(x & extent) == value`.
struct Pattern {
  Bits value;
  Bits extent;

  bool operator==(const Pattern&) const = default;
};

struct Entry {
  std::vector<Pattern> patterns;  // One for each key.
  std::vector<Bits> data;         // One for each effect.

  bool operator==(const Entry&) const = default;
};

// The first entry that matches wins, whatever the match kind. A miss does nothing.
//
// The first step of every pipeline is a table with no key and one entry, which sets the starting
// values. It holds all that would otherwise be default actions, so one write can swap models.
struct Table {
  std::string name;
  std::string purpose;  // A sentence for the program's reader, free of users' text.
  std::vector<Key> keys;
  std::vector<Effect> effects;
  size_t capacity = 0;           // For one version of the entries.
  std::optional<uint32_t> tree;  // The model's tree that this table is, or is a part of.
  std::vector<Entry> entries;

  bool operator==(const Table&) const = default;
};

// target = the parts joined, the first as the most significant.
struct Gather {
  VariableId target = 0;
  std::vector<Slice> parts;

  bool operator==(const Gather&) const = default;
};

// targets[i] += sources[i]: a level of an adder tree.
struct Sum {
  std::vector<VariableId> targets;
  std::vector<VariableId> sources;

  bool operator==(const Sum&) const = default;
};

// There is a margin for each pair of tallies i < j, in the order (0,1), (0,2), ... (1,2), ...
// Above zero it adds one to tally i, and otherwise to tally j.
struct Vote {
  std::vector<VariableId> margins;
  std::vector<VariableId> tallies;

  bool operator==(const Vote&) const = default;
};

// Sets the result to the index of the highest score, the first of equals. If there is a `lead`, and
// another score comes closer than that to the highest, the result is `scores.size()`: unsure.
// Differences between scores never overflow.
struct Highest {
  std::vector<VariableId> scores;
  std::optional<VariableId> lead;

  bool operator==(const Highest&) const = default;
};

using Step = std::variant<Table, Gather, Sum, Vote, Highest>;

// Where the inputs come from. Floats arrive in a feature header, as keys that sort as they do.
enum class Source { kPacket, kFloat32, kFloat64 };

struct Pipeline {
  Source source = Source::kPacket;
  // The model's features: fields of the catalogue if the source is the packet. Input i is variable
  // i.
  std::vector<std::string> inputs;
  std::vector<std::string> labels;
  // The class, if any, of packets that the model is unsure of. They are meant for the host.
  std::optional<uint32_t> unsure;
  double min_confidence = 0;  // Below which that is the class.

  std::vector<Variable> variables;
  std::vector<Step> steps;
  // The steps before which a packet goes round for another pass, ascending. Usually none.
  std::vector<uint32_t> pass_starts;
  VariableId result = 0;  // Ends as an index into `labels`.
  int fraction_bits = 0;  // A score counts units of 2^-fraction_bits.
  bool hitless = true;    // Each table has room for two versions of its entries.

  bool operator==(const Pipeline&) const = default;
};

std::vector<const Table*> tables_of(const Pipeline& pipeline);
std::vector<Table*> tables_of(Pipeline& pipeline);

Slice whole(const Pipeline& pipeline, VariableId variable);

// Whether tables set the class themselves, as a lone tree's do, with no scores to compare.
bool gives_class_directly(const Pipeline& pipeline);

// The pattern that matches one value and no other.
Pattern only(const Key& key, const Bits& value);

// The pattern that matches every value.
Pattern anything(const Key& key);

int key_bits(const Table& table);

// The lowest `bits` bits, all set.
Bits ones(int bits);

}  // namespace offramp
