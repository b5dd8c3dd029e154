// A reverse proxy in C++: the arithmetic of its handshake, and its signed cookies.

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace edge {

struct Natural {
  Natural(uint32_t value = 0) {
    if (value) limbs.push_back(value);
  }
  uint32_t Limb(size_t i) const { return i < limbs.size() ? limbs[i] : 0; }
  bool Bit(size_t i) const { return Limb(i / 32) >> i % 32 & 1; }
  size_t Bits() const { return 32 * limbs.size(); }
  Natural& Trim() {
    while (!limbs.empty() && !limbs.back()) limbs.pop_back();
    return *this;
  }
  std::vector<uint32_t> limbs;
};

bool operator<(const Natural& a, const Natural& b) {
  for (size_t i = std::max(a.limbs.size(), b.limbs.size()); i--;) {
    if (a.Limb(i) != b.Limb(i)) return a.Limb(i) < b.Limb(i);
  }
  return false;
}

Natural operator+(const Natural& a, const Natural& b) {
  Natural sum;
  uint64_t carry = 0;
  for (size_t i = 0; i <= std::max(a.limbs.size(), b.limbs.size()); ++i, carry >>= 32)
    sum.limbs.push_back(carry += uint64_t{a.Limb(i)} + b.Limb(i));
  return sum.Trim();
}

Natural operator-(Natural a, const Natural& b) {
  int64_t carry = 0;
  for (size_t i = 0; i < a.limbs.size(); ++i, carry >>= 32)
    a.limbs[i] = carry += int64_t{a.limbs[i]} - b.Limb(i);
  return a.Trim();
}

Natural operator*(const Natural& a, const Natural& b) {
  Natural r;
  r.limbs.resize(a.limbs.size() + b.limbs.size());
  for (size_t i = 0; i < a.limbs.size(); ++i) {
    uint64_t carry = 0;
    for (size_t j = 0; j <= b.limbs.size(); ++j, carry >>= 32)
      r.limbs[i + j] = carry += uint64_t{a.limbs[i]} * b.Limb(j) + r.limbs[i + j];
  }
  return r.Trim();
}

Natural operator>>(const Natural& a, size_t n) {
  Natural r;
  for (size_t i = n / 32; i < a.limbs.size(); ++i)
    r.limbs.push_back((uint64_t{a.Limb(i + 1)} << 32 | a.limbs[i]) >> n % 32);
  return r.Trim();
}

Natural operator%(const Natural& a, const Natural& m) {
  Natural rest;
  for (size_t i = a.Bits(); i--;) {
    rest = rest + rest + a.Bit(i);
    if (!(rest < m)) rest = rest - m;
  }
  return rest;
}

Natural PowMod(Natural base, Natural exponent, const Natural& modulus) {
  if (modulus < 2) throw std::domain_error("modulus too small");
  Natural result = 1;
  while (Natural(0) < exponent) {
    if (exponent.Bit(0)) result = result * base % modulus;
    base = base * base % modulus;
    exponent = exponent >> 1;
  }
  return result;
}

struct Barrett {
  Natural Reduce(const Natural& x) const;
  Natural Power(const Natural& base, const Natural& exponent) const;
  Natural modulus, reciprocal;  // reciprocal = 2^(2 * modulus.Bits()) / modulus
};

Natural Barrett::Reduce(const Natural& x) const {
  Natural r = x - (x * reciprocal >> 2 * modulus.Bits()) * modulus;
  while (!(r < modulus)) r = r - modulus;
  return r;
}

Natural Barrett::Power(const Natural& base, const Natural& exponent) const {
  std::vector<Natural> table(1, Natural(1));
  while (table.size() < 16) table.push_back(Reduce(table.back() * base));
  Natural x = 1;
  for (size_t i = exponent.Bits() / 4; i--;) {
    for (int k = 0; k < 4; ++k) x = Reduce(x * x);
    if (uint32_t digit = exponent.Limb(i / 8) >> i % 8 * 4 & 15) x = Reduce(x * table[digit]);
  }
  return x;
}

struct RsaKey {
  Natural Apply(const Natural& message) const;
  Natural Invert(const Natural& cipher) const;
  Natural n, e, p, q, dp, dq, q_inverse;
};

Natural RsaKey::Apply(const Natural& message) const {
  if (!(message < n)) throw std::range_error("message too large");
  return PowMod(message, e, n);
}

Natural RsaKey::Invert(const Natural& cipher) const {
  Natural a = PowMod(cipher, dp, p), b = PowMod(cipher, dq, q);
  return b + (a + p - b % p) * q_inverse % p * q;
}

Natural AgreeOnSecret(const Barrett& group, const Natural& theirs, const Natural& ours) {
  return group.Power(theirs % group.modulus, ours);
}

bool PassesMillerRabin(const Natural& n, const Natural& witness) {
  Natural last = n - 1;
  size_t twos = 0;
  while (!last.Bit(twos)) ++twos;
  Natural x = PowMod(witness, last >> twos, n);
  if (x.limbs == Natural(1).limbs) return true;
  for (; twos--; x = x * x % n) {
    if (x.limbs == last.limbs) return true;
  }
  return false;
}

Natural FromDecimal(const std::string& text) {
  Natural value;
  for (char c : text) value = value * 10 + (c - '0');
  return value;
}

using Digest = std::string (*)(const std::string&);

std::string KeyedDigest(Digest digest, std::string key, const std::string& message) {
  if (key.size() > 64) key = digest(key);
  std::string inner(64, '\x36'), outer(64, '\x5c');
  for (size_t i = 0; i < key.size(); ++i) {
    inner[i] ^= key[i];
    outer[i] ^= key[i];
  }
  return digest(outer + digest(inner + message));
}

std::string SetCookie(Digest digest, const std::string& key, const std::string& user, long expiry) {
  std::string value = user + "." + std::to_string(expiry), header = "Set-Cookie: id=" + value + ".";
  for (unsigned char c : KeyedDigest(digest, key, value)) {
    header += "0123456789abcdef"[c >> 4];
    header += "0123456789abcdef"[c & 15];
  }
  return header + "; Secure\r\n";
}

}  // namespace edge
