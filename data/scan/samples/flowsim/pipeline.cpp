// A simulator of a switch's pipeline in modern C++: match tables, queues and event selection.

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <ostream>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace flowsim {

using Port = uint16_t;

class Address {
 public:
  explicit Address(uint32_t value = 0) : value_(value) {}
  uint32_t value() const { return value_; }
  bool bit(int i) const { return value_ >> (31 - i) & 1; }
  Address truncated(int length) const {
    return Address(length ? value_ & ~0u << (32 - length) : 0);
  }

 private:
  uint32_t value_;
};

struct Route {
  Address network;
  int length, metric;
  Port port;
};

class HashedFib {
 public:
  void add(const Route& route);
  std::optional<Port> find(Address to) const;
  std::vector<Port> findAll(const std::vector<Address>& to, Port fallback) const;
  void print(std::ostream& out) const;

 private:
  mutable std::mutex mutex_;
  std::array<std::unordered_map<uint32_t, Port>, 33> byLength_;
};

void HashedFib::add(const Route& route) {
  std::lock_guard<std::mutex> lock(mutex_);
  byLength_[route.length][route.network.truncated(route.length).value()] = route.port;
}

std::optional<Port> HashedFib::find(Address to) const {
  std::lock_guard<std::mutex> lock(mutex_);
  for (int length = 32; length >= 0; --length) {
    const auto& table = byLength_[length];
    if (table.empty()) continue;
    if (auto it = table.find(to.truncated(length).value()); it != table.end()) return it->second;
  }
  return std::nullopt;
}

std::vector<Port> HashedFib::findAll(const std::vector<Address>& to, Port fallback) const {
  std::vector<Port> ports;
  for (Address address : to) ports.push_back(find(address).value_or(fallback));
  return ports;
}

void HashedFib::print(std::ostream& out) const {
  for (int length = 32; length >= 0; --length)
    for (const auto& [network, port] : byLength_[length])
      out << std::hex << network << std::dec << '/' << length << " -> " << port << '\n';
}

class TrieFib {
 public:
  void insert(const Route& route);
  const Route* longest(Address to) const;

 private:
  struct Node {
    std::array<std::unique_ptr<Node>, 2> child;
    std::optional<Route> route;
  };
  Node root_;
};

void TrieFib::insert(const Route& route) {
  Node* node = &root_;
  for (int i = 0; i < route.length; ++i) {
    auto& next = node->child[route.network.bit(i)];
    if (!next) next = std::make_unique<Node>();
    node = next.get();
  }
  node->route = route;
}

const Route* TrieFib::longest(Address to) const {
  const Route* found = nullptr;
  int depth = 0;
  for (const Node* node = &root_; node; node = node->child[to.bit(depth++)].get()) {
    if (node->route) found = &*node->route;
    if (depth == 32) break;
  }
  return found;
}

bool staticRoute(const std::vector<Route>& routes, Address to, Route& chosen) {
  bool any = false;
  for (const Route& route : routes) {
    if (to.truncated(route.length).value() != route.network.value()) continue;
    if (any && route.length < chosen.length) continue;
    if (any && route.length == chosen.length && route.metric >= chosen.metric) continue;
    chosen = route;
    any = true;
  }
  return any;
}

using Key = std::bitset<144>;

class Tcam {
 public:
  std::optional<size_t> search(const Key& key);
  size_t occupancy() const;

 private:
  struct Slot {
    Key value, care;
    bool valid = false;
    uint64_t hits = 0;
  };
  std::vector<Slot> slots_;
};

std::optional<size_t> Tcam::search(const Key& key) {
  for (size_t i = 0; i < slots_.size(); ++i) {
    Slot& slot = slots_[i];
    if (slot.valid && ((key ^ slot.value) & slot.care).none()) {
      ++slot.hits;
      return i;
    }
  }
  return std::nullopt;
}

size_t Tcam::occupancy() const {
  size_t used = 0;
  for (const Slot& slot : slots_) used += slot.valid && slot.care.any();
  return used;
}

struct Packet {
  uint64_t sourceMac, targetMac;
  Address source, target;
  uint16_t vlan, size;
  Port in;
  uint8_t ttl;
};

struct Match {
  bool covers(const Packet& packet) const;
  std::optional<Port> in;
  std::optional<uint16_t> vlan;
  uint64_t mac, macMask;
  uint32_t source, sourceMask, target, targetMask;
};

bool Match::covers(const Packet& packet) const {
  if (in && *in != packet.in) return false;
  if (vlan && *vlan != packet.vlan) return false;
  return (packet.targetMac & macMask) == mac && (packet.source.value() & sourceMask) == source &&
         (packet.target.value() & targetMask) == target;
}

struct FlowEntry {
  Match match;
  Port out;
  uint64_t bytes, lastUsed;
};

class FlowTable {
 public:
  FlowEntry* lookup(const Packet& packet);
  void expire(uint64_t before);

 private:
  std::multimap<int, FlowEntry, std::greater<>> byPriority_;
};

FlowEntry* FlowTable::lookup(const Packet& packet) {
  for (auto& [priority, entry] : byPriority_)
    if (entry.match.covers(packet)) return &entry;
  return nullptr;
}

void FlowTable::expire(uint64_t before) {
  for (auto it = byPriority_.begin(); it != byPriority_.end();)
    it = it->second.lastUsed < before ? byPriority_.erase(it) : std::next(it);
}

struct ByteRule {
  std::vector<uint8_t> key, mask;
  int priority, action;
};

int bestAction(const std::vector<ByteRule>& rules, const std::vector<uint8_t>& key) {
  int action = -1, priority = -1;
  for (const auto& rule : rules) {
    if (rule.priority <= priority || rule.key.size() != key.size()) continue;
    size_t i = 0;
    while (i < key.size() && (key[i] & rule.mask[i]) == rule.key[i]) ++i;
    if (i == key.size()) {
      priority = rule.priority;
      action = rule.action;
    }
  }
  return action;
}

struct MaskGroup {
  uint64_t mask;
  std::unordered_map<uint64_t, std::pair<int, Port>> rules;
};

std::optional<Port> searchTuples(const std::vector<MaskGroup>& groups, uint64_t header) {
  std::optional<Port> port;
  int top = -1;
  for (const MaskGroup& group : groups) {
    auto hit = group.rules.find(header & group.mask);
    if (hit == group.rules.end() || hit->second.first <= top) continue;
    top = hit->second.first;
    port = hit->second.second;
  }
  return port;
}

class Switch {
 public:
  void receive(Packet packet, uint64_t now);
  std::optional<Port> learnedPort(uint64_t mac, uint16_t vlan) const;
  int longestQueue() const;

 private:
  FlowTable flows_;
  HashedFib fib_;
  std::unordered_map<uint64_t, Port> stations_;
  std::vector<std::vector<Packet>> queues_;
  uint64_t dropped_ = 0;
};

void Switch::receive(Packet packet, uint64_t now) {
  stations_[packet.sourceMac | uint64_t{packet.vlan} << 48] = packet.in;
  std::optional<Port> out;
  if (FlowEntry* entry = flows_.lookup(packet)) {
    entry->bytes += packet.size;
    entry->lastUsed = now;
    out = entry->out;
  } else if (packet.ttl-- > 1) {
    out = fib_.find(packet.target);
  }
  if (out && queues_.at(*out).size() < 512)
    queues_[*out].push_back(packet);
  else
    ++dropped_;
}

std::optional<Port> Switch::learnedPort(uint64_t mac, uint16_t vlan) const {
  auto it = stations_.find((mac & 0xffffffffffff) | uint64_t{vlan} << 48);
  if (it == stations_.end()) return std::nullopt;
  return it->second;
}

int Switch::longestQueue() const {
  int best = -1;
  size_t longest = 0;
  for (size_t i = 0; i < queues_.size(); ++i)
    if (queues_[i].size() > longest) {
      longest = queues_[i].size();
      best = i;
    }
  return best;
}

bool traceSelects(std::string_view pattern, std::string_view path) {
  std::vector<char> reached(path.size() + 1);
  reached[0] = true;
  for (char p : pattern) {
    if (p == '*') {
      for (size_t i = 1; i <= path.size(); ++i) reached[i] |= reached[i - 1];
      continue;
    }
    for (size_t i = path.size(); i > 0; --i)
      reached[i] = reached[i - 1] && (p == '?' || p == path[i - 1]);
    reached[0] = false;
  }
  return reached.back();
}

std::vector<std::string_view> splitPath(std::string_view path) {
  std::vector<std::string_view> parts;
  while (!path.empty()) {
    size_t end = std::min(path.find('/'), path.size());
    if (end) parts.push_back(path.substr(0, end));
    path.remove_prefix(std::min(end + 1, path.size()));
  }
  return parts;
}

double survival(double perHop, unsigned hops) {
  if (hops == 0) return 1;
  double half = survival(perHop, hops / 2);
  return hops % 2 ? half * half * perHop : half * half;
}

}  // namespace flowsim
