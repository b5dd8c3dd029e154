// Small ciphers and digests, as embedded code has them.

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static uint8_t sbox[256];

static uint8_t twice(uint8_t x) { return x << 1 ^ (x >> 7) * 0x1b; }

void make_sbox(void) {
  uint8_t powers[256] = {1};
  for (int i = 1; i < 256; i++) powers[i] = powers[i - 1] ^ twice(powers[i - 1]);
  sbox[0] = 0x63;
  for (int i = 0; i < 255; i++) {
    unsigned spread = powers[255 - i];
    spread ^= spread << 1 ^ spread << 2 ^ spread << 3 ^ spread << 4;
    sbox[powers[i]] = spread ^ spread >> 8 ^ 0x63;
  }
}

#define AES_ROUNDS 10

struct aes {
  uint8_t keys[16 * (AES_ROUNDS + 1)];
  uint8_t iv[16];
};

void aes_start(struct aes* aes, const uint8_t* key, const uint8_t* iv) {
  uint8_t *k = memcpy(aes->keys, key, 16), constant = 1;
  for (size_t i = 16; i < sizeof aes->keys; i++) {
    k[i] = k[i - 16] ^ (i % 16 < 4 ? sbox[k[i - i % 4 - 4 + (i + 1) % 4]] : k[i - 4]);
    if (i % 16 == 0) k[i] ^= constant, constant = twice(constant);
  }
  memcpy(aes->iv, iv, 16);
}

void aes_block(const struct aes* aes, uint8_t* block) {
  for (int round = 0; round < AES_ROUNDS; round++) {
    uint8_t t[16];
    for (int i = 0; i < 16; i++)
      t[i] = sbox[block[5 * i % 16] ^ aes->keys[16 * round + 5 * i % 16]];
    for (int i = 0; i < 16; i++) {
      const uint8_t *column = t + i / 4 * 4, all = column[0] ^ column[1] ^ column[2] ^ column[3];
      block[i] = round == AES_ROUNDS - 1 ? t[i] : t[i] ^ all ^ twice(t[i] ^ column[(i + 1) % 4]);
    }
  }
  for (int i = 0; i < 16; i++) block[i] ^= aes->keys[16 * AES_ROUNDS + i];
}

void aes_cbc(struct aes* aes, uint8_t* data, size_t length) {
  for (; length >= 16; length -= 16, data += 16) {
    for (int i = 0; i < 16; i++) aes->iv[i] ^= data[i];
    aes_block(aes, aes->iv);
    memcpy(data, aes->iv, 16);
  }
}

void aes_ctr(uint8_t* out, const uint8_t* in, int length, const uint8_t* iv, const uint8_t* key) {
  struct aes aes;
  uint8_t stream[16];
  aes_start(&aes, key, iv);
  for (int i = 0; i < length; i++) {
    if (i % 16 == 0) {
      aes_block(&aes, memcpy(stream, aes.iv, 16));
      for (int k = 15; k >= 0 && ++aes.iv[k] == 0; k--) continue;
    }
    out[i] = in[i] ^ stream[i % 16];
  }
}

static uint32_t left(uint32_t x, int by) { return x << by | x >> (32 - by); }

#define CHACHA_ROUNDS 20

void chacha_core(uint32_t* out, const uint32_t* in) {
  uint32_t* x = memcpy(out, in, 64);
  for (int i = 0; i < 4 * CHACHA_ROUNDS; i++) {
    int a = i % 4, slant = i / 4 % 2;
    int b = 4 + (a + slant) % 4, c = 8 + (a + 2 * slant) % 4, d = 12 + (a + 3 * slant) % 4;
    x[d] = left(x[d] ^ (x[a] += x[b]), 16);
    x[b] = left(x[b] ^ (x[c] += x[d]), 12);
    x[d] = left(x[d] ^ (x[a] += x[b]), 8);
    x[b] = left(x[b] ^ (x[c] += x[d]), 7);
  }
  for (int i = 0; i < 16; i++) out[i] += in[i];
}

void chacha(const uint8_t* key, const uint8_t* nonce, uint32_t counter, uint8_t* data,
            size_t length) {
  uint32_t state[16], stream[16];
  memcpy(state, "expand 32-byte k", 16);
  memcpy(state + 4, key, 32);
  state[12] = counter;
  memcpy(state + 13, nonce, 12);
  for (size_t i = 0; i < length; i++) {
    if (i % 64 == 0) chacha_core(stream, state), state[12]++;
    data[i] ^= ((uint8_t*)stream)[i % 64];
  }
}

void sha1_block(uint32_t* state, const uint8_t* block) {
  uint32_t w[80], a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
  for (int i = 0; i < 80; i++) {
    if (i < 16) w[i] = __builtin_bswap32(*(const uint32_t*)memcpy(w + i, block + 4 * i, 4));
    if (i >= 16) w[i] = left(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1);
    uint32_t mixed = i < 20   ? (d ^ (b & (c ^ d))) + 0x5a827999
                     : i < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                     : i < 60 ? ((b & c) | (d & (b | c))) + 0x8f1bbcdc
                              : (b ^ c ^ d) + 0xca62c1d6;
    mixed += left(a, 5) + e + w[i];
    e = d, d = c, c = left(b, 30), b = a, a = mixed;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e;
}

struct sha1 {
  uint64_t length;
  uint32_t state[5];
  uint8_t block[64];
};

void sha1_start(struct sha1* sha) {
  *sha = (struct sha1){.state = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0}};
}

void sha1_add(struct sha1* sha, const void* data, size_t length) {
  for (size_t i = 0; i < length; i++) {
    sha->block[sha->length++ % 64] = ((const uint8_t*)data)[i];
    if (sha->length % 64 == 0) sha1_block(sha->state, sha->block);
  }
}

void sha1_finish(uint8_t* digest, struct sha1* sha) {
  uint64_t bits = __builtin_bswap64(8 * sha->length);
  sha1_add(sha, "\x80", 1);
  while (sha->length % 64 != 56) sha1_add(sha, "", 1);
  sha1_add(sha, &bits, 8);
  for (int i = 0; i < 20; i++) digest[i] = sha->state[i / 4] >> (24 - i % 4 * 8);
}

void sha1(const uint8_t* data, size_t length, uint8_t* digest) {
  struct sha1 sha;
  sha1_start(&sha);
  sha1_add(&sha, data, length);
  sha1_finish(digest, &sha);
}

int hmac(const uint8_t* data, int length, const uint8_t* key, int key_length, uint8_t* tag) {
  uint8_t pad[64] = {0};
  if (key_length > 64) sha1(key, key_length, pad);
  if (key_length <= 64) memcpy(pad, key, key_length);
  for (int pass = 0; pass < 2; pass++) {
    struct sha1 sha;
    for (int i = 0; i < 64; i++) pad[i] ^= pass ? 0x36 ^ 0x5c : 0x36;
    sha1_start(&sha);
    sha1_add(&sha, pad, 64);
    sha1_add(&sha, pass ? tag : data, pass ? 20 : length);
    sha1_finish(tag, &sha);
  }
  return 0;
}

// Deflate at its laziest: one stored block.
size_t store(uint8_t* out, size_t capacity, const uint8_t* data, size_t length) {
  if (length > 0xffff || capacity < length + 5) return 0;
  const uint8_t header[] = {1, length, length >> 8, ~length, ~length >> 8};
  memcpy(out, header, 5);
  memcpy(out + 5, data, length);
  return length + 5;
}
