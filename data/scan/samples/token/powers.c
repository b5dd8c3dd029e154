// Modular exponentiation on numbers of several limbs, and the arithmetic that it is made of.

#include <stdint.h>
#include <string.h>

enum { LIMBS = 32 };
typedef struct {
  uint32_t limb[LIMBS];
} number;

static int at_least(const uint32_t* a, const uint32_t* b) {
  for (int i = LIMBS; i--;) {
    if (a[i] != b[i]) return a[i] > b[i];
  }
  return 1;
}

static void subtract(uint32_t* a, const uint32_t* b) {
  int64_t borrow = 0;
  for (int i = 0; i < LIMBS; i++) a[i] = borrow += (int64_t)a[i] - b[i], borrow >>= 32;
}

static void add_mod(number* a, const number* b, const number* n) {
  uint64_t carry = 0;
  for (int i = 0; i < LIMBS; i++)
    a->limb[i] = carry += (uint64_t)a->limb[i] + b->limb[i], carry >>= 32;
  if (carry || at_least(a->limb, n->limb)) subtract(a->limb, n->limb);
}

static void montgomery(number* out, const number* a, const number* b, const number* n,
                       uint32_t inverse) {
  uint32_t t[LIMBS + 1] = {0};
  for (int i = 0; i < LIMBS; i++) {
    uint32_t m = (t[0] + a->limb[i] * b->limb[0]) * inverse;
    uint64_t x = 0, y = 0;
    for (int j = 0; j < LIMBS; j++) {
      x = (x >> 32) + t[j] + (uint64_t)a->limb[i] * b->limb[j];
      y = (y >> 32) + (uint32_t)x + (uint64_t)m * n->limb[j];
      if (j) t[j - 1] = y;
    }
    x = (x >> 32) + (y >> 32) + t[LIMBS];
    t[LIMBS - 1] = x, t[LIMBS] = x >> 32;
  }
  if (t[LIMBS] || at_least(t, n->limb)) subtract(t, n->limb);
  memcpy(out, t, sizeof *out);
}

static void times_by_doubling(number* out, const number* a, const number* b, const number* n) {
  number sum = {{0}};
  for (int i = 32 * LIMBS; i--;) {
    add_mod(&sum, &sum, n);
    if (b->limb[i / 32] >> i % 32 & 1) add_mod(&sum, a, n);
  }
  *out = sum;
}

void rsa_by_doubling(number* out, number base, const number* exponent, const number* n) {
  *out = (number){{1}};
  for (int i = 0; i < 32 * LIMBS; i++) {
    if (exponent->limb[i / 32] >> i % 32 & 1) times_by_doubling(out, out, &base, n);
    times_by_doubling(&base, &base, &base, n);
  }
}

struct key {
  number n, one, square;
  uint32_t inverse;
};

void rsa_by_nibbles(number* x, const uint8_t* exponent, int size, const struct key* key) {
  number table[16] = {key->one};
  montgomery(&table[1], x, &key->square, &key->n, key->inverse);
  for (int i = 2; i < 16; i++)
    montgomery(&table[i], &table[i - 1], &table[1], &key->n, key->inverse);
  *x = key->one;
  for (int i = 0; i < 2 * size; i++) {
    for (int j = 0; j < 4; j++) montgomery(x, x, x, &key->n, key->inverse);
    montgomery(x, x, &table[i % 2 ? exponent[i / 2] & 15 : exponent[i / 2] >> 4], &key->n,
               key->inverse);
  }
  montgomery(x, x, &(number){{1}}, &key->n, key->inverse);
}

void rsa_by_65537(number* x, const struct key* key) {
  number power;
  montgomery(&power, x, &key->square, &key->n, key->inverse);
  for (int i = 0; i < 16; i++) montgomery(&power, &power, &power, &key->n, key->inverse);
  montgomery(x, &power, x, &key->n, key->inverse);
}

int rsa_sign(uint8_t* block, const uint8_t* secret, const struct key* key) {
  number x = {{0}};
  for (int i = 0; i < 4 * LIMBS; i++)
    x.limb[i / 4] |= (uint32_t)block[4 * LIMBS - 1 - i] << i % 4 * 8;
  if (at_least(x.limb, key->n.limb)) return -1;
  rsa_by_nibbles(&x, secret, 4 * LIMBS, key);
  for (int i = 0; i < 4 * LIMBS; i++) block[4 * LIMBS - 1 - i] = x.limb[i / 4] >> i % 4 * 8;
  return 0;
}

static uint64_t times(uint64_t a, uint64_t b, uint64_t n) { return (unsigned __int128)a * b % n; }

uint64_t rsa_ladder(uint64_t base, uint64_t exponent, uint64_t n) {
  uint64_t pair[2] = {1, base};
  for (int i = 63; i >= 0; i--) {
    int bit = exponent >> i & 1;
    pair[!bit] = times(pair[0], pair[1], n);
    pair[bit] = times(pair[bit], pair[bit], n);
  }
  return pair[0];
}

uint64_t rsa_recursive(uint64_t base, uint64_t exponent, uint64_t n) {
  if (exponent == 0) return 1;
  uint64_t half = rsa_recursive(base, exponent / 2, n);
  half = half * half % n;
  return exponent % 2 ? half * base % n : half;
}

uint64_t rsa_by_remainders(uint64_t c, uint64_t d, uint64_t p, uint64_t q, uint64_t q_inverse) {
  uint64_t a = rsa_ladder(c, d % (p - 1), p), b = rsa_ladder(c, d % (q - 1), q);
  return b + q * times(q_inverse, a + p - b % p, p);
}

int64_t inverse_of(int64_t a, int64_t n) {
  int64_t x = 1, y = 0, rest = n;
  while (rest) {
    int64_t q = a / rest, t = a - q * rest, u = x - q * y;
    a = rest, rest = t, x = y, y = u;
  }
  return x < 0 ? x + n : x;
}

uint64_t plain_power(uint64_t base, unsigned exponent) {
  uint64_t result = 1;
  for (; exponent; exponent >>= 1, base *= base) result *= exponent & 1 ? base : 1;
  return result;
}

uint64_t polynomial_at(const uint64_t* terms, int count, uint64_t x, uint64_t n) {
  uint64_t value = 0;
  while (count--) value = (times(value, x, n) + terms[count]) % n;
  return value;
}
