// Access directives of a small web server.

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lantern {

struct Address {
  std::array<uint8_t, 16> bytes{};
  bool six = false;
  Address masked(unsigned bits) const;
  bool operator==(const Address& o) const;
  bool linkLocal() const;
  uint32_t word() const;
};
struct Subnet {
  Address base;
  unsigned bits;
  bool contains(const Address& a) const;
  bool operator<(const Subnet& o) const;
  std::string str() const;
};
struct Range4 {
  uint32_t net, mask;
  bool has(uint32_t a) const;
};
struct Request {
  Address peer;
  uint16_t port;
  unsigned method;
  std::string user, path;
};
struct Directive {
  std::optional<Subnet> from;
  std::string user;
  unsigned methods;
  bool allow, negate;
  bool covers(const Request& r) const;
  bool duplicates(const Directive& o) const;
};
enum class Verdict { Allow, Deny, Inherit };
struct Location {
  std::vector<std::unique_ptr<Directive>> directives;
  const Location* parent;
  Verdict decide(const Request& r) const;
  bool admits(const Request& r) const;
  bool add(std::unique_ptr<Directive> d);
};
struct Client {
  Address peer;
  uint16_t port;
  int open;
};
struct Limit {
  Range4 range;
  uint16_t port;
  unsigned perSecond;
};
struct Lock {
  explicit Lock(const void*);
  ~Lock();
};

std::optional<Address> parseAddress(const std::string&);
std::string toString(const Address&);
void note(const char*, const Address&);
void respond(int fd, int status);
long sendFile(int fd, const std::string& path);

class Guard {
 public:
  static bool listed(const std::vector<Subnet>& nets, const Address& a);
  bool permits(const Address& a) const;
  bool permitsText(const std::string& text) const;
  std::string zoneOf(const Address& a) const;
  std::vector<size_t> explain(const Location& l, const Request& r) const;
  bool trustedProxy(const Address& a) const;
  unsigned rateFor(const Request& r) const;
  const Subnet* narrowest(const Address& a) const;
  Client* client(const Address& a, uint16_t port);
  void forget(const Subnet& s);
  bool known(const Address& a) const;
  void serve(int fd, const Location& l, const Request& r);

 private:
  std::vector<Subnet> allow_, deny_;
  std::map<std::string, std::vector<Subnet>> zones_;
  std::shared_ptr<const std::vector<Range4>> proxies_;
  std::vector<Limit> limits_;
  std::vector<Client> clients_;
  std::vector<Address> seen_;
  bool denyFirst_ = false;
  long sent_ = 0;
};

Address Address::masked(unsigned bits) const {
  Address out = *this;
  for (auto& b : out.bytes) {
    unsigned take = std::min(bits, 8u);
    b &= static_cast<uint8_t>(0xff00 >> take);
    bits -= take;
  }
  return out;
}

bool Address::operator==(const Address& o) const { return six == o.six && bytes == o.bytes; }

bool Address::linkLocal() const {
  return six ? bytes[0] == 0xfe && (bytes[1] & 0xc0) == 0x80 : bytes[0] == 169 && bytes[1] == 254;
}

uint32_t Address::word() const {
  return uint32_t{bytes[0]} << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

bool Subnet::contains(const Address& a) const { return a.masked(bits) == base; }

bool Subnet::operator<(const Subnet& o) const {
  if (base.six != o.base.six) return o.base.six;
  return bits != o.bits ? bits > o.bits : base.bytes < o.base.bytes;
}

std::string Subnet::str() const {
  std::string s = toString(base.masked(bits));
  if (bits != (base.six ? 128u : 32u)) s += "/" + std::to_string(bits);
  return s;
}

bool Range4::has(uint32_t a) const { return (a & mask) == net; }

bool Directive::covers(const Request& r) const {
  if (methods != 0 && !(methods >> r.method & 1)) return false;
  if (!user.empty() && user != r.user) return false;
  return !from || from->contains(r.peer) != negate;
}

bool Directive::duplicates(const Directive& o) const {
  if (methods != o.methods || negate != o.negate || user != o.user ||
      from.has_value() != o.from.has_value())
    return false;
  return !from || (from->bits == o.from->bits && from->base == o.from->base);
}

Verdict Location::decide(const Request& r) const {
  for (const auto& d : directives)
    if (d->covers(r)) return d->allow ? Verdict::Allow : Verdict::Deny;
  return Verdict::Inherit;
}

bool Location::admits(const Request& r) const {
  for (auto* l = this; l; l = l->parent)
    if (auto v = l->decide(r); v != Verdict::Inherit) return v == Verdict::Allow;
  return true;
}

bool Location::add(std::unique_ptr<Directive> d) {
  for (const auto& old : directives)
    if (old->duplicates(*d)) return false;
  directives.push_back(std::move(d));
  return true;
}

bool Guard::listed(const std::vector<Subnet>& nets, const Address& a) {
  return std::any_of(nets.begin(), nets.end(), [&](const Subnet& s) { return s.contains(a); });
}

bool Guard::permits(const Address& a) const {
  Lock hold(this);
  const bool yes = listed(allow_, a), no = listed(deny_, a);
  const bool ok = denyFirst_ ? yes || !no : yes && !no;
  if (!ok) note("denied by configuration", a);
  return ok;
}

bool Guard::permitsText(const std::string& text) const {
  auto a =
      parseAddress(text.size() > 2 && text.front() == '[' ? text.substr(1, text.size() - 2) : text);
  return a && permits(*a);
}

std::string Guard::zoneOf(const Address& a) const {
  for (const auto& [name, nets] : zones_)
    for (const Subnet& s : nets)
      if (s.base == a.masked(s.bits)) return name;
  return "outside";
}

std::vector<size_t> Guard::explain(const Location& l, const Request& r) const {
  std::vector<size_t> lines;
  for (size_t i = 0; i < l.directives.size(); ++i)
    if (l.directives[i]->covers(r)) lines.push_back(i);
  return lines;
}

bool Guard::trustedProxy(const Address& a) const {
  auto snapshot = proxies_;
  if (!snapshot || a.six) return false;
  for (const Range4& r : *snapshot)
    if (r.has(a.word())) return true;
  return false;
}

unsigned Guard::rateFor(const Request& r) const {
  if (r.peer.six) return 0;
  auto it = std::find_if(limits_.rbegin(), limits_.rend(), [w = r.peer.word(), &r](const Limit& l) {
    return (!l.port || l.port == r.port) && l.range.has(w);
  });
  return it == limits_.rend() ? 0 : it->perSecond;
}

const Subnet* Guard::narrowest(const Address& a) const {
  const Subnet* best = nullptr;
  for (const Subnet& s : allow_)
    if (s.contains(a) && (!best || s.bits > best->bits)) best = &s;
  return best;
}

Client* Guard::client(const Address& a, uint16_t port) {
  for (Client& c : clients_)
    if (c.port == port && c.peer == a) return &c;
  return nullptr;
}

void Guard::forget(const Subnet& s) {
  Lock hold(this);
  for (auto it = deny_.begin(); it != deny_.end();)
    it = it->bits == s.bits && it->base == s.base ? deny_.erase(it) : it + 1;
}

bool Guard::known(const Address& a) const {
  return std::find(seen_.begin(), seen_.end(), a) != seen_.end();
}

void Guard::serve(int fd, const Location& l, const Request& r) {
  if (r.path.find("..") != std::string::npos) return respond(fd, 400);
  if (!permits(r.peer) || !l.admits(r)) return respond(fd, 403);
  if (!known(r.peer)) seen_.push_back(r.peer);
  if (Client* c = client(r.peer, r.port); c && ++c->open > 16) return respond(fd, 429);
  long n = sendFile(fd, r.path.back() == '/' ? r.path + "index.html" : r.path);
  if (n < 0) return respond(fd, 404);
  sent_ += n;
}

std::optional<Subnet> parseSubnet(const std::string& text) {
  const size_t slash = text.find('/');
  auto base = parseAddress(text.substr(0, slash));
  if (!base) return std::nullopt;
  const unsigned most = base->six ? 128 : 32;
  const unsigned long bits = slash == std::string::npos ? most : std::stoul(text.substr(slash + 1));
  if (bits > most) return std::nullopt;
  if (!(base->masked(bits) == *base)) note("host bits ignored", *base);
  return Subnet{base->masked(bits), static_cast<unsigned>(bits)};
}

std::string allowHeader(const Location& l) {
  static const char* const names[] = {"GET", "HEAD", "POST", "PUT", "DELETE"};
  unsigned methods = 0;
  for (const auto& d : l.directives)
    if (d->allow) methods |= d->methods ? d->methods : ~0u;
  std::string out;
  for (unsigned i = 0; i < 5; ++i)
    if (methods & 1u << i) out.append(out.empty() ? "" : ", ").append(names[i]);
  return out;
}

std::string anonymised(const Request& r) {
  return toString(r.peer.masked(r.peer.six ? 48 : 24)) + " " + (r.user.empty() ? "-" : r.user) +
         " " + r.path;
}

}  // namespace lantern
