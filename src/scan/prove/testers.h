// One tester for each family of algorithms. Each gives none if the function is not of its family.

#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "scan/prove/partners.h"
#include "scan/prove/sum.h"
#include "scan/prove/verdict.h"

namespace offramp::proof {

// `guess` is the class that detection gave, or empty. It settles cases that running leaves open.
std::optional<Verdict> test_crc(const Sum& sum, std::string_view guess);
std::optional<Verdict> test_checksum(const Sum& sum, std::string_view guess);
std::optional<Verdict> test_hash(const Sum& sum, std::string_view guess);

// The verdict on a scene as a sum of data of any length, which has all parameters; or else `piece`.
Verdict whole_or(Verdict piece, const Scene& scene,
                 std::optional<Verdict> (*test)(const Sum&, std::string_view));

// Whether a sum's answers rule out that it is a CRC, or the Internet checksum.
bool is_surely_no_crc(const Sum& sum);
bool is_surely_no_checksum(const Sum& sum);

// A function that the usual ways to call it leave open may be worth more.
enum class Effort { kUsual, kMore };

struct Subject {
  Runner& runner;
  const Function& function;
  std::string_view guess;
  bool is_likely = false;  // The guess would be shown even without a test.
  Effort effort = Effort::kUsual;
  std::span<const Symbol> initialisers;  // What fills its tables, in any file.

  // The fuel for one probe. Some functions compute each entry of their tables as they need it, and
  // one that takes no number cannot have been sent far by a wrong one.
  uint64_t fuel(uint64_t usual) const {
    const bool takes_a_number = std::ranges::any_of(function.parameters, &Type::is_integer);
    return is_likely && !takes_a_number ? kSlowestRun : usual;
  }
};

std::optional<Verdict> test_sum(const Subject& subject);
std::optional<Verdict> test_inner_sum(const Subject& subject);
std::optional<Verdict> test_checksum_parts(const Subject& subject);
std::optional<Verdict> test_verifier(const Subject& subject);
std::optional<Verdict> test_siphash(const Subject& subject);
std::optional<Verdict> test_compression_function(const Subject& subject);
std::optional<Verdict> test_digest(const Subject& subject, Partners& partners);
std::optional<Verdict> test_cipher(const Subject& subject);  // It takes its key in the call.
std::optional<Verdict> test_keyed_cipher(const Subject& subject, Partners& partners);
std::optional<Verdict> test_chacha_block(const Subject& subject);
std::optional<Verdict> test_sealing(const Subject& subject, Partners& partners);
std::optional<Verdict> test_des_on_bits(const Subject& subject, const Partners& partners);
std::optional<Verdict> test_unix_crypt(const Subject& subject);
std::optional<Verdict> test_modular_power(const Subject& subject);
std::optional<Verdict> test_power_on_structs(const Subject& subject);
std::optional<Verdict> test_deflate(const Subject& subject);
std::optional<Verdict> test_wildcards(const Subject& subject);

// Each of these tests one piece of an algorithm by itself.
std::optional<Verdict> test_first_state(const Subject& subject, Partners& partners);
std::optional<Verdict> test_scattered_state(const Subject& subject);
std::optional<Verdict> test_aes_schedule(const Subject& subject);
std::optional<Verdict> test_aes_rounds(const Subject& subject);
std::optional<Verdict> test_aes_step(const Subject& subject);
std::optional<Verdict> test_des_schedule(const Subject& subject);
std::optional<Verdict> test_des_step(const Subject& subject);
std::optional<Verdict> test_des_table(const Subject& subject);
std::optional<Verdict> test_crc_table(const Subject& subject);
std::optional<Verdict> test_crc_parts(const Subject& subject);

}  // namespace offramp::proof
