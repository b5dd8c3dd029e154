// Prime curves of a TLS library in Jacobian form, over heap integers that are only declared.

#include <stddef.h>
#include <stdlib.h>

typedef struct {
  int sign;
  size_t used;
  unsigned* limb;
} mp;
typedef struct {
  mp X, Y, Z;
} point;
typedef struct group {
  int id, a_is_minus3;
  size_t bits;
  mp P, A, B, N;
  point G;
  int (*fast_reduce)(mp*);
} group;
typedef struct {
  const group* grp;
  const unsigned short* offered;
  mp d;
  point Q;
  int state;
  void* io;
} hs_ctx;
enum { E_INPUT = -0x10, E_MEMORY = -0x11, E_POINT = -0x12, E_ALERT = -0x13 };
void mp_init(mp*, size_t count), mp_free(mp*, size_t count), io_alert(void*, int);
int mp_set(mp*, long), mp_copy(mp*, const mp*), mp_add(mp*, const mp*, const mp*),
    mp_sub(mp*, const mp*, const mp*), mp_mul(mp*, const mp*, const mp*),
    mp_muli(mp*, const mp*, long), mp_addi(mp*, long);
int mp_mod(mp*, const mp*, const mp*), mp_inv(mp*, const mp*, const mp*), mp_shr(mp*, size_t),
    mp_cmp(const mp*, const mp*), mp_cmpi(const mp*, long), mp_bit(const mp*, size_t);
int mp_import(mp*, const unsigned char*, size_t), mp_export(const mp*, unsigned char*, size_t),
    mp_random(mp*, const mp*), io_write(void*, const unsigned char*, size_t),
    derive_master(void*, const unsigned char*, size_t);
size_t mp_bits(const mp*);
extern const group* const known_groups[];
#define CHK(f)                          \
  do {                                  \
    if ((ret = (f)) != 0) goto cleanup; \
  } while (0)
#define MUL(r, a, b) CHK(field_mul(g, r, a, b))
#define SUB(r, a, b)                             \
  do {                                           \
    CHK(mp_sub(r, a, b));                        \
    if ((r)->sign < 0) CHK(mp_add(r, r, &g->P)); \
  } while (0)
#define ADD(r, a, b)                                     \
  do {                                                   \
    CHK(mp_add(r, a, b));                                \
    if (mp_cmp(r, &g->P) >= 0) CHK(mp_sub(r, r, &g->P)); \
  } while (0)

static int field_mul(const group* g, mp* r, const mp* a, const mp* b) {
  int ret = mp_mul(r, a, b);
  return ret ? ret : g->fast_reduce ? g->fast_reduce(r) : mp_mod(r, r, &g->P);
}
void point_init(point* p) {
  mp_init(&p->X, 1);
  mp_init(&p->Y, 1);
  mp_init(&p->Z, 1);
}
void point_free(point* p) {
  if (!p) return;
  mp_free(&p->X, 1);
  mp_free(&p->Y, 1);
  mp_free(&p->Z, 1);
}
int point_copy(point* r, const point* p) {
  int ret;
  CHK(mp_copy(&r->X, &p->X));
  CHK(mp_copy(&r->Y, &p->Y));
  CHK(mp_copy(&r->Z, &p->Z));
cleanup:
  return ret;
}

int jac_double(const group* g, point* p) {
  mp t[4];
  int ret;
  mp_init(t, 4);
  MUL(t, &p->Z, &p->Z);
  if (g->a_is_minus3) {
    ADD(t + 1, &p->X, t);
    SUB(t, &p->X, t);
    MUL(t, t, t + 1);
    ADD(t + 1, t, t);
    ADD(t, t, t + 1);
  } else {
    MUL(t, t, t);
    MUL(t, t, &g->A);
    MUL(t + 1, &p->X, &p->X);
    CHK(mp_muli(t + 1, t + 1, 3));
    CHK(mp_add(t, t, t + 1));
    CHK(mp_mod(t, t, &g->P));
  }
  ADD(t + 1, &p->Y, &p->Y);
  MUL(&p->Z, &p->Z, t + 1);
  MUL(t + 2, t + 1, &p->Y);
  ADD(t + 1, t + 2, t + 2);
  MUL(t + 3, t + 1, &p->X);
  MUL(t + 2, t + 2, t + 1);
  MUL(&p->X, t, t);
  SUB(&p->X, &p->X, t + 3);
  SUB(&p->X, &p->X, t + 3);
  SUB(t + 3, t + 3, &p->X);
  MUL(t + 3, t + 3, t);
  SUB(&p->Y, t + 3, t + 2);
cleanup:
  mp_free(t, 4);
  return ret;
}

int jac_add(const group* g, point* p, const point* q) {
  mp t[5], *u = t, *s = t + 1, *h = t + 2, *r = t + 3, *w = t + 4;
  int ret;
  if (!mp_cmpi(&q->Z, 0)) return 0;
  if (!mp_cmpi(&p->Z, 0)) return point_copy(p, q);
  mp_init(t, 5);
  MUL(w, &q->Z, &q->Z);
  MUL(u, &p->X, w);
  MUL(w, w, &q->Z);
  MUL(s, &p->Y, w);
  MUL(w, &p->Z, &p->Z);
  MUL(h, &q->X, w);
  MUL(w, w, &p->Z);
  MUL(r, &q->Y, w);
  SUB(h, h, u);
  SUB(r, r, s);
  if (!mp_cmpi(h, 0)) {
    ret = mp_cmpi(r, 0) ? mp_set(&p->Z, 0) : jac_double(g, p);
    goto cleanup;
  }
  MUL(&p->Z, &p->Z, &q->Z);
  MUL(&p->Z, &p->Z, h);
  MUL(w, h, h);
  MUL(h, h, w);
  MUL(u, u, w);
  MUL(w, r, r);
  SUB(w, w, h);
  SUB(w, w, u);
  SUB(&p->X, w, u);
  SUB(u, u, &p->X);
  MUL(u, u, r);
  MUL(s, s, h);
  SUB(&p->Y, u, s);
cleanup:
  mp_free(t, 5);
  return ret;
}

int jac_to_affine(const group* g, point* p) {
  mp z[2];
  int ret;
  if (!mp_cmpi(&p->Z, 0)) return E_POINT;
  mp_init(z, 2);
  CHK(mp_inv(z, &p->Z, &g->P));
  MUL(z + 1, z, z);
  MUL(&p->X, &p->X, z + 1);
  MUL(z, z, z + 1);
  MUL(&p->Y, &p->Y, z);
  CHK(mp_set(&p->Z, 1));
cleanup:
  mp_free(z, 2);
  return ret;
}

int coz_add(const group* g, mp* x1, mp* y1, mp* x2, mp* y2, mp* z, mp* t) {
  int ret;
  SUB(t, x2, x1);
  MUL(z, z, t);
  MUL(t, t, t);
  MUL(x1, x1, t);
  MUL(t, x2, t);
  SUB(y2, y2, y1);
  MUL(x2, y2, y2);
  SUB(x2, x2, x1);
  SUB(x2, x2, t);
  SUB(t, t, x1);
  MUL(y1, y1, t);
  SUB(t, x1, x2);
  MUL(y2, y2, t);
  SUB(y2, y2, y1);
cleanup:
  return ret;
}

int chord_add(const mp* p, mp* x, mp* y, const mp* qx, const mp* qy) {
  mp t[3];
  int bad;
  mp_init(t, 3);
  bad = mp_sub(t, qx, x) || mp_mod(t, t, p) || mp_inv(t, t, p) || mp_sub(t + 1, qy, y) ||
        mp_mul(t, t, t + 1) || mp_mod(t, t, p) || mp_mul(t + 1, t, t) || mp_sub(t + 1, t + 1, x) ||
        mp_sub(t + 1, t + 1, qx) || mp_sub(t + 2, x, t + 1) || mp_mod(x, t + 1, p) ||
        mp_mul(t + 2, t + 2, t) || mp_sub(y, t + 2, y) || mp_mod(y, y, p);
  mp_free(t, 3);
  return bad ? E_POINT : 0;
}

static int recode(signed char* out, size_t* n, const mp* k) {
  mp t;
  int ret;
  mp_init(&t, 1);
  CHK(mp_copy(&t, k));
  for (*n = 0; mp_cmpi(&t, 0) > 0; ++*n) {
    int d = 0;
    if (mp_bit(&t, 0)) d = 1 + 2 * mp_bit(&t, 1) + 4 * mp_bit(&t, 2) - 8 * mp_bit(&t, 3);
    out[*n] = d;
    CHK(mp_addi(&t, -d));
    CHK(mp_shr(&t, 1));
  }
cleanup:
  mp_free(&t, 1);
  return ret;
}

int mul_naf(const group* g, point* r, const mp* k, const point* p) {
  point T[8];
  size_t n, i;
  int ret;
  signed char* d = malloc(mp_bits(k) + 1);
  if (!d) return E_MEMORY;
  for (i = 0; i < 8; i++) point_init(T + i);
  CHK(recode(d, &n, k));
  CHK(point_copy(T + 4, p));
  CHK(point_copy(r, p));
  CHK(jac_double(g, r));
  for (i = 5; i < 8; i++) {
    CHK(point_copy(T + i, T + i - 1));
    CHK(jac_add(g, T + i, r));
  }
  for (i = 0; i < 4; i++) {
    CHK(point_copy(T + i, T + 7 - i));
    CHK(mp_sub(&T[i].Y, &g->P, &T[i].Y));
  }
  CHK(mp_set(&r->Z, 0));
  while (n--) {
    CHK(jac_double(g, r));
    if (d[n]) CHK(jac_add(g, r, T + (d[n] + 7) / 2));
  }
  ret = jac_to_affine(g, r);
cleanup:
  for (i = 0; i < 8; i++) point_free(T + i);
  free(d);
  return ret;
}

int mul_ladder(const group* g, point* r, const mp* k, const point* p) {
  point other, *R[2] = {r, &other};
  int ret;
  point_init(&other);
  CHK(point_copy(&other, p));
  CHK(mp_set(&r->Z, 0));
  for (size_t i = g->bits; i > 0; i--) {
    int b = mp_bit(k, i - 1);
    CHK(jac_add(g, R[1 - b], R[b]));
    CHK(jac_double(g, R[b]));
  }
  CHK(jac_to_affine(g, r));
cleanup:
  point_free(&other);
  return ret;
}

int mul_two(const group* g, point* r, const mp* a, const mp* b, const point* q) {
  point both;
  const point* pick[4] = {NULL, &g->G, q, &both};
  int ret;
  point_init(&both);
  CHK(point_copy(&both, q));
  CHK(jac_add(g, &both, &g->G));
  CHK(mp_set(&r->Z, 0));
  for (long i = g->bits - 1; i >= 0; i--) {
    const point* s = pick[mp_bit(a, i) | mp_bit(b, i) << 1];
    CHK(jac_double(g, r));
    if (s) CHK(jac_add(g, r, s));
  }
cleanup:
  point_free(&both);
  return ret;
}

int point_check(const group* g, const point* p) {
  mp t[2];
  int ret;
  mp_init(t, 2);
  MUL(t, &p->X, &p->X);
  ADD(t, t, &g->A);
  MUL(t, t, &p->X);
  ADD(t, t, &g->B);
  MUL(t + 1, &p->Y, &p->Y);
  if (mp_cmp(t, t + 1)) ret = E_POINT;
cleanup:
  mp_free(t, 2);
  return ret;
}

int ecdh_secret(const group* g, const mp* d, const point* peer, unsigned char* out) {
  point s;
  int ret;
  point_init(&s);
  CHK(point_check(g, peer));
  CHK(mul_ladder(g, &s, d, peer));
  CHK(mp_export(&s.X, out, (g->bits + 7) / 8));
cleanup:
  point_free(&s);
  return ret;
}

int ecdh_public(const group* g, const mp* d, point* q) {
  if (mp_cmpi(d, 1) < 0 || mp_cmp(d, &g->N) >= 0) return E_INPUT;
  return mul_ladder(g, q, d, &g->G);
}

int dsa_verify(const group* g, const point* q, const mp* h, const mp* r, const mp* s) {
  mp u[2];
  point x;
  int ret;
  if (mp_cmpi(r, 1) < 0 || mp_cmp(s, &g->N) >= 0) return E_INPUT;
  mp_init(u, 2);
  point_init(&x);
  CHK(mp_inv(u, s, &g->N));
  CHK(mp_mul(u + 1, u, r));
  CHK(mp_mul(u, u, h));
  CHK(mp_mod(u, u, &g->N));
  CHK(mp_mod(u + 1, u + 1, &g->N));
  CHK(mul_two(g, &x, u, u + 1, q));
  CHK(jac_to_affine(g, &x));
  CHK(mp_mod(u, &x.X, &g->N));
  ret = mp_cmp(u, r) ? E_INPUT : 0;
cleanup:
  mp_free(u, 2);
  point_free(&x);
  return ret;
}

int lucas_pair(const mp* n, const mp* k, long d, mp* u, mp* v, mp* t) {
  int ret;
  CHK(mp_set(u, 1));
  CHK(mp_set(v, 1));
  for (size_t i = mp_bits(k) - 1; i--;) {
    CHK(mp_mul(t, u, u));
    CHK(mp_muli(t, t, d));
    CHK(mp_mul(u, u, v));
    CHK(mp_mul(v, v, v));
    CHK(mp_add(v, v, t));
    CHK(mp_mod(v, v, n));
    if (mp_bit(v, 0)) CHK(mp_add(v, v, n));
    CHK(mp_shr(v, 1));
    CHK(mp_mod(u, u, n));
    if (!mp_bit(k, i)) continue;
    CHK(mp_muli(t, u, d));
    CHK(mp_add(u, u, v));
    CHK(mp_add(v, v, t));
    for (mp* w = u; w; w = w == u ? v : NULL) {
      CHK(mp_mod(w, w, n));
      if (mp_bit(w, 0)) CHK(mp_add(w, w, n));
      CHK(mp_shr(w, 1));
    }
  }
cleanup:
  return ret;
}

int ratio_add(mp r[2], const mp a[2], const mp b[2]) {
  mp t;
  int ret;
  mp_init(&t, 1);
  CHK(mp_mul(&t, a, b + 1));
  CHK(mp_mul(r, b, a + 1));
  CHK(mp_add(r, r, &t));
  CHK(mp_mul(r + 1, a + 1, b + 1));
cleanup:
  mp_free(&t, 1);
  return ret;
}

int point_read(const group* g, point* p, const unsigned char* in, size_t len) {
  size_t n = (g->bits + 7) / 8;
  int ret;
  if (len != 2 * n + 1 || in[0] != 4) return E_INPUT;
  CHK(mp_import(&p->X, in + 1, n));
  CHK(mp_import(&p->Y, in + 1 + n, n));
  CHK(mp_set(&p->Z, 1));
  if (mp_cmp(&p->X, &g->P) >= 0 || mp_cmp(&p->Y, &g->P) >= 0) ret = E_INPUT;
cleanup:
  return ret;
}

const group* group_choose(const unsigned short* offered) {
  for (; *offered; offered++)
    for (const group* const* g = known_groups; *g; g++)
      if ((*g)->id == *offered) return *g;
  return NULL;
}

int hs_write_share(hs_ctx* c) {
  unsigned char msg[140] = {3};
  int ret;
  if (!(c->grp = group_choose(c->offered))) {
    io_alert(c->io, 40);
    return E_ALERT;
  }
  size_t n = (c->grp->bits + 7) / 8;
  msg[1] = c->grp->id >> 8;
  msg[2] = c->grp->id;
  msg[3] = 2 * n + 1;
  msg[4] = 4;
  CHK(mp_random(&c->d, &c->grp->N));
  CHK(ecdh_public(c->grp, &c->d, &c->Q));
  CHK(mp_export(&c->Q.X, msg + 5, n));
  CHK(mp_export(&c->Q.Y, msg + 5 + n, n));
  CHK(io_write(c->io, msg, 5 + 2 * n));
  c->state++;
cleanup:
  return ret;
}

int hs_read_share(hs_ctx* c, const unsigned char* msg, size_t len) {
  unsigned char pre[66];
  int ret = E_INPUT;
  if (c->state != 1 || len < 2 || msg[0] != len - 1) goto cleanup;
  CHK(point_read(c->grp, &c->Q, msg + 1, len - 1));
  CHK(ecdh_secret(c->grp, &c->d, &c->Q, pre));
  CHK(derive_master(c->io, pre, (c->grp->bits + 7) / 8));
  c->state++;
cleanup:
  if (ret) io_alert(c->io, 47);
  mp_free(&c->d, 1);
  return ret;
}
