// A radio tag's curve over the binary field of 163 bits, and its other arithmetic without carries.

#include <stdint.h>
#include <string.h>

#define N 6
typedef uint32_t gf[N];
typedef struct {
  gf x, y;
} aff_t;
typedef struct {
  gf x, y, z;
} ld_t;
static const gf ONE = {1}, POLY = {0xc9, 0, 0, 0, 0, 8};
const aff_t BASE = {{0x5c94eee8, 0xde4e6d5e, 0xaa07d793, 0x7bbc11ac, 0xfe13c053, 2},
                    {0xccdaa3d9, 0x0536d538, 0x321f2e80, 0x5d38ff58, 0x89070fb0, 2}};
extern void rf_send(const void* p, uint8_t n), rng_fill(void* p, uint8_t n), led(uint8_t on),
    session_key(const void* p, uint8_t n);
extern uint8_t rf_recv(void* p, uint8_t n, uint16_t ms);
#define CPY(a, b) memcpy(a, b, sizeof(gf))

static uint8_t is0(const gf a) { return !(a[0] | a[1] | a[2] | a[3] | a[4] | a[5]); }
static int16_t degree(const gf a) {
  int16_t i = N * 32;
  while (--i >= 0 && !(a[i >> 5] >> (i & 31) & 1)) {
  }
  return i;
}
static void fadd(gf r, const gf a, const gf b) {
  for (uint8_t i = 0; i < N; i++) r[i] = a[i] ^ b[i];
}
static void shift(gf r, const gf a, uint8_t n) {
  for (int8_t i = N - 1, w = n / 32; i >= 0; i--) {
    uint64_t v = (uint64_t)(i >= w ? a[i - w] : 0) << 32 | (i > w ? a[i - w - 1] : 0);
    r[i] = v << n % 32 >> 32;
  }
}

static void fmul(gf r, const gf a, const gf b) {
  gf t = {0};
  for (int16_t i = 162; i >= 0; i--) {
    shift(t, t, 1);
    if (t[5] & 8) fadd(t, t, POLY);
    if (b[i >> 5] >> (i & 31) & 1) fadd(t, t, a);
  }
  CPY(r, t);
}
static void fsqr(gf r, const gf a) { fmul(r, a, a); }
static void finv(gf r, const gf a) {
  gf s[4] = {{0}, {0}, {1}, {0}}, t;
  uint8_t u = 0;
  CPY(s[0], a);
  CPY(s[1], POLY);
  while (degree(s[u]) > 0) {
    int16_t j = degree(s[u]) - degree(s[!u]);
    if (j < 0) {
      u = !u;
      j = -j;
    }
    shift(t, s[!u], j);
    fadd(s[u], s[u], t);
    shift(t, s[2 + !u], j);
    fadd(s[2 + u], s[2 + u], t);
  }
  CPY(r, s[2 + u]);
}

void aff_double(aff_t* p) {
  gf l;
  if (is0(p->x)) {
    memset(p, 0, sizeof *p);
    return;
  }
  finv(l, p->x);
  fmul(l, l, p->y);
  fadd(l, l, p->x);
  fsqr(p->y, p->x);
  fsqr(p->x, l);
  l[0] ^= 1;
  fadd(p->x, p->x, l);
  fmul(l, l, p->x);
  fadd(p->y, p->y, l);
}

void aff_add(aff_t* p, const aff_t* q) {
  gf dx, l, x3;
  if (is0(q->x) && is0(q->y)) return;
  if (is0(p->x) && is0(p->y)) {
    *p = *q;
    return;
  }
  fadd(dx, p->x, q->x);
  fadd(l, p->y, q->y);
  if (is0(dx)) {
    if (is0(l))
      aff_double(p);
    else
      memset(p, 0, sizeof *p);
    return;
  }
  finv(x3, dx);
  fmul(l, l, x3);
  fsqr(x3, l);
  fadd(x3, x3, l);
  fadd(x3, x3, dx);
  x3[0] ^= 1;
  fadd(dx, p->x, x3);
  fmul(dx, dx, l);
  fadd(dx, dx, x3);
  fadd(p->y, p->y, dx);
  CPY(p->x, x3);
}

void aff_mul(aff_t* p, const gf k) {
  aff_t r;
  memset(&r, 0, sizeof r);
  for (int16_t i = degree(k); i >= 0; i--) {
    aff_double(&r);
    if (k[i / 32] & 1ul << i % 32) aff_add(&r, p);
  }
  *p = r;
}

void ld_double(ld_t* p) {
  gf z4, x2;
  fsqr(z4, p->z);
  fsqr(x2, p->x);
  fmul(p->z, z4, x2);
  fsqr(z4, z4);
  fsqr(p->x, x2);
  fadd(p->x, p->x, z4);
  fsqr(p->y, p->y);
  fadd(p->y, p->y, p->z);
  fadd(p->y, p->y, z4);
  fmul(p->y, p->y, p->x);
  fmul(z4, z4, p->z);
  fadd(p->y, p->y, z4);
}

void ld_add_affine(ld_t* p, const aff_t* q) {
  gf a, b, c, d, e;
  if (is0(p->z)) goto take;
  fsqr(e, p->z);
  fmul(a, q->y, e);
  fadd(a, a, p->y);
  fmul(b, q->x, p->z);
  fadd(b, b, p->x);
  if (is0(b) && is0(a)) {
    ld_double(p);
    return;
  }
  fmul(c, p->z, b);
  fadd(e, e, c);
  fsqr(d, b);
  fmul(d, d, e);
  fsqr(p->z, c);
  fmul(e, a, c);
  fsqr(p->x, a);
  fadd(p->x, p->x, d);
  fadd(p->x, p->x, e);
  fmul(a, q->x, p->z);
  fadd(a, a, p->x);
  fadd(b, q->x, q->y);
  fsqr(c, p->z);
  fmul(b, b, c);
  fadd(e, e, p->z);
  fmul(p->y, e, a);
  fadd(p->y, p->y, b);
  return;
take:
  CPY(p->x, q->x);
  CPY(p->y, q->y);
  CPY(p->z, ONE);
}

void tau_mul(ld_t* r, const aff_t* p, const int8_t* digit, uint16_t n) {
  aff_t neg = *p;
  fadd(neg.y, p->x, p->y);
  memset(r, 0, sizeof *r);
  while (n--) {
    fsqr(r->x, r->x);
    fsqr(r->y, r->y);
    fsqr(r->z, r->z);
    if (digit[n]) ld_add_affine(r, digit[n] < 0 ? &neg : p);
  }
}

static void x_step(gf x1, gf z1, gf x2, gf z2, const gf x) {
  gf t;
  fmul(t, x1, z2);
  fmul(x2, x2, z1);
  fadd(z2, t, x2);
  fsqr(z2, z2);
  fmul(t, t, x2);
  fmul(x2, x, z2);
  fadd(x2, x2, t);
  fmul(t, x1, z1);
  fadd(x1, x1, z1);
  fsqr(x1, x1);
  fsqr(x1, x1);
  fsqr(z1, t);
}

uint8_t x_ladder(gf out, const gf x, const gf k) {
  gf xa = {1}, za = {0}, xb, zb = {1};
  CPY(xb, x);
  for (uint8_t i = 163; i--;) {
    if (k[i >> 5] >> (i & 31) & 1)
      x_step(xb, zb, xa, za, x);
    else
      x_step(xa, za, xb, zb, x);
  }
  if (is0(za)) return 0;
  finv(za, za);
  fmul(out, xa, za);
  return 1;
}

void tag_public(aff_t* out, const gf k) {
  ld_t r = {{1}, {0}, {0}};
  for (int8_t w = N - 1; w >= 0; w--)
    for (uint32_t m = 0x80000000; m; m >>= 1) {
      ld_double(&r);
      if (k[w] & m) ld_add_affine(&r, &BASE);
    }
  finv(r.z, r.z);
  fmul(out->x, r.x, r.z);
  fsqr(r.z, r.z);
  fmul(out->y, r.y, r.z);
}

int8_t tag_agree(uint8_t wire[21], const gf k) {
  gf x = {0};
  memcpy(x, wire, 21);
  if (is0(x) || degree(x) > 162) return -1;
  if (!x_ladder(x, x, k)) return -2;
  memcpy(wire, x, 21);
  return 0;
}

uint16_t tau_digits(int8_t* digit, int32_t r0) {
  int32_t r1 = 0;
  uint16_t n = 0;
  while (r0 || r1) {
    int8_t u = r0 & 1 ? 2 - ((r0 - 2 * r1) & 3) : 0;
    int32_t h = (r0 - u) / 2;
    digit[n++] = u;
    r0 = r1 + h;
    r1 = -h;
  }
  return n;
}

uint8_t byte_mul(uint8_t a, uint8_t b) {
  uint8_t r = 0;
  for (; b; b >>= 1) {
    if (b & 1) r ^= a;
    a = a << 1 ^ (a & 0x80 ? 0x1d : 0);
  }
  return r;
}

uint8_t syndromes(uint8_t s[4], const uint8_t* frame, uint8_t n) {
  uint8_t any = 0;
  for (uint8_t j = 0; j < 4; j++) {
    s[j] = 0;
    for (uint8_t i = 0; i < n; i++) s[j] = byte_mul(s[j], 1 << j) ^ frame[i];
    any |= s[j];
  }
  return any;
}

uint8_t locator(uint8_t out[3], const uint8_t s[4]) {
  out[0] = byte_mul(s[1], s[1]) ^ byte_mul(s[0], s[2]);
  out[1] = byte_mul(s[1], s[2]) ^ byte_mul(s[0], s[3]);
  out[2] = byte_mul(s[2], s[2]) ^ byte_mul(s[1], s[3]);
  return out[0] ? 2 : s[0] != 0;
}

void poly_gcd(uint32_t* a, uint32_t* b) {
  gf t;
  uint32_t* out = a;
  while (!is0(b)) {
    int16_t d = degree(a) - degree(b);
    if (d < 0) {
      uint32_t* s = a;
      a = b;
      b = s;
      continue;
    }
    shift(t, b, d);
    fadd(a, a, t);
  }
  memmove(out, a, sizeof t);
}

void hop_advance(gf state, uint16_t slots) {
  while (slots--) {
    uint32_t in = (state[5] >> 2 ^ state[0] >> 6 ^ state[0] >> 5 ^ state[0] >> 2) & 1;
    shift(state, state, 1);
    state[5] &= 7;
    state[0] |= in;
  }
}

void mix_shares(gf out[2], const gf in[2], const gf m[4]) {
  gf t;
  fmul(out[0], m[0], in[0]);
  fmul(t, m[1], in[1]);
  fadd(out[0], out[0], t);
  fmul(out[1], m[2], in[0]);
  fmul(t, m[3], in[1]);
  fadd(out[1], out[1], t);
}

void tilt_compose(int16_t q[4], const int16_t r[4]) {
  int32_t w = q[0], x = q[1], y = q[2], z = q[3];
  q[0] = (w * r[0] - x * r[1] - y * r[2] - z * r[3]) >> 14;
  q[1] = (w * r[1] + x * r[0] + y * r[3] - z * r[2]) >> 14;
  q[2] = (w * r[2] - x * r[3] + y * r[0] + z * r[1]) >> 14;
  q[3] = (w * r[3] + x * r[2] - y * r[1] + z * r[0]) >> 14;
}

void dump_hex(char* s, const gf a) {
  for (int8_t i = 40; i >= 0; i--) *s++ = "0123456789abcdef"[a[i / 8] >> i % 8 * 4 & 15];
  *s = 0;
}

uint8_t tag_session(void) {
  gf k = {0};
  aff_t mine;
  uint8_t frame[25], s[4], tries = 3;
  rng_fill(k, 20);
  k[0] &= ~1u;
  tag_public(&mine, k);
  led(1);
  do {
    rf_send(mine.x, 21);
    if (rf_recv(frame, 25, 200) == 25 && !syndromes(s, frame, 25)) break;
  } while (--tries);
  led(0);
  if (!tries || tag_agree(frame, k)) return 0;
  session_key(frame, 21);
  return 1;
}

int tag_selftest(void) {
  gf k = {1234567}, x;
  aff_t a = BASE, b;
  ld_t t;
  int8_t d[70];
  aff_mul(&a, k);
  tag_public(&b, k);
  x_ladder(x, BASE.x, k);
  if (memcmp(&a, &b, sizeof a) || memcmp(x, a.x, sizeof x)) return 1;
  tau_mul(&t, &BASE, d, tau_digits(d, k[0]));
  fmul(x, x, t.z);
  return memcmp(x, t.x, sizeof x) != 0;
}
