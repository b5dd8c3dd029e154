// A tunnel's Montgomery and Edwards curves modulo 2^255 - 19, on five limbs passed by value.

#include <errno.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  uint64_t v[5];
} F;
typedef struct {
  F x, y, z, t;
} Ext;
typedef struct {
  F sum, diff, td;
} Ready;
struct peer {
  struct peer* next;
  uint8_t id[32], eph[32], chain[32];
  int state;
  long last;
  unsigned failures;
};
#define LOW ((1ull << 51) - 1)
static const F F0 = {{0}}, F1 = {{1}},
               D2 = {{0x69b9426b2f159, 0x35050762add7a, 0x3cf44c0038052, 0x6738cc7407977,
                      0x2406d9dc56dff}};
extern const Ready base_table[64][16];
void entropy(void*, size_t), absorb(uint8_t chain[32], const void*, size_t), wipe(void*, size_t),
    trace(const char*, ...);
int transmit(struct peer*, int kind, const void*, size_t);
long now(void);

static F carry(F a) {
  for (int i = 0; i < 4; i++) {
    a.v[i + 1] += a.v[i] >> 51;
    a.v[i] &= LOW;
  }
  a.v[0] += 19 * (a.v[4] >> 51);
  a.v[4] &= LOW;
  return a;
}
static F add(F a, F b) {
  for (int i = 0; i < 5; i++) a.v[i] += b.v[i];
  return carry(a);
}
static F sub(F a, F b) {
  for (int i = 0; i < 5; i++) a.v[i] += 4 * (i ? LOW : LOW - 18) - b.v[i];
  return carry(a);
}
static F mul(F a, F b) {
  unsigned __int128 c = 0;
  F r;
  for (int k = 0; k < 5; k++) {
    for (int i = 0; i < 5; i++)
      c += (unsigned __int128)a.v[i] * (i <= k ? b.v[k - i] : 19 * b.v[k + 5 - i]);
    r.v[k] = c & LOW;
    c >>= 51;
  }
  r.v[0] += 19 * (uint64_t)c;
  return carry(r);
}
static F recip(F a) {
  F r = F1;
  for (int i = 0; i < 255; i++) {
    if (i != 2 && i != 4) r = mul(r, a);
    a = mul(a, a);
  }
  return r;
}
static void exchange(void* p, void* q, size_t n, unsigned on) {
  uint8_t *a = p, *b = q, m = -on;
  while (n--) {
    uint8_t d = (*a ^ *b) & m;
    *a++ ^= d;
    *b++ ^= d;
  }
}
static F unpack(const uint8_t s[32]) {
  F r = F0;
  for (int i = 0; i < 255; i++) r.v[i / 51] |= (uint64_t)(s[i / 8] >> i % 8 & 1) << i % 51;
  return r;
}
static void pack(uint8_t s[32], F a) {
  uint64_t q = 19;
  a = carry(carry(a));
  for (int i = 0; i < 5; i++) q = (a.v[i] + q) >> 51;
  a.v[0] += 19 * q;
  memset(s, 0, 32);
  for (int i = 0; i < 4; i++) a.v[i + 1] += a.v[i] >> 51;
  for (int i = 0; i < 255; i++) s[i / 8] |= (a.v[i / 51] >> i % 51 & 1) << i % 8;
}

static void xz_double(F p[2]) {
  F s = add(p[0], p[1]), d = sub(p[0], p[1]);
  s = mul(s, s);
  d = mul(d, d);
  F e = sub(s, d);
  p[0] = mul(s, d);
  p[1] = mul(e, add(s, mul(e, (F){{121665}})));
}

static void xz_diff_add(F q[2], const F p[2], const F* gap) {
  F m = mul(sub(q[0], q[1]), add(p[0], p[1])), n = mul(add(q[0], q[1]), sub(p[0], p[1])),
    s = add(m, n), d = sub(m, n);
  q[0] = mul(s, s);
  q[1] = mul(*gap, mul(d, d));
}

void tw_scalar(uint8_t out[32], const uint8_t k[32], const uint8_t u[32]) {
  F x = unpack(u), p[2] = {F1, F0}, q[2] = {x, F1};
  for (int i = 254; i >= 0; --i) {
    unsigned bit = k[i >> 3] >> (i & 7) & 1;
    exchange(p, q, sizeof p, bit);
    xz_diff_add(q, p, &x);
    xz_double(p);
    exchange(p, q, sizeof p, bit);
  }
  pack(out, mul(p[0], recip(p[1])));
  wipe(q, sizeof q);
}

int tw_shared(uint8_t out[32], const uint8_t secret[32], const uint8_t* theirs) {
  static const uint8_t nine[32] = {9};
  uint8_t k[32], seen = 0;
  memcpy(k, secret, 32);
  k[0] &= 0xf8;
  k[31] = (k[31] & 0x7f) | 0x40;
  tw_scalar(out, k, theirs ? theirs : nine);
  wipe(k, 32);
  for (int i = 0; i < 32; i++) seen |= out[i];
  return seen ? 0 : -EINVAL;
}

Ext ed_add(const Ext* p, const Ext* q) {
  F a = mul(sub(p->y, p->x), sub(q->y, q->x)), b = mul(add(p->y, p->x), add(q->y, q->x)),
    c = mul(mul(p->t, D2), q->t), d = mul(add(p->z, p->z), q->z);
  F e = sub(b, a), f = sub(d, c), g = add(d, c), h = add(b, a);
  return (Ext){mul(e, f), mul(g, h), mul(f, g), mul(e, h)};
}

void ed_double_n(Ext* p, int n) {
  while (n-- > 0) {
    F xx = mul(p->x, p->x), yy = mul(p->y, p->y), zz = mul(p->z, p->z), s = add(p->x, p->y);
    F h = add(xx, yy), e = sub(h, mul(s, s)), g = sub(xx, yy), f = add(add(zz, zz), g);
    p->x = mul(e, f);
    p->y = mul(g, h);
    p->z = mul(f, g);
    if (n == 0) p->t = mul(e, h);
  }
}

void ed_add_ready(Ext* p, const Ready* q, int negate) {
  F b = mul(add(p->y, p->x), negate ? q->diff : q->sum),
    a = mul(sub(p->y, p->x), negate ? q->sum : q->diff), c = mul(p->t, q->td), z = add(p->z, p->z);
  if (negate) c = sub(F0, c);
  p->t = mul(sub(b, a), add(b, a));
  p->x = mul(sub(b, a), sub(z, c));
  p->y = mul(add(b, a), add(z, c));
  p->z = mul(add(z, c), sub(z, c));
}

void ed_base(Ext* r, const uint8_t k[32]) {
  *r = (Ext){F0, F1, F1, F0};
  for (int i = 0; i < 64; i++) {
    unsigned digit = k[i / 2] >> 4 * (i & 1) & 15;
    Ready pick = base_table[i][0];
    for (unsigned j = 1; j < 16; j++) {
      Ready c = base_table[i][j];
      exchange(&pick, &c, sizeof c, j == digit);
    }
    ed_add_ready(r, &pick, 0);
  }
}

Ext ed_times(const Ext* p, const uint8_t k[32]) {
  Ext tab[16] = {{F0, F1, F1, F0}}, r = tab[0];
  for (int i = 1; i < 16; i++) tab[i] = ed_add(&tab[i - 1], p);
  for (int i = 31; i >= 0; i--) {
    ed_double_n(&r, 4);
    r = ed_add(&r, &tab[k[i] >> 4]);
    ed_double_n(&r, 4);
    r = ed_add(&r, &tab[k[i] & 15]);
  }
  return r;
}

void ed_many(Ext* out, const Ext* p, const uint8_t (*k)[32], size_t n) {
  const Ext zero = {F0, F1, F1, F0};
  Ext bucket[4];
  *out = zero;
  for (int at = 254; at >= 0; at -= 2) {
    Ext run = zero;
    ed_double_n(out, 2);
    for (int b = 0; b < 4; b++) bucket[b] = zero;
    for (size_t i = 0; i < n; i++) {
      Ext* b = bucket + (k[i][at / 8] >> at % 8 & 3);
      *b = ed_add(b, p + i);
    }
    for (int b = 3; b; b--) {
      run = ed_add(&run, bucket + b);
      *out = ed_add(out, &run);
    }
  }
}

void ed_to_u(uint8_t out[32], const Ext* p) {
  pack(out, mul(add(p->z, p->y), recip(sub(p->z, p->y))));
}

void share_make(uint8_t out[32], const uint8_t (*coef)[32], int n, unsigned holder) {
  F x = {{holder}}, y = F0;
  while (n--) y = add(mul(y, x), unpack(coef[n]));
  pack(out, y);
}

void share_join(uint8_t out[32], const uint8_t a[32], unsigned ia, const uint8_t b[32],
                unsigned ib) {
  F xa = {{ia}}, xb = {{ib}};
  pack(out, mul(sub(mul(unpack(a), xb), mul(unpack(b), xa)), recip(sub(xb, xa))));
}

F share_determinant(const F m[9]) {
  F a = sub(mul(m[4], m[8]), mul(m[5], m[7])), b = sub(mul(m[3], m[8]), mul(m[5], m[6])),
    c = sub(mul(m[3], m[7]), mul(m[4], m[6]));
  return add(sub(mul(m[0], a), mul(m[1], b)), mul(m[2], c));
}

F triple_product(const F triple[3], F d, F e, int leader) {
  F z = add(triple[2], add(mul(d, triple[1]), mul(e, triple[0])));
  return leader ? add(z, mul(d, e)) : z;
}

int same32(const uint8_t* a, const uint8_t* b) {
  unsigned d = 0;
  for (int i = 0; i < 32; i++) d |= a[i] ^ b[i];
  return (d - 1) >> 8 & 1;
}

struct peer* peer_find(struct peer* p, const uint8_t id[32]) {
  while (p && !same32(p->id, id)) p = p->next;
  return p;
}

int peer_initiate(struct peer* p) {
  uint8_t pub[32], s[32];
  if (now() - p->last < 5L << (p->failures < 6 ? p->failures : 6)) return -EAGAIN;
  entropy(p->eph, 32);
  tw_shared(pub, p->eph, NULL);
  absorb(p->chain, pub, 32);
  if (tw_shared(s, p->eph, p->id)) {
    p->failures++;
    return -EPROTO;
  }
  absorb(p->chain, s, 32);
  wipe(s, 32);
  p->state = 1;
  p->last = now();
  return transmit(p, 1, pub, 32);
}

int peer_response(struct peer* list, const uint8_t* self, const uint8_t* msg, size_t len) {
  struct peer* p = len == 68 && msg[0] == 2 ? peer_find(list, msg + 4) : NULL;
  uint8_t s[64];
  if (!p || p->state != 1) {
    trace("stray response of %zu bytes", len);
    return -ENOENT;
  }
  int err = tw_shared(s, p->eph, msg + 36) | tw_shared(s + 32, self, msg + 36);
  if (!err) {
    absorb(p->chain, s, 64);
    p->state = 2;
    p->failures = 0;
    err = transmit(p, 4, NULL, 0);
  }
  wipe(s, 64);
  wipe(p->eph, 32);
  return err;
}

int tw_selftest(void) {
  Ext g = {{{0x62d608f25d51a, 0x412a4b4f6592a, 0x75b7171a4b31d, 0x1ff60527118fe, 0x216936d3cd6e5}},
           mul((F){{4}}, recip((F){{5}})),
           F1,
           F0},
      r;
  uint8_t k[1][32] = {{8, 7, 6, [31] = 0x45}}, a[32], b[32], c[32];
  g.t = mul(g.x, g.y);
  tw_shared(a, k[0], NULL);
  r = ed_times(&g, k[0]);
  ed_to_u(b, &r);
  ed_many(&r, &g, k, 1);
  ed_to_u(c, &r);
  return !same32(a, b) || !same32(a, c);
}
