// Number theory on machine words for a puzzle server, with toy public keys.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef unsigned long long ull;
struct toykey {
  ull p, q, n, e, d, qinv;
};
extern int net_line(int fd, char* buf, int size);
extern ull dice(ull below);
long field_prime = 998244353;

static ull mulmod(ull a, ull b, ull m) { return (__uint128_t)a * b % m; }

ull mulmod_slow(ull a, ull b, ull m) {
  ull r = 0;
  for (a %= m; b; b >>= 1) {
    if (b & 1) r = r >= m - a ? r - (m - a) : r + a;
    a = a >= m - a ? a - (m - a) : a + a;
  }
  return r;
}

ull powmod(ull b, ull e, ull m) {
  ull r = 1 % m;
  while (e > 0) {
    if (e & 1) r = mulmod(r, b, m);
    b = mulmod(b, b, m);
    e >>= 1;
  }
  return r;
}

long fpow(long x, long n) {
  if (n == 0) return 1;
  long h = fpow(x, n / 2);
  h = h * h % field_prime;
  return n % 2 ? h * x % field_prime : h;
}

int crypt_char(int c, int key, int n) {
  long k = 1;
  int j;
  for (j = 0; j < key; j++) {
    k = k * c;
    k = k % n;
  }
  return (int)k;
}

// For odd m below 2^31.
uint32_t pow_montgomery(uint32_t a, uint32_t e, uint32_t m) {
  uint32_t inv = m;
  for (int i = 0; i < 4; i++) inv *= 2 - m * inv;
  inv = -inv;
  uint64_t x = ((uint64_t)a << 32) % m, r = (1ull << 32) % m;
  for (int i = 31; i >= 0; i--) {
    r *= r;
    r = (r + (uint64_t)((uint32_t)r * inv) * m) >> 32;
    if (r >= m) r -= m;
    if (!(e >> i & 1)) continue;
    r *= x;
    r = (r + (uint64_t)((uint32_t)r * inv) * m) >> 32;
    if (r >= m) r -= m;
  }
  return (r + (uint64_t)((uint32_t)r * inv) * m) >> 32;
}

ull pow_decimal(ull b, const char* digits, ull m) {
  ull small[10] = {1}, r = 1;
  for (int i = 1; i < 10; i++) small[i] = mulmod_slow(small[i - 1], b, m);
  for (; *digits >= '0' && *digits <= '9'; digits++) {
    ull r2 = mulmod_slow(r, r, m), r4 = mulmod_slow(r2, r2, m);
    r = mulmod_slow(mulmod_slow(mulmod_slow(r4, r4, m), r2, m), small[*digits - '0'], m);
  }
  return r;
}

uint64_t pow_m61(uint64_t g, uint64_t x) {
  const uint64_t p = (1ull << 61) - 1;
  uint64_t y = 1;
  do {
    __uint128_t t;
    if (x & 1) {
      t = (__uint128_t)y * g;
      y = (t & p) + (t >> 61);
      if (y >= p) y -= p;
    }
    t = (__uint128_t)g * g;
    g = (t & p) + (t >> 61);
    if (g >= p) g -= p;
  } while (x >>= 1);
  return y;
}

ull toy_decrypt(const struct toykey* k, ull c) {
  ull a = powmod(c % k->p, k->d % (k->p - 1), k->p), b = powmod(c % k->q, k->d % (k->q - 1), k->q);
  return b + k->q * mulmod(k->qinv, a + k->p - b % k->p, k->p);
}

void toy_encrypt(const struct toykey* k, const uint32_t* in, ull* out, size_t n) {
  while (n--) *out++ = powmod(*in++, k->e, k->n);
}

long long ipow(long long b, int e) {
  long long r = 1;
  while (e) {
    if (e & 1) r *= b;
    e >>= 1;
    if (e) b *= b;
  }
  return r;
}

double compound(double rate, int years) {
  unsigned n = years < 0 ? -years : years;
  double y = n % 2 ? rate : 1;
  while (n >>= 1) {
    rate *= rate;
    if (n % 2) y *= rate;
  }
  return years < 0 ? 1 / y : y;
}

static void matmul(long r[3][3], long a[3][3], long b[3][3]) {
  long t[3][3] = {{0}};
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      for (int k = 0; k < 3; k++) t[i][j] = (t[i][j] + a[i][k] * b[k][j]) % field_prime;
  memcpy(r, t, sizeof t);
}

long count_tilings(ull n) {
  long step[3][3] = {{1, 1, 1}, {1, 0, 0}, {0, 1, 0}},
       all[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  for (; n; n >>= 1) {
    if (n & 1) matmul(all, all, step);
    matmul(step, step, step);
  }
  return all[0][0];
}

ull invmod(ull a, ull m) {
  long long s = 0, t = 1, r = m, u = a % m;
  while (u) {
    long long q = r / u, x = r - q * u;
    r = u;
    u = x;
    x = s - q * t;
    s = t;
    t = x;
  }
  return r != 1 ? 0 : s < 0 ? s + m : s;
}

int is_prime(ull n) {
  static const int base[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
  if (n < 2) return 0;
  int s = __builtin_ctzll(n - 1);
  for (int i = 0; i < 12; i++) {
    if (n % base[i] == 0) return n == (ull)base[i];
    ull x = powmod(base[i], n >> s, n);
    int k = s;
    if (x == 1) continue;
    while (x != n - 1 && --k > 0) x = mulmod(x, x, n);
    if (x != n - 1) return 0;
  }
  return 1;
}

ull sqrtmod(ull a, ull p) {
  if (powmod(a, p / 2, p) != 1) return 0;
  int m = __builtin_ctzll(p - 1);
  ull q = p >> m, z = 2;
  while (powmod(z, p / 2, p) == 1) z++;
  ull c = powmod(z, q, p), t = powmod(a, q, p), r = powmod(a, (q + 1) / 2, p);
  while (t != 1) {
    int i = 0;
    for (ull u = t; u != 1; u = mulmod(u, u, p)) i++;
    while (--m > i) c = mulmod(c, c, p);
    r = mulmod(r, c, p);
    c = mulmod(c, c, p);
    t = mulmod(t, c, p);
  }
  return r;
}

int factor(ull n, ull* primes) {
  int k = 0;
  for (ull d = 2; d * d <= n; d += 1 + (d & 1))
    if (n % d == 0) {
      primes[k++] = d;
      do n /= d;
      while (n % d == 0);
    }
  if (n > 1) primes[k++] = n;
  return k;
}

ull primitive_root(ull p) {
  ull f[16];
  int n = factor(p - 1, f);
  for (ull g = 2; g < p; g++) {
    int i = 0;
    while (i < n && powmod(g, (p - 1) / f[i], p) != 1) i++;
    if (i == n) return g;
  }
  return 1;
}

long discrete_log(ull g, ull y, ull p) {
  ull x = 1;
  for (long k = 0; (ull)k < p; k++) {
    if (x == y) return k;
    x = mulmod(x, g, p);
  }
  return -1;
}

long choose(long n, long k) {
  long top = 1, bottom = 1;
  for (long i = 1; i <= k; i++) {
    top = top * (n - i + 1) % field_prime;
    bottom = bottom * i % field_prime;
  }
  return top * fpow(bottom, field_prime - 2) % field_prime;
}

void transform(long* a, int n) {
  for (int len = n; len > 1; len /= 2) {
    long root = fpow(3, (field_prime - 1) / len);
    for (int at = 0; at < n; at += len) {
      long w = 1;
      for (int i = at; i < at + len / 2; i++) {
        long u = a[i], v = a[i + len / 2];
        a[i] = (u + v) % field_prime;
        a[i + len / 2] = (u - v + field_prime) * w % field_prime;
        w = w * root % field_prime;
      }
    }
  }
}

void shuffle_times(int* deck, int* perm, int n, ull times) {
  int next[n];
  for (; times; times >>= 1) {
    if (times & 1)
      for (int i = 0; i < n; i++) deck[i] = perm[deck[i]];
    for (int i = 0; i < n; i++) next[i] = perm[perm[i]];
    memcpy(perm, next, sizeof next);
  }
}

int repeating_digits(unsigned den, char* out, int room) {
  ull r = 1;
  int n = 0;
  do {
    r *= 10;
    out[n++] = '0' + r / den;
    r %= den;
  } while (r > 1 && n < room - 1);
  out[n] = 0;
  return r == 1 ? n : 0;
}

long row_of_pascal(long* row, int n) {
  long sum = row[0] = 1;
  for (int k = 1; k <= n; k++) {
    row[k] = row[k - 1] * (n - k + 1) % field_prime * (long)invmod(k, field_prime) % field_prime;
    sum = (sum + row[k]) % field_prime;
  }
  return sum;
}

ull isqrt(ull n) {
  ull r = 0;
  for (ull bit = 1ull << 62; bit; bit >>= 2) {
    if (n >= r + bit) {
      n -= r + bit;
      r = r / 2 + bit;
    } else
      r /= 2;
  }
  return r;
}

void toy_generate(struct toykey* k) {
  do {
    for (k->p = dice(1 << 30) | 1 << 30 | 1; !is_prime(k->p);) k->p += 2;
    for (k->q = dice(1 << 29) | 1 << 29 | 1; !is_prime(k->q);) k->q += 2;
    k->e = 65537;
    k->d = invmod(k->e, (k->p - 1) * (k->q - 1));
  } while (!k->d);
  k->n = k->p * k->q;
  k->qinv = invmod(k->q, k->p);
}

int challenge_player(int fd, const struct toykey* k) {
  char line[80];
  ull box, answer;
  uint32_t pin = dice(1000000);
  toy_encrypt(k, &pin, &box, 1);
  for (int tries = 3; tries; tries--) {
    dprintf(fd, "n=%llu c=%llu (%d left)\n", k->n, box, tries);
    if (net_line(fd, line, sizeof line) <= 0) return -1;
    if (sscanf(line, "%llu", &answer) == 1 && answer == pin) return tries;
  }
  return 0;
}

int toy_selftest(void) {
  struct toykey k = {61, 53, 3233, 17, 2753, 38};
  ull want = powmod(7, 4321, field_prime);
  if (fpow(7, 4321) != (long)want || pow_montgomery(7, 4321, field_prime) != want ||
      pow_decimal(7, "4321", field_prime) != want)
    return 1;
  if (toy_decrypt(&k, crypt_char(65, 17, 3233)) != 65 || pow_m61(3, (1ull << 61) - 2) != 1)
    return 2;
  want = sqrtmod(49, field_prime);
  return mulmod(want, want, field_prime) != 49 || !is_prime(field_prime);
}
