// A simulator of a switch's pipeline in modern C++: its control plane and its toy link security.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace flowsim {

struct Neighbour {
  uint64_t mac, expires;
};
using PrefixMap = std::map<std::pair<uint32_t, int>, int>;

int resolveNextHop(const PrefixMap& prefixes, uint32_t address) {
  uint32_t mask = ~0u;
  for (int length = 32; length >= 0; --length, mask <<= 1) {
    auto it = prefixes.find({address & mask, length});
    if (it != prefixes.end()) return it->second;
  }
  return -1;
}

int interfaceForName(const std::map<std::vector<int>, int>& table, std::vector<int> name) {
  for (;; name.pop_back()) {
    if (auto it = table.find(name); it != table.end()) return it->second;
    if (name.empty()) return -1;
  }
}

bool withdraw(PrefixMap& prefixes, uint32_t network, int length) {
  return prefixes.erase({length ? network & ~0u << (32 - length) : 0, length}) != 0;
}

uint64_t nextExpiry(const std::map<uint32_t, Neighbour>& cache) {
  uint64_t soonest = UINT64_MAX;
  for (const auto& [address, neighbour] : cache)
    if (neighbour.expires < soonest) soonest = neighbour.expires;
  return soonest;
}

bool needsProbe(const PrefixMap& prefixes, std::map<uint32_t, Neighbour>& cache, uint32_t to,
                uint64_t now) {
  if (resolveNextHop(prefixes, to) < 0) return false;
  Neighbour& neighbour = cache[to];
  if (neighbour.expires > now) return false;
  neighbour = {0, now + 30};
  return true;
}

bool cubeHolds(const std::string& cube, uint64_t header) {
  for (auto it = cube.rbegin(); it != cube.rend(); ++it, header >>= 1)
    if (*it != 'x' && *it - '0' != int(header & 1)) return false;
  return true;
}

int firstCube(const std::vector<std::string>& cubes, uint64_t header) {
  for (size_t i = 0; i < cubes.size(); ++i)
    if (cubeHolds(cubes[i], header)) return i;
  return -1;
}

class Residue {
 public:
  Residue(uint64_t value, uint64_t modulus) : value_(value % modulus), modulus_(modulus) {}
  Residue& operator*=(const Residue& other) {
    value_ = static_cast<unsigned __int128>(value_) * other.value_ % modulus_;
    return *this;
  }
  Residue raisedTo(uint64_t exponent) const;
  uint64_t value() const { return value_; }

 private:
  uint64_t value_, modulus_;
};

Residue Residue::raisedTo(uint64_t exponent) const {
  Residue result(1, modulus_);
  for (Residue square = *this; exponent > 0; exponent /= 2, square *= square)
    if (exponent % 2 == 1) result *= square;
  return result;
}

uint64_t linkSecret(uint64_t offer, uint64_t secret, uint64_t prime) {
  return Residue(offer, prime).raisedTo(secret).value();
}

using Bytes = std::vector<uint8_t>;
struct Hasher {
  virtual ~Hasher() = default;
  virtual void add(const Bytes& data) = 0;
  virtual Bytes take() = 0;
};

Bytes authenticate(Hasher& hasher, Bytes key, const Bytes& message) {
  if (key.size() > 64) {
    hasher.add(key);
    key = hasher.take();
  }
  key.resize(64);
  for (uint8_t& byte : key) byte ^= 0x36;
  hasher.add(key);
  hasher.add(message);
  Bytes inner = hasher.take();
  for (uint8_t& byte : key) byte ^= 0x6a;
  hasher.add(key);
  hasher.add(inner);
  return hasher.take();
}

Bytes saltedFingerprint(Hasher& hasher, const Bytes& salt, const Bytes& secret) {
  hasher.add(salt);
  hasher.add(secret);
  Bytes first = hasher.take();
  hasher.add(first);
  return hasher.take();
}

}  // namespace flowsim
