// Host-based login rules and bans of a database server, in C++98.

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include <list>
#include <string>
#include <vector>

class Mutex {
 public:
  void Enter();
  void Leave();
};
class Scoped {
 public:
  explicit Scoped(Mutex& m) : m_(m) { m_.Enter(); }
  ~Scoped() { m_.Leave(); }

 private:
  Mutex& m_;
};
struct LoginError {
  explicit LoginError(const char* why);
};
void Audit(const char* fmt, ...);
long Now();

class IpAddr {
 public:
  IpAddr();
  explicit IpAddr(const sockaddr* sa);
  IpAddr operator&(const IpAddr& m) const;
  bool operator!=(const IpAddr& o) const;
  bool IsZero() const;
  unsigned int w[4];
};
struct NetMask {
  IpAddr net, mask;
  bool Match(const IpAddr& a) const;
  int Length() const;
};
struct Prefix6 {
  unsigned long long hi, lo;
  int len;
  bool Covers(unsigned long long h, unsigned long long l) const;
};
struct Login {
  IpAddr addr;
  std::string user, db, host;
  bool ssl, local;
  int pid, key;
};
struct HostRule {
  enum Kind { LOCAL, HOST, HOSTSSL } kind;
  std::vector<std::string> users, dbs;
  std::string host;
  NetMask where;
  int method, line;
  bool Matches(const Login& l) const;
  void Print(FILE* f) const;
};
class LoginTable {
 public:
  const HostRule* Find(const Login& l) const;
  int MethodFor(const Login& l);
  void Check(const Login& l, int offered);
  bool RemoveLine(int line);
  int Start(Login* l, int fd);
  Login* ForCancel(const IpAddr& a, int pid, int key);

 private:
  std::list<HostRule> m_rules;
  std::list<Login*> m_active;
  Mutex m_mutex;
};
struct Ban {
  NetMask net;
  std::string user, reason;
  long until;
  unsigned hits;
};
class BanList {
 public:
  bool IsBanned(const IpAddr& a, const std::string& user, std::string* reason);
  bool IsBannedSocket(int fd);
  int Hits(const IpAddr& a) const;
  bool Has(const NetMask& n) const;
  void Expire();

 private:
  std::vector<Ban*> m_bans, m_excepts;
};
class AdminFilter {
 public:
  bool Allowed(const char* dotted) const;
  bool Allowed6(const in6_addr& a) const;

 private:
  struct Item {
    unsigned addr;
    int shift;
    bool allow;
  };
  std::vector<Item> m_items;
  std::vector<std::pair<Prefix6, bool>> m_items6;
};
class NetCursor {
 public:
  explicit NetCursor(const char* setting);
  ~NetCursor();
  bool Done() const;
  void Advance();
  const NetMask& Get() const;
};
int Challenge(int fd, int method, const std::string& user);

IpAddr::IpAddr() { memset(w, 0, sizeof w); }

IpAddr::IpAddr(const sockaddr* sa) {
  if (sa->sa_family == AF_INET6) {
    memcpy(w, &reinterpret_cast<const sockaddr_in6*>(sa)->sin6_addr, 16);
    return;
  }
  w[0] = w[1] = 0;
  w[2] = htonl(0xffff);
  w[3] = reinterpret_cast<const sockaddr_in*>(sa)->sin_addr.s_addr;
}

IpAddr IpAddr::operator&(const IpAddr& m) const {
  IpAddr r;
  for (int i = 0; i < 4; ++i) r.w[i] = w[i] & m.w[i];
  return r;
}

bool IpAddr::operator!=(const IpAddr& o) const {
  for (int i = 0; i < 4; ++i)
    if (w[i] != o.w[i]) return true;
  return false;
}

bool IpAddr::IsZero() const { return (w[0] | w[1] | w[2] | w[3]) == 0; }

bool NetMask::Match(const IpAddr& a) const { return !((a & mask) != net); }

int NetMask::Length() const {
  int n = 0;
  for (int i = 0; i < 4; ++i)
    for (unsigned v = mask.w[i]; v; v &= v - 1) ++n;
  return n;
}

bool Prefix6::Covers(unsigned long long h, unsigned long long l) const {
  if (len <= 64) return len == 0 || (h ^ hi) >> (64 - len) == 0;
  return h == hi && (l ^ lo) >> (128 - len) == 0;
}

static bool NameIn(const std::vector<std::string>& names, const std::string& name) {
  for (size_t i = 0; i < names.size(); ++i)
    if (names[i] == "all" || names[i] == name) return true;
  return false;
}

bool HostRule::Matches(const Login& l) const {
  if ((kind == LOCAL) != l.local || (kind == HOSTSSL && !l.ssl)) return false;
  if (kind != LOCAL) {
    if (!host.empty()) {
      if (host != l.host) return false;
    } else if (!where.Match(l.addr))
      return false;
  }
  return NameIn(dbs, l.db) && NameIn(users, l.user);
}

void HostRule::Print(FILE* f) const {
  char text[64];
  fprintf(f, "%d: %s", line, kind == LOCAL ? "local" : "host");
  for (size_t i = 0; i < users.size(); ++i) fprintf(f, " %s", users[i].c_str());
  if (!where.mask.IsZero())
    fprintf(f, " %s/%d", inet_ntop(AF_INET6, (where.net & where.mask).w, text, sizeof text),
            where.Length());
}

const HostRule* LoginTable::Find(const Login& l) const {
  std::list<HostRule>::const_iterator it;
  for (it = m_rules.begin(); it != m_rules.end(); ++it)
    if (it->Matches(l)) return &*it;
  return 0;
}

int LoginTable::MethodFor(const Login& l) {
  Scoped guard(m_mutex);
  const HostRule* r = Find(l);
  return r ? r->method : -1;
}

void LoginTable::Check(const Login& l, int offered) {
  const HostRule* r = Find(l);
  if (!r) throw LoginError("no rule for this host");
  if (r->method != offered) {
    Audit("%s rejected by line %d", l.user.c_str(), r->line);
    throw LoginError("rejected");
  }
}

bool LoginTable::RemoveLine(int line) {
  Scoped guard(m_mutex);
  for (std::list<HostRule>::iterator it = m_rules.begin(); it != m_rules.end(); ++it)
    if (it->line == line) {
      m_rules.erase(it);
      return true;
    }
  return false;
}

Login* LoginTable::ForCancel(const IpAddr& a, int pid, int key) {
  for (std::list<Login*>::iterator it = m_active.begin(); it != m_active.end(); ++it) {
    if ((*it)->pid != pid || (*it)->key != key || (*it)->addr != a) continue;
    return *it;
  }
  return 0;
}

int LoginTable::Start(Login* l, int fd) {
  if (l->db.empty()) l->db = l->user;
  int method = MethodFor(*l), tries = 0;
  if (method < 0) return -1;
  while (Challenge(fd, method, l->user) != 0)
    if (++tries == 3) throw LoginError("bad password");
  m_active.push_back(l);
  Audit("%s opened %s", l->user.c_str(), l->db.c_str());
  return static_cast<int>(m_active.size());
}

bool BanList::IsBanned(const IpAddr& a, const std::string& user, std::string* reason) {
  for (unsigned i = 0; i < m_excepts.size(); i++)
    if (m_excepts[i]->net.Match(a)) return false;
  for (unsigned i = 0; i < m_bans.size(); i++) {
    Ban* b = m_bans[i];
    if ((b->until && b->until < Now()) || (!b->user.empty() && b->user != user) || !b->net.Match(a))
      continue;
    b->hits++;
    if (reason) *reason = b->reason;
    return true;
  }
  return false;
}

bool BanList::IsBannedSocket(int fd) {
  sockaddr_storage ss;
  socklen_t n = sizeof ss;
  sockaddr* sa = reinterpret_cast<sockaddr*>(&ss);
  return getpeername(fd, sa, &n) != 0 || IsBanned(IpAddr(sa), std::string(), 0);
}

int BanList::Hits(const IpAddr& a) const {
  int n = 0;
  for (std::vector<Ban*>::const_iterator i = m_bans.begin(); i != m_bans.end(); ++i) {
    const NetMask& m = (*i)->net;
    if (!((a & m.mask) != (m.net & m.mask))) ++n;
  }
  return n;
}

bool BanList::Has(const NetMask& n) const {
  for (size_t i = 0; i != m_bans.size(); ++i)
    if (!(m_bans[i]->net.net != n.net || m_bans[i]->net.mask != n.mask)) return true;
  return false;
}

void BanList::Expire() {
  size_t kept = 0;
  for (size_t i = 0; i < m_bans.size(); ++i) {
    if (m_bans[i]->until && m_bans[i]->until < Now())
      delete m_bans[i];
    else
      m_bans[kept++] = m_bans[i];
  }
  m_bans.resize(kept);
}

bool AdminFilter::Allowed(const char* dotted) const {
  in_addr in;
  if (!inet_aton(dotted, &in)) return false;
  const unsigned long long a = ntohl(in.s_addr);
  bool allow = m_items.empty() || !m_items.front().allow;
  for (size_t i = 0; i < m_items.size(); ++i)
    if ((a ^ m_items.at(i).addr) >> m_items.at(i).shift == 0) allow = m_items[i].allow;
  return allow;
}

bool AdminFilter::Allowed6(const in6_addr& a) const {
  unsigned long long half[2] = {0, 0};
  for (int i = 0; i < 16; ++i) half[i / 8] = half[i / 8] << 8 | a.s6_addr[i];
  for (size_t i = m_items6.size(); i-- > 0;)
    if (m_items6[i].first.Covers(half[0], half[1])) return m_items6[i].second;
  return false;
}

bool ReplicaAllowed(const sockaddr* sa) {
  const IpAddr a(sa);
  for (NetCursor c("replica_networks"); !c.Done(); c.Advance())
    if (c.Get().Match(a)) return true;
  Audit("replica refused");
  return false;
}
