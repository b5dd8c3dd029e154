// Static routing in a network simulator that began in C++98 and was extended since.

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace model {
void Log(const char* what, unsigned value);
struct Mask {
  uint32_t bits;
  int Length() const;
};
struct Address {
  uint32_t value;
  Address operator&(Mask m) const { return Address{value & m.bits}; }
  bool operator==(Address o) const { return value == o.value; }
};
class Device {
 public:
  virtual ~Device();
  virtual bool IsUp() const = 0;
  virtual int AddressCount() const = 0;
  virtual Address AddressAt(int i) const = 0;
  virtual Mask MaskAt(int i) const = 0;
  virtual bool Send(Address hop, int bytes) = 0;
};
struct Route {
  Address network, gateway;
  Mask mask;
  Device* device;
  unsigned metric;
  double expires;
  bool Covers(Address a) const;
};
struct Route6 {
  uint8_t prefix[16];
  unsigned length, metric;
  int interface;
};
struct Event {
  double time;
  int priority;
  bool cancelled;
};
typedef std::list<Route*> RouteList;
class Node {
 public:
  const Route* Lookup(Address to, const Device* only) const;
  bool NextHop(Address to, Address& hop) const;
  std::vector<Route*> EqualCost(Address to) const;
  Device* Attached(Address to, Address* source) const;
  std::shared_ptr<Route6> Lookup6(const uint8_t* to) const;
  int Interface6(const uint8_t* to) const;
  Route* Find(Address network, Mask mask) const;
  void Add(Route* r);
  int Expire(double now);
  bool Forward(Address to, int ttl, int bytes);
  bool IsLocal(Address a) const;
  const Route* Cheapest(const Device* d) const;
  std::string Dump() const;
  void Withdraw6(int interface);

 private:
  RouteList routes_;
  std::vector<Device*> devices_;
  std::vector<std::shared_ptr<Route6>> routes6_;
  unsigned dropped_ = 0;
};

int Mask::Length() const {
  int n = 32;
  for (uint32_t m = bits; n > 0 && !(m & 1); m >>= 1) --n;
  return n;
}

bool Route::Covers(Address a) const { return (a & mask) == (network & mask); }

const Route* Node::Lookup(Address to, const Device* only) const {
  const Route* result = 0;
  int longest = -1;
  unsigned cheapest = ~0u;
  for (RouteList::const_iterator it = routes_.begin(); it != routes_.end(); ++it) {
    if (!(*it)->Covers(to)) continue;
    if ((only && (*it)->device != only) || !(*it)->device->IsUp()) {
      Log("unusable device", to.value);
      continue;
    }
    int length = (*it)->mask.Length();
    if (length < longest) continue;
    if (length > longest) cheapest = ~0u;
    longest = length;
    if ((*it)->metric <= cheapest) {
      cheapest = (*it)->metric;
      result = *it;
    }
  }
  return result;
}

bool Node::NextHop(Address to, Address& hop) const {
  const Route* r = Lookup(to, 0);
  if (r == 0) {
    Log("no route", to.value);
    return false;
  }
  hop = r->gateway.value ? r->gateway : to;
  return true;
}

std::vector<Route*> Node::EqualCost(Address to) const {
  std::vector<Route*> set;
  uint32_t narrowest = 0;
  for (Route* r : routes_) {
    if (r->mask.bits < narrowest || !((to & r->mask) == r->network)) continue;
    if (r->mask.bits > narrowest) {
      set.clear();
      narrowest = r->mask.bits;
    }
    set.push_back(r);
  }
  return set;
}

Device* Node::Attached(Address to, Address* source) const {
  Device* chosen = 0;
  Mask chosenMask = {0};
  for (size_t d = 0; d < devices_.size(); d++)
    for (int i = 0; i < devices_[d]->AddressCount(); i++) {
      Address own = devices_[d]->AddressAt(i);
      Mask m = devices_[d]->MaskAt(i);
      if ((own & m) == (to & m) && (!chosen || m.Length() > chosenMask.Length())) {
        chosen = devices_[d];
        chosenMask = m;
        *source = own;
      }
    }
  return chosen;
}

std::shared_ptr<Route6> Node::Lookup6(const uint8_t* to) const {
  std::shared_ptr<Route6> best;
  for (const auto& r : routes6_) {
    const unsigned n = r->length / 8, tail = r->length % 8;
    if (!std::equal(to, to + n, r->prefix)) continue;
    if (tail && to[n] >> (8 - tail) != r->prefix[n] >> (8 - tail)) continue;
    if (!best || std::make_pair(r->length, best->metric) > std::make_pair(best->length, r->metric))
      best = r;
  }
  return best;
}

int Node::Interface6(const uint8_t* to) const {
  if (auto r = Lookup6(to)) return r->interface;
  return -1;
}

double DelayTo(const std::map<std::pair<int, uint32_t>, double>& byLength, Address to) {
  for (auto it = byLength.rbegin(); it != byLength.rend(); ++it) {
    const auto [length, network] = it->first;
    if (length == 0 || (to.value ^ network) >> (32 - length) == 0) return it->second;
  }
  return 0.0;
}
struct Gateway {
  std::string prefix;
  int id;
  bool registered;
};

int GatewayFor(const std::vector<Gateway>& gateways, const std::string& number) {
  auto best = gateways.end();
  for (auto g = gateways.begin(); g != gateways.end(); ++g)
    if (g->registered && number.compare(0, g->prefix.size(), g->prefix) == 0 &&
        (best == gateways.end() || g->prefix.size() > best->prefix.size()))
      best = g;
  return best == gateways.end() ? -1 : best->id;
}

Route* Node::Find(Address network, Mask mask) const {
  for (Route* r : routes_)
    if (r->mask.bits == mask.bits && r->network == (network & mask)) return r;
  return nullptr;
}

void Node::Add(Route* r) {
  r->network = r->network & r->mask;
  RouteList::iterator at = routes_.begin();
  while (at != routes_.end() && (*at)->mask.Length() >= r->mask.Length()) ++at;
  routes_.insert(at, r);
}

int Node::Expire(double now) {
  int n = 0;
  for (RouteList::iterator it = routes_.begin(); it != routes_.end();) {
    if ((*it)->expires > 0 && (*it)->expires < now) {
      delete *it;
      it = routes_.erase(it);
      ++n;
    } else
      ++it;
  }
  return n;
}

bool Node::IsLocal(Address a) const {
  for (const Device* d : devices_)
    for (int i = d->AddressCount(); i-- > 0;)
      if (d->AddressAt(i) == a || (d->AddressAt(i).value | ~d->MaskAt(i).bits) == a.value)
        return true;
  return false;
}

bool Node::Forward(Address to, int ttl, int bytes) {
  if (IsLocal(to)) {
    Log("delivered", bytes);
    return true;
  }
  const Route* r = ttl > 1 ? Lookup(to, 0) : 0;
  if (r && r->device->Send(r->gateway.value ? r->gateway : to, bytes)) return true;
  Log("dropped", ++dropped_);
  return false;
}

const Route* Node::Cheapest(const Device* d) const {
  const Route* best = 0;
  for (const Route* r : routes_)
    if (r->device == d && r->gateway.value && (!best || r->metric < best->metric)) best = r;
  return best;
}

std::string Dotted(Address a) {
  std::string s;
  for (int shift = 24; shift >= 0; shift -= 8) {
    s += std::to_string(a.value >> shift & 255);
    if (shift) s += '.';
  }
  return s;
}

std::string Node::Dump() const {
  std::string s;
  for (const Route* r : routes_)
    s += Dotted(r->network) + "/" + std::to_string(r->mask.Length()) + " via " +
         Dotted(r->gateway) + "\n";
  return s;
}

void Node::Withdraw6(int interface) {
  for (size_t i = 0; i < routes6_.size();) {
    if (routes6_[i]->interface != interface) {
      ++i;
      continue;
    }
    routes6_[i].swap(routes6_.back());
    routes6_.pop_back();
  }
}

std::shared_ptr<Event> NextEvent(const std::list<std::shared_ptr<Event>>& queue) {
  std::shared_ptr<Event> first;
  for (const auto& e : queue) {
    if (e->cancelled) continue;
    if (!first || e->time < first->time ||
        (e->time == first->time && e->priority > first->priority))
      first = e;
  }
  return first;
}

Mask MaskForHosts(unsigned hosts) {
  Mask m = {0xfffffffc};
  while (m.bits && ~m.bits - 1 < hosts) m.bits <<= 1;
  return m;
}

Mask Summarise(const std::vector<Address>& all) {
  uint32_t differ = 0;
  for (Address a : all) differ |= a.value ^ all.front().value;
  Mask m = {~0u};
  while (m.bits & differ) m.bits <<= 1;
  return m;
}

std::string LongestLabel(const std::vector<Gateway>& gateways) {
  const std::string* widest = nullptr;
  for (const Gateway& g : gateways)
    if (g.registered && (!widest || g.prefix.size() > widest->size())) widest = &g.prefix;
  return widest ? *widest : std::string();
}

const Route* Narrowest(const std::vector<Route>& table, Address to) {
  std::vector<const Route*> fitting;
  for (const Route& r : table)
    if (r.Covers(to)) fitting.push_back(&r);
  if (fitting.empty()) return nullptr;
  const Route* best = fitting.front();
  for (const Route* r : fitting)
    if (r->mask.bits > best->mask.bits) best = r;
  return best;
}
}  // namespace model
