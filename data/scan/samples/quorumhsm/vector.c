// Batches of public-key work over a library of limb vectors, which is only declared.

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned long limb;
#define W 64
#define COPY(d, s, n) memcpy(d, s, (n) * sizeof(limb))
#define ZERO(d, n) memset(d, 0, (n) * sizeof(limb))
#define BIT(e, i) ((e)[(i) / W] >> ((i) % W) & 1)
limb lv_add(limb*, const limb*, const limb*, long), lv_sub(limb*, const limb*, const limb*, long),
    lv_addmul1(limb*, const limb*, long, limb), lv_mul1(limb*, const limb*, long, limb),
    lv_div1(limb*, const limb*, long, limb), lv_inc(limb*, long, limb);
void lv_mul(limb*, const limb*, long, const limb*, long), lv_sqr(limb*, const limb*, long),
    lv_divrem(limb* q, limb* r, const limb* a, long an, const limb* d, long dn);
void lv_shr(limb*, const limb*, long, int),
    lv_select(limb*, const limb* table, long n, long count, long which), lv_random(limb*, long),
    stat_add(int, long);
int lv_cmp(const limb*, const limb*, long);

struct modulus {
  long n;
  limb minv, *m, *r1, *r2;
};
struct comb {
  const struct modulus* mod;
  long span;
  limb* table;
};
struct secret {
  struct modulus p, q;
  limb *dp, *dq, *qinv;
};
struct slot {
  uint32_t id;
  int status;
  limb *in, *out;
};

static void fold(limb* r, limb* t, const struct modulus* c) {
  for (long i = 0; i < c->n; i++) t[i] = lv_addmul1(t + i, c->m, c->n, t[i] * c->minv);
  if (lv_add(r, t + c->n, t, c->n) || lv_cmp(r, c->m, c->n) >= 0) lv_sub(r, r, c->m, c->n);
}

void qv_powm(limb* rp, const limb* bp, const limb* ep, long en, const limb* mp, long n, limb* tp) {
  limb w, *qp = tp + 2 * n;
  int left;
  assert(en > 0 && ep[en - 1] != 0 && mp[n - 1] != 0);
  w = ep[--en];
  left = W - 1 - __builtin_clzl(w);
  COPY(rp, bp, n);
  for (;;) {
    while (left-- > 0) {
      lv_sqr(tp, rp, n);
      lv_divrem(qp, rp, tp, 2 * n, mp, n);
      if (w >> left & 1) {
        lv_mul(tp, rp, n, bp, n);
        lv_divrem(qp, rp, tp, 2 * n, mp, n);
      }
    }
    if (en == 0) break;
    w = ep[--en];
    left = W;
  }
}

void qv_powm_quiet(limb* rp, const limb* bp, const limb* ep, const struct modulus* c) {
  const long n = c->n;
  limb tab[16 * n], t[2 * n], f[n];
  COPY(tab, c->r1, n);
  lv_mul(t, bp, n, c->r2, n);
  fold(tab + n, t, c);
  for (limb* p = tab + 2 * n; p < tab + 16 * n; p += n) {
    lv_mul(t, p - n, n, tab + n, n);
    fold(p, t, c);
  }
  COPY(rp, tab, n);
  for (long i = n * W - 4; i >= 0; i -= 4) {
    int k = 4;
    do {
      lv_sqr(t, rp, n);
      fold(rp, t, c);
    } while (--k);
    lv_select(f, tab, n, 16, ep[i / W] >> i % W & 15);
    lv_mul(t, rp, n, f, n);
    fold(rp, t, c);
  }
  COPY(t, rp, n);
  ZERO(t + n, n);
  fold(rp, t, c);
}

int qv_comb_build(struct comb* cb, const limb* g) {
  const struct modulus* c = cb->mod;
  long n = c->n;
  limb t[2 * n], s[n];
  if (!(cb->table = malloc(16 * sizeof s))) return -1;
  COPY(cb->table, c->r1, n);
  lv_mul(t, g, n, c->r2, n);
  fold(s, t, c);
  for (int half = 1; half < 16; half *= 2) {
    for (int i = 0; i < half; i++) {
      lv_mul(t, cb->table + i * n, n, s, n);
      fold(cb->table + (half + i) * n, t, c);
    }
    for (long i = 0; i < cb->span; i++) {
      lv_sqr(t, s, n);
      fold(s, t, c);
    }
  }
  return 0;
}

void qv_comb_power(limb* rp, const struct comb* cb, const limb* x) {
  long n = cb->mod->n, d = cb->span;
  limb t[2 * n];
  COPY(rp, cb->table, n);
  for (long i = d - 1; i >= 0; i--) {
    limb k = BIT(x, i) | BIT(x, i + d) << 1 | BIT(x, i + 2 * d) << 2 | BIT(x, i + 3 * d) << 3;
    lv_sqr(t, rp, n);
    fold(rp, t, cb->mod);
    if (k) {
      lv_mul(t, rp, n, cb->table + k * n, n);
      fold(rp, t, cb->mod);
    }
  }
  ZERO(t, 2 * n);
  COPY(t, rp, n);
  fold(rp, t, cb->mod);
}

int qv_public_burst(struct slot** s, int count, uint32_t e, const struct modulus* c) {
  long n = c->n;
  limb t[2 * n];
  int i, live = 0;
  for (i = 0; i < count; i++) {
    s[i]->status = lv_cmp(s[i]->in, c->m, n) >= 0;
    if (s[i]->status) continue;
    lv_mul(t, s[i]->in, n, c->r2, n);
    fold(s[i]->in, t, c);
    ZERO(s[i]->out, n);
    s[i]->out[0] = 1;
    live++;
  }
  for (; e; e >>= 1)
    for (i = 0; i < count; i++) {
      if (s[i]->status) continue;
      if (i + 1 < count) __builtin_prefetch(s[i + 1]->in);
      if (e & 1) {
        lv_mul(t, s[i]->out, n, s[i]->in, n);
        fold(s[i]->out, t, c);
      }
      if (e > 1) {
        lv_sqr(t, s[i]->in, n);
        fold(s[i]->in, t, c);
      }
    }
  stat_add(0, live);
  return live;
}

void qv_private(limb* out, const limb* in, const struct secret* k) {
  long n = k->p.n;
  limb a[n], b[n], t[2 * n], q[n + 1];
  lv_divrem(q, t, in, 2 * n, k->p.m, n);
  qv_powm_quiet(a, t, k->dp, &k->p);
  lv_divrem(q, t, in, 2 * n, k->q.m, n);
  qv_powm_quiet(b, t, k->dq, &k->q);
  for (limb owe = lv_sub(a, a, b, n); owe;) owe -= lv_add(a, a, k->p.m, n);
  lv_mul(t, a, n, k->qinv, n);
  lv_divrem(q, a, t, 2 * n, k->p.m, n);
  lv_mul(out, a, n, k->q.m, n);
  lv_inc(out + n, n, lv_add(out, out, b, n));
}

void qv_powm_small_base(limb* rp, limb g, const limb* ep, long bits, const limb* mp, long n) {
  limb t[2 * n + 1], q[n + 2];
  ZERO(rp, n);
  rp[0] = 1;
  while (bits--) {
    lv_sqr(t, rp, n);
    t[2 * n] = BIT(ep, bits) ? lv_mul1(t, t, 2 * n, g) : 0;
    lv_divrem(q, rp, t, 2 * n + 1, mp, n);
  }
}

limb qv_powm_limb(limb b, const limb* ep, long en, limb m) {
  limb r = 1;
  while (en--)
    for (limb bit = 1ul << (W - 1); bit; bit >>= 1) {
      r = (unsigned __int128)r * r % m;
      if (ep[en] & bit) r = (unsigned __int128)r * b % m;
    }
  return r;
}

int qv_dh_finish(struct slot* s, const limb* x, const struct modulus* p) {
  limb rest;
  if (lv_cmp(s->in, p->m, p->n) >= 0) return s->status = 1;
  qv_powm_quiet(s->out, s->in, x, p);
  rest = s->out[0] >> 1;
  for (long i = 1; i < p->n; i++) rest |= s->out[i];
  return s->status = rest ? 0 : 2;
}

long qv_pow(limb* rp, const limb* bp, long bn, unsigned e, limb* tp) {
  long rn = bn;
  COPY(rp, bp, bn);
  for (int i = 30 - __builtin_clz(e); i >= 0; i--) {
    lv_sqr(tp, rp, rn);
    rn *= 2;
    rn -= !tp[rn - 1];
    if (e >> i & 1) {
      lv_mul(rp, tp, rn, bp, bn);
      rn += bn;
      rn -= !rp[rn - 1];
    } else
      COPY(rp, tp, rn);
  }
  return rn;
}

void qv_karatsuba(limb* r, const limb* a, const limb* b, long n, limb* t) {
  long h = n / 2;
  if (n < 24 || n & 1) {
    lv_mul(r, a, n, b, n);
    return;
  }
  limb ca = lv_add(r, a, a + h, h), cb = lv_add(r + h, b, b + h, h), c = ca & cb;
  qv_karatsuba(t, r, r + h, h, t + n);
  if (ca) c += lv_add(t + h, t + h, r + h, h);
  if (cb) c += lv_add(t + h, t + h, r, h);
  qv_karatsuba(r, a, b, h, t + n);
  qv_karatsuba(r + n, a + h, b + h, h, t + n);
  c -= lv_sub(t, t, r, n);
  c -= lv_sub(t, t, r + n, n);
  c += lv_add(r + h, r + h, t, n);
  lv_inc(r + h + n, h, c);
}

void qv_inverse_2adic(limb* x, const limb* a, long n) {
  limb t[2 * n], u[2 * n];
  ZERO(x, n);
  x[0] = 1;
  for (long good = 1; good < n * W; good *= 2) {
    lv_sqr(t, x, n);
    lv_mul(u, t, n, a, n);
    lv_add(x, x, x, n);
    lv_sub(x, x, u, n);
  }
}

void qv_setup(struct modulus* c) {
  long n = c->n;
  limb t[2 * n + 1], q[n + 2];
  qv_inverse_2adic(t, c->m, 1);
  c->minv = -t[0];
  ZERO(t, 2 * n);
  t[2 * n] = 1;
  lv_divrem(q, c->r2, t, 2 * n + 1, c->m, n);
  lv_divrem(q, c->r1, t + n, n + 1, c->m, n);
}

int qv_strong_test(const limb* m, long n, limb base) {
  limb top[n], y[n], one[n], t[2 * n], q[n + 1];
  int s = 1;
  assert(m[0] & 1 && m[0] > 1);
  COPY(top, m, n);
  top[0]--;
  ZERO(one, n);
  one[0] = 1;
  while (!BIT(top, s)) s++;
  lv_shr(t, top, n, s);
  qv_powm_small_base(y, base, t, n * W, m, n);
  if (!lv_cmp(y, one, n)) return 1;
  for (; s; s--) {
    if (!lv_cmp(y, top, n)) return 1;
    lv_sqr(t, y, n);
    lv_divrem(q, y, t, 2 * n, m, n);
  }
  return 0;
}

void qv_prime(limb* p, long n, const uint16_t* small, int count) {
  uint8_t sieve[4096];
  limb q[n];
  for (;;) {
    lv_random(p, n);
    p[0] |= 3;
    p[n - 1] |= 3ul << (W - 2);
    memset(sieve, 0, sizeof sieve);
    for (int i = 0; i < count; i++)
      for (limb k = small[i] - lv_div1(q, p, n, small[i]); k < sizeof sieve; k += small[i])
        sieve[k] = 1;
    for (size_t k = 0; k < sizeof sieve; k += 4, lv_inc(p, n, 4))
      if (!sieve[k] && qv_strong_test(p, n, 2) && qv_strong_test(p, n, 3)) return;
  }
}

char* qv_digits(char* end, limb* a, long n) {
  *--end = 0;
  while (n) {
    limb r = lv_div1(a, a, n, 1000000000);
    n -= !a[n - 1];
    for (int i = 0; i < 9 && (n || r); i++, r /= 10) *--end = '0' + r % 10;
  }
  return end;
}

int qv_serve(struct slot* ring, unsigned* head, unsigned tail,
             const struct secret* (*find)(uint32_t)) {
  int done = 0;
  for (; *head != tail && done < 32; ++*head, done++) {
    struct slot* s = ring + (*head & 255);
    const struct secret* k = find(s->id);
    s->status = k ? 0 : 3;
    if (k)
      qv_private(s->out, s->in, k);
    else
      stat_add(2, 1);
  }
  stat_add(1, done);
  return done;
}
