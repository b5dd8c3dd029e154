// Ballot arithmetic on a big-integer class that is only declared, and on residues of one word.

#include <stddef.h>
#include <stdint.h>

class Big {
 public:
  Big(long v = 0);
  Big(const Big&);
  ~Big();
  Big& operator=(const Big&);
  Big& operator*=(const Big&);
  Big& operator%=(const Big&);
  Big& operator+=(const Big&);
  Big& operator>>=(int);
  int size() const;
  bool bit(int) const;
  unsigned slice(int at, int n) const;
  int sign() const;
  Big inverse(const Big& m) const;
  static Big random(const Big& below);
  static Big decode(const uint8_t*, size_t);
  void encode(uint8_t*, size_t) const;
  void swap(Big&);

 private:
  uint64_t* limbs_;
  int used_, room_;
};
Big operator*(const Big&, const Big&), operator%(const Big&, const Big&),
                                       operator/(const Big&, const Big&),
                                       operator+(const Big&, const Big&),
                                       operator-(const Big&, const Big&);
bool operator==(const Big&, const Big&), operator<(const Big&, const Big&);
struct Refused {
  const char* why;
};
struct Guard {
  explicit Guard(void* mutex);
  ~Guard();
};
struct Reducer {
  virtual ~Reducer();
  virtual Big enter(const Big&) const = 0;
  virtual Big leave(const Big&) const = 0;
  virtual void multiply(Big&, const Big&) const = 0;
  virtual void square(Big&) const = 0;
};

Big raise(const Reducer& ring, const Big& base, const Big& e) {
  if (e.sign() < 0) throw Refused{"negative exponent"};
  Big table[16];
  table[0] = ring.enter(1);
  table[1] = ring.enter(base);
  for (int i = 2; i < 16; ++i) {
    table[i] = table[i - 1];
    ring.multiply(table[i], table[1]);
  }
  int at = e.size() & ~3;
  Big x = table[e.slice(at, 4)];
  while ((at -= 4) >= 0) {
    ring.square(x);
    ring.square(x);
    ring.square(x);
    ring.square(x);
    if (unsigned d = e.slice(at, 4)) ring.multiply(x, table[d]);
  }
  return ring.leave(x);
}

Big modPow(const Big& b, const Big& e, const Big& m) {
  if (e.sign() == 0) return 1;
  if (e.sign() < 0) return modPow(b.inverse(m), 0 - e, m);
  Big rest = modPow(b * b % m, e / 2, m);
  return e.bit(0) ? b * rest % m : rest;
}

Big signedPow(Big b, const Big& e, const Big& m) {
  b %= m;
  const Big back = b.inverse(m), triple = e * 3;
  Big x = 1;
  for (int i = triple.size() - 1; i > 0; --i) {
    x *= x;
    x %= m;
    if (triple.bit(i) == e.bit(i)) continue;
    x *= triple.bit(i) ? b : back;
    x %= m;
  }
  return x;
}

Big productOfPowers(const Big* bases, const Big* exps, size_t n, const Big& p) {
  int top = 0;
  Big x = 1;
  for (size_t k = 0; k < n; ++k)
    if (exps[k].size() > top) top = exps[k].size();
  while (top--) {
    (x *= x) %= p;
    for (size_t k = 0; k < n; ++k)
      if (exps[k].bit(top)) (x *= bases[k]) %= p;
  }
  return x;
}

struct Residue {
  uint32_t v;
  static constexpr uint32_t M = 2013265921;
  Residue pow(uint64_t n) const;
};
Residue operator*(Residue a, Residue b) { return {uint32_t(uint64_t(a.v) * b.v % Residue::M)}; }
Residue operator+(Residue a, Residue b) {
  uint32_t s = a.v + b.v;
  return {s < Residue::M ? s : s - Residue::M};
}

Residue Residue::pow(uint64_t n) const {
  Residue r{1};
  for (Residue x = *this; n; n >>= 1, x = x * x)
    if (n & 1) r = r * x;
  return r;
}

struct Trustee {
  void* mutex;
  const Reducer *ringN, *ringP, *ringQ;
  Big n, e, p, q, dp, dq, u;
  long issued, quota;
  Big stamp(const Big& c);
  void check(uint8_t* block, size_t len) const;
  void generate(int bits);
};

Big Trustee::stamp(const Big& c) {
  Guard hold(mutex);
  if (++issued > quota) throw Refused{"quota"};
  const Big x = raise(*ringP, c % p, dp), y = raise(*ringQ, c % q, dq);
  Big h = (x - y) * u % p;
  if (h.sign() < 0) h += p;
  return y + h * q;
}

void Trustee::check(uint8_t* block, size_t len) const {
  Big s = Big::decode(block, len);
  if (!(s < n)) throw Refused{"out of range"};
  raise(*ringN, s, e).encode(block, len);
}

struct Channel {
  Big p, q, g, mine;
  void secret(const uint8_t* peer, uint8_t* out, size_t len) const;
};

void Channel::secret(const uint8_t* peer, uint8_t* out, size_t len) const {
  const Big y = Big::decode(peer, len);
  if (y < 2 || !(y < p) || !(modPow(y, q, p) == 1)) throw Refused{"not in the group"};
  modPow(y, mine, p).encode(out, len);
}

struct Ballot {
  Ballot* next;
  Big a, b;
  bool spoiled;
};

size_t combine(const Ballot* list, const Big& p, Ballot& total) {
  size_t n = 0;
  total.a = 1;
  total.b = 1;
  for (; list; list = list->next) {
    if (list->spoiled) continue;
    total.a *= list->a;
    total.a %= p;
    total.b *= list->b;
    total.b %= p;
    ++n;
  }
  return n;
}

Big power(const Big& b, unsigned n) {
  if (n < 2) return n ? b : Big(1);
  Big h = power(b * b, n >> 1);
  if (n & 1) h *= b;
  return h;
}

Big cubeRoot(const Big& n) {
  Big lo = 0, hi = power(2, n.size() / 3 + 1);
  while (lo + 1 < hi) {
    Big mid = lo + hi;
    mid >>= 1;
    (n < mid * mid * mid ? hi : lo) = mid;
  }
  return lo;
}

Big bezout(Big a, Big b, Big& x) {
  Big y = 0;
  x = 1;
  while (b.sign()) {
    Big k = a / b;
    a = a - k * b;
    a.swap(b);
    x = x - k * y;
    x.swap(y);
  }
  return a;
}

Big solveCongruences(const Big* r, const Big* m, size_t n) {
  Big all = 1, sum;
  for (size_t i = 0; i < n; ++i) all *= m[i];
  for (size_t i = 0; i < n; ++i) {
    Big others = all / m[i];
    sum += r[i] * others * others.inverse(m[i]);
  }
  return sum % all;
}

Big scaleMod(Big a, const Big& k, const Big& m) {
  Big s;
  for (int i = 0, n = k.size(); i < n; ++i) {
    if (k.bit(i)) {
      s += a;
      s %= m;
    }
    a += a;
    a %= m;
  }
  return s;
}

bool fibonacciPseudoprime(const Big& n) {
  Big u = 0, v = 1;
  const Big k = n + 1;
  for (int i = k.size(); i--;) {
    Big t = u * (v + v + n - u) % n;
    v = (u * u + v * v) % n;
    u = t;
    if (k.bit(i)) {
      u.swap(v);
      v = (u + v) % n;
    }
  }
  return u.sign() == 0;
}

Big smoothFactor(const Big& n, long bound) {
  Big a = 2, unused;
  for (long j = 2; j <= bound; ++j) {
    a = modPow(a, j, n);
    if (j % 64) continue;
    Big d = bezout(a - 1, n, unused);
    if (1 < d && d < n) return d;
  }
  return 0;
}

bool closePrimes(const Big& n, Big a, Big (*root)(const Big&)) {
  for (int i = 0; i < 100; ++i, a += 1) {
    Big d = a * a - n;
    if (d.sign() < 0) continue;
    Big b = root(d);
    if (b * b == d) return true;
  }
  return false;
}

void Trustee::generate(int bits) {
  const Big floor = power(2, bits / 2 - 1);
  Big* const both[] = {&p, &q};
  e = 65537;
  for (Big* f : both) do
      *f = floor + Big::random(floor);
    while (!f->bit(0) || *f % e == 1 || !(modPow(2, *f - 1, *f) == 1) || !fibonacciPseudoprime(*f));
  n = p * q;
  dp = e.inverse(p - 1);
  dq = e.inverse(q - 1);
  u = q.inverse(p);
  issued = 0;
}

static void convolve(Residue* a, const Residue* b, size_t n) {
  for (size_t k = n; k--;) {
    Residue s{0};
    for (size_t i = 0; i <= k; ++i) s = s + a[i] * b[k - i];
    a[k] = s;
  }
}

void seatOutcomes(Residue* out, Residue* district, size_t terms, unsigned count) {
  for (size_t i = 0; i < terms; ++i) out[i].v = i == 0;
  for (; count; count >>= 1) {
    if (count & 1) convolve(out, district, terms);
    convolve(district, district, terms);
  }
}

Big rankings(unsigned candidates, unsigned places) {
  Big all = 1, term = 1;
  for (unsigned i = 0; i < places && i < candidates; ++i) {
    term *= candidates - i;
    all += term;
  }
  return all;
}

void unpackCounts(Big sum, const Big& radix, unsigned* counts, size_t n) {
  for (size_t i = 0; i < n; ++i) {
    counts[i] = (sum % radix).slice(0, 31);
    sum = sum / radix;
  }
  if (sum.sign()) throw Refused{"tally overflow"};
}

struct Desk {
  virtual bool enrolled(long voter) = 0;
  virtual void reply(long voter, const uint8_t*, size_t) = 0;
  virtual void note(const char*) = 0;
};

int serveVoter(Desk& desk, Trustee& t, long voter, uint8_t* token, size_t len) {
  if (!desk.enrolled(voter)) return 403;
  try {
    t.stamp(Big::decode(token, len)).encode(token, len);
  } catch (const Refused& r) {
    desk.note(r.why);
    return 429;
  }
  desk.reply(voter, token, len);
  return 200;
}
