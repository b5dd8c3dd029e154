// Public-key arithmetic on words and on small big numbers, its callers, and other number theory.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

uint64_t rsa_power(uint64_t base, uint64_t exponent, uint64_t modulus) {
  uint64_t result = 1;
  for (; exponent; exponent /= 2) {
    if (exponent % 2) result = (unsigned __int128)result * base % modulus;
    base = (unsigned __int128)base * base % modulus;
  }
  return result;
}

static uint64_t product_by_doubling(uint64_t one, uint64_t other, uint64_t modulus) {
  uint64_t sum = 0;
  for (; other; other >>= 1, one = 2 * one % modulus) {
    if (other & 1) sum = (sum + one) % modulus;
  }
  return sum;
}

uint64_t rsa_power_from_top(uint64_t base, uint64_t exponent, uint64_t modulus) {
  uint64_t result = 1;
  for (int bit = 63; bit >= 0; bit--) {
    result = product_by_doubling(result, result, modulus);
    if (exponent >> bit & 1) result = product_by_doubling(result, base, modulus);
  }
  return result;
}

struct key {
  uint64_t exponent, modulus;
};

uint64_t rsa_encrypt(const struct key* key, uint64_t message) {
  return rsa_power(message, key->exponent, key->modulus);
}

enum { LIMBS = 8 };

static void montgomery_product(uint32_t* out, const uint32_t* one, const uint32_t* other,
                               const uint32_t* modulus, uint32_t inverse) {
  uint32_t sum[LIMBS + 1] = {0};
  for (int i = 0; i < LIMBS; i++) {
    uint32_t factor = (sum[0] + one[i] * other[0]) * inverse;
    uint64_t first = 0, second = 0;
    for (int j = 0; j < LIMBS; j++) {
      first = (first >> 32) + sum[j] + (uint64_t)one[i] * other[j];
      second = (second >> 32) + (uint32_t)first + (uint64_t)factor * modulus[j];
      if (j > 0) sum[j - 1] = second;
    }
    sum[LIMBS - 1] = (first >> 32) + (second >> 32);
  }
  memcpy(out, sum, 4 * LIMBS);
}

void rsa_big_power(uint32_t* result, const uint32_t* base, const uint32_t* exponent,
                   const uint32_t* modulus, uint32_t inverse) {
  for (int bit = 32 * LIMBS - 1; bit >= 0; bit--) {
    montgomery_product(result, result, result, modulus, inverse);
    if (exponent[bit / 32] >> bit % 32 & 1)
      montgomery_product(result, result, base, modulus, inverse);
  }
}

struct point {
  int64_t x, y;
  int is_zero;
};

static int64_t inverse_of(int64_t value, int64_t modulus) {
  int64_t old = 0, factor = 1, rest = modulus;
  for (value = (value % modulus + modulus) % modulus; value > 1;) {
    int64_t next_factor = old - rest / value * factor, next_value = rest % value;
    old = factor, factor = next_factor, rest = value, value = next_value;
  }
  return (factor + modulus) % modulus;
}

struct point ecc_add(struct point p, struct point q, int64_t a, int64_t m) {
  if (p.is_zero || q.is_zero) return p.is_zero ? q : p;
  if (p.x == q.x && (p.y + q.y) % m == 0) return (struct point){0, 0, 1};
  int64_t slope = p.x == q.x ? (3 * p.x * p.x + a) % m * inverse_of(2 * p.y, m) % m
                             : (q.y - p.y + m) * inverse_of(q.x - p.x, m) % m;
  int64_t x = (slope * slope - p.x - q.x + 2 * m) % m;
  return (struct point){x, (slope * (p.x - x + m) - p.y + m) % m, 0};
}

struct point ecc_multiply(struct point point, uint64_t scalar, int64_t a, int64_t m) {
  struct point sum = {0, 0, 1};
  for (; scalar; scalar >>= 1, point = ecc_add(point, point, a, m)) {
    if (scalar & 1) sum = ecc_add(sum, point, a, m);
  }
  return sum;
}

void show_exchange(uint64_t secret) { printf("%lu\n", rsa_power(5, secret, 2147483647)); }

int is_probably_prime(uint64_t number) {
  for (uint64_t base = 2; base < 12 && base < number; base++) {
    if (rsa_power(base, number - 1, number) != 1) return 0;
  }
  return number > 1;
}

long whole_power(long base, unsigned exponent) {
  long result = 1;
  for (; exponent; exponent >>= 1, base *= base) {
    if (exponent & 1) result *= base;
  }
  return result;
}

static void matrix_product(long* out, const long* one, const long* other) {
  long sum[4] = {0};
  for (int i = 0; i < 8; i++) sum[i / 2] += one[i / 4 * 2 + i % 2] * other[i % 2 * 2 + i / 2 % 2];
  memcpy(out, sum, sizeof sum);
}

long fibonacci(unsigned n) {
  long result[4] = {1, 0, 0, 1}, step[4] = {1, 1, 1, 0};
  for (; n; n >>= 1, matrix_product(step, step, step)) {
    if (n & 1) matrix_product(result, result, step);
  }
  return result[1];
}

uint64_t common_divisor(uint64_t one, uint64_t other) {
  return other ? common_divisor(other, one % other) : one;
}
