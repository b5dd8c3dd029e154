/* Brings a function's key and IV to the form that a back end takes, and its IV back. */

#ifndef OFFRAMP_CIPHER_H
#define OFFRAMP_CIPHER_H

#include "offramp.h"

enum offramp_chaining { OFFRAMP_IV_STAYS, OFFRAMP_IV_IS_LAST_BLOCK, OFFRAMP_IV_COUNTS };

struct offramp_cipher {
  const char* name;
  int encrypts;
  offramp_size key_size, key_word, iv_size;
  enum offramp_chaining chaining;
  offramp_u32 counter; /* ChaCha20's first block, where the IV does not hold it. */
};

/* The back end defines this. Like the next, it returns 0 if it could not do the work. */
OFFRAMP_INLINE int offramp_run_cipher(const struct offramp_cipher* cipher, const offramp_u8* key,
                                      const offramp_u8* iv, const void* in, void* out,
                                      offramp_size size);

OFFRAMP_INLINE int offramp_crypt(const struct offramp_cipher* cipher, const void* key,
                                 offramp_u8* iv, const void* in, void* out, offramp_size size) {
  const offramp_size iv_size = cipher->iv_size;
  const offramp_size iv_start = cipher->name[0] == 'C' ? 16 - iv_size : 0;
  offramp_u8 whole_key[32], whole_iv[16] = {0}, last_in[16];
  offramp_size i;
  int done;

  /* Repeating its key makes DES, or two-key 3DES, into 3DES with three. */
  offramp_copy_words(whole_key, key, cipher->key_size, cipher->key_word);
  for (i = cipher->key_size; i < 24; i++) whole_key[i] = whole_key[i - cipher->key_size];
  offramp_store(whole_iv, 4, cipher->counter);
  offramp_copy_words(whole_iv + iv_start, iv, iv_size, 1);
  if (cipher->chaining == OFFRAMP_IV_IS_LAST_BLOCK) {
    offramp_copy_words(last_in, OFFRAMP_AT(in, size - iv_size), iv_size, 1);
  }

  done = offramp_run_cipher(cipher, whole_key, whole_iv, in, out, size);
  offramp_wipe(whole_key, sizeof whole_key);

  if (done && cipher->chaining == OFFRAMP_IV_IS_LAST_BLOCK) {
    offramp_copy_words(iv, cipher->encrypts ? OFFRAMP_AT(out, size - iv_size) : last_in, iv_size,
                       1);
  }
  if (done && cipher->chaining == OFFRAMP_IV_COUNTS) {
    offramp_size carry = size / iv_size;
    for (i = iv_size; i-- > 0; carry >>= 8) iv[i] = (offramp_u8)(carry += iv[i]);
  }
  return done;
}

#endif
