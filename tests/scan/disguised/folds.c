// The word after each `is:` is the class of the function below it. The names mislead on purpose.

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct trip {
  uint32_t from, to;
  uint16_t gate, seat;
};

// is: checksum
uint32_t narrow(uint64_t x) {
  x = (x & 0xffffffff) + (x >> 32);
  return x + (x >> 32);
}

// is: checksum
uint16_t pile(const uint16_t* p, int n) {
  uint16_t r = 0;
  for (; n > 0; n -= 2, p++) {
    const uint16_t next = n == 1 ? *p & 0xff : *p;
    r += next;
    if (r < next) r++;
  }
  return r;
}

// is: checksum
void heap(uint32_t* total, const uint8_t* p, int n) {
  for (; n > 1; n -= 2, p += 2) *total += p[0] << 8 | p[1];
  if (n) *total += p[0] << 8;
}

// is: checksum
void stamp(struct trip* t, const uint16_t* body, int n) {
  uint16_t all[64] = {t->from >> 16, t->from, t->to >> 16, t->to, 17, n};
  memcpy(all + 6, body, n);
  t->seat = ~pile(all, n + 12);
}

// is: hash
uint32_t fare(const struct trip* t) {
  return ((t->from * 31 + t->to) * 31 + t->gate) * 31 + t->seat;
}

// is: hash
uint32_t toll(const struct trip* t) { return t->from * 59 ^ t->to ^ t->gate << 16 ^ t->seat; }

// is: hash
unsigned shelf(const void* p) { return (uintptr_t)p >> 4 ^ (uintptr_t)p >> 9; }

// is: hash
void knead(uint32_t* a, uint32_t* b) {
  *a -= *b, *a ^= *b >> 13, *b -= *a, *b ^= *a << 8;
  *a -= *b, *a ^= *b >> 12, *b -= *a, *b ^= *a << 15;
}

// is: hash
void slide(struct trip* t, uint8_t left, uint8_t came) {
  t->from += came - left;
  t->to += t->from - 48 * left;
}

// is: hash
uint16_t stairs(const uint8_t* p, size_t n) {
  unsigned a = 0, b = 0;
  while (n--) {
    if ((a += *p++) >= 255) a -= 255;
    if ((b += a) >= 255) b -= 255;
  }
  return b << 8 | a;
}

// is: none
uint64_t murmur(uint64_t* state) {
  uint64_t z = *state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

// is: none
void crc128(uint64_t* v) {
  const uint64_t low = v[1] & 1;
  v[1] = v[1] >> 1 | v[0] << 63;
  v[0] = v[0] >> 1 ^ (low ? 0xe100000000000000 : 0);
}

uint8_t times(uint8_t, uint8_t);

// is: aes
void blend(const uint8_t* s, uint8_t* out) {
  for (int i = 0; i < 4; i++)
    out[i] = times(s[i], 14) ^ times(s[(i + 1) % 4], 11) ^ times(s[(i + 2) % 4], 13) ^
             times(s[(i + 3) % 4], 9);
}

struct vault {
  uint8_t near[96], far[96];
};
void pour(void* state, const uint8_t* p, size_t n);
void drain(void* state, uint8_t* out);
void wipe(void* p, size_t n);
void drop(void* p);

// is: hmac
void lock(struct vault* v, const uint8_t* word) {
  uint8_t a[64], b[64];
  for (int i = 0; i < 64; i++) a[i] = word[i] ^ 0x36, b[i] = word[i] ^ 0x5c;
  pour(v->near, a, 64);
  pour(v->far, b, 64);
  wipe(a, 64);
}

// is: hmac
void leave(struct vault* v, uint8_t* out) {
  drain(v->near, out);
  pour(v->far, out, 32);
  drain(v->far, out);
}

// is: none
void hmac_final(void** parts) {
  drop(parts[0]);
  wipe(parts[1], 64);
  drop(parts[1]);
}

typedef uint32_t row __attribute__((vector_size(16)));
typedef uint8_t cells __attribute__((vector_size(16)));
#define TURN(x, a, b, c, d)                                                                     \
  (row) __builtin_shufflevector((cells)(x), (cells)(x), a, b, c, d, a + 4, b + 4, c + 4, d + 4, \
                                a + 8, b + 8, c + 8, d + 8, a + 12, b + 12, c + 12, d + 12)

// is: chacha
void weave(row* s) {
  s[0] += s[1], s[3] = TURN(s[3] ^ s[0], 2, 3, 0, 1);
  s[2] += s[3], s[1] ^= s[2], s[1] = s[1] << 12 | s[1] >> 20;
  s[0] += s[1], s[3] = TURN(s[3] ^ s[0], 3, 0, 1, 2);
  s[2] += s[3], s[1] ^= s[2], s[1] = s[1] << 7 | s[1] >> 25;
}
