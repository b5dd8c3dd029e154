// Points of curves over a field of one word and of sixteen limbs, and geometry that looks alike.

#include <stdint.h>
#include <string.h>

static const uint64_t P = 0xffffffff00000001;
static uint64_t mul(uint64_t a, uint64_t b) { return (unsigned __int128)a * b % P; }
static uint64_t add(uint64_t a, uint64_t b) { return a >= P - b ? a - (P - b) : a + b; }
static uint64_t sub(uint64_t a, uint64_t b) { return a >= b ? a - b : a + (P - b); }

static uint64_t invert(uint64_t a) {
  __int128 x = 1, y = 0;
  for (uint64_t b = P; b;) {
    uint64_t q = a / b, r = a % b;
    __int128 z = x - q * y;
    a = b, b = r, x = y, y = z;
  }
  return x < 0 ? x + P : x;
}

struct point {
  uint64_t x, y, z;
};

struct point ecc_double_jacobian(struct point p) {
  uint64_t yy = mul(p.y, p.y), s = mul(4, mul(p.x, yy)), m = mul(3, mul(p.x, p.x));
  uint64_t x = sub(mul(m, m), add(s, s));
  return (struct point){x, sub(mul(m, sub(s, x)), mul(8, mul(yy, yy))), mul(add(p.y, p.y), p.z)};
}

struct point ecc_add_mixed(struct point p, uint64_t x, uint64_t y) {
  if (!p.z) return (struct point){x, y, 1};
  uint64_t zz = mul(p.z, p.z), h = sub(mul(x, zz), p.x), r = sub(mul(y, mul(zz, p.z)), p.y);
  uint64_t hh = mul(h, h), hhh = mul(hh, h), v = mul(p.x, hh);
  uint64_t x3 = sub(sub(mul(r, r), hhh), add(v, v));
  return (struct point){x3, sub(mul(r, sub(v, x3)), mul(p.y, hhh)), mul(p.z, h)};
}

struct point ecc_times(uint64_t k, uint64_t x, uint64_t y) {
  struct point sum = {0, 1, 0};
  for (int i = 63; i >= 0; i--) {
    sum = ecc_double_jacobian(sum);
    if (k >> i & 1) sum = ecc_add_mixed(sum, x, y);
  }
  return sum;
}

void ecc_add_affine(struct point* p, const struct point* q, uint64_t a) {
  uint64_t slope = p->x == q->x ? mul(add(mul(3, mul(p->x, p->x)), a), invert(add(p->y, p->y)))
                                : mul(sub(q->y, p->y), invert(sub(q->x, p->x)));
  uint64_t x = sub(sub(mul(slope, slope), p->x), q->x);
  p->y = sub(mul(slope, sub(p->x, x)), p->y);
  p->x = x;
}

typedef int64_t element[16];

static void plus(element out, const element a, const element b) {
  for (int i = 0; i < 16; i++) out[i] = a[i] + b[i];
}

static void minus(element out, const element a, const element b) {
  for (int i = 0; i < 16; i++) out[i] = a[i] - b[i];
}

static void product(element out, const element a, const element b) {
  int64_t wide[16] = {0};
  for (int i = 0; i < 256; i++)
    wide[(i / 16 + i) % 16] += a[i / 16] * b[i % 16] * (i / 16 + i % 16 > 15 ? 38 : 1);
  for (int i = 0; i < 32; i++) {
    wide[(i + 1) % 16] += (wide[i % 16] >> 16) * (i % 16 == 15 ? 38 : 1);
    wide[i % 16] &= 0xffff;
  }
  memcpy(out, wide, sizeof wide);
}

struct extended {
  element x, y, z, t;
};

void ecc_add_edwards(struct extended* p, const struct extended* q, const element d) {
  element xx, yy, tt, zz, e, f;
  product(xx, p->x, q->x);
  product(yy, p->y, q->y);
  product(tt, p->t, q->t);
  product(tt, tt, d);
  product(zz, p->z, q->z);
  plus(e, p->x, p->y);
  plus(f, q->x, q->y);
  product(e, e, f);
  plus(yy, yy, xx);
  minus(e, e, yy);
  minus(f, zz, tt);
  plus(zz, zz, tt);
  product(p->x, e, f);
  product(p->y, zz, yy);
  product(p->z, f, zz);
  product(p->t, e, yy);
}

void ecc_times_edwards(struct extended* sum, struct extended base, const uint8_t* k,
                       const element d) {
  for (int i = 0; i < 256; i++) {
    if (k[i / 8] >> i % 8 & 1) ecc_add_edwards(sum, &base, d);
    ecc_add_edwards(&base, &base, d);
  }
}

void butterflies(uint64_t* a, int size, uint64_t root) {
  for (int half = size / 2; half; half /= 2, root = mul(root, root)) {
    for (int start = 0; start < size; start += 2 * half) {
      uint64_t turn = 1;
      for (int i = start; i < start + half; i++, turn = mul(turn, root)) {
        uint64_t low = a[i], high = a[i + half];
        a[i] = add(low, high);
        a[i + half] = mul(sub(low, high), turn);
      }
    }
  }
}

struct point cross_product(struct point a, struct point b) {
  return (struct point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

void matrix_product(int32_t* out, const int32_t* a, const int32_t* b, int n) {
  for (int i = 0; i < n * n; i++) {
    out[i] = 0;
    for (int k = 0; k < n; k++) out[i] += a[i / n * n + k] * b[k * n + i % n];
  }
}
