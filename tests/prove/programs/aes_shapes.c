// Ways to offer the AES of crypto.c, which comes before this.

#include <stdlib.h>

void mix_columns(uint8_t state[4][4]) {
  for (int c = 0; c < 4; c++) {
    const uint8_t t[] = {state[0][c], state[1][c], state[2][c], state[3][c]};
    for (int r = 0; r < 4; r++)
      state[r][c] ^= t[0] ^ t[1] ^ t[2] ^ t[3] ^ twice(t[r] ^ t[(r + 1) % 4]);
  }
}

struct engine {
  int busy;
  uint8_t state[16];
};

void sub_bytes(struct engine* engine) {
  for (int i = 0; i < 16; i++) engine->state[i] = sbox[engine->state[i]];
}

uint32_t sub_word(uint32_t word) {
  for (int i = 0; i < 4; i++) word = word << 8 | sbox[word >> 24];
  return word;
}

// An object that is reached through its last member, and is of no use until it has been made.
struct kind {
  const struct kind** (*make)(const struct kind*);
  void (*set_key)(const struct kind**, const uint8_t*);
  void (*set_iv)(const struct kind**, const uint8_t*);
  void (*encrypt)(const struct kind**, uint8_t*, size_t);
};

struct object {
  struct aes aes;
  const struct kind* kind;
};

static struct aes* aes_of(const struct kind** member) { return (struct aes*)member - 1; }

const struct kind** object_make(const struct kind* kind) {
  struct object* object = calloc(1, sizeof *object);
  object->kind = kind;
  return &object->kind;
}

void object_set_key(const struct kind** object, const uint8_t* key) {
  aes_start(aes_of(object), key, (uint8_t[16]){0});
}

void object_set_iv(const struct kind** object, const uint8_t* iv) {
  memcpy(aes_of(object)->iv, iv, 16);
}

void object_encrypt(const struct kind** object, uint8_t* data, size_t length) {
  aes_cbc(aes_of(object), data, length);
}

const struct kind cbc_kind = {object_make, object_set_key, object_set_iv, object_encrypt};

static void add(uint8_t* to, const uint8_t* from, size_t size) {
  while (size--) to[size] ^= from[size];
}

void xts(const struct aes* keys, const struct aes* tweak_keys, const uint8_t* sector, uint8_t* data,
         size_t length) {
  unsigned __int128 tweak;
  aes_block(tweak_keys, memcpy(&tweak, sector, 16));
  for (; length >= 16; length -= 16, data += 16, tweak = tweak << 1 ^ (tweak >> 127) * 0x87) {
    add(data, (uint8_t*)&tweak, 16);
    aes_block(keys, data);
    add(data, (uint8_t*)&tweak, 16);
  }
}

static void authenticate(const struct aes* aes, uint8_t* tag, const uint8_t* data, size_t size) {
  for (size_t at = 0; at < size; at += 16) {
    add(tag, data + at, size - at < 16 ? size - at : 16);
    aes_block(aes, tag);
  }
}

void ccm(const uint8_t* key, const uint8_t* nonce, const uint8_t* data, size_t length, uint8_t* out,
         uint8_t* tag) {
  uint8_t counter[16] = {1}, first[16] = {0x39, [14] = length >> 8, length};
  struct aes aes;
  memcpy(counter + 1, nonce, 13);
  memcpy(first + 1, nonce, 13);
  aes_start(&aes, key, counter);
  authenticate(&aes, memset(tag, 0, 16), first, 16);
  authenticate(&aes, tag, data, length);
  aes_ctr(tag, tag, 16, counter, key);
  counter[15] = 1;
  aes_ctr(out, data, length, counter, key);
}

static void ghash(unsigned __int128 h, uint8_t* tag, const uint8_t* data, size_t size) {
  for (size_t at = 0; at < size; at += 16) {
    unsigned __int128 product = 0, power = h;
    add(tag, data + at, size - at < 16 ? size - at : 16);
    for (int i = 0; i < 128; i++) {
      if (tag[i / 8] << i % 8 & 0x80) product ^= power;
      power = power >> 1 ^ (power & 1) * 0xe1 << 120;
    }
    for (int i = 0; i < 16; i++) tag[i] = product >> (120 - 8 * i);
  }
}

void gcm(const uint8_t* key, const uint8_t* iv, const uint8_t* header, size_t header_size,
         const uint8_t* data, size_t length, uint8_t* out, uint8_t* tag) {
  const uint64_t sizes[] = {__builtin_bswap64(8 * header_size), __builtin_bswap64(8 * length)};
  uint8_t counter[16] = {0}, zeros[16] = {0};
  unsigned __int128 h = 0;
  aes_ctr(zeros, zeros, 16, counter, key);
  for (int i = 0; i < 16; i++) h = h << 8 | zeros[i];
  memcpy(counter, iv, 12);
  counter[15] = 2;
  aes_ctr(out, data, length, counter, key);
  ghash(h, memset(tag, 0, 16), header, header_size);
  ghash(h, tag, out, length);
  ghash(h, tag, (const uint8_t*)sizes, 16);
  counter[15] = 1;
  aes_ctr(tag, tag, 16, counter, key);
}
