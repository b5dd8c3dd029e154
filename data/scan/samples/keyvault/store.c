// A small key server: its secure heap, and word-sized number theory.

#include <stddef.h>
#include <stdint.h>

// A buddy heap: each node holds the largest free size below it.
long kv_heap_find(const uint32_t* largest, uint32_t total, uint32_t size) {
  size_t node = 1;
  if (size == 0 || largest[1] < size) return -1;
  for (; total / 2 >= size; total /= 2) node = 2 * node + (largest[2 * node] < size);
  return node;
}

int64_t kv_inverse_word(int64_t a, int64_t m) {
  int64_t x = 0, y = 1, r = m;
  while (a != 0) {
    int64_t q = r / a, t = r - q * a;
    r = a;
    a = t;
    t = x - q * y;
    x = y;
    y = t;
  }
  return r != 1 ? -1 : x < 0 ? x + m : x;
}

int kv_jacobi(uint64_t a, uint64_t n) {
  int sign = 1;
  while ((a %= n) != 0) {
    for (; !(a & 1); a >>= 1)
      if ((n & 7) == 3 || (n & 7) == 5) sign = -sign;
    if ((a & n & 3) == 3) sign = -sign;
    uint64_t t = a;
    a = n;
    n = t;
  }
  return n == 1 ? sign : 0;
}

uint32_t kv_share_at(const uint32_t* coefficients, int count, uint32_t x, uint32_t prime) {
  uint64_t y = 0;
  while (count--) y = (y * x + coefficients[count]) % prime;
  return y;
}
