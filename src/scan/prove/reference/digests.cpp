#include "scan/prove/reference/digests.h"

#include <openssl/evp.h>
#include <openssl/md5.h>
#include <openssl/sha.h>

#include <array>
#include <cstring>
#include <stdexcept>

namespace offramp::proof {
namespace {

// Each of OpenSSL's contexts begins with its state.
template <typename Context, void (*kTransform)(Context*, const unsigned char*)>
Bytes compress(const Bytes& state, const Bytes& block) {
  Context context{};
  std::memcpy(&context, state.data(), state.size());
  kTransform(&context, block.data());
  Bytes next(state.size());
  std::memcpy(next.data(), &context, next.size());
  return next;
}

template <typename Context>
Bytes first_state(int (*init)(Context*), size_t size) {
  Context context{};
  init(&context);
  Bytes state(size);
  std::memcpy(state.data(), &context, size);
  return state;
}

// FIPS 180-4, 5.3.6: the digest of its own name, from an altered first state.
Bytes first_state_of_truncated(std::string_view name) {
  Bytes state = first_state(SHA512_Init, 64);
  for (uint8_t& byte : state) byte ^= 0xa5;
  Bytes block(name.begin(), name.end());
  block.push_back(0x80);
  block.resize(128);
  block.back() = 8 * name.size();
  return compress<SHA512_CTX, SHA512_Transform>(state, block);
}

Bytes mac(const char* name, const char* digest, const OSSL_PARAM* parameters, const Bytes& key,
          const Bytes& data) {
  Bytes tag(EVP_MAX_MD_SIZE);
  size_t size = 0;
  if (EVP_Q_mac(nullptr, name, nullptr, digest, parameters, key.data(), key.size(), data.data(),
                data.size(), tag.data(), tag.size(), &size) == nullptr) {
    throw std::runtime_error(std::string("OpenSSL cannot compute ") + name);
  }
  tag.resize(size);
  return tag;
}

}  // namespace

Bytes Digest::operator()(const Bytes& data) const {
  Bytes digest(size);
  if (!EVP_Q_digest(nullptr, std::string(name).c_str(), nullptr, data.data(), data.size(),
                    digest.data(), nullptr)) {
    throw std::runtime_error("OpenSSL cannot compute " + std::string(name));
  }
  return digest;
}

Bytes Digest::hmac(const Bytes& key, const Bytes& data) const {
  return mac("HMAC", std::string(name).c_str(), nullptr, key, data);
}

std::span<const Digest> known_digests() {
  constexpr auto kMd5 = compress<MD5_CTX, MD5_Transform>;
  constexpr auto kSha1 = compress<SHA_CTX, SHA1_Transform>;
  constexpr auto kSha256 = compress<SHA256_CTX, SHA256_Transform>;
  constexpr auto kSha512 = compress<SHA512_CTX, SHA512_Transform>;
  static const std::array<Digest, 8> kDigests = {{
      {"MD5", "md5", 16, 64, 4, first_state(MD5_Init, 16), kMd5},
      {"SHA-1", "sha1", 20, 64, 4, first_state(SHA1_Init, 20), kSha1},
      {"SHA-256", "sha2", 32, 64, 4, first_state(SHA256_Init, 32), kSha256},
      {"SHA-224", "sha2", 28, 64, 4, first_state(SHA224_Init, 32), kSha256},
      {"SHA-512", "sha2", 64, 128, 8, first_state(SHA512_Init, 64), kSha512},
      {"SHA-384", "sha2", 48, 128, 8, first_state(SHA384_Init, 64), kSha512},
      {"SHA-512/256", "sha2", 32, 128, 8, first_state_of_truncated("SHA-512/256"), kSha512},
      {"SHA-512/224", "sha2", 28, 128, 8, first_state_of_truncated("SHA-512/224"), kSha512},
  }};
  return kDigests;
}

Bytes siphash(const Bytes& key, const Bytes& data) {
  size_t size = 8;
  const std::array parameters = {OSSL_PARAM_construct_size_t("size", &size),
                                 OSSL_PARAM_construct_end()};
  return mac("SIPHASH", nullptr, parameters.data(), key, data);
}

}  // namespace offramp::proof
