// A reverse proxy in C++: which clients it serves, and where their requests go.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <queue>
#include <shared_mutex>
#include <string>
#include <vector>

namespace edge {

using Ip = unsigned __int128;  // IPv4 addresses are mapped into IPv6.

struct Cidr {
  bool Contains(Ip ip) const;
  Ip base;
  int bits;
};

bool Cidr::Contains(Ip ip) const { return bits == 0 || (ip ^ base) >> (128 - bits) == 0; }

class RegionMap {
 public:
  const char* MostSpecific(Ip ip) const;
  const char* RegionOf(uint32_t v4) const;

 private:
  mutable std::shared_mutex mu_;
  std::vector<std::pair<Cidr, const char*>> entries_;
};

const char* RegionMap::MostSpecific(Ip ip) const {
  const char* region = nullptr;
  int best_bits = -1;
  for (const auto& entry : entries_) {
    if (entry.first.bits > best_bits && entry.first.Contains(ip)) {
      best_bits = entry.first.bits;
      region = entry.second;
    }
  }
  return region;
}

const char* RegionMap::RegionOf(uint32_t v4) const {
  mu_.lock_shared();
  const char* region = MostSpecific(Ip{0xffff} << 32 | v4);
  mu_.unlock_shared();
  return region ? region : "default";
}

class BanTrie {
 public:
  bool Covers(const std::array<uint8_t, 16>& address) const;
  void Ban(const std::array<uint8_t, 16>& address, int bits);

 private:
  struct Node {
    int32_t next[2] = {-1, -1};
    bool banned = false;
  };
  std::vector<Node> nodes_{1};
};

bool BanTrie::Covers(const std::array<uint8_t, 16>& address) const {
  int32_t at = 0;
  for (uint8_t byte : address) {
    for (int shift = 7; shift >= 0; --shift) {
      if (nodes_[at].banned) return true;
      at = nodes_[at].next[byte >> shift & 1];
      if (at < 0) return false;
    }
  }
  return nodes_[at].banned;
}

void BanTrie::Ban(const std::array<uint8_t, 16>& address, int bits) {
  int32_t at = 0;
  for (int i = 0; i < bits; ++i) {
    int side = address[i / 8] >> (7 - i % 8) & 1;
    if (nodes_[at].next[side] < 0) {
      nodes_[at].next[side] = nodes_.size();
      nodes_.emplace_back();
    }
    at = nodes_[at].next[side];
  }
  nodes_[at].banned = true;
}

struct Backend {
  int active = 0, weight = 1;
  bool healthy = true;
};
struct Location {
  std::string label;
  std::map<char, std::unique_ptr<Location>> children;
  std::vector<Backend>* pool = nullptr;
};

std::vector<Backend>* PoolForPath(const Location* node, const std::string& path) {
  std::vector<Backend>* pool = nullptr;
  size_t at = 0;
  while (path.compare(at, node->label.size(), node->label) == 0) {
    at += node->label.size();
    if (node->pool) pool = node->pool;
    auto child = node->children.find(path[at]);
    if (child == node->children.end()) break;
    node = child->second.get();
  }
  return pool;
}

struct Connection {
  Ip client, local;
  uint16_t port;
  uint32_t mark;
};
struct PortRange {
  bool Has(uint16_t port) const { return first <= port && port <= last; }
  uint16_t first, last;
};
struct Rule {
  bool Matches(const Connection& c) const;
  Cidr client, local;
  PortRange ports;
  uint32_t mark, mark_mask;
  int rank;
  bool deny;
};

bool Rule::Matches(const Connection& c) const {
  return client.Contains(c.client) && local.Contains(c.local) && ports.Has(c.port) &&
         (c.mark & mark_mask) == mark;
}

class Acl {
 public:
  const Rule* FirstMatch(const Connection& c) const;
  std::vector<int> AllRanks(const Connection& c) const;
  bool Denies(const Connection& c) const;
  void Add(const Rule& rule);

 private:
  std::list<Rule> rules_;
  mutable std::atomic<uint64_t> misses_{0};
};

const Rule* Acl::FirstMatch(const Connection& c) const {
  for (auto it = rules_.begin(); it != rules_.end(); ++it) {
    if (it->Matches(c)) return &*it;
  }
  ++misses_;
  return nullptr;
}

std::vector<int> Acl::AllRanks(const Connection& c) const {
  std::vector<int> ranks;
  for (const Rule& rule : rules_) {
    if (rule.Matches(c)) ranks.push_back(rule.rank);
  }
  return ranks;
}

bool Acl::Denies(const Connection& c) const {
  const Rule* rule = FirstMatch(c);
  return rule == nullptr || rule->deny;
}

void Acl::Add(const Rule& rule) {
  auto it = rules_.begin();
  while (it != rules_.end() && it->rank <= rule.rank) ++it;
  rules_.insert(it, rule)->mark &= rule.mark_mask;
}

struct Magic {
  std::string bytes, mask;
  const char* protocol;
};

const char* SniffProtocol(const std::vector<Magic>& table, const std::string& head) {
  for (const Magic& magic : table) {
    bool same = head.size() >= magic.bytes.size();
    for (size_t i = 0; same && i < magic.bytes.size(); ++i)
      same = (head[i] & magic.mask[i]) == magic.bytes[i];
    if (same) return magic.protocol;
  }
  return nullptr;
}

class Keywords {
 public:
  void Link();
  size_t Count(const std::string& text) const;

 private:
  int Step(int state, char c) const;
  struct State {
    std::map<char, int> edges;
    int fallback = 0, ends = 0;
  };
  std::vector<State> states_;
};

int Keywords::Step(int state, char c) const {
  for (;; state = states_[state].fallback) {
    auto edge = states_[state].edges.find(c);
    if (edge != states_[state].edges.end()) return edge->second;
    if (state == 0) return 0;
  }
}

void Keywords::Link() {
  std::queue<int> todo;
  for (todo.push(0); !todo.empty(); todo.pop()) {
    int from = todo.front();
    for (auto [c, to] : states_[from].edges) {
      states_[to].fallback = from ? Step(states_[from].fallback, c) : 0;
      states_[to].ends += states_[states_[to].fallback].ends;
      todo.push(to);
    }
  }
}

size_t Keywords::Count(const std::string& text) const {
  size_t hits = 0;
  int state = 0;
  for (char c : text) {
    state = Step(state, c);
    hits += states_[state].ends;
  }
  return hits;
}

Backend* LeastLoaded(std::vector<Backend>& pool) {
  Backend* best = nullptr;
  for (Backend& b : pool) {
    if (b.healthy && (!best || b.active * best->weight < best->active * b.weight)) best = &b;
  }
  return best;
}

int Serve(const Acl& acl, const Keywords& attacks, const Location& root, const Connection& c,
          const std::string& line) {
  size_t space = line.find(' ');
  if (space == std::string::npos) return 400;
  std::string path = line.substr(space + 1, line.rfind(' ') - space - 1);
  if (acl.Denies(c) || attacks.Count(path) > 0) return 403;
  std::vector<Backend>* pool = PoolForPath(&root, path);
  Backend* backend = pool ? LeastLoaded(*pool) : nullptr;
  if (!backend) return 502;
  ++backend->active;
  return 200;
}

}  // namespace edge
