// A teaching tool: curves over primes of one word, with factoring and plane geometry beside them.

#include <stdio.h>
#include <stdlib.h>

typedef long long num;
typedef struct {
  num x, y;
  int inf;
} Pt;
typedef struct {
  num a, b, p, order;
  Pt g;
} Curve;
static const Pt NOWHERE = {0, 0, 1};
num ed_p = 1009, ed_d = 11;
extern num pick(num below);

static num md(num v, num p) {
  v %= p;
  return v < 0 ? v + p : v;
}
static num mm(num a, num b, num p) { return md((__int128)a * b % p, p); }

num egcd(num a, num b, num* x, num* y) {
  if (!b) {
    *x = 1;
    *y = 0;
    return a;
  }
  num g = egcd(b, a % b, y, x);
  *y -= a / b * *x;
  return g;
}
num inv(num a, num p) {
  num x, y;
  return egcd(md(a, p), p, &x, &y) == 1 ? md(x, p) : 0;
}

Pt pt_add(const Curve* c, Pt u, Pt v) {
  num s, p = c->p;
  Pt r = {0, 0, 0};
  if (u.inf) return v;
  if (v.inf) return u;
  if (u.x == v.x) {
    if (md(u.y + v.y, p) == 0) return NOWHERE;
    s = mm(3 * mm(u.x, u.x, p) + c->a, inv(2 * u.y, p), p);
  } else
    s = mm(v.y - u.y, inv(v.x - u.x, p), p);
  r.x = md(mm(s, s, p) - u.x - v.x, p);
  r.y = md(mm(s, u.x - r.x, p) - u.y, p);
  return r;
}

Pt pt_mul(const Curve* c, Pt u, num k) {
  Pt r = NOWHERE;
  if (k < 0) {
    k = -k;
    u.y = md(-u.y, c->p);
  }
  for (; k; k >>= 1) {
    if (k & 1) r = pt_add(c, r, u);
    u = pt_add(c, u, u);
  }
  return r;
}

int tangent(int* x, int* y, int a, int p) {
  if (*y == 0) return -1;
  long l = (3L * *x * *x + a) % p * inv(2 * *y, p) % p;
  long nx = ((l * l - 2 * *x) % p + p) % p;
  *y = ((l * (*x - nx) - *y) % p + p) % p;
  *x = nx;
  return 0;
}

void proj_double(num v[3], num a, num p) {
  num w = md(mm(a, mm(v[2], v[2], p), p) + 3 * mm(v[0], v[0], p), p), s = mm(v[1], v[2], p);
  num ys = mm(v[1], s, p), b = mm(v[0], ys, p), h = md(mm(w, w, p) - 8 * b, p);
  v[0] = mm(2 * h, s, p);
  v[1] = md(mm(w, 4 * b - h, p) - 8 * mm(ys, ys, p), p);
  v[2] = mm(8 * s, mm(s, s, p), p);
  if (!v[2]) v[1] = 1;
}

void proj_add(num r[3], const num q[3], num a, num p) {
  if (!q[2]) return;
  if (!r[2]) {
    for (int i = 0; i < 3; i++) r[i] = q[i];
    return;
  }
  num yz = mm(r[1], q[2], p), xz = mm(r[0], q[2], p), zz = mm(r[2], q[2], p);
  num u = mm(q[1], r[2], p) - yz, v = mm(q[0], r[2], p) - xz;
  if (!u && !v) {
    proj_double(r, a, p);
    return;
  }
  num v2 = mm(v, v, p), v3 = mm(v2, v, p), t = mm(v2, xz, p),
      w = mm(mm(u, u, p), zz, p) - v3 - 2 * t;
  r[0] = mm(v, w, p);
  r[1] = md(mm(u, t - w, p) - mm(v3, yz, p), p);
  r[2] = mm(v3, zz, p);
}

Pt proj_mul(const Curve* c, Pt u, num k) {
  num acc[3] = {0, 1, 0}, plus[3] = {u.x, u.y, !u.inf}, minus[3] = {u.x, c->p - u.y, !u.inf};
  signed char naf[66];
  int n = 0;
  for (; k; k /= 2) {
    naf[n] = k & 1 ? 2 - k % 4 : 0;
    k -= naf[n++];
  }
  while (n--) {
    proj_double(acc, c->a, c->p);
    if (naf[n]) proj_add(acc, naf[n] > 0 ? plus : minus, c->a, c->p);
  }
  if (!acc[2]) return NOWHERE;
  num z = inv(acc[2], c->p);
  return (Pt){mm(acc[0], z, c->p), mm(acc[1], z, c->p), 0};
}

Pt edwards_sum(Pt u, Pt v) {
  num xx = u.x * v.x % ed_p, yy = u.y * v.y % ed_p, t = ed_d * xx % ed_p * yy % ed_p;
  Pt r = {(u.x * v.y + u.y * v.x) % ed_p * inv(1 + t, ed_p) % ed_p,
          (yy - xx + ed_p) * inv(1 - t, ed_p) % ed_p, 0};
  return r;
}

Pt edwards_times(Pt u, unsigned k) {
  if (k == 0) return (Pt){0, 1, 0};
  if (k == 1) return u;
  Pt h = edwards_times(u, k / 2);
  h = edwards_sum(h, h);
  return k & 1 ? edwards_sum(h, u) : h;
}

void xz_times(num* x, num* z, num k, num a24, num n) {
  num X[2] = {1, *x}, Z[2] = {0, *z};
  for (int i = 63 - __builtin_clzll(k); i >= 0; i--) {
    int b = k >> i & 1;
    num u = mm(X[0] - Z[0], X[1] + Z[1], n), v = mm(X[0] + Z[0], X[1] - Z[1], n);
    num s = mm(X[b] + Z[b], X[b] + Z[b], n), d = mm(X[b] - Z[b], X[b] - Z[b], n);
    X[!b] = mm(*z, mm(u + v, u + v, n), n);
    Z[!b] = mm(*x, mm(u - v, u - v, n), n);
    X[b] = mm(s, d, n);
    Z[b] = mm(s - d, d + mm(a24, s - d, n), n);
  }
  *x = X[0];
  *z = Z[0];
}

int on_curve(const Curve* c, Pt u) {
  return u.inf || mm(u.y, u.y, c->p) == md(mm(mm(u.x, u.x, c->p) + c->a, u.x, c->p) + c->b, c->p);
}

num shared_x(const Curve* c, num mine, Pt theirs) {
  if (theirs.inf || !on_curve(c, theirs)) return -1;
  Pt s = proj_mul(c, theirs, mine % c->order);
  return s.inf ? -1 : s.x;
}

void sign(const Curve* c, num key, num h, num* r, num* s) {
  do {
    num k = 1 + pick(c->order - 1);
    *r = pt_mul(c, c->g, k).x % c->order;
    *s = mm(inv(k, c->order), h + mm(*r, key, c->order), c->order);
  } while (!*r || !*s);
}

int legendre(num a, num n) {
  int t = 1;
  for (a = md(a, n); a; a %= n) {
    for (; a % 2 == 0; a /= 2)
      if (n % 8 == 3 || n % 8 == 5) t = -t;
    num s = a;
    a = n;
    n = s;
    if (a % 4 == 3 && n % 4 == 3) t = -t;
  }
  return n == 1 ? t : 0;
}

num rho(num n) {
  num x = 2, y = 2, g = 1, s, t;
  for (num lap = 1; g == 1; lap *= 2) {
    x = y;
    for (num i = 0; i < lap && g == 1; i++) {
      y = md(mm(y, y, n) + 1, n);
      g = egcd(llabs(x - y), n, &s, &t);
    }
  }
  return g;
}

Pt gauss_mul(Pt u, Pt v, num p) {
  return (Pt){md(mm(u.x, v.x, p) - mm(u.y, v.y, p), p), md(mm(u.x, v.y, p) + mm(u.y, v.x, p), p),
              0};
}

int solve_two(const num m[2][3], num p, Pt* out) {
  num d = inv(mm(m[0][0], m[1][1], p) - mm(m[0][1], m[1][0], p), p);
  if (!d) return -1;
  out->x = mm(mm(m[0][2], m[1][1], p) - mm(m[0][1], m[1][2], p), d, p);
  out->y = mm(mm(m[0][0], m[1][2], p) - mm(m[0][2], m[1][0], p), d, p);
  return out->inf = 0;
}

void cross_mod(num r[3], const num a[3], const num b[3], num p) {
  for (int i = 0; i < 3; i++) {
    int j = (i + 1) % 3, k = (i + 2) % 3;
    r[i] = md(mm(a[j], b[k], p) - mm(a[k], b[j], p), p);
  }
}

Pt lines_meet(Pt a, Pt b, Pt c, Pt d) {
  num den = (a.x - b.x) * (c.y - d.y) - (a.y - b.y) * (c.x - d.x), s = a.x * b.y - a.y * b.x,
      t = c.x * d.y - c.y * d.x;
  if (den == 0) return NOWHERE;
  return (Pt){(s * (c.x - d.x) - t * (a.x - b.x)) / den, (s * (c.y - d.y) - t * (a.y - b.y)) / den,
              0};
}

Pt pell_next(Pt u, Pt first, num d) {
  Pt r = {u.x * first.x + d * u.y * first.y, u.x * first.y + u.y * first.x, 0};
  return r;
}

num interpolate(const Pt* s, int n, num at, num p) {
  num sum = 0;
  for (int i = 0; i < n; i++) {
    num top = s[i].y, low = 1;
    for (int j = 0; j < n; j++)
      if (i != j) {
        top = mm(top, at - s[j].x, p);
        low = mm(low, s[i].x - s[j].x, p);
      }
    sum = md(sum + mm(top, inv(low, p), p), p);
  }
  return sum;
}

num lucas_v(num first, num k, num n) {
  num v = 2, w = first;
  for (num bit = 1LL << 62; bit; bit >>= 1) {
    num mid = md(mm(v, w, n) - first, n);
    if (k & bit) {
      v = mid;
      w = md(mm(w, w, n) - 2, n);
    } else {
      w = mid;
      v = md(mm(v, v, n) - 2, n);
    }
  }
  return v;
}

num twice_area(const Pt* v, int n) {
  num s = 0;
  for (int i = 0, j = n - 1; i < n; j = i++) s += v[j].x * v[i].y - v[i].x * v[j].y;
  return llabs(s);
}

void pt_print(const char* name, Pt u) {
  if (u.inf)
    printf("%s = O\n", name);
  else
    printf("%s = (%lld, %lld)\n", name, u.x, u.y);
}

int curve_read(FILE* f, Curve* c) {
  c->g.inf = 0;
  if (fscanf(f, "%lld %lld %lld %lld %lld %lld", &c->p, &c->a, &c->b, &c->g.x, &c->g.y,
             &c->order) != 6)
    return -1;
  return c->p > 3 && c->p < 1LL << 58 && on_curve(c, c->g) ? 0 : -2;
}

void lesson(const Curve* c) {
  num a = 1 + pick(c->order - 1), b = 1 + pick(c->order - 1);
  Pt first = pt_mul(c, c->g, a), second = pt_mul(c, c->g, b);
  printf("secrets %lld and %lld\n", a, b);
  pt_print("A", first);
  pt_print("B", second);
  puts(shared_x(c, a, second) == shared_x(c, b, first) ? "they agree" : "they differ");
}

int lab_selftest(void) {
  Curve c = {2, 2, 17, 19, {5, 1, 0}};
  int x = 5, y = 1;
  for (int k = 1; k < 40; k++) {
    Pt u = pt_mul(&c, c.g, k), v = proj_mul(&c, c.g, k);
    if (u.inf != v.inf || u.x != v.x || u.y != v.y || !on_curve(&c, u)) return k;
  }
  tangent(&x, &y, 2, 17);
  return x != 6 || y != 3;
}
