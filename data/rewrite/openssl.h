/* Digests and ciphers from OpenSSL 3. Link with -lcrypto.
 *
 * OpenSSL's headers would clash with programs that have an SHA256_CTX of their own, so its
 * functions are declared here, under names that cannot. Whatever fails returns 0, and the original
 * code runs instead. */

#ifndef OFFRAMP_OPENSSL_H
#define OFFRAMP_OPENSSL_H

#include "cipher.h"

#define OFFRAMP_IMPORT(type, name, parameters) extern type offramp_##name parameters __asm__(#name);

OFFRAMP_IMPORT(void*, EVP_MD_fetch, (void*, const char*, const char*))
OFFRAMP_IMPORT(int, EVP_Digest, (const void*, offramp_size, void*, unsigned*, void*, void*))
OFFRAMP_IMPORT(void*, EVP_Q_mac,
               (void*, const char*, const char*, const char*, void*, const void*, offramp_size,
                const void*, offramp_size, void*, offramp_size, offramp_size*))
OFFRAMP_IMPORT(void*, EVP_CIPHER_fetch, (void*, const char*, const char*))
OFFRAMP_IMPORT(void*, EVP_CIPHER_CTX_new, (void))
OFFRAMP_IMPORT(void, EVP_CIPHER_CTX_free, (void*))
OFFRAMP_IMPORT(int, EVP_CipherInit_ex, (void*, void*, void*, const void*, const void*, int))
OFFRAMP_IMPORT(int, EVP_Cipher, (void*, void*, const void*, unsigned))
OFFRAMP_IMPORT(void, MD5_Transform, (void*, const void*))
OFFRAMP_IMPORT(void, SHA1_Transform, (void*, const void*))
OFFRAMP_IMPORT(void, SHA256_Transform, (void*, const void*))
OFFRAMP_IMPORT(void, SHA512_Transform, (void*, const void*))

/* Finding an algorithm by name takes longer than using it, so each thread remembers a few. */
OFFRAMP_INLINE void* offramp_fetch(void* (*fetch)(void*, const char*, const char*),
                                   const char* name) {
  static __thread const char* names[16];
  static __thread void* algorithms[16];
  int i = 0;
  while (i < 15 && names[i] != 0 && names[i] != name) i++;
  if (names[i] != name) algorithms[i] = fetch(0, name, 0);
  names[i] = name;
  return algorithms[i];
}

OFFRAMP_INLINE int offramp_digest(const char* name, const void* data, offramp_size size,
                                  void* digest, offramp_size digest_size) {
  void* algorithm = offramp_fetch(offramp_EVP_MD_fetch, name);
  (void)digest_size;
  return algorithm != 0 && offramp_EVP_Digest(data, size, digest, 0, algorithm, 0);
}

OFFRAMP_INLINE int offramp_hmac(const char* name, const void* key, offramp_size key_size,
                                const void* data, offramp_size size, void* tag,
                                offramp_size tag_size) {
  return offramp_EVP_Q_mac(0, "HMAC", 0, name, 0, key, key_size, data, size, tag, tag_size, 0) != 0;
}

/* Mixes blocks into a digest's state, with which each of OpenSSL's contexts begins. */
OFFRAMP_INLINE int offramp_compress(void (*transform)(void*, const void*), void* state,
                                    offramp_size state_size, const void* data, offramp_size size,
                                    offramp_size word) {
  const offramp_size block_size = state_size == 64 ? 128 : 64;
  offramp_u64 context[32];
  offramp_u8 block[128];
  offramp_size at;
  __builtin_memcpy(context, state, state_size);
  for (at = 0; at < size; at += block_size) {
    if (word > 1) offramp_copy_words(block, OFFRAMP_AT(data, at), block_size, word);
    transform(context, word > 1 ? block : OFFRAMP_AT(data, at));
  }
  __builtin_memcpy(state, context, state_size);
  offramp_wipe(context, state_size);
  if (word > 1) offramp_wipe(block, block_size);
  return 1;
}

OFFRAMP_INLINE int offramp_run_cipher(const struct offramp_cipher* cipher, const offramp_u8* key,
                                      const offramp_u8* iv, const void* in, void* out,
                                      offramp_size size) {
  void* algorithm = offramp_fetch(offramp_EVP_CIPHER_fetch, cipher->name);
  void* context = offramp_EVP_CIPHER_CTX_new();
  const int done = algorithm != 0 && context != 0 &&
                   offramp_EVP_CipherInit_ex(context, algorithm, 0, key, iv, cipher->encrypts) &&
                   offramp_EVP_Cipher(context, out, in, (unsigned)size) > 0;
  offramp_EVP_CIPHER_CTX_free(context);
  return done;
}

#endif
