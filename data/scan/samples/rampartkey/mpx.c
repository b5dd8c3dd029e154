// Numbers of 28-bit digits with a length, Barrett reduction, and a status checked after each call.

#include <stdint.h>
#include <string.h>

#define BITS 28
#define MASK 0xfffffffu
#define CAP 160
#define TRY(x)                        \
  do {                                \
    if ((rc = (x)) != X_OK) goto out; \
  } while (0)
enum { X_OK, X_RANGE = -2, X_ZERO = -3, X_FAULT = -4 };
typedef struct {
  int n;
  uint32_t d[CAP];
} xnum;
typedef struct {
  xnum m, mu;
} xred;
typedef struct {
  xred n, p, q;
  xnum e, dp, dq, qinv;
} xkey;
int x_random(xnum* r, int bits);

static int clamp(xnum* a) {
  while (a->n && !a->d[a->n - 1]) a->n--;
  return X_OK;
}
void x_set(xnum* a, uint32_t v) {
  a->d[0] = v & MASK;
  a->d[1] = v >> BITS;
  a->n = 2;
  clamp(a);
}
int x_bits(const xnum* a) {
  return a->n ? (a->n - 1) * BITS + 32 - __builtin_clz(a->d[a->n - 1]) : 0;
}
int x_bit(const xnum* a, int i) { return i / BITS < a->n && a->d[i / BITS] >> i % BITS & 1; }
int x_cmp(const xnum* a, const xnum* b) {
  int i = a->n;
  if (i != b->n) return i - b->n;
  while (i--)
    if (a->d[i] != b->d[i]) return a->d[i] < b->d[i] ? -1 : 1;
  return 0;
}

int x_addmul(xnum* r, const xnum* a, const xnum* b, int k) {
  int n = (a->n > b->n ? a->n : b->n) + 1;
  int64_t c = 0;
  if (n > CAP) return X_RANGE;
  for (int i = 0; i < n; i++, c >>= BITS) {
    if (i < a->n) c += a->d[i];
    if (i < b->n) c += (int64_t)k * b->d[i];
    r->d[i] = c & MASK;
  }
  r->n = n;
  return c ? X_RANGE : clamp(r);
}

int x_mul(xnum* r, const xnum* a, const xnum* b) {
  xnum t = {a->n + b->n, {0}};
  uint64_t col = 0;
  if (t.n > CAP) return X_RANGE;
  for (int k = 0; k < t.n; k++) {
    for (int i = k < b->n ? 0 : k - b->n + 1; i <= k && i < a->n; i++)
      col += (uint64_t)a->d[i] * b->d[k - i];
    t.d[k] = col & MASK;
    col >>= BITS;
  }
  *r = t;
  return clamp(r);
}

static void drop(xnum* a, int k) {
  a->n = a->n > k ? a->n - k : 0;
  memmove(a->d, a->d + k, a->n * sizeof *a->d);
}

int x_div(xnum* q, xnum* r, const xnum* a, const xnum* b) {
  xnum rem = {0}, quo = {a->n, {0}}, one = {1, {1}};
  int rc = X_OK;
  if (!b->n) return X_ZERO;
  for (int i = x_bits(a) - 1; i >= 0; i--) {
    TRY(x_addmul(&rem, &rem, &rem, 1));
    TRY(x_addmul(&rem, &rem, &one, x_bit(a, i)));
    if (x_cmp(&rem, b) < 0) continue;
    TRY(x_addmul(&rem, &rem, b, -1));
    quo.d[i / BITS] |= 1u << i % BITS;
  }
  clamp(&quo);
  if (q) *q = quo;
  if (r) *r = rem;
out:
  return rc;
}

int x_prepare(xred* c, const xnum* m) {
  xnum t = {2 * m->n + 1, {0}};
  if (t.n > CAP - 3) return X_RANGE;
  t.d[t.n - 1] = 1;
  c->m = *m;
  return x_div(&c->mu, NULL, &t, m);
}

int x_reduce(xnum* a, const xred* c) {
  xnum q = *a;
  int rc;
  drop(&q, c->m.n - 1);
  TRY(x_mul(&q, &q, &c->mu));
  drop(&q, c->m.n + 1);
  TRY(x_mul(&q, &q, &c->m));
  TRY(x_addmul(a, a, &q, -1));
  while (x_cmp(a, &c->m) >= 0) TRY(x_addmul(a, a, &c->m, -1));
out:
  return rc;
}

int x_power_slide(xnum* y, const xnum* g, const xnum* e, const xred* c) {
  xnum odd[16], sq, z;
  int rc, i = x_bits(e), w = i > 240 ? 5 : i > 80 ? 4 : i > 24 ? 3 : 1;
  TRY(x_div(NULL, odd, g, &c->m));
  TRY(x_mul(&sq, odd, odd));
  TRY(x_reduce(&sq, c));
  for (int k = 1; k < 1 << (w - 1); k++) {
    TRY(x_mul(&odd[k], &odd[k - 1], &sq));
    TRY(x_reduce(&odd[k], c));
  }
  x_set(&z, 1);
  while (i > 0) {
    int len = 1, v = 0;
    if (x_bit(e, i - 1))
      for (len = w < i ? w : i; !x_bit(e, i - len);) len--;
    while (len--) {
      v = v * 2 + x_bit(e, --i);
      TRY(x_mul(&z, &z, &z));
      TRY(x_reduce(&z, c));
    }
    if (v) {
      TRY(x_mul(&z, &z, &odd[v / 2]));
      TRY(x_reduce(&z, c));
    }
  }
  *y = z;
out:
  memset(odd, 0, sizeof odd);
  return rc;
}

int x_power_divide(xnum* y, const xnum* g, const xnum* e, const xnum* m) {
  xnum s = *g, z;
  int rc = X_OK;
  x_set(&z, 1);
  for (int i = 0; i < e->n; i++) {
    uint32_t d = e->d[i];
    for (int j = 0; j < BITS && (d || i + 1 < e->n); j++, d >>= 1) {
      if (d & 1) {
        TRY(x_mul(&z, &z, &s));
        TRY(x_div(NULL, &z, &z, m));
      }
      TRY(x_mul(&s, &s, &s));
      TRY(x_div(NULL, &s, &s, m));
    }
  }
  *y = z;
out:
  return rc;
}

int x_power_even_pace(xnum* y, const xnum* g, const xnum* e, const xred* c) {
  xnum r[2] = {{1, {1}}, *g};
  int rc = X_OK;
  for (int i = e->n * BITS; i-- > 0;) {
    int b = x_bit(e, i);
    TRY(x_mul(&r[!b], &r[0], &r[1]));
    TRY(x_reduce(&r[!b], c));
    TRY(x_mul(&r[b], &r[b], &r[b]));
    TRY(x_reduce(&r[b], c));
  }
  *y = r[0];
out:
  return rc;
}

int x_power(xnum* y, const xnum* g, const xnum* e, const xnum* m) {
  xred c;
  int rc;
  if (!m->n) return X_ZERO;
  if (x_bits(m) == 1) {
    y->n = 0;
    return X_OK;
  }
  if (x_bits(e) < 4) return x_power_divide(y, g, e, m);
  TRY(x_prepare(&c, m));
  TRY(x_power_slide(y, g, e, &c));
out:
  return rc;
}

int x_public(const xkey* k, xnum* v) {
  return x_cmp(v, &k->n.m) >= 0 ? X_RANGE : x_power_slide(v, v, &k->e, &k->n);
}

int x_private(const xkey* k, xnum* v) {
  xnum a, b, h;
  int rc;
  TRY(x_power_slide(&a, v, &k->dp, &k->p));
  TRY(x_power_slide(&b, v, &k->dq, &k->q));
  while (x_cmp(&a, &b) < 0) TRY(x_addmul(&a, &a, &k->p.m, 1));
  TRY(x_addmul(&h, &a, &b, -1));
  TRY(x_mul(&h, &h, &k->qinv));
  TRY(x_div(NULL, &h, &h, &k->p.m));
  TRY(x_mul(&h, &h, &k->q.m));
  TRY(x_addmul(&a, &b, &h, 1));
  TRY(x_power_slide(&h, &a, &k->e, &k->n));
  if (x_cmp(&h, v))
    rc = X_FAULT;
  else
    *v = a;
out:
  return rc;
}

int x_dh_secret(const xred* group, const xnum* mine, const xnum* theirs, xnum* z) {
  xnum top, two;
  int rc;
  x_set(&two, 2);
  TRY(x_addmul(&top, &group->m, &two, -1));
  if (x_cmp(theirs, &two) < 0 || x_cmp(theirs, &top) > 0) return X_RANGE;
  TRY(x_power_even_pace(z, theirs, mine, group));
  if (x_bits(z) < 2) rc = X_FAULT;
out:
  return rc;
}

int x_expt(xnum* y, const xnum* g, unsigned e) {
  xnum b = *g;
  int rc = X_OK;
  for (x_set(y, 1); e; e >>= 1) {
    if (e & 1) TRY(x_mul(y, y, &b));
    if (e > 1) TRY(x_mul(&b, &b, &b));
  }
out:
  return rc;
}

int x_sqrt(xnum* r, const xnum* a) {
  xnum x = *a, y, two = {1, {2}};
  int rc = X_OK;
  while (x_bits(&x) > 1) {
    TRY(x_div(&y, NULL, a, &x));
    TRY(x_addmul(&y, &y, &x, 1));
    TRY(x_div(&y, NULL, &y, &two));
    if (x_cmp(&y, &x) >= 0) break;
    x = y;
  }
  *r = x;
out:
  return rc;
}

int x_witness(const xred* c, const xnum* a, int* composite) {
  xnum one = {1, {1}}, two = {1, {2}}, last, odd, y;
  int rc, s = 0;
  TRY(x_addmul(&last, &c->m, &one, -1));
  for (odd = last; odd.n && !x_bit(&odd, 0); s++) TRY(x_div(&odd, NULL, &odd, &two));
  TRY(x_power_slide(&y, a, &odd, c));
  *composite = x_cmp(&y, &one) && x_cmp(&y, &last);
  while (*composite && --s > 0) {
    TRY(x_mul(&y, &y, &y));
    TRY(x_reduce(&y, c));
    if (!x_cmp(&y, &last)) *composite = 0;
  }
out:
  return rc;
}

int x_lcm(xnum* r, const xnum* a, const xnum* b) {
  xnum v[2] = {*a, *b};
  int rc, i = 0;
  for (; v[!i].n; i = !i) TRY(x_div(NULL, &v[i], &v[i], &v[!i]));
  TRY(x_div(&v[!i], NULL, a, &v[i]));
  TRY(x_mul(r, &v[!i], b));
out:
  return rc;
}

int x_parse(xnum* r, const char* s, int radix) {
  static const char digits[] = "0123456789abcdef";
  int rc = X_OK;
  for (r->n = 0; *s; s++) {
    const char* at = memchr(digits, *s | 0x20, radix);
    xnum d;
    if (!at) return X_RANGE;
    x_set(&d, at - digits);
    TRY(x_addmul(r, &d, r, radix));
  }
out:
  return rc;
}

int x_find_prime(xred* c, int bits) {
  xnum n, a;
  int rc, bad;
  do {
    TRY(x_random(&n, bits));
    n.d[0] |= 3;
    TRY(x_prepare(c, &n));
    bad = 0;
    for (int i = 0; i < 20 && !bad; i++) {
      x_set(&a, i + 2);
      TRY(x_witness(c, &a, &bad));
    }
  } while (bad);
out:
  return rc;
}

int x_selftest(void) {
  xnum m, g, e, a, b;
  xred c;
  int rc;
  x_set(&g, 1000003);
  TRY(x_expt(&m, &g, 5));
  x_set(&g, 77);
  TRY(x_expt(&e, &g, 15));
  TRY(x_prepare(&c, &m));
  TRY(x_power(&a, &g, &e, &m));
  TRY(x_power_divide(&b, &g, &e, &m));
  if (x_cmp(&a, &b)) return X_FAULT;
  TRY(x_dh_secret(&c, &e, &g, &b));
  if (x_cmp(&a, &b)) rc = X_FAULT;
out:
  return rc;
}
