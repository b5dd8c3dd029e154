// A wallet's curve y^2 = x^3 + 7 on a field class with operators, and algebra that looks alike.

#include <stddef.h>
#include <stdint.h>

#include <vector>

struct U256 {
  uint64_t w[4];
  bool bit(unsigned i) const { return w[i >> 6] >> (i & 63) & 1; }
};
struct Fe {
  uint64_t w[4];
  Fe(uint64_t v = 0) : w{v, 0, 0, 0} {}
  Fe(uint64_t a, uint64_t b, uint64_t c, uint64_t d) : w{d, c, b, a} {}
};
using Wide = unsigned __int128;
constexpr uint64_t kGap = 0x1000003d1;

static Fe settle(Fe a, uint64_t over) {
  while (over) {
    Wide c = Wide(over) * kGap;
    for (auto& w : a.w) {
      c += w;
      w = c;
      c >>= 64;
    }
    over = c;
  }
  if (!~(a.w[1] & a.w[2] & a.w[3]) && a.w[0] >= -kGap) return a.w[0] + kGap;
  return a;
}
bool operator==(const Fe& a, const Fe& b) {
  uint64_t d = 0;
  for (int i = 0; i < 4; ++i) d |= a.w[i] ^ b.w[i];
  return !d;
}
Fe operator+(Fe a, const Fe& b) {
  Wide c = 0;
  for (int i = 0; i < 4; ++i) {
    c += Wide(a.w[i]) + b.w[i];
    a.w[i] = c;
    c >>= 64;
  }
  return settle(a, c);
}
Fe operator-(const Fe& a, Fe b) {
  __int128 c = 0;
  for (int i = 0; i < 4; ++i) {
    c += __int128(i ? ~0ull : -kGap) - b.w[i];
    b.w[i] = c;
    c >>= 64;
  }
  return a + b;
}
Fe operator*(const Fe& a, const Fe& b) {
  uint64_t t[8] = {};
  Fe r;
  Wide c;
  for (int i = 0; i < 4; ++i) {
    c = 0;
    for (int j = 0; j < 4; ++j) {
      c += Wide(a.w[i]) * b.w[j] + t[i + j];
      t[i + j] = c;
      c >>= 64;
    }
    t[i + 4] = c;
  }
  c = 0;
  for (int i = 0; i < 4; ++i) {
    c += Wide(t[i + 4]) * kGap + t[i];
    r.w[i] = c;
    c >>= 64;
  }
  return settle(r, c);
}
Fe operator/(Fe a, Fe b) {
  const U256 e = {{-kGap - 2, ~0ull, ~0ull, ~0ull}};
  for (unsigned i = 0; i < 256; ++i, b = b * b)
    if (e.bit(i)) a = a * b;
  return a;
}

struct Affine {
  Fe x, y;
  bool none;
  Affine plus(const Affine& o) const;
};
struct Point {
  Fe x = 0, y = 1, z = 0;
  Point operator+(const Point& o) const;
  Point& twice();
  Point operator*(const U256& k) const;
  Point& operator-=(const Point& o);
  Affine affine() const;
};
const Point& generator() {
  static const Point g{
      Fe(0x79be667ef9dcbbac, 0x55a06295ce870b07, 0x029bfcdb2dce28d9, 0x59f2815b16f81798),
      Fe(0x483ada7726a3c465, 0x5da4fbfc0e1108a8, 0xfd17b448a6855419, 0x9c47d08ffb10d4b8), 1};
  return g;
}

Affine Affine::plus(const Affine& o) const {
  if (none || o.none) return none ? o : *this;
  if (x == o.x && y + o.y == 0) return {0, 0, true};
  const Fe m = x == o.x ? 3 * x * x / (y + y) : (o.y - y) / (o.x - x), nx = m * m - x - o.x;
  return {nx, m * (x - nx) - y, false};
}

Point Point::operator+(const Point& o) const {
  const Fe xx = x * o.x, yy = y * o.y, zz = z * o.z;
  const Fe xy = (x + y) * (o.x + o.y) - xx - yy, yz = (y + z) * (o.y + o.z) - yy - zz,
           xz = (x + z) * (o.x + o.z) - xx - zz;
  const Fe lo = yy - 21 * zz, hi = yy + 21 * zz, bxz = 21 * xz, xx3 = xx + xx + xx;
  return {xy * lo - yz * bxz, hi * lo + xx3 * bxz, yz * hi + xx3 * xy};
}

Point& Point::twice() {
  const Fe yy = y * y, bzz = 21 * z * z, lo = yy - 3 * bzz, yy8 = 8 * yy;
  x = (x + x) * y * lo;
  z = yy8 * y * z;
  y = lo * (yy + bzz) + yy8 * bzz;
  return *this;
}

Point& Point::operator-=(const Point& o) { return *this = *this + Point{o.x, 0 - o.y, o.z}; }

Point Point::operator*(const U256& k) const {
  Point sum, run = *this;
  for (unsigned i = 0; i < 256; ++i, run.twice())
    if (k.bit(i)) sum = sum + run;
  return sum;
}

Affine Point::affine() const {
  const Fe r = 1 / z;
  return {x * r, y * r, z == 0};
}

Point timesSigned(const Point& p, const U256& k) {
  Point table[9], r;
  int digit[65], carry = 0;
  for (int i = 1; i <= 8; ++i) table[i] = table[i - 1] + p;
  for (int i = 0; i < 64; ++i) {
    int d = (k.w[i / 16] >> i % 16 * 4 & 15) + carry;
    carry = d > 8;
    digit[i] = d - 16 * carry;
  }
  digit[64] = carry;
  for (int i = 64; i >= 0; --i) {
    r.twice().twice().twice().twice();
    if (digit[i] < 0)
      r -= table[-digit[i]];
    else
      r = r + table[digit[i]];
  }
  return r;
}

struct FixedBase {
  std::vector<Point> doubles;
  Point times(const U256& k);
};

Point FixedBase::times(const U256& k) {
  if (doubles.empty())
    for (Point p = generator(); doubles.size() < 256; p.twice()) doubles.push_back(p);
  Point r;
  for (int i = 0; i < 4; ++i)
    for (uint64_t w = k.w[i]; w; w &= w - 1) r = r + doubles[64 * i + __builtin_ctzll(w)];
  return r;
}

struct Term {
  U256 k;
  Point p;
};

Point linearCombination(const std::vector<Term>& terms) {
  Point r;
  for (unsigned i = 256; i--;) {
    r.twice();
    for (const Term& t : terms)
      if (t.k.bit(i)) r = r + t.p;
  }
  return r;
}

bool sharedSecret(const U256& mine, const Affine& theirs, Fe* out) {
  if (theirs.none || !(theirs.y * theirs.y == theirs.x * theirs.x * theirs.x + 7)) return false;
  const Affine s = timesSigned({theirs.x, theirs.y, 1}, mine).affine();
  *out = s.x;
  return !s.none;
}

Affine tweakedKey(FixedBase& base, const Affine& parent, const U256& tweak) {
  return base.times(tweak).affine().plus(parent);
}

U256 challenge(const Fe& r, const Fe& key, const std::vector<uint8_t>& message);

bool signatureHolds(const Point& key, const Fe& r, const U256& s,
                    const std::vector<uint8_t>& message) {
  Point p = generator() * s;
  p -= key * challenge(r, key.x, message);
  const Affine a = p.affine();
  return !a.none && !(a.y.w[0] & 1) && a.x == r;
}

struct Mat {
  Fe a, b, c, d;
  Mat times(const Mat& o) const;
  Mat inverse() const;
  Mat power(uint64_t n) const;
};
Mat Mat::times(const Mat& o) const {
  return {a * o.a + b * o.c, a * o.b + b * o.d, c * o.a + d * o.c, c * o.b + d * o.d};
}
Mat Mat::inverse() const {
  const Fe k = 1 / (a * d - b * c);
  return {d * k, 0 - b * k, 0 - c * k, a * k};
}
Mat Mat::power(uint64_t n) const {
  Mat r{1, 0, 0, 1};
  for (Mat s = *this; n; n >>= 1) {
    if (n & 1) r = r.times(s);
    s = s.times(s);
  }
  return r;
}

std::vector<Fe> withRoots(const std::vector<Fe>& roots) {
  std::vector<Fe> c(roots.size() + 1);
  c[0] = 1;
  for (const Fe& r : roots)
    for (size_t i = c.size(); i--;) c[i] = (i ? c[i - 1] : Fe()) - r * c[i];
  return c;
}

Fe recoverSeed(std::vector<Fe> y, const std::vector<Fe>& x) {
  for (size_t gap = 1; gap < x.size(); ++gap)
    for (size_t i = 0; i + gap < x.size(); ++i)
      y[i] = (x[i + gap] * y[i] - x[i] * y[i + 1]) / (x[i + gap] - x[i]);
  return y.at(0);
}

struct Vec {
  double x, y;
};
Vec chartCurve(const Vec p[4], double t) {
  const double s = 1 - t, a = s * s * s, b = 3 * s * s * t, c = 3 * s * t * t, d = t * t * t;
  return {a * p[0].x + b * p[1].x + c * p[2].x + d * p[3].x,
          a * p[0].y + b * p[1].y + c * p[2].y + d * p[3].y};
}

uint64_t accrue(uint64_t amount, uint64_t rate, uint32_t blocks) {
  constexpr uint64_t kUnit = 1000000000000000000;
  for (; blocks; blocks >>= 1) {
    if (blocks & 1) amount = Wide(amount) * rate / kUnit;
    rate = (Wide(rate) * rate + kUnit / 2) / kUnit;
  }
  return amount;
}

void serialize(const Affine& p, std::vector<uint8_t>& out) {
  out.push_back(p.none ? 0 : 2 | (p.y.w[0] & 1));
  for (int i = p.none ? -1 : 31; i >= 0; --i) out.push_back(p.x.w[i / 8] >> i % 8 * 8);
}

struct Output {
  Affine sender;
  uint64_t amount;
  uint8_t hint;
  bool spent;
};
struct Ledger {
  virtual const Output* next() = 0;
  virtual bool claim(const Output&, const Fe& secret) = 0;
  virtual void progress(unsigned) = 0;
};

uint64_t balance(Ledger& ledger, const U256& viewKey) {
  uint64_t sum = 0;
  unsigned seen = 0;
  while (const Output* o = ledger.next()) {
    Fe s;
    if (++seen % 1000 == 0) ledger.progress(seen);
    if (o->spent || !sharedSecret(viewKey, o->sender, &s) || uint8_t(s.w[0]) != o->hint) continue;
    if (ledger.claim(*o, s)) sum += o->amount;
  }
  return sum;
}

int wallet_selftest() {
  const U256 k = {{0xfedcba9876543210, 5, 6, 0x9000000000000000}};
  FixedBase base;
  Fe s;
  const Affine g = generator().affine(), a = (generator() * k).affine();
  if (!sharedSecret(k, g, &s) || !(s == a.x) ||
      !(linearCombination({{k, generator()}}).affine().y == a.y))
    return 1;
  return !(tweakedKey(base, g, k).x == (generator() * k + generator()).affine().x);
}
