// Admission of workers and clients to a job queue daemon.

#include <arpa/inet.h>
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

struct link {
  struct link *next, *prev;
};
#define owner(p, type) ((type*)((char*)(p) - offsetof(type, node)))
#define walk(p, head) for (struct link* p = (head)->next; p != (head); p = p->next)

struct ip {
  int af;
  union {
    struct in_addr v4;
    struct in6_addr v6;
  };
};
struct net {
  struct ip base;
  unsigned len;
};
struct rule {
  int refs;
  bool allow;
  struct net net;
  uid_t uid;
  uint16_t port;
  unsigned grant, revoke;
  long tokens, expires;
  struct link node;
};
struct worker {
  struct ip ip;
  uint16_t port;
  uid_t uid;
  unsigned skills, state;
  int fd;
  struct link node;
};
struct gate {
  pthread_rwlock_t lock;
  struct link rules, bans, limits, workers;
  struct net* proxies;
  size_t nproxies;
  bool open;
  unsigned long refused;
};

void say(int level, const char* fmt, ...);
long clock_now(void);
int loop_watch(int fd, void* arg);
void hang_up(int fd, const char* why);

static int net_cmp4(const struct in_addr* a, const struct in_addr* b, unsigned len) {
  uint32_t m = len ? ~0u << (32 - len) : 0, x = ntohl(a->s_addr) & m, y = ntohl(b->s_addr) & m;
  return x < y ? -1 : x > y;
}

static int net_cmp6(const struct in6_addr* a, const struct in6_addr* b, unsigned len) {
  int d = memcmp(a, b, len / 8);
  if (d || len % 8 == 0) return d;
  uint8_t m = 0xff00 >> len % 8;
  return (a->s6_addr[len / 8] & m) - (b->s6_addr[len / 8] & m);
}

static int net_cmp(const struct net* n, const struct ip* ip) {
  assert(n->len <= 128);
  if (n->base.af != ip->af) return n->base.af - ip->af;
  return ip->af == AF_INET ? net_cmp4(&n->base.v4, &ip->v4, n->len)
                           : net_cmp6(&n->base.v6, &ip->v6, n->len);
}

static int ip_from_sockaddr(struct ip* ip, const struct sockaddr* sa) {
  memset(ip, 0, sizeof *ip);
  ip->af = sa->sa_family;
  if (ip->af == AF_INET) {
    ip->v4 = ((const struct sockaddr_in*)sa)->sin_addr;
    return 0;
  }
  if (ip->af != AF_INET6) return -EAFNOSUPPORT;
  const struct in6_addr* a = &((const struct sockaddr_in6*)sa)->sin6_addr;
  if (IN6_IS_ADDR_V4MAPPED(a)) {
    ip->af = AF_INET;
    memcpy(&ip->v4, a->s6_addr + 12, 4);
  } else
    ip->v6 = *a;
  return 0;
}

static bool ip_equal(const struct ip* a, const struct ip* b) {
  if (a->af != b->af) return false;
  return a->af == AF_INET ? a->v4.s_addr == b->v4.s_addr : IN6_ARE_ADDR_EQUAL(&a->v6, &b->v6);
}

static bool rule_applies(const struct rule* r, const struct ip* ip, uint16_t port, uid_t uid) {
  if (r->port && r->port != port) return false;
  if (r->uid != (uid_t)-1 && r->uid != uid) return false;
  return r->net.base.af == AF_UNSPEC || net_cmp(&r->net, ip) == 0;
}

static struct rule* chain_first(struct link* head, const struct ip* ip, uint16_t port, uid_t uid) {
  walk(p, head) {
    struct rule* r = owner(p, struct rule);
    if (rule_applies(r, ip, port, uid)) return r;
  }
  return NULL;
}

int gate_check(struct gate* g, const struct sockaddr* sa, uint16_t port, uid_t uid) {
  struct ip ip;
  int err = ip_from_sockaddr(&ip, sa);
  if (err) return err;
  pthread_rwlock_rdlock(&g->lock);
  const struct rule* r = chain_first(&g->rules, &ip, port, uid);
  if (r ? !r->allow : !g->open) {
    __atomic_add_fetch(&g->refused, 1, __ATOMIC_RELAXED);
    err = -EACCES;
  }
  pthread_rwlock_unlock(&g->lock);
  return err;
}

int gate_check_text(struct gate* g, const char* text, struct rule** why) {
  struct ip ip = {.af = strchr(text, ':') ? AF_INET6 : AF_INET};
  if (inet_pton(ip.af, text, &ip.v6) != 1) {
    say(3, "bad address %s", text);
    return -1;
  }
  if (!(*why = chain_first(&g->rules, &ip, 0, -1))) return g->open;
  (*why)->refs++;
  return (*why)->allow;
}

bool gate_check_fd(struct gate* g, int fd, uint16_t port) {
  struct sockaddr_storage ss;
  socklen_t n = sizeof ss;
  if (getpeername(fd, (struct sockaddr*)&ss, &n) < 0) return false;
  return ss.ss_family == AF_UNIX || gate_check(g, (struct sockaddr*)&ss, port, -1) == 0;
}

unsigned gate_rights(struct gate* g, const struct worker* w) {
  unsigned rights = 0;
  walk(p, &g->rules) {
    const struct rule* r = owner(p, struct rule);
    if (!rule_applies(r, &w->ip, w->port, w->uid)) continue;
    rights = (rights | r->grant) & ~r->revoke;
    say(7, "rights now %#x", rights);
  }
  return rights;
}

int gate_charge(struct gate* g, const struct ip* ip) {
  for (struct link* p = g->limits.prev; p != &g->limits; p = p->prev) {
    struct rule* r = owner(p, struct rule);
    if (net_cmp(&r->net, ip) == 0) return r->tokens-- > 0 ? 0 : -EAGAIN;
  }
  return 0;
}

const struct ip* proxy_origin(const struct gate* g, const struct ip* hops, size_t n) {
  while (n > 1) {
    size_t i = 0;
    while (i < g->nproxies && net_cmp(&g->proxies[i], &hops[n - 1])) i++;
    if (i == g->nproxies) break;
    n--;
  }
  return n ? &hops[n - 1] : NULL;
}

bool gate_all_allowed(struct gate* g, const struct ip* ips, int n, uid_t uid) {
  for (int i = 0; i < n; i++) {
    const struct rule* r = chain_first(&g->rules, ips + i, 0, uid);
    if (!r || !r->allow) return false;
  }
  return true;
}

static void rule_drop(struct rule* r) {
  r->node.prev->next = r->node.next;
  r->node.next->prev = r->node.prev;
  if (--r->refs == 0) free(r);
}

long gate_banned(struct gate* g, const struct ip* ip) {
  long now = clock_now(), left = 0;
  pthread_rwlock_wrlock(&g->lock);
  for (struct link *p = g->bans.next, *next; !left && p != &g->bans; p = next) {
    struct rule* r = owner(p, struct rule);
    next = p->next;
    if (r->expires <= now)
      rule_drop(r);
    else if (!net_cmp(&r->net, ip))
      left = r->expires - now;
  }
  pthread_rwlock_unlock(&g->lock);
  return left;
}

int gate_unban(struct gate* g, const struct net* n) {
  int err = -ENOENT;
  pthread_rwlock_wrlock(&g->lock);
  walk(p, &g->bans) {
    struct rule* r = owner(p, struct rule);
    if (r->net.len == n->len && ip_equal(&r->net.base, &n->base)) {
      rule_drop(r);
      err = 0;
      break;
    }
  }
  pthread_rwlock_unlock(&g->lock);
  return err;
}

struct worker* worker_find(struct gate* g, const struct ip* ip, uint16_t port, uid_t uid) {
  walk(p, &g->workers) {
    struct worker* w = owner(p, struct worker);
    if (w->port == port && w->uid == uid && ip_equal(&w->ip, ip)) return w;
  }
  return NULL;
}

int worker_count_idle(struct gate* g) {
  int n = 0;
  walk(p, &g->workers) n += (owner(p, struct worker)->state & 0x13) == 0x01;
  return n;
}

void net_trim(struct net* n) {
  uint8_t* b = n->base.v6.s6_addr;
  for (unsigned i = n->len / 8; i < 16; i++) b[i] &= i == n->len / 8 ? 0xff00 >> n->len % 8 : 0;
}

int rule_order(const void* pa, const void* pb) {
  const struct rule *a = *(struct rule* const*)pa, *b = *(struct rule* const*)pb;
  if (a->net.base.af != b->net.base.af) return a->net.base.af - b->net.base.af;
  if (a->net.len != b->net.len) return (int)b->net.len - (int)a->net.len;
  return memcmp(&a->net.base.v6, &b->net.base.v6, a->net.base.af == AF_INET ? 4 : 16);
}

void on_listener(struct gate* g, int lfd, uint16_t port) {
  struct sockaddr_storage ss;
  socklen_t n = sizeof ss;
  int fd = accept(lfd, (struct sockaddr*)&ss, &n);
  if (fd < 0) {
    if (errno != EAGAIN) say(3, "accept: %s", strerror(errno));
    return;
  }
  if (gate_check(g, (struct sockaddr*)&ss, port, -1)) {
    hang_up(fd, "refused");
    return;
  }
  struct worker* w = calloc(1, sizeof *w);
  if (!w || loop_watch(fd, w)) {
    free(w);
    hang_up(fd, "busy");
    return;
  }
  ip_from_sockaddr(&w->ip, (struct sockaddr*)&ss);
  w->fd = fd;
  w->port = port;
  w->node = (struct link){g->workers.next, &g->workers};
  g->workers.next->prev = &w->node;
  g->workers.next = &w->node;
}

int net_parse(struct net* n, char* text) {
  char *len = strchr(text, '/'), *end;
  if (len) *len++ = 0;
  n->base.af = strchr(text, ':') ? AF_INET6 : AF_INET;
  unsigned max = n->base.af == AF_INET ? 32 : 128;
  if (inet_pton(n->base.af, text, &n->base.v6) != 1) return -EINVAL;
  n->len = len ? strtoul(len, &end, 10) : max;
  if ((len && *end) || n->len > max) return -ERANGE;
  net_trim(n);
  return 0;
}

void gate_kick(struct gate* g, const struct ip* ip) {
  walk(p, &g->workers) {
    struct worker* w = owner(p, struct worker);
    if (!ip_equal(&w->ip, ip) || w->state & 0x10) continue;
    w->state |= 0x10;
    hang_up(w->fd, "kicked");
  }
}
