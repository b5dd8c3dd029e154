// Flow stages and security groups of a hypervisor's virtual network agent.

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace nimbus {

struct Headers {
  uint64_t srcMac, dstMac, metadata;
  uint32_t inPort, src, dst;
  uint16_t etherType, srcPort, dstPort, length;
  uint8_t proto;
  bool sameFlow(const Headers& o) const;
  bool isReplyTo(const Headers& o) const;
  bool operator<(const Headers& o) const;
};
template <typename T>
struct Masked {
  T value{}, mask{};
  bool admits(T x) const { return (x & mask) == value; }
};
struct Cidr {
  uint32_t addr;
  uint8_t length;
  bool holds(uint32_t a) const;
  uint32_t broadcast() const;
};
struct FlowRule {
  std::optional<uint32_t> inPort;
  std::optional<uint16_t> etherType;
  Masked<uint64_t> dstMac, metadata;
  Masked<uint32_t> src, dst;
  Masked<uint16_t> dstPort;
  int priority, next;
  uint64_t packets = 0, bytes = 0, lastUsed = 0, idle = 0, setMeta = 0;
  bool accepts(const Headers& h) const;
  bool sameMatch(const FlowRule& o) const;
  const char* invalid() const;
  int specificity() const;
};
struct Stage {
  std::multimap<int, std::shared_ptr<FlowRule>, std::greater<int>> rules;
  uint64_t misses = 0;
  std::shared_ptr<FlowRule> lookup(const Headers& h) const;
  int hit(const Headers& h);
  bool eraseStrict(const FlowRule& r);
  size_t expire(uint64_t now);
};
struct Pipeline {
  std::vector<Stage> stages;
  std::vector<const FlowRule*> trace(Headers h) const;
};
struct Permission {
  int proto = -1, fromPort = 0, toPort = 65535;
  std::vector<Cidr> sources;
  bool allows(const Headers& h) const;
  std::string describe() const;
};
struct Group {
  std::string id;
  std::list<Permission> ingress;
};
struct Pair {
  Masked<uint64_t> mac;
  Cidr net;
};
struct Port {
  std::vector<std::shared_ptr<const Group>> groups;
  std::vector<Pair> pairs;
  std::vector<Headers> tracked;
  unsigned state = 0;
  bool ingressAllowed(const Headers& h, std::string* by) const;
  bool sourceAllowed(const Headers& h) const;
  bool established(const Headers& h) const;
  bool detach(const std::string& id);
  void receive(const Headers& h, const void* frame);
};
struct Predicate {
  virtual ~Predicate() = default;
  virtual bool test(const uint32_t* words, size_t n) const = 0;
};
struct WordRule : Predicate {
  struct Term {
    size_t at;
    uint32_t value, care;
  };
  std::vector<Term> terms;
  bool invert = false;
  bool test(const uint32_t* words, size_t n) const override;
};
struct AllOf {
  std::vector<WordRule> parts;
  int output;
  bool test(const uint32_t* words, size_t n) const;
};

uint64_t ticks();
void dropped(const char* why, const Headers&);
void inject(Port&, const void* frame, size_t n);
std::string dotted(uint32_t);

bool Headers::sameFlow(const Headers& o) const {
  return inPort == o.inPort && etherType == o.etherType && src == o.src && dst == o.dst &&
         proto == o.proto && srcPort == o.srcPort && dstPort == o.dstPort;
}

bool Headers::isReplyTo(const Headers& o) const {
  if (proto != o.proto || src != o.dst || dst != o.src) return false;
  return proto == 1 || (srcPort == o.dstPort && dstPort == o.srcPort);
}

bool Headers::operator<(const Headers& o) const {
  return std::tie(src, dst, proto, srcPort, dstPort) <
         std::tie(o.src, o.dst, o.proto, o.srcPort, o.dstPort);
}

bool Cidr::holds(uint32_t a) const {
  return length == 0 || a >> (32 - length) == addr >> (32 - length);
}

uint32_t Cidr::broadcast() const { return length >= 31 ? 0 : addr | ~0u >> length; }

bool FlowRule::accepts(const Headers& h) const {
  if (inPort && *inPort != h.inPort) return false;
  if (etherType.value_or(h.etherType) != h.etherType) return false;
  return metadata.admits(h.metadata) && dstMac.admits(h.dstMac) && src.admits(h.src) &&
         dst.admits(h.dst) && dstPort.admits(h.dstPort);
}

bool FlowRule::sameMatch(const FlowRule& o) const {
  auto eq = [](const auto& a, const auto& b) { return a.value == b.value && a.mask == b.mask; };
  return inPort == o.inPort && etherType == o.etherType && eq(dstMac, o.dstMac) &&
         eq(metadata, o.metadata) && eq(src, o.src) && eq(dst, o.dst) && eq(dstPort, o.dstPort);
}

const char* FlowRule::invalid() const {
  if ((src.value & ~src.mask) || (dst.value & ~dst.mask) || (metadata.value & ~metadata.mask))
    return "value outside mask";
  if ((src.mask | dst.mask | dstPort.mask) && etherType != 0x0800) return "missing prerequisite";
  return dstMac.mask >> 48 ? "mask too wide" : nullptr;
}

int FlowRule::specificity() const {
  int bits = inPort ? 32 : 0;
  for (uint64_t m : {dstMac.mask, metadata.mask, uint64_t{src.mask} << 32 | dst.mask})
    bits += __builtin_popcountll(m);
  return bits;
}

std::shared_ptr<FlowRule> Stage::lookup(const Headers& h) const {
  for (const auto& entry : rules)
    if (entry.second->accepts(h)) return entry.second;
  return {};
}

int Stage::hit(const Headers& h) {
  auto rule = lookup(h);
  if (!rule) {
    ++misses;
    return -1;
  }
  ++rule->packets;
  rule->bytes += h.length;
  rule->lastUsed = ticks();
  return rule->next;
}

bool Stage::eraseStrict(const FlowRule& r) {
  for (auto [it, end] = rules.equal_range(r.priority); it != end; ++it)
    if (it->second->sameMatch(r)) {
      rules.erase(it);
      return true;
    }
  return false;
}

size_t Stage::expire(uint64_t now) {
  size_t before = rules.size();
  for (auto it = rules.begin(); it != rules.end();) {
    const FlowRule& r = *it->second;
    it = r.idle && now - r.lastUsed > r.idle ? rules.erase(it) : std::next(it);
  }
  return before - rules.size();
}

std::vector<const FlowRule*> Pipeline::trace(Headers h) const {
  std::vector<const FlowRule*> path;
  for (int at = 0; at < static_cast<int>(stages.size());) {
    const auto& rules = stages[at].rules;
    auto it = std::find_if(rules.begin(), rules.end(),
                           [&h](decltype(*rules.begin()) e) { return e.second->accepts(h); });
    if (it == rules.end()) break;
    path.push_back(it->second.get());
    h.metadata |= it->second->setMeta;
    if (it->second->next <= at) break;
    at = it->second->next;
  }
  return path;
}

bool Permission::allows(const Headers& h) const {
  if (proto >= 0 && proto != h.proto) return false;
  if ((h.proto == 6 || h.proto == 17) && (h.dstPort < fromPort || h.dstPort > toPort)) return false;
  for (Cidr c : sources)
    if (c.holds(h.src)) return true;
  return sources.empty();
}

std::string Permission::describe() const {
  std::string s = proto < 0 ? "any" : std::to_string(proto);
  if (fromPort > 0 || toPort < 65535)
    s += ":" + std::to_string(fromPort) + "-" + std::to_string(toPort);
  for (const Cidr& c : sources) s += " " + dotted(c.addr) + "/" + std::to_string(c.length);
  return s;
}

bool Port::ingressAllowed(const Headers& h, std::string* by) const {
  for (const auto& g : groups)
    for (const Permission& p : g->ingress) {
      if (!p.allows(h)) continue;
      if (by) *by = g->id;
      return true;
    }
  dropped("no group permits", h);
  return false;
}

bool Port::sourceAllowed(const Headers& h) const {
  return std::count_if(pairs.begin(), pairs.end(), [&](const Pair& p) {
           return p.mac.admits(h.srcMac) && p.net.holds(h.src);
         }) > 0;
}

bool Port::established(const Headers& h) const {
  return std::any_of(tracked.begin(), tracked.end(),
                     [&](const Headers& t) { return t.sameFlow(h) || h.isReplyTo(t); });
}

bool Port::detach(const std::string& id) {
  for (auto it = groups.begin(); it != groups.end(); ++it)
    if ((*it)->id == id) {
      groups.erase(it);
      tracked.clear();
      return true;
    }
  return false;
}

void Port::receive(const Headers& h, const void* frame) {
  if ((state & 0b111) != 0b011) return dropped("port down", h);
  if (h.length > 9000) return dropped("too long", h);
  if (h.etherType == 0x0800 && !established(h)) {
    if (!ingressAllowed(h, nullptr)) return;
    if (tracked.size() == 4096) tracked.erase(tracked.begin());
    tracked.push_back(h);
  }
  inject(*this, frame, h.length);
}

bool WordRule::test(const uint32_t* words, size_t n) const {
  return invert == std::any_of(terms.begin(), terms.end(), [=](const Term& t) {
           return t.at >= n || ((words[t.at] ^ t.value) & t.care);
         });
}

bool AllOf::test(const uint32_t* words, size_t n) const {
  for (const WordRule& r : parts)
    if (!r.WordRule::test(words, n)) return false;
  return true;
}

std::optional<int> firstTrue(const std::list<AllOf>& rules, const std::vector<uint32_t>& packet) {
  for (const AllOf& r : rules)
    if (r.test(packet.data(), packet.size())) return r.output;
  return std::nullopt;
}

}  // namespace nimbus
