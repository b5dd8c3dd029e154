// Key operations of a certificate authority; its number library and scratch pool are only declared.

#include <stddef.h>

typedef struct Z Z;
typedef struct Pool Pool;
typedef struct Mont Mont;
void pool_mark(Pool*), pool_release(Pool*), ca_error(int code, int line),
    ca_audit(const char*, ...);
Z* pool_get(Pool*);
int z_word(Z*, unsigned long), z_copy(Z*, const Z*), z_bits(const Z*), z_test(const Z*, int),
    z_cmp(const Z*, const Z*), z_is(const Z*, unsigned long), z_neg(const Z*);
int z_add(Z*, const Z*, const Z*), z_sub(Z*, const Z*, const Z*), z_mul(Z*, const Z*, const Z*),
    z_sqr(Z*, const Z*), z_mod(Z*, const Z*, const Z*), z_div(Z*, const Z*, const Z*);
int z_addw(Z*, const Z*, long), z_shr(Z*, const Z*, int), z_mask(Z*, int),
    z_inv(Z*, const Z*, const Z*), z_gcd(Z*, const Z*, const Z*),
    z_mulmod(Z*, const Z*, const Z*, const Z*, Pool*);
int z_below(Z*, const Z*), z_prime(Z*, int bits), z_read(Z*, const unsigned char*, size_t),
    z_write(const Z*, unsigned char*, size_t);
Mont* mont_new(const Z*, Pool*);
void mont_free(Mont*), z_swap(Z*, Z*);
int mont_in(Z*, const Z*, Mont*), mont_out(Z*, const Z*, Mont*),
    mont_mul(Z*, const Z*, const Z*, Mont*);

struct factor {
  Z *prime, *exponent, *coefficient;
};
struct ca_key {
  Z *n, *e, *d;
  struct factor f[4];
  int factors;
  unsigned flags;
  unsigned long uses;
};
struct ca_group {
  Z *p, *q, *g;
};
#define FAIL(code)            \
  do {                        \
    ca_error(code, __LINE__); \
    goto end;                 \
  } while (0)

static int power_odd(Z* r, const Z* a, const Z* e, const Z* m, Pool* pool) {
  Z *t[32], *sq;
  Mont* mont;
  int ok = 0, i, run = 0, held = 0, width = z_bits(e) > 700 ? 6 : 4;
  pool_mark(pool);
  if (!(mont = mont_new(m, pool)) || !(sq = pool_get(pool)) || !(t[0] = pool_get(pool))) FAIL(1);
  if (!z_mod(sq, a, m) || !mont_in(t[0], sq, mont) || !mont_mul(sq, t[0], t[0], mont)) goto end;
  for (i = 1; i < 1 << (width - 1); i++)
    if (!(t[i] = pool_get(pool)) || !mont_mul(t[i], t[i - 1], sq, mont)) goto end;
  if (!z_word(r, 1) || !mont_in(r, r, mont)) goto end;
  for (i = z_bits(e) - 1; i >= 0; i--) {
    int zeros = 0;
    held = held << 1 | z_test(e, i);
    if (!held) {
      if (!mont_mul(r, r, r, mont)) goto end;
      continue;
    }
    if (++run < width && i) continue;
    while (!(held & 1)) held >>= 1, zeros++;
    for (; run > zeros; run--)
      if (!mont_mul(r, r, r, mont)) goto end;
    if (!mont_mul(r, r, t[held >> 1], mont)) goto end;
    for (; run; run--)
      if (!mont_mul(r, r, r, mont)) goto end;
    held = 0;
  }
  ok = mont_out(r, r, mont);
end:
  mont_free(mont);
  pool_release(pool);
  return ok;
}

static int power_any(Z* r, const Z* a, const Z* e, const Z* m, Pool* pool) {
  int n = z_bits(e), ok = z_word(r, 1);
  while (ok && n--) {
    ok = z_mulmod(r, r, r, m, pool);
    if (ok && z_test(e, n)) ok = z_mulmod(r, r, a, m, pool);
  }
  return ok;
}

int ca_power(Z* r, const Z* a, const Z* e, const Z* m, Pool* pool) {
  int ok = 0;
  pool_mark(pool);
  Z *b = pool_get(pool), *k = pool_get(pool);
  if (!k || z_neg(m) || z_is(m, 0)) FAIL(2);
  if (z_neg(e)) {
    if (!z_inv(b, a, m) || !z_word(k, 0) || !z_sub(k, k, e)) FAIL(3);
  } else if (!z_copy(b, a) || !z_copy(k, e))
    goto end;
  ok = z_test(m, 0) ? power_odd(r, b, k, m, pool) : power_any(r, b, k, m, pool);
end:
  pool_release(pool);
  return ok;
}

static int private_by_factors(Z* r, const Z* c, const struct ca_key* key, Pool* pool) {
  Z *part = pool_get(pool), *span = pool_get(pool);
  if (!span || !power_odd(r, c, key->f[0].exponent, key->f[0].prime, pool) ||
      !z_copy(span, key->f[0].prime))
    return 0;
  for (const struct factor* f = key->f + 1; f < key->f + key->factors; f++) {
    if (!power_odd(part, c, f->exponent, f->prime, pool)) return 0;
    if (!z_sub(part, part, r) || !z_mul(part, part, f->coefficient) || !z_mod(part, part, f->prime))
      return 0;
    if (z_neg(part) && !z_add(part, part, f->prime)) return 0;
    if (!z_mul(part, part, span) || !z_add(r, r, part) || !z_mul(span, span, f->prime)) return 0;
  }
  return 1;
}

long ca_private(struct ca_key* key, unsigned char* block, size_t len, Pool* pool) {
  long ret = -1;
  pool_mark(pool);
  Z *c = pool_get(pool), *m = pool_get(pool), *r = pool_get(pool), *ri = pool_get(pool);
  if (!ri || !z_read(c, block, len)) FAIL(1);
  if (z_cmp(c, key->n) >= 0) FAIL(4);
  if (key->flags & 1) {
    if (!z_below(r, key->n) || !z_inv(ri, r, key->n) || !ca_power(m, r, key->e, key->n, pool) ||
        !z_mulmod(c, c, m, key->n, pool))
      FAIL(5);
  }
  if (!(key->factors ? private_by_factors(m, c, key, pool) : ca_power(m, c, key->d, key->n, pool)))
    goto end;
  if ((key->flags & 1) && !z_mulmod(m, m, ri, key->n, pool)) goto end;
  key->uses++;
  if (z_write(m, block, len)) ret = len;
end:
  pool_release(pool);
  return ret;
}

int ca_public(const struct ca_key* key, const unsigned char* in, unsigned char* out, Pool* pool) {
  size_t len = (z_bits(key->n) + 7) / 8;
  Z* v;
  int ok = 0;
  pool_mark(pool);
  if (len > 2048 || z_bits(key->e) > 64) FAIL(6);
  if (!(v = pool_get(pool)) || !z_read(v, in, len) || z_cmp(v, key->n) >= 0) FAIL(4);
  ok = ca_power(v, v, key->e, key->n, pool) && z_write(v, out, len);
end:
  pool_release(pool);
  return ok;
}

int ca_group_public(Z* y, const struct ca_group* g, const Z* x, Pool* pool) {
  if (z_is(x, 0) || z_cmp(x, g->q) >= 0) {
    ca_error(7, __LINE__);
    return 0;
  }
  return power_odd(y, g->g, x, g->p, pool);
}

int ca_power_low_bits(Z* r, Z* a, Z* e, int bits) {
  if (!z_word(r, 1)) return 0;
  while (!z_is(e, 0)) {
    if (z_test(e, 0) && !(z_mul(r, r, a) && z_mask(r, bits))) return 0;
    if (!z_sqr(a, a) || !z_mask(a, bits) || !z_shr(e, e, 1)) return 0;
  }
  return 1;
}

int ca_group_verify(const struct ca_group* g, const Z* y, const Z* h, const Z* r, const Z* s,
                    Pool* pool) {
  Z *w = pool_get(pool), *a = pool_get(pool), *b = pool_get(pool);
  if (!b || z_is(r, 0) || z_cmp(s, g->q) >= 0 || !z_inv(w, s, g->q)) return 0;
  return z_mulmod(a, h, w, g->q, pool) && z_mulmod(b, r, w, g->q, pool) &&
         ca_power(a, g->g, a, g->p, pool) && ca_power(b, y, b, g->p, pool) &&
         z_mulmod(a, a, b, g->p, pool) && z_mod(a, a, g->q) && !z_cmp(a, r);
}

int ca_exact_power(Z* r, const Z* a, const Z* e) {
  if (!z_word(r, 1)) return 0;
  for (int i = z_bits(e); i--;) {
    if (!z_sqr(r, r)) return 0;
    if (z_test(e, i) && !z_mul(r, r, a)) return 0;
  }
  return 1;
}

int ca_jacobi(Z* a, Z* n) {
  int sign = 1;
  while (z_mod(a, a, n) && !z_is(a, 0)) {
    int twos = 0;
    while (!z_test(a, twos)) twos++;
    if (!z_shr(a, a, twos)) return -2;
    if ((twos & 1) && z_test(n, 1) != z_test(n, 2)) sign = -sign;
    if (z_test(a, 1) && z_test(n, 1)) sign = -sign;
    z_swap(a, n);
  }
  return z_is(n, 1) ? sign : 0;
}

int ca_generate(struct ca_key* key, int bits, Pool* pool) {
  int ok = 0, i = 0;
  pool_mark(pool);
  Z *order = pool_get(pool), *less = pool_get(pool), *g = pool_get(pool);
  if (!g || !z_word(key->e, 65537) || !z_word(key->n, 1) || !z_word(order, 1)) FAIL(1);
  while (i < key->factors) {
    struct factor* f = &key->f[i];
    if (!z_prime(f->prime, bits / key->factors) || !z_addw(less, f->prime, -1)) goto end;
    if (!z_inv(f->exponent, key->e, less) || !z_inv(f->coefficient, key->n, f->prime)) continue;
    if (!z_gcd(g, order, less) || !z_mul(order, order, less) || !z_div(order, order, g) ||
        !z_mul(key->n, key->n, f->prime))
      goto end;
    i++;
  }
  ok = z_inv(key->d, key->e, order);
end:
  pool_release(pool);
  return ok;
}

unsigned ca_check_key(const struct ca_key* key, Z* t, Z* u, Pool* pool) {
  unsigned faults = z_test(key->e, 0) ? 0 : 1;
  for (int i = 0; i < key->factors; i++) {
    const struct factor* f = key->f + i;
    if (!z_mod(t, key->n, f->prime) || !z_is(t, 0)) faults |= 2;
    if (!z_addw(u, f->prime, -1) || !z_mulmod(t, key->d, key->e, u, pool) || !z_is(t, 1))
      faults |= 4;
    if (!z_mod(t, key->d, u) || z_cmp(t, f->exponent)) faults |= 8;
  }
  if (faults) ca_audit("key faults %x", faults);
  return faults;
}

int ca_new_group(struct ca_group* g, int bits, Z* k, Z* h, int (*is_prime)(const Z*), Pool* pool) {
  if (!z_prime(g->q, 256)) return 0;
  do {
    if (!z_prime(k, bits - 256) || !z_addw(k, k, 1) || !z_mul(g->p, k, g->q) ||
        !z_addw(g->p, g->p, 1))
      return 0;
  } while (!is_prime(g->p));
  for (unsigned seed = 2; z_word(h, seed) && ca_power(g->g, h, k, g->p, pool); seed++)
    if (!z_is(g->g, 1)) return 1;
  return 0;
}

int ca_join_shares(Z* secret, Z** x, Z** y, int n, const Z* p, Pool* pool) {
  Z *term = pool_get(pool), *d = pool_get(pool);
  if (!d || !z_word(secret, 0)) return 0;
  for (int i = 0; i < n; i++) {
    if (!z_copy(term, y[i])) return 0;
    for (int j = 0; j < n; j++)
      if (j != i && !(z_sub(d, x[j], x[i]) && z_inv(d, d, p) && z_mulmod(d, d, x[j], p, pool) &&
                      z_mulmod(term, term, d, p, pool)))
        return 0;
    if (!z_add(secret, secret, term)) return 0;
  }
  return z_mod(secret, secret, p);
}

int ca_pair_test(struct ca_key* key, Pool* pool) {
  unsigned char a[2048] = {0, 42}, b[2048];
  size_t n = (z_bits(key->n) + 7) / 8;
  if (!ca_public(key, a, b, pool) || ca_private(key, b, n, pool) < 0) return 0;
  while (n--)
    if (a[n] != b[n]) {
      ca_audit("pair test failed at %zu", n);
      return 0;
    }
  return 1;
}
