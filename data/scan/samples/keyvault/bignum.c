// A small key server: its big numbers, RSA and Diffie-Hellman.

#include <stdint.h>
#include <string.h>

#define LIMBS 64
#define CHECK(call)                        \
  do {                                     \
    if ((ret = (call)) != 0) goto cleanup; \
  } while (0)
enum { KV_ERR_RANGE = -2, KV_ERR_EVEN = -3, KV_ERR_FAULT = -4 };

typedef uint64_t limb;
typedef unsigned __int128 dlimb;
// Moduli take at most half of the limbs, so that products fit.
typedef struct {
  limb v[LIMBS];
} kv_int;
typedef struct {
  kv_int n, rr;
  limb ninv;
  int len;
} kv_mont;
typedef struct {
  kv_int n, e, p, q, dp, dq, qinv;
} kv_rsa;

static int kv_bit(const kv_int* a, int i) { return a->v[i / 64] >> (i % 64) & 1; }

int kv_bitlen(const kv_int* a) {
  for (int i = LIMBS; i-- > 0;)
    if (a->v[i]) return 64 * i + 64 - __builtin_clzll(a->v[i]);
  return 0;
}

limb kv_add(kv_int* r, const kv_int* a, const kv_int* b) {
  dlimb c = 0;
  for (int i = 0; i < LIMBS; i++, c >>= 64) r->v[i] = c += (dlimb)a->v[i] + b->v[i];
  return c;
}

limb kv_sub(kv_int* r, const kv_int* a, const kv_int* b) {
  limb borrow = 0;
  for (int i = 0; i < LIMBS; i++) {
    dlimb d = (dlimb)a->v[i] - b->v[i] - borrow;
    r->v[i] = d;
    borrow = d >> 127;
  }
  return borrow;
}

void kv_mul(kv_int* r, const kv_int* a, const kv_int* b) {
  kv_int t = {{0}};
  for (int i = 0; i < LIMBS; i++) {
    dlimb c = 0;
    for (int j = 0; i + j < LIMBS; j++, c >>= 64)
      t.v[i + j] = c += (dlimb)a->v[i] * b->v[j] + t.v[i + j];
  }
  *r = t;
}

void kv_mod(kv_int* r, const kv_int* a, const kv_int* n) {
  kv_int rem = {{0}}, less;
  for (int i = kv_bitlen(a); i-- > 0;) {
    kv_add(&rem, &rem, &rem);
    rem.v[0] |= kv_bit(a, i);
    if (!kv_sub(&less, &rem, n)) rem = less;
  }
  *r = rem;
}

static void kv_cswap(kv_int* a, kv_int* b, limb swap) {
  for (int i = 0; i < LIMBS; i++) {
    limb x = (a->v[i] ^ b->v[i]) & -swap;
    a->v[i] ^= x;
    b->v[i] ^= x;
  }
}

static int kv_mont_setup(kv_mont* m, const kv_int* n) {
  if (!kv_bit(n, 0)) return KV_ERR_EVEN;
  m->n = *n;
  m->len = (kv_bitlen(n) + 63) / 64;
  if (2 * m->len >= LIMBS) return KV_ERR_RANGE;
  limb x = n->v[0];
  for (int i = 0; i < 5; i++) x *= 2 - x * n->v[0];
  m->ninv = -x;
  memset(&m->rr, 0, sizeof m->rr);
  m->rr.v[2 * m->len] = 1;
  kv_mod(&m->rr, &m->rr, n);
  return 0;
}

static void kv_mont_mul(kv_int* r, const kv_int* a, const kv_int* b, const kv_mont* m) {
  kv_int t;
  kv_mul(&t, a, b);
  for (int i = 0; i < m->len; i++) {
    limb u = t.v[0] * m->ninv;
    dlimb c = ((dlimb)u * m->n.v[0] + t.v[0]) >> 64;
    for (int j = 1; j < LIMBS; j++, c >>= 64) t.v[j - 1] = c += (dlimb)u * m->n.v[j] + t.v[j];
    t.v[LIMBS - 1] = c;
  }
  if (kv_sub(r, &t, &m->n)) *r = t;
}

static const kv_int kv_one = {{1}};

int kv_exp_sliding(kv_int* r, const kv_int* a, const kv_int* e, const kv_int* n) {
  int ret;
  kv_mont m;
  kv_int odd[16], square, x;
  CHECK(kv_mont_setup(&m, n));
  kv_mod(&x, a, n);
  kv_mont_mul(&odd[0], &x, &m.rr, &m);
  kv_mont_mul(&square, &odd[0], &odd[0], &m);
  for (int i = 1; i < 16; i++) kv_mont_mul(&odd[i], &odd[i - 1], &square, &m);
  kv_mont_mul(&x, &kv_one, &m.rr, &m);
  for (int top = kv_bitlen(e) - 1; top >= 0;) {
    if (!kv_bit(e, top)) {
      kv_mont_mul(&x, &x, &x, &m);
      top--;
      continue;
    }
    int low = top > 4 ? top - 4 : 0, window = 0;
    while (!kv_bit(e, low)) low++;
    for (; top >= low; top--) {
      window = window << 1 | kv_bit(e, top);
      kv_mont_mul(&x, &x, &x, &m);
    }
    kv_mont_mul(&x, &x, &odd[window >> 1], &m);
  }
  kv_mont_mul(r, &x, &kv_one, &m);
cleanup:
  memset(odd, 0, sizeof odd);
  return ret;
}

void kv_exp_ladder(kv_int* r, const kv_int* a, const kv_int* e, const kv_mont* m) {
  kv_int r0, r1;
  kv_mont_mul(&r0, &kv_one, &m->rr, m);
  kv_mont_mul(&r1, a, &m->rr, m);
  for (int i = 64 * m->len; i-- > 0;) {
    limb bit = kv_bit(e, i);
    kv_cswap(&r0, &r1, bit);
    kv_mont_mul(&r1, &r0, &r1, m);
    kv_mont_mul(&r0, &r0, &r0, m);
    kv_cswap(&r0, &r1, bit);
  }
  kv_mont_mul(r, &r0, &kv_one, m);
}

void kv_exp_plain(kv_int* r, const kv_int* a, const kv_int* e, const kv_int* n) {
  kv_int x = kv_one, power;
  kv_mod(&power, a, n);
  for (int i = 0, bits = kv_bitlen(e); i < bits; i++) {
    if (kv_bit(e, i)) {
      kv_mul(&x, &x, &power);
      kv_mod(&x, &x, n);
    }
    kv_mul(&power, &power, &power);
    kv_mod(&power, &power, n);
  }
  *r = x;
}

int kv_exp_mod(kv_int* r, const kv_int* a, const kv_int* e, const kv_int* n) {
  if (kv_bitlen(n) < 2) return KV_ERR_RANGE;
  if (kv_bit(n, 0)) return kv_exp_sliding(r, a, e, n);
  kv_exp_plain(r, a, e, n);
  return 0;
}

int kv_rsa_public(const kv_rsa* key, const kv_int* in, kv_int* out) {
  kv_int t;
  if (!kv_sub(&t, in, &key->n)) return KV_ERR_RANGE;
  return kv_exp_mod(out, in, &key->e, &key->n);
}

int kv_rsa_private(const kv_rsa* key, const kv_int* in, kv_int* out) {
  int ret;
  kv_int mp, mq, h;
  CHECK(kv_exp_mod(&mp, in, &key->dp, &key->p));
  CHECK(kv_exp_mod(&mq, in, &key->dq, &key->q));
  kv_mod(&h, &mq, &key->p);
  if (kv_sub(&h, &mp, &h)) kv_add(&h, &h, &key->p);
  kv_mul(&h, &h, &key->qinv);
  kv_mod(&h, &h, &key->p);
  kv_mul(&h, &h, &key->q);
  kv_add(out, &h, &mq);
cleanup:
  memset(&mp, 0, sizeof mp);
  memset(&mq, 0, sizeof mq);
  return ret;
}

int kv_dh_agree(kv_int* shared, const kv_int* peer, const kv_int* secret, const kv_int* p) {
  kv_mont m;
  int ret = kv_bitlen(peer) < 2 ? KV_ERR_RANGE : kv_mont_setup(&m, p);
  if (ret == 0) kv_exp_ladder(shared, peer, secret, &m);
  return ret;
}

limb kv_mod_word(const kv_int* a, limb d) {
  dlimb rem = 0;
  for (int i = LIMBS; i-- > 0;) rem = (rem << 64 | a->v[i]) % d;
  return rem;
}

// For candidates above 1000.
int kv_looks_prime(const kv_int* n) {
  static const limb bases[] = {2, 3, 5, 7, 11};
  kv_int order, r;
  for (limb d = 2; d < 1000; d++)
    if (kv_mod_word(n, d) == 0) return 0;
  kv_sub(&order, n, &kv_one);
  for (int i = 0; i < 5; i++) {
    kv_int base = {{bases[i]}};
    if (kv_exp_mod(&r, &base, &order, n) != 0 || kv_bitlen(&r) != 1) return 0;
  }
  return 1;
}

void kv_gcd(kv_int* r, kv_int a, kv_int b) {
  while (kv_bitlen(&b)) {
    kv_mod(r, &a, &b);
    a = b;
    b = *r;
  }
  *r = a;
}

void kv_pow(kv_int* r, kv_int base, unsigned e) {
  for (*r = kv_one; e; e >>= 1) {
    if (e & 1) kv_mul(r, r, &base);
    kv_mul(&base, &base, &base);
  }
}

struct kv_request {
  unsigned slot, rights;
  kv_int value;
};
struct kv_slot {
  kv_rsa key;
  unsigned needs, uses_left;
};
void kv_audit(const char* what, unsigned slot);
int kv_reply(int fd, const void* data, size_t len);

int kv_handle_request(int fd, struct kv_slot* slots, unsigned count, const struct kv_request* rq) {
  kv_int out;
  if (rq->slot >= count) return kv_reply(fd, "no slot", 7);
  struct kv_slot* s = &slots[rq->slot];
  if ((rq->rights & s->needs) != s->needs || s->uses_left == 0) {
    kv_audit("denied", rq->slot);
    return kv_reply(fd, "denied", 6);
  }
  s->uses_left--;
  if (kv_rsa_private(&s->key, &rq->value, &out) != 0) return KV_ERR_FAULT;
  kv_audit("used", rq->slot);
  return kv_reply(fd, &out, sizeof out);
}
