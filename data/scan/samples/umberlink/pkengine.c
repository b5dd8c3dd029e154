// Software path of a public-key driver: 64-bit Montgomery products behind a table of operations.

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint64_t u64;
typedef unsigned __int128 u128;
#define NL 64
struct pk_mod;
struct pk_ops {
  void (*mul)(u64*, const u64*, const u64*, const struct pk_mod*);
  void (*sqr)(u64*, const u64*, const struct pk_mod*);
  void (*leave)(u64*, const u64*, const struct pk_mod*);
};
struct pk_mod {
  const struct pk_ops* ops;
  unsigned n;
  u64 k0, m[NL], one[NL], rr[NL];
};
struct pk_req {
  struct pk_req* next;
  struct pk_mod* mod;
  const uint8_t* src;
  uint8_t* dst;
  size_t len;
  u64 exp[NL];
  unsigned exp_bits, op;
  void (*done)(struct pk_req*, int);
};
struct pk_dev {
  int lock;
  struct pk_req* head;
  unsigned long served, failed;
};
void* pk_alloc(size_t size);
void pk_free_wiped(void* p, size_t size);
void pk_yield(void);
void pk_lock(int*);
void pk_unlock(int*);

static u64 row(u64* r, const u64* a, unsigned n, u64 k) {
  u64 c = 0;
  while (n--) {
    u128 t = (u128)*a++ * k + *r + c;
    *r++ = t;
    c = t >> 64;
  }
  return c;
}

static void settle(u64* r, const u64* t, u64 hi, const struct pk_mod* c) {
  u64 d[NL], b = 0;
  unsigned i;
  for (i = 0; i < c->n; i++) {
    u128 x = (u128)t[i] - c->m[i] - b;
    d[i] = x;
    b = x >> 127;
  }
  b = -(b & ~hi);
  for (i = 0; i < c->n; i++) r[i] = (t[i] & b) | (d[i] & ~b);
}

static void redc(u64* r, u64* t, const struct pk_mod* c) {
  u128 hi = 0;
  for (unsigned i = 0; i < c->n; i++) {
    hi += row(t + i, c->m, c->n, t[i] * c->k0);
    hi += t[i + c->n];
    t[i + c->n] = hi;
    hi >>= 64;
  }
  settle(r, t + c->n, hi, c);
}

static void soft_mul(u64* r, const u64* a, const u64* b, const struct pk_mod* c) {
  u64 t[2 * NL] = {0};
  for (unsigned i = 0; i < c->n; i++) t[i + c->n] = row(t + i, a, c->n, b[i]);
  redc(r, t, c);
}

static void soft_sqr(u64* r, const u64* a, const struct pk_mod* c) {
  u64 t[2 * NL] = {0};
  unsigned i, n = c->n;
  u128 s = 0;
  for (i = 0; i < n; i++) t[i + n] = row(t + 2 * i + 1, a + i + 1, n - i - 1, a[i]);
  for (i = 0; i < 2 * n; i++) {
    u128 d = (u128)a[i / 2] * a[i / 2];
    s += (u128)t[i] * 2 + (u64)(i & 1 ? d >> 64 : d);
    t[i] = s;
    s >>= 64;
  }
  redc(r, t, c);
}

static void soft_leave(u64* r, const u64* a, const struct pk_mod* c) {
  u64 t[2 * NL] = {0};
  memcpy(t, a, c->n * 8);
  redc(r, t, c);
}
const struct pk_ops pk_soft = {soft_mul, soft_sqr, soft_leave};

static void twice(u64* a, const struct pk_mod* c) {
  u64 hi = a[c->n - 1] >> 63;
  for (unsigned i = c->n - 1; i; i--) a[i] = a[i] << 1 | a[i - 1] >> 63;
  a[0] <<= 1;
  settle(a, a, hi, c);
}

int pk_mod_init(struct pk_mod* c, const u64* m, unsigned n) {
  u64 x = m[0];
  if (!n || n > NL || !(x & 1)) return -EINVAL;
  memset(c, 0, sizeof *c);
  memcpy(c->m, m, n * 8);
  c->n = n;
  c->ops = &pk_soft;
  for (int i = 0; i < 5; i++) x *= 2 - m[0] * x;
  c->k0 = -x;
  c->rr[0] = 1;
  for (unsigned i = 0; i < 128 * n; i++) {
    if (i == 64 * n) memcpy(c->one, c->rr, n * 8);
    twice(c->rr, c);
  }
  return 0;
}

static unsigned field(const u64* e, unsigned at, unsigned w) {
  u64 v = e[at / 64] >> at % 64;
  if (at % 64 + w > 64 && at / 64 + 1 < NL) v |= e[at / 64 + 1] << (64 - at % 64);
  return v & ((1u << w) - 1);
}

int pk_exp_secret(u64* r, const u64* a, const u64* e, unsigned bits, const struct pk_mod* c) {
  const struct pk_ops* op = c->ops;
  unsigned n = c->n, i, j, at;
  u64 *tab = pk_alloc(33 * n * 8), *pick;
  if (!tab) return -ENOMEM;
  pick = tab + 32 * n;
  memcpy(tab, c->one, n * 8);
  op->mul(tab + n, a, c->rr, c);
  for (i = 2; i < 32; i += 2) {
    op->sqr(tab + i * n, tab + i / 2 * n, c);
    op->mul(tab + (i + 1) * n, tab + i * n, tab + n, c);
  }
  memcpy(r, c->one, n * 8);
  for (at = (bits + 4) / 5 * 5; at;) {
    unsigned want = field(e, at -= 5, 5);
    for (i = 0; i < 5; i++) op->sqr(r, r, c);
    memset(pick, 0, n * 8);
    for (i = 0; i < 32; i++) {
      u64 mask = -(((u64)(i ^ want) - 1) >> 63);
      for (j = 0; j < n; j++) pick[j] |= tab[i * n + j] & mask;
    }
    op->mul(r, r, pick, c);
    pk_yield();
  }
  op->leave(r, r, c);
  pk_free_wiped(tab, 33 * n * 8);
  return 0;
}

void pk_exp_swap(u64* r, const u64* a, const u64* e, unsigned bits, const struct pk_mod* c) {
  u64 x[NL], y[NL], prev = 0;
  memcpy(x, c->one, sizeof x);
  c->ops->mul(y, a, c->rr, c);
  while (bits--) {
    u64 bit = e[bits >> 6] >> (bits & 63) & 1, mask = -(bit ^ prev);
    for (unsigned i = 0; i < c->n; i++) {
      u64 d = (x[i] ^ y[i]) & mask;
      x[i] ^= d;
      y[i] ^= d;
    }
    prev = bit;
    c->ops->mul(y, x, y, c);
    c->ops->sqr(x, x, c);
  }
  c->ops->leave(r, prev ? y : x, c);
}

int pk_exp_word(u64* r, const u64* a, u64 e, const struct pk_mod* c) {
  u64 am[NL];
  if (!e) return -EINVAL;
  c->ops->mul(am, a, c->rr, c);
  memcpy(r, am, c->n * 8);
  for (int i = 62 - __builtin_clzll(e); i >= 0; i--) {
    c->ops->sqr(r, r, c);
    if (e >> i & 1) c->ops->mul(r, r, am, c);
  }
  c->ops->leave(r, r, c);
  return 0;
}

void pk_exp_two(u64* r, const u64* e, unsigned limbs, const struct pk_mod* c) {
  memcpy(r, c->one, c->n * 8);
  for (const u64* p = e + limbs; p != e;) {
    u64 w = *--p;
    for (int k = 64; k; k--, w <<= 1) {
      c->ops->sqr(r, r, c);
      if ((int64_t)w < 0) twice(r, c);
    }
  }
  c->ops->leave(r, r, c);
}

void pk_exp_buckets(u64* r, const u64* a, const u64* e, unsigned bits, const struct pk_mod* c) {
  u64 bin[8][NL], s[NL];
  unsigned d;
  for (d = 0; d < 8; d++) memcpy(bin[d], c->one, sizeof s);
  c->ops->mul(s, a, c->rr, c);
  for (unsigned at = 0; at < bits; at += 3) {
    d = field(e, at, 3);
    c->ops->mul(bin[d], bin[d], s, c);
    c->ops->sqr(s, s, c);
    c->ops->sqr(s, s, c);
    c->ops->sqr(s, s, c);
  }
  for (d = 6; d; d--) c->ops->mul(bin[d], bin[d], bin[d + 1], c);
  for (d = 2; d < 8; d++) c->ops->mul(bin[1], bin[1], bin[d], c);
  c->ops->leave(r, bin[1], c);
}

static int load(u64* v, const struct pk_req* q) {
  unsigned n = q->mod->n;
  if (q->len != n * 8) return -EMSGSIZE;
  for (unsigned i = 0; i < n; i++) {
    memcpy(&v[i], q->src + (n - 1 - i) * 8, 8);
    v[i] = __builtin_bswap64(v[i]);
  }
  while (n--)
    if (v[n] != q->mod->m[n]) return v[n] < q->mod->m[n] ? 0 : -ERANGE;
  return -ERANGE;
}
static void store(struct pk_req* q, const u64* v) {
  q->len = q->mod->n * 8;
  for (size_t i = 0; i < q->len; i++) q->dst[q->len - 1 - i] = v[i / 8] >> i % 8 * 8;
}

static int do_encrypt(struct pk_req* q) {
  u64 v[NL];
  int err = load(v, q);
  if (!err) err = pk_exp_word(v, v, q->exp[0], q->mod);
  if (!err) store(q, v);
  return err;
}

static int do_decrypt(struct pk_req* q) {
  u64* v;
  int err;
  if (!q->exp_bits) return -ENOKEY;
  if (!(v = pk_alloc(NL * 8))) return -ENOMEM;
  if ((err = load(v, q))) goto free;
  if ((err = pk_exp_secret(v, v, q->exp, q->exp_bits, q->mod))) goto free;
  store(q, v);
free:
  pk_free_wiped(v, NL * 8);
  return err;
}

static int do_dh(struct pk_req* q) {
  u64 v[NL];
  if (q->src) {
    if (load(v, q)) return -EBADMSG;
    pk_exp_swap(v, v, q->exp, q->exp_bits, q->mod);
  } else
    pk_exp_two(v, q->exp, (q->exp_bits + 63) / 64, q->mod);
  store(q, v);
  return 0;
}

int pk_drain(struct pk_dev* dev, int budget) {
  static int (*const handler[])(struct pk_req*) = {do_encrypt, do_decrypt, do_dh};
  for (; budget; budget--) {
    pk_lock(&dev->lock);
    struct pk_req* q = dev->head;
    if (q) dev->head = q->next;
    pk_unlock(&dev->lock);
    if (!q) break;
    int err = q->op < 3 ? handler[q->op](q) : -EOPNOTSUPP;
    if (err)
      dev->failed++;
    else
      dev->served++;
    q->done(q, err);
  }
  return budget;
}

void pk_products_but_one(u64 (*out)[NL], const u64 (*in)[NL], unsigned count,
                         const struct pk_mod* c) {
  u64 run[NL];
  unsigned i;
  memcpy(run, c->one, sizeof run);
  for (i = 0; i < count; i++) {
    memcpy(out[i], run, sizeof run);
    c->ops->mul(run, run, in[i], c);
  }
  memcpy(run, c->one, sizeof run);
  while (i--) {
    c->ops->mul(out[i], out[i], run, c);
    c->ops->mul(run, run, in[i], c);
  }
}

unsigned long pk_load_decay(unsigned long load, unsigned long factor, unsigned missed) {
  for (; missed; missed /= 2) {
    if (missed % 2) load = (load * factor + 512) >> 10;
    factor = (factor * factor + 512) >> 10;
  }
  return load;
}

int pk_selftest(void) {
  static const u64 m[2] = {0x1234567890abcdef, 0xfedcba9876543211}, two[NL] = {2},
                   e[NL] = {0x9e3779b97f4a7c15};
  struct pk_mod c;
  u64 r[5][NL];
  if (pk_mod_init(&c, m, 2) || pk_exp_secret(r[0], two, e, 64, &c) ||
      pk_exp_word(r[1], two, e[0], &c))
    return -EIO;
  pk_exp_swap(r[2], two, e, 64, &c);
  pk_exp_two(r[3], e, 1, &c);
  pk_exp_buckets(r[4], two, e, 64, &c);
  for (int i = 1; i < 5; i++)
    if (memcmp(r[0], r[i], 16)) return i;
  return 0;
}
