// Checksums of more than one buffer: pseudo-headers, whole packets, RFC 1624's updates, folds.
//
// They come in every shape, but have one thing in common. Modulo 65,535, each adds or subtracts
// 16-bit words, so raising a byte of any argument by one moves the result by 0, ±1 or ±256. Those
// weights are measured once, and must then predict the result for all other values of the bytes.

#pragma once

#include <map>
#include <set>

#include "scan/prove/verdict.h"

namespace offramp::proof {

// The bytes of a header that say where the rest is, by offset. The others are random.
using Header = std::map<size_t, uint8_t>;

// One way to call the function, on data of one length.
class WeighedSum {
 public:
  WeighedSum(Runner& runner, Protocol protocol, size_t length, Header header);

  // Finds the result and each byte's weight in it. False if they are not a sum's.
  bool measure();
  size_t bytes_summed() const { return terms_.size(); }
  bool is_folded() const { return carries_; }

  // A sum that is not folded could be any sum of numbers, unless they are many and 16 bits each.
  bool is_partial() const;

  // Whether all that it adds beside its terms is a header's own bytes, or what a pseudo-header has.
  bool has_sound_constant() const;

  // One buffer of a given length must be summed from end to end, but for its own checksum.
  bool leaves_nothing_out() const;
  bool takes_the_largest_words();

  // A second carry comes only where the sum is near zero, so one word is chosen to put it there.
  std::optional<NearMiss> lost_carry();
  Verdict verdict();

 private:
  struct Term {
    size_t position = 0;  // Of the argument.
    size_t offset = 0;
    int64_t slope = 0;  // How far the result moved.

    int64_t weight() const { return residue(slope); }
  };

  // Some bytes of an argument, or of what is returned.
  struct Result {
    std::optional<size_t> position;
    size_t offset = 0;
    size_t size = 0;
  };

  const Step& step() const { return protocol_.main_step(); }
  bool is_pointer(size_t position) const;
  bool is_header(size_t position, size_t offset) const;
  bool has_addresses() const;
  int64_t header_sum(size_t position, size_t from) const;
  static bool is_word(const Term& low, const Term& high);
  Bytes* bytes_of(Inputs& inputs, size_t position) const;
  uint8_t& byte(Inputs& inputs, const Term& term) const;
  Inputs random_inputs(uint64_t salt) const;
  std::vector<Result> results(const Outcome& outcome) const;
  std::optional<uint64_t> answer(const Inputs& inputs, const Protocol& protocol) const;
  std::optional<uint64_t> answer(const Inputs& inputs) const { return answer(inputs, protocol_); }
  bool weigh_terms();

  // Within an argument, even bytes are all the high halves of words, or all the low ones.
  bool adds_words() const;

  // Holding a summand at 0 would hide a carry that it loses.
  bool holds_no_summand() const;
  int64_t expected(Inputs& inputs) const;
  bool agrees(Inputs& inputs);
  bool holds_on_random_inputs();

  Runner& runner_;
  Protocol protocol_;
  Header header_;
  std::set<std::pair<size_t, size_t>> header_read_;  // Arguments and offsets.
  Inputs base_;
  Result result_;
  std::vector<Term> terms_;
  uint64_t origin_ = 0;  // The result for `base_`.
  uint64_t constant_ = 0;
  bool carries_ = false;  // Some carry has come around to the low end.
  size_t count_ = 0;
};

}  // namespace offramp::proof
