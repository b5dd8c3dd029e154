// A radio link's security, with no constant table: AES, SHA-1, SHA-256 and HMAC, and their callers.

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint8_t field_times(uint8_t a, uint8_t b) {
  uint8_t sum = 0;
  for (; b; b >>= 1, a = a << 1 ^ (a & 0x80 ? 0x1b : 0)) sum ^= b & 1 ? a : 0;
  return sum;
}

static uint8_t aes_box(uint8_t x) {
  uint8_t y = x;
  for (int i = 0; i < 6; i++) y = field_times(field_times(y, y), x);
  y = field_times(y, y);
  unsigned spread = y ^ y << 1 ^ y << 2 ^ y << 3 ^ y << 4;
  return spread ^ spread >> 8 ^ 0x63;
}

static void aes_next_key(uint8_t* key, uint8_t step) {
  for (int i = 0; i < 4; i++) key[i] ^= aes_box(key[12 + (i + 1) % 4]);
  key[0] ^= step;
  for (int i = 4; i < 16; i++) key[i] ^= key[i - 4];
}

static void aes_rows(uint8_t* state) {
  uint8_t old[16];
  memcpy(old, state, 16);
  for (int i = 0; i < 16; i++) state[i] = aes_box(old[(i + 4 * (i % 4)) % 16]);
}

static void aes_columns(uint8_t* state) {
  for (int c = 0; c < 16; c += 4) {
    uint8_t old[4];
    memcpy(old, state + c, 4);
    for (int r = 0; r < 4; r++)
      state[c + r] = field_times(old[r], 2) ^ field_times(old[(r + 1) % 4], 3) ^ old[(r + 2) % 4] ^
                     old[(r + 3) % 4];
  }
}

static void aes_add_key(uint8_t* state, const uint8_t* key) {
  for (int i = 0; i < 16; i++) state[i] ^= key[i];
}

void aes_seal(uint8_t* state, const uint8_t* secret) {
  uint8_t key[16], step = 1;
  memcpy(key, secret, 16);
  for (int round = 0; round < 10; round++, step = field_times(step, 2)) {
    aes_add_key(state, key);
    aes_rows(state);
    if (round < 9) aes_columns(state);
    aes_next_key(key, step);
  }
  aes_add_key(state, key);
}

void aes_feedback(uint8_t* data, size_t size, uint8_t* vector, const uint8_t* secret) {
  for (size_t i = 0; i < size; i++) {
    if (i % 16 == 0) aes_seal(vector, secret);
    vector[i % 16] = data[i] ^= vector[i % 16];
  }
}

static uint32_t left(uint32_t x, int n) { return x << n | x >> (32 - n); }

struct digest {
  uint32_t state[8], words[16];
  uint64_t size;
};

static void sha1_rounds(struct digest* d) {
  static const int roots[] = {2, 3, 5, 10};
  uint32_t v[5], *w = d->words;
  memcpy(v, d->state, sizeof v);
  for (int i = 0; i < 80; i++) {
    if (i > 15)
      w[i & 15] = left(w[(i + 13) & 15] ^ w[(i + 8) & 15] ^ w[(i + 2) & 15] ^ w[i & 15], 1);
    uint32_t f = i < 20        ? v[3] ^ (v[1] & (v[2] ^ v[3]))
                 : i / 20 == 2 ? (v[1] & v[2]) | (v[3] & (v[1] | v[2]))
                               : v[1] ^ v[2] ^ v[3];
    f += left(v[0], 5) + v[4] + w[i & 15] + (uint32_t)(sqrt(roots[i / 20]) * (1 << 30));
    v[4] = v[3], v[3] = v[2], v[2] = left(v[1], 30), v[1] = v[0], v[0] = f;
  }
  for (int i = 0; i < 5; i++) d->state[i] += v[i];
}

void sha1_start(struct digest* d) {
  *d = (struct digest){{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0}};
}

static void sha1_byte(struct digest* d, uint8_t byte) {
  uint32_t* word = &d->words[d->size / 4 % 16];
  *word = *word << 8 | byte;
  if (++d->size % 64 == 0) sha1_rounds(d);
}

void sha1_bytes(struct digest* d, const uint8_t* data, size_t size) {
  while (size--) sha1_byte(d, *data++);
}

void sha1_finish(struct digest* d, uint8_t* out) {
  uint64_t bits = d->size * 8;
  sha1_byte(d, 0x80);
  while (d->size % 64 != 56) sha1_byte(d, 0);
  for (int i = 56; i >= 0; i -= 8) sha1_byte(d, bits >> i);
  for (int i = 0; i < 20; i++) out[i] = d->state[i / 4] >> (24 - i % 4 * 8);
}

struct keyed {
  struct digest inner, outer;
};

static void hmac_prime(struct digest* d, const uint8_t* key, size_t size, uint8_t pad) {
  sha1_start(d);
  for (size_t i = 0; i < 64; i++) sha1_byte(d, (i < size ? key[i] : 0) ^ pad);
}

void hmac_start(struct keyed* k, const uint8_t* key, size_t size) {
  hmac_prime(&k->inner, key, size, 0x36);
  hmac_prime(&k->outer, key, size, 0x5c);
}

void hmac_bytes(struct keyed* k, const uint8_t* data, size_t size) {
  sha1_bytes(&k->inner, data, size);
}

void hmac_finish(struct keyed* k, uint8_t* out) {
  sha1_finish(&k->inner, out);
  sha1_bytes(&k->outer, out, 20);
  sha1_finish(&k->outer, out);
}

void hmac_at_once(const uint8_t* key, size_t key_size, const uint8_t* data, size_t size,
                  uint8_t* out) {
  struct keyed k;
  hmac_start(&k, key, key_size);
  hmac_bytes(&k, data, size);
  hmac_finish(&k, out);
}

static uint32_t fraction_of_root(int nth) {
  int prime = 1;
  for (int d; nth >= 0; nth -= d == prime) {
    for (prime++, d = 2; prime % d; d++) {
    }
  }
  return fmodl(cbrtl(prime), 1) * 4294967296.0;
}

static uint32_t spread(uint32_t x, int a, int b, int c) {
  return left(x, 32 - a) ^ left(x, 32 - b) ^ left(x, 32 - c);
}

void sha2_rounds(uint32_t* state, uint32_t* w) {
  uint32_t v[8];
  memcpy(v, state, sizeof v);
  for (int i = 0; i < 64; i++) {
    if (i > 15)
      w[i] = w[i - 16] + w[i - 7] + (left(w[i - 15], 25) ^ left(w[i - 15], 14) ^ w[i - 15] >> 3) +
             (left(w[i - 2], 15) ^ left(w[i - 2], 13) ^ w[i - 2] >> 10);
    uint32_t t = v[7] + spread(v[4], 6, 11, 25) + ((v[4] & v[5]) ^ (~v[4] & v[6])) +
                 fraction_of_root(i) + w[i];
    memmove(v + 1, v, 28);
    v[4] += t;
    v[0] = t + spread(v[1], 2, 13, 22) + ((v[1] & v[2]) | (v[3] & (v[1] | v[2])));
  }
  for (int i = 0; i < 8; i++) state[i] += v[i];
}

struct radio {
  uint8_t key[16], vector[16], frame[128];
  uint16_t address, sent, refused;
};

void transmit(const uint8_t* frame, size_t size);

int send_reading(struct radio* r, int16_t reading) {
  uint8_t* f = r->frame;
  f[0] = r->address >> 8, f[1] = r->address, f[2] = r->sent++, f[3] = reading >> 8, f[4] = reading;
  aes_feedback(f + 3, 2, r->vector, r->key);
  hmac_at_once(r->key, 16, f, 5, f + 5);
  transmit(f, 25);
  return 25;
}

int accept_command(struct radio* r, const uint8_t* frame, size_t size) {
  uint8_t tag[20];
  if (size < 23 || (frame[0] << 8 | frame[1]) != r->address) return -1;
  hmac_at_once(r->key, 16, frame, size - 20, tag);
  if (memcmp(tag, frame + size - 20, 20) == 0) return frame[2];
  r->refused++;
  return -1;
}

void print_fingerprint(const char* label, const uint8_t* image, size_t size) {
  struct digest d;
  uint8_t sum[20];
  sha1_start(&d);
  sha1_bytes(&d, image, size);
  sha1_finish(&d, sum);
  printf("%s: %02x%02x\n", label, sum[0], sum[1]);
}

void stream_by_swaps(uint8_t* box, uint8_t* data, size_t size) {
  for (uint8_t i = 0, j = 0; size--;) {
    uint8_t held = box[++i];
    box[i] = box[j += held];
    box[j] = held;
    *data++ ^= box[(uint8_t)(box[i] + held)];
  }
}

void add_rotate_cipher(uint32_t* block, const uint32_t* keys) {
  for (int i = 0; i < 27; i++) {
    block[0] = (left(block[0], 24) + block[1]) ^ keys[i];
    block[1] = left(block[1], 3) ^ block[0];
  }
}

void mask_payload(uint8_t* data, size_t size, const uint8_t* mask) {
  for (size_t i = 0; i < size; i++) data[i] ^= mask[i % 4];
}
