// AES, DES, 3DES and ChaCha20 from OpenSSL, and the variants with other numbers of rounds that no
// library offers.

#pragma once

#include <span>
#include <string_view>

#include "scan/prove/machine/code.h"

namespace offramp::proof {

struct Cipher {
  std::string_view name;
  std::string_view algorithm;  // Its class.
  size_t key_size = 0;
  size_t block = 0;
  std::string_view mode;  // Empty for a stream cipher.
  size_t iv_size = 0;
  bool decrypts = false;
  uint32_t counter = 0;  // The first block's number, where the IV does not hold it.

  // Whether decrypting is the same as encrypting.
  bool is_symmetric() const { return mode.empty() || mode == "CTR" || mode == "OFB"; }
  std::string library_name() const;  // As "AES-128-CBC".
  Bytes operator()(const Bytes& key, const Bytes& iv, const Bytes& data) const;
};

// Each cipher in each of its key sizes, modes and directions.
std::span<const Cipher> known_ciphers();

// The round keys of FIPS 197. The standard takes `6 + key.size() / 4` rounds.
Bytes aes_schedule(const Bytes& key, unsigned rounds);
// Each encrypts one block.
Bytes aes_with_rounds(const Bytes& key, const Bytes& block, unsigned rounds);
Bytes des_with_rounds(const Bytes& key, const Bytes& block, unsigned rounds);

// ChaCha's block function on a state of sixteen words.
Bytes chacha_block(const Bytes& state, unsigned rounds);
// The first block of key stream, for a key of 32 bytes and an IV of 16.
Bytes chacha_with_rounds(const Bytes& key, const Bytes& iv, unsigned rounds);
// The counter and the nonce, as the last four words of ChaCha's state.
Bytes chacha_iv(const Cipher& cipher, const Bytes& iv);

}  // namespace offramp::proof
