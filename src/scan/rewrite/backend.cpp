#include "scan/rewrite/backend.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "scan/rewrite/definition.h"

namespace offramp::rewriting {
namespace {

using proof::CipherFunction;
using proof::CrcFunction;
using proof::DigestFunction;
using proof::Use;

// Some of the libraries count bytes in an int.
constexpr uint64_t kLongest = 0x7fffffff;

struct CrcEngine {
  std::string_view function;
  unsigned width = 0;
  uint64_t poly = 0;
  bool reflected = false;
};

constexpr CrcEngine kIsalCrcs[] = {
    {"crc16_t10dif", 16, 0x8bb7, false},
    {"crc32_ieee", 32, 0x04c11db7, false},
    {"crc32_gzip_refl", 32, 0x04c11db7, true},
    {"crc32_iscsi", 32, 0x1edc6f41, true},
    {"crc64_ecma_norm", 64, 0x42f0e1eba9ea3693, false},
    {"crc64_ecma_refl", 64, 0x42f0e1eba9ea3693, true},
    {"crc64_iso_norm", 64, 0x1b, false},
    {"crc64_iso_refl", 64, 0x1b, true},
    {"crc64_jones_norm", 64, 0xad93d23594c935a9, false},
    {"crc64_jones_refl", 64, 0xad93d23594c935a9, true},
};

std::string reversed_if(bool wanted, const std::string& value, unsigned width, unsigned group) {
  return wanted ? fmt::format("offramp_reverse({}, {}, {})", value, width, group) : value;
}

std::string xor_with(const std::string& value, uint64_t number) {
  return number == 0 ? value : fmt::format("{} ^ {:#x}u", value, number);
}

// An engine for a polynomial serves every `init`, `xorout` and order of the result's bits.
Replacement replace_crc(const Operands& operands, const CrcFunction& function) {
  const proof::Crc& crc = function.crc;
  const auto* engine = std::ranges::find_if(kIsalCrcs, [&](const CrcEngine& one) {
    return one.width == crc.width && one.poly == crc.poly && one.reflected == crc.refin;
  });
  if (engine == std::end(kIsalCrcs)) {
    throw Left{fmt::format("ISA-L has no {}{}-bit CRC of polynomial {:#x}",
                           crc.refin ? "reflected " : "", crc.width, crc.poly)};
  }
  Replacement replacement = {.conditions = operands.conditions(kLongest),
                             .symbol = std::string(engine->function)};
  const uint64_t init = crc.refin ? proof::reversed(crc.init, crc.width) : crc.init;
  std::string start = fmt::format("{:#x}u", init);
  if (function.seeded) {
    if (!operands.seed().starts_with(fmt::format("(offramp_u{})", crc.width)) && crc.width < 64) {
      replacement.conditions.push_back(fmt::format("{} <= {:#x}u", operands.seed(), crc.mask()));
    }
    const std::string seed = reversed_if(function.swapped, operands.seed(), crc.width, 8);
    start = xor_with(reversed_if(function.seed_reflected != crc.refin, seed, crc.width, 1), init);
  }
  const std::string end = fmt::format("offramp_{}({}, {}, {})", engine->function, start,
                                      operands.address(Use::kData), operands.size());
  const std::string result =
      xor_with(reversed_if(crc.refin != crc.refout, end, crc.width, 1), crc.xorout);
  replacement.statements = operands.give(reversed_if(function.swapped, result, crc.width, 8));
  return replacement;
}

Replacement replace_adler(const Operands& operands) {
  Replacement replacement = {.conditions = operands.conditions(kLongest), .symbol = "isal_adler32"};
  const std::string seed = operands.has(Use::kSeed) ? operands.seed() : "1";
  if (operands.has(Use::kSeed)) {
    replacement.conditions.push_back(
        fmt::format("{0} >> 16 < 65521 && ({0} & 0xffff) < 65521", seed));
  }
  replacement.statements = operands.give(fmt::format(
      "offramp_isal_adler32({}, {}, {})", seed, operands.address(Use::kData), operands.size()));
  return replacement;
}

// The accelerator's call is the last condition, so that the original runs where it fails.
Replacement attempt(const Operands& operands, std::vector<std::string> conditions) {
  Replacement replacement = {.conditions = operands.conditions(kLongest),
                             .statements = {operands.leave()}};
  std::ranges::move(conditions, std::back_inserter(replacement.conditions));
  return replacement;
}

Replacement replace_digest(const Operands& operands, DigestFunction function,
                           const std::string& name) {
  const std::string rest =
      fmt::format("{}, {}, {}, {}", operands.address(Use::kData), operands.size(),
                  operands.result_address(), function.digest->size);
  if (function.form == DigestFunction::kWhole)
    return attempt(operands, {fmt::format("offramp_digest({}, {})", name, rest)});
  const std::string key = fmt::format("{}, {}", operands.address(Use::kKey), operands.key_size());
  return attempt(operands, {fmt::format("offramp_takes({}, 1, {})", key, function.digest->block),
                            fmt::format("offramp_hmac({}, {}, {})", name, key, rest)});
}

// "SHA256"
std::string short_name(const proof::Digest& digest) {
  std::string name(digest.name);
  if (name.find('/') != name.npos) throw Left{"no back end offers " + name};
  std::erase(name, '-');
  return name;
}

Replacement replace_compression(const Operands& operands, const proof::Digest& digest) {
  const std::string symbol = short_name(digest) + "_Transform";
  Replacement replacement = attempt(
      operands, {fmt::format("offramp_compress(offramp_{}, {}, {}, {}, {}, {})", symbol,
                             operands.result_address(), digest.size, operands.address(Use::kData),
                             operands.size(), operands.word(Use::kData))});
  replacement.symbol = symbol;
  return replacement;
}

Replacement replace_cipher(const Operands& operands, const CipherFunction& function) {
  const proof::Cipher& cipher = function.cipher;
  const char* chaining = "OFFRAMP_IV_STAYS";
  if (function.chains) {
    if (cipher.mode != "CBC" && cipher.mode != "CTR")
      throw Left{"it carries its IV from call to call"};
    chaining = cipher.mode == "CBC" ? "OFFRAMP_IV_IS_LAST_BLOCK" : "OFFRAMP_IV_COUNTS";
  }
  // A standard key schedule begins with the key.
  const Use key = operands.has(Use::kKey) ? Use::kKey : Use::kSchedule;
  const std::string iv =
      operands.has(Use::kIv) ? fmt::format("OFFRAMP_AT({}, 0)", operands.address(Use::kIv)) : "0";
  Replacement replacement = attempt(
      operands,
      {fmt::format("offramp_crypt(&offramp_kind, {}, {}, {}, {}, {})", operands.address(key), iv,
                   operands.address(Use::kData), operands.result_address(), operands.size())});
  replacement.declaration = fmt::format(
      "static const struct offramp_cipher offramp_kind = {{\"{}\", {}, {}, {}, {}, {}, {}}};",
      cipher.library_name(), cipher.decrypts ? 0 : 1, cipher.key_size, operands.word(key),
      cipher.iv_size, chaining, cipher.counter);
  return replacement;
}

bool is_adler(const proof::Computation& computation) {
  const auto* hash = std::get_if<const proof::Hash*>(&computation);
  return hash != nullptr && (*hash)->name == "Adler-32";
}

Replacement to_isal(const Operands& operands) {
  const proof::Computation& computation = operands.recipe().computation;
  if (const auto* crc = std::get_if<CrcFunction>(&computation)) return replace_crc(operands, *crc);
  if (is_adler(computation)) return replace_adler(operands);
  throw Left{"ISA-L does not offer it"};
}

Replacement to_openssl(const Operands& operands) {
  const proof::Computation& computation = operands.recipe().computation;
  if (const auto* cipher = std::get_if<CipherFunction>(&computation))
    return replace_cipher(operands, *cipher);
  const auto* function = std::get_if<DigestFunction>(&computation);
  if (function == nullptr) throw Left{"OpenSSL does not offer it"};
  if (function->form == DigestFunction::kCompression)
    return replace_compression(operands, *function->digest);
  return replace_digest(operands, *function, fmt::format("\"{}\"", short_name(*function->digest)));
}

Replacement to_dpdk(const Operands& operands) {
  const proof::Computation& computation = operands.recipe().computation;
  const auto* cipher = std::get_if<CipherFunction>(&computation);
  constexpr std::array<std::string_view, 3> kModes = {"ECB", "CBC", "CTR"};
  if (cipher != nullptr && std::ranges::count(kModes, cipher->cipher.mode) > 0)
    return replace_cipher(operands, *cipher);
  const auto* function = std::get_if<DigestFunction>(&computation);
  if (function == nullptr || function->form == DigestFunction::kCompression)
    throw Left{"cryptodev does not offer it"};
  const char* suffix = function->form == DigestFunction::kHmac ? "_HMAC" : "";
  return replace_digest(operands, *function,
                        fmt::format("RTE_CRYPTO_AUTH_{}{}", short_name(*function->digest), suffix));
}

}  // namespace

std::span<const Backend> backends() {
  static const std::array<Backend, 3> kBackends = {{
      {"isal", "ISA-L", {"isal.h", "offramp.h"}, "", "-lisal", to_isal},
      {"openssl", "OpenSSL", {"openssl.h", "cipher.h", "offramp.h"}, "", "-lcrypto", to_openssl},
      {"dpdk",
       "DPDK",
       {"dpdk.h", "cipher.h", "offramp.h"},
       "$(pkg-config --cflags libdpdk)",
       "$(pkg-config --libs libdpdk)",
       to_dpdk},
  }};
  return kBackends;
}

Replacement replace(const Backend& backend, const Operands& operands) {
  const auto would_do = [&](const Backend& other) {
    try {
      other.replace(operands);
      return true;
    } catch (const Left&) {
      return false;
    }
  };
  try {
    return backend.replace(operands);
  } catch (Left& left) {
    const auto other = std::ranges::find_if(backends(), would_do);
    if (other != backends().end()) left.reason += fmt::format("; try --to {}", other->name);
    throw;
  }
}

}  // namespace offramp::rewriting
