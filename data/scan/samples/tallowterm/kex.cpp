// Key exchange of a terminal client, on a natural-number class with operators.

#include <stdint.h>

#include <stdexcept>
#include <vector>

class Nat {
 public:
  Nat(uint32_t v = 0) {
    if (v) w.push_back(v);
  }
  size_t bits() const;
  bool operator[](size_t i) const { return i / 32 < w.size() && (w[i / 32] >> i % 32 & 1); }
  bool zero() const { return w.empty(); }
  void trim() {
    while (!w.empty() && !w.back()) w.pop_back();
  }
  Nat& operator+=(const Nat& o);
  Nat& operator-=(const Nat& o);
  Nat& operator>>=(unsigned n);
  Nat powMod(Nat e, const Nat& m) const;
  Nat pow(unsigned e) const;
  std::vector<uint32_t> w;
};

size_t Nat::bits() const { return w.empty() ? 0 : w.size() * 32 - __builtin_clz(w.back()); }
bool operator==(const Nat& a, const Nat& b) { return a.w == b.w; }
bool operator<(const Nat& a, const Nat& b) {
  if (a.w.size() != b.w.size()) return a.w.size() < b.w.size();
  for (size_t i = a.w.size(); i--;)
    if (a.w[i] != b.w[i]) return a.w[i] < b.w[i];
  return false;
}

Nat& Nat::operator+=(const Nat& o) {
  uint64_t c = 0;
  size_t n = o.w.size();
  if (w.size() < n) w.resize(n);
  for (size_t i = 0; i < w.size(); ++i, c >>= 32) w[i] = c += uint64_t(w[i]) + (i < n ? o.w[i] : 0);
  if (c) w.push_back(1);
  return *this;
}
Nat& Nat::operator-=(const Nat& o) {
  if (*this < o) throw std::range_error("negative");
  bool owe = false;
  for (size_t i = 0; i < w.size(); ++i) {
    uint64_t s = uint64_t(i < o.w.size() ? o.w[i] : 0) + owe;
    owe = w[i] < s;
    w[i] -= s;
  }
  trim();
  return *this;
}
Nat& Nat::operator>>=(unsigned n) {
  while (n--) {
    uint32_t c = 0;
    for (auto i = w.rbegin(); i != w.rend(); ++i) {
      uint32_t low = *i << 31;
      *i = *i >> 1 | c;
      c = low;
    }
  }
  trim();
  return *this;
}
Nat operator+(Nat a, const Nat& b) { return a += b; }
Nat operator-(Nat a, const Nat& b) { return a -= b; }
Nat operator*(const Nat& a, const Nat& b) {
  Nat r;
  r.w.assign(a.w.size() + b.w.size(), 0);
  for (size_t i = 0; i < a.w.size(); ++i) {
    uint64_t c = 0;
    size_t k = i;
    for (uint32_t d : b.w) {
      c += uint64_t(d) * a.w[i] + r.w[k];
      r.w[k++] = c;
      c >>= 32;
    }
    r.w[k] = c;
  }
  r.trim();
  return r;
}
Nat operator%(Nat a, const Nat& m) {
  if (m.zero()) throw std::domain_error("zero modulus");
  Nat s = m;
  while (s < a) s += s;
  for (; !(a < m); s >>= 1)
    if (!(a < s)) a -= s;
  return a;
}

Nat Nat::powMod(Nat e, const Nat& m) const {
  Nat result = 1, square = *this % m;
  for (; !e.zero(); e >>= 1) {
    if (e[0]) result = result * square % m;
    square = square * square % m;
  }
  return result;
}

Nat Nat::pow(unsigned e) const {
  Nat r = 1;
  for (unsigned bit = 1u << 31; bit; bit >>= 1) {
    r = r * r;
    if (e & bit) r = r * *this;
  }
  return r;
}

class Ring {
 public:
  explicit Ring(const Nat& m) : m_(m) {}
  Nat product(const Nat& a, const Nat& b) const { return a * b % m_; }
  Nat windowed(const Nat& base, const Nat& e, unsigned k) const;
  Nat ladder(const Nat& base, const Nat& e) const;
  Nat lucasV(const Nat& p, const Nat& k) const;
  Nat horner(const std::vector<Nat>& c, const Nat& x) const;
  Nat m_;
};

Nat Ring::windowed(const Nat& base, const Nat& e, unsigned k) const {
  std::vector<Nat> table(1, Nat(1));
  while (table.size() < size_t(1) << k) table.push_back(product(table.back(), base));
  Nat r = 1;
  for (size_t pos = (e.bits() + k - 1) / k * k; pos;) {
    size_t digit = 0;
    for (unsigned j = 0; j < k; ++j) {
      r = product(r, r);
      digit = digit << 1 | e[--pos];
    }
    r = product(r, table.at(digit));
  }
  return r;
}

Nat Ring::ladder(const Nat& base, const Nat& e) const {
  Nat lo = 1, hi = base;
  for (size_t i = e.bits(); i--;) {
    if (e[i]) lo.w.swap(hi.w);
    hi = product(lo, hi);
    lo = product(lo, lo);
    if (e[i]) lo.w.swap(hi.w);
  }
  return lo;
}

Nat Ring::lucasV(const Nat& p, const Nat& k) const {
  Nat v = 2, next = p;
  for (size_t i = k.bits(); i--;) {
    Nat cross = (v * next + m_ - p) % m_;
    if (k[i]) {
      v = cross;
      next = (next * next + m_ - 2) % m_;
    } else {
      next = cross;
      v = (v * v + m_ - 2) % m_;
    }
  }
  return v;
}

Nat Ring::horner(const std::vector<Nat>& c, const Nat& x) const {
  Nat y;
  for (size_t i = c.size(); i--;) y = (product(y, x) + c[i]) % m_;
  return y;
}

Nat twinPower(const Nat& g, const Nat& a, const Nat& y, const Nat& b, const Nat& p) {
  const Nat both = g * y % p;
  Nat r = 1;
  for (size_t i = a.bits() > b.bits() ? a.bits() : b.bits(); i--;) {
    r = r * r % p;
    if (a[i] && b[i])
      r = r * both % p;
    else if (a[i])
      r = r * g % p;
    else if (b[i])
      r = r * y % p;
  }
  return r;
}

struct HostKey {
  Nat n, e, d, blind, unblind;
  Nat apply(const Nat& s) const;
  Nat invert(const Nat& c);
  bool verify(const Nat& sig, const Nat& digest) const;
};

Nat HostKey::apply(const Nat& s) const {
  if (!(s < n)) throw std::invalid_argument("block too large");
  return s.powMod(e, n);
}

Nat HostKey::invert(const Nat& c) {
  Ring ring(n);
  blind = ring.product(blind, blind);
  unblind = ring.product(unblind, unblind);
  return ring.product(ring.windowed(ring.product(c, blind), d, 4), unblind);
}

bool HostKey::verify(const Nat& sig, const Nat& digest) const {
  Nat want = digest;
  want.w.resize(9);
  want.w.resize(n.w.size() - 1, 0xffffffff);
  want.w.push_back(0x1ffff);
  return apply(sig) == want;
}

struct Wire {
  virtual ~Wire();
  virtual void put(const Nat&) = 0;
  virtual Nat get() = 0;
  virtual void drop(int why) = 0;
  virtual Nat transcript(const Nat&) = 0;
  virtual void rekey(const Nat&, const Nat&) = 0;
};
Nat randomBelow(const Nat& limit);

struct Exchange {
  Ring group;
  Nat g, x;
  Nat offer() const;
  Nat agree(const Nat& f) const;
  bool run(Wire& w, const HostKey& host);
};

Nat Exchange::offer() const { return group.windowed(g, x, x.bits() > 200 ? 5 : 3); }

Nat Exchange::agree(const Nat& f) const {
  if (f < 2 || !(f + 1 < group.m_)) throw std::runtime_error("bad public value");
  return group.ladder(f, x);
}

bool Exchange::run(Wire& w, const HostKey& host) {
  x = randomBelow(group.m_);
  w.put(offer());
  try {
    Nat k = agree(w.get()), h = w.transcript(k);
    if (!host.verify(w.get(), h)) {
      w.drop(9);
      return false;
    }
    w.rekey(k, h);
  } catch (const std::exception&) {
    w.drop(3);
    return false;
  }
  return true;
}

bool probablyPrime(const Nat& n, int rounds) {
  if (n < 5 || !n[0]) return n == 2 || n == 3;
  Nat d = n - 1;
  unsigned s = 0;
  while (!d[s]) ++s;
  d >>= s;
  while (rounds--) {
    Nat y = (randomBelow(n - 3) + 2).powMod(d, n);
    if (y == 1) continue;
    unsigned i = 0;
    while (i < s && !(y + 1 == n)) {
      y = y * y % n;
      ++i;
    }
    if (i == s) return false;
  }
  return true;
}

Nat commonFactor(Nat a, Nat b) {
  while (!b.zero()) {
    a = a % b;
    a.w.swap(b.w);
  }
  return a;
}

Nat weakFactor(const Nat& n, unsigned budget) {
  Nat slow = 2, fast = 2;
  while (budget--) {
    slow = (slow * slow + 1) % n;
    fast = (fast * fast + 1) % n;
    fast = (fast * fast + 1) % n;
    Nat g = commonFactor(slow < fast ? fast - slow : slow - fast, n);
    if (!(g == 1)) return g;
  }
  return 1;
}

Nat readWire(const uint8_t*& p, const uint8_t* end) {
  if (end - p < 4) throw std::length_error("short field");
  size_t n = size_t(p[0]) << 24 | p[1] << 16 | p[2] << 8 | p[3];
  p += 4;
  if (n > size_t(end - p) || (n && *p & 0x80)) throw std::length_error("bad number");
  Nat v;
  v.w.resize((n + 3) / 4);
  while (n--) v.w[n / 4] |= uint32_t(*p++) << n % 4 * 8;
  v.trim();
  return v;
}

bool mersenneIsPrime(unsigned p) {
  Nat m = Nat(2).pow(p) - 1, s = 4;
  for (unsigned i = 2; i < p; ++i) s = (s * s + m - 2) % m;
  return s.zero();
}

int kex_selftest() {
  Nat p = Nat(2).pow(61) - 1;
  Exchange a = {Ring(p), 3, 123456}, b = {Ring(p), 3, 98765};
  if (!mersenneIsPrime(13) || !(a.agree(b.offer()) == b.agree(a.offer()))) return 1;
  return !(twinPower(3, 100, 9, 7, p) == Nat(3).powMod(114, p));
}
