// Adds the origin network, customer and site to the records of a flow collector.

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace heron {
using Bytes = std::array<uint8_t, 16>;
struct Prefix {
  Bytes bytes{};
  unsigned length = 0;
  bool operator[](unsigned i) const { return bytes[i / 8] & (0x80 >> (i % 8)); }
};
struct Flow {
  Prefix source, destination;
  uint32_t source_as, destination_as;
  uint64_t octets;
};
bool ParseAddress(const std::string& text, Prefix* out);
void Count(const char* counter);
class Origins {
 public:
  std::optional<uint32_t> Longest(const Prefix& p) const;
  uint32_t OfText(const std::string& text) const;
  std::vector<uint32_t> Chain(const Prefix& p) const;
  bool Announced(const Prefix& p) const;
  void Insert(const Prefix& p, uint32_t as);
  size_t Size() const;

 private:
  struct Node {
    std::unique_ptr<Node> left, right;
    std::optional<uint32_t> as;
  };
  std::unique_ptr<Node> root_;
  mutable std::mutex mutex_;
};

std::optional<uint32_t> Origins::Longest(const Prefix& p) const {
  std::optional<uint32_t> as;
  unsigned depth = 0;
  for (const Node* n = root_.get(); n != nullptr; ++depth) {
    if (n->as) as = n->as;
    if (depth == p.length) break;
    n = (p[depth] ? n->right : n->left).get();
  }
  return as;
}

uint32_t Origins::OfText(const std::string& text) const {
  Prefix p;
  if (!ParseAddress(text, &p)) {
    Count("unparsable");
    return 0;
  }
  std::lock_guard<std::mutex> hold(mutex_);
  return Longest(p).value_or(0);
}

std::vector<uint32_t> Origins::Chain(const Prefix& p) const {
  std::vector<uint32_t> found;
  const std::unique_ptr<Node>* link = &root_;
  for (unsigned i = 0; *link; i++) {
    const Node& n = **link;
    if (n.as.has_value()) found.insert(found.begin(), *n.as);
    if (i >= p.length) break;
    link = p[i] ? &n.right : &n.left;
  }
  return found;
}

bool Origins::Announced(const Prefix& p) const {
  const Node* n = root_.get();
  for (unsigned i = 0; n && i < p.length; ++i) n = p[i] ? n->right.get() : n->left.get();
  return n && n->as;
}

void Origins::Insert(const Prefix& p, uint32_t as) {
  std::lock_guard<std::mutex> hold(mutex_);
  auto* link = &root_;
  for (unsigned i = 0;; ++i) {
    if (!*link) *link = std::make_unique<Node>();
    if (i == p.length) break;
    link = p[i] ? &(*link)->right : &(*link)->left;
  }
  (*link)->as = as;
}

size_t Origins::Size() const {
  size_t n = 0;
  std::vector<const Node*> todo{root_.get()};
  while (!todo.empty()) {
    const Node* at = todo.back();
    todo.pop_back();
    if (!at) continue;
    n += at->as.has_value();
    todo.push_back(at->left.get());
    todo.push_back(at->right.get());
  }
  return n;
}
struct Site {
  std::bitset<128> network;
  size_t length;
  int id;
  std::array<int, 2> next;
};

int SiteOf(const std::vector<Site>& tree, const std::bitset<128>& address, int at) {
  if (at < 0) return -1;
  const Site& s = tree.at(at);
  if (((address ^ s.network) >> (128 - s.length)).any()) return -1;
  const int deeper = s.length < 128 ? SiteOf(tree, address, s.next[address[127 - s.length]]) : -1;
  return deeper >= 0 ? deeper : s.id;
}
struct Customer {
  std::string name;
  uint64_t octets = 0;
  bool suspended = false;
};
class Customers {
 public:
  std::shared_ptr<Customer> Owner(uint32_t ip) const;
  std::string NameOf(uint32_t ip) const;
  std::shared_ptr<Customer> Holder(uint32_t network, int length) const;
  std::shared_ptr<Customer> Heaviest() const;
  void Bill(const std::vector<Flow>& flows);

 private:
  std::array<std::unordered_map<uint32_t, std::shared_ptr<Customer>>, 33> blocks_;
};

std::shared_ptr<Customer> Customers::Owner(uint32_t ip) const {
  for (int length = 32; length >= 0; --length) {
    const auto& table = blocks_[length];
    if (table.empty()) continue;
    const auto it = table.find(length ? ip & (~0u << (32 - length)) : 0);
    if (it != table.end() && !it->second->suspended) return it->second;
  }
  Count("unowned");
  return nullptr;
}

std::string Customers::NameOf(uint32_t ip) const {
  const auto c = Owner(ip);
  return c ? c->name : "transit";
}

std::shared_ptr<Customer> Customers::Holder(uint32_t network, int length) const {
  const auto& table = blocks_.at(length);
  const auto it = table.find(network);
  return it == table.end() ? nullptr : it->second;
}

std::shared_ptr<Customer> Customers::Heaviest() const {
  std::shared_ptr<Customer> top;
  for (int length = 32; length >= 0; --length)
    for (const auto& [network, c] : blocks_[length])
      if (!top || c->octets > top->octets) top = c;
  return top;
}

void Customers::Bill(const std::vector<Flow>& flows) {
  for (const Flow& f : flows) {
    if (f.source.length != 32 || f.octets == 0) {
      Count("skipped");
      continue;
    }
    uint32_t ip = 0;
    for (int i = 0; i < 4; ++i) ip = ip << 8 | f.source.bytes[i];
    if (auto c = Owner(ip)) {
      c->octets += f.octets;
      if (c->octets >> 44) c->suspended = true;
    }
  }
}

const std::string* TagOf(const std::map<std::pair<Bytes, unsigned>, std::string>& tags, Bytes ip) {
  for (unsigned length = 128;;) {
    if (auto it = tags.find({ip, length}); it != tags.end()) return &it->second;
    if (length-- == 0) return nullptr;
    ip[length >> 3] &= static_cast<uint8_t>(0xff00 >> (length & 7));
  }
}

int MobileOperator(const std::map<std::string, int>& ranges, std::string imsi) {
  for (; !imsi.empty(); imsi.pop_back()) {
    auto it = ranges.find(imsi);
    if (it != ranges.end()) return it->second;
  }
  return 0;
}
struct Octet {
  std::map<uint8_t, std::unique_ptr<Octet>> below;
  int region = -1;
};

int RegionOf(const Octet& root, const Bytes& ip) {
  const Octet* n = &root;
  int region = root.region;
  for (uint8_t b : ip) {
    auto it = n->below.find(b);
    if (it == n->below.end()) break;
    n = it->second.get();
    if (n->region != -1) region = n->region;
  }
  return region;
}
struct Letter {
  std::map<char, std::unique_ptr<Letter>> next;
  int field = 0;
};

int FieldId(const Letter* n, const std::string& name) {
  for (char c : name) {
    auto it = n->next.find(c);
    if (it == n->next.end()) return 0;
    n = it->second.get();
  }
  return n->field;
}

unsigned SamplingAt(const std::map<int64_t, unsigned>& changes, int64_t time) {
  auto it = changes.upper_bound(time);
  return it == changes.begin() ? 1 : (--it)->second;
}

Prefix Anonymise(Prefix p, unsigned keep) {
  for (unsigned i = keep; i < p.length; ++i) p.bytes[i / 8] &= ~(0x80 >> (i % 8));
  return p;
}

std::string BitString(const Prefix& p) {
  std::string s;
  for (unsigned i = 0; i < p.length; ++i) s.push_back(p[i] ? '1' : '0');
  return s + "*";
}

bool operator<(const Prefix& a, const Prefix& b) {
  for (unsigned i = 0; i < a.length && i < b.length; ++i)
    if (a[i] != b[i]) return b[i];
  return a.length < b.length;
}

void Tally(const Origins& origins, std::vector<Flow>& flows, std::map<uint64_t, uint64_t>& matrix) {
  for (Flow& f : flows) {
    if (!f.source_as) f.source_as = origins.Longest(f.source).value_or(0);
    if (!f.destination_as) f.destination_as = origins.Longest(f.destination).value_or(0);
    if (f.source_as == f.destination_as)
      Count("internal");
    else
      matrix[uint64_t{f.source_as} << 32 | f.destination_as] += f.octets;
  }
}

std::string FreeFileName(const std::map<std::string, int>& taken, const std::string& stem) {
  for (int n = 0;; ++n) {
    std::string name = stem + "." + std::to_string(n);
    if (taken.find(name) == taken.end()) return name;
  }
}
struct Exporter {
  Prefix network;
  unsigned sampling;
  int64_t last_seen;
};

const Exporter* ExporterOf(const std::vector<std::unique_ptr<Exporter>>& all,
                           const Prefix& sender) {
  const Exporter* best = nullptr;
  for (const auto& e : all) {
    if (best && e->network.length <= best->network.length) continue;
    unsigned i = 0;
    while (i < e->network.length && e->network[i] == sender[i]) ++i;
    if (i == e->network.length) best = e.get();
  }
  return best;
}

std::optional<size_t> Quietest(const std::vector<std::unique_ptr<Exporter>>& all) {
  std::optional<size_t> index;
  for (size_t i = 0; i < all.size(); ++i)
    if (!index || all[i]->last_seen < all[*index]->last_seen) index = i;
  return index;
}
}  // namespace heron
