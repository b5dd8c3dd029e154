// Address policy, client views and answer ordering in a dual-stack resolver.

#include <arpa/inet.h>
#include <assert.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct policy {
  struct in6_addr prefix;
  unsigned bits;
  int precedence, label;
};
struct net {
  int family;
  unsigned bits;
  unsigned char addr[16];
};
struct view {
  struct view* next;
  struct net* nets;
  size_t net_count;
  int refs;
  char name[32];
};
struct answer {
  struct answer* next;
  struct net scope;
  long expires;
  unsigned short type;
};
struct server {
  struct sockaddr_storage addr;
  unsigned rtt, failures, flags;
};
struct allow {
  in_addr_t addr, mask;
  int verdict;
};
// Kept longest first, and ended by ::/0.
struct policy* policies;
struct view* views;
void views_lock(void);
void views_unlock(void);
void note(const char* format, ...);
int send_refused(int fd, const struct sockaddr* to);
int answer_from(struct view* v, int fd, const void* query, size_t size);

static void as_mapped(const struct sockaddr* sa, struct in6_addr* out) {
  if (sa->sa_family == AF_INET6) {
    *out = ((const struct sockaddr_in6*)sa)->sin6_addr;
    return;
  }
  memset(out, 0, 10);
  out->s6_addr[10] = out->s6_addr[11] = 0xff;
  memcpy(out->s6_addr + 12, &((const struct sockaddr_in*)sa)->sin_addr, 4);
}

static int bits_cmp(const void* a, const void* b, unsigned bits) {
  int d = memcmp(a, b, bits / 8);
  if (d || bits % 8 == 0) return d;
  int shift = 8 - bits % 8;
  return (((const unsigned char*)a)[bits / 8] >> shift) -
         (((const unsigned char*)b)[bits / 8] >> shift);
}

static const struct policy* policy_row(const struct in6_addr* a) {
  size_t row;
  for (row = 0; policies[row].bits != 0; row++) {
    unsigned left = policies[row].bits;
    const unsigned char *p = policies[row].prefix.s6_addr, *q = a->s6_addr;
    while (left >= 8 && *p == *q) {
      p++;
      q++;
      left -= 8;
    }
    if (left == 0 || (left < 8 && ((*p ^ *q) & (0xff00 >> left)) == 0)) break;
  }
  return &policies[row];
}

int precedence_of(const struct sockaddr* sa) {
  struct in6_addr a;
  if (sa->sa_family != AF_INET && sa->sa_family != AF_INET6) return 0;
  as_mapped(sa, &a);
  return policy_row(&a)->precedence;
}

int label_override(const struct policy* user, int n, const struct in6_addr* a, int fallback) {
  unsigned reach = 0;
  for (int i = 0; i < n; i++)
    if (user[i].label >= 0 && user[i].bits >= reach &&
        bits_cmp(&user[i].prefix, a, user[i].bits) == 0) {
      reach = user[i].bits;
      fallback = user[i].label;
    }
  return fallback;
}

static int view_closeness(const struct view* v, int family, const void* addr) {
  int closest = -1;
  for (size_t i = 0; i < v->net_count; i++) {
    const struct net* n = v->nets + i;
    assert(n->bits <= (n->family == AF_INET ? 32u : 128u));
    if (n->family == family && !bits_cmp(n->addr, addr, n->bits) && (int)n->bits > closest)
      closest = n->bits;
  }
  return closest;
}

static struct view* view_pick(int family, const void* addr) {
  struct view* pick = NULL;
  int record = -1;
  for (struct view* v = views; v != NULL; v = v->next) {
    int bits = view_closeness(v, family, addr);
    if (bits > record) {
      record = bits;
      pick = v;
    }
  }
  return pick;
}

int view_for_client(const struct sockaddr* sa, struct view** out) {
  const void* raw;
  int family = sa->sa_family;
  switch (family) {
    case AF_INET:
      raw = &((const struct sockaddr_in*)sa)->sin_addr;
      break;
    case AF_INET6: {
      const struct in6_addr* a = &((const struct sockaddr_in6*)sa)->sin6_addr;
      raw = a;
      if (IN6_IS_ADDR_V4MAPPED(a)) {
        raw = a->s6_addr + 12;
        family = AF_INET;
      }
      break;
    }
    default:
      return EAFNOSUPPORT;
  }
  views_lock();
  if ((*out = view_pick(family, raw))) (*out)->refs++;
  views_unlock();
  return *out ? 0 : ENOENT;
}

struct answer* scoped_answer(struct answer* list, const struct net* client, unsigned short type,
                             long now) {
  struct answer* best = NULL;
  for (; list; list = list->next) {
    if (list->type != type || list->expires <= now) continue;
    if (list->scope.bits > 0) {
      if (list->scope.family != client->family || list->scope.bits > client->bits) continue;
      if (bits_cmp(list->scope.addr, client->addr, list->scope.bits) != 0) continue;
    }
    if (best == NULL || best->scope.bits < list->scope.bits) best = list;
  }
  if (best) note("cache hit with scope /%u", best->scope.bits);
  return best;
}

int local_source(struct in_addr peer, struct in_addr* source, char* device) {
  struct ifaddrs* all;
  uint32_t narrowest = 0;
  int found = 0;
  if (getifaddrs(&all) != 0) return -errno;
  for (struct ifaddrs* i = all; i; i = i->ifa_next) {
    if (!i->ifa_addr || !i->ifa_netmask || i->ifa_addr->sa_family != AF_INET ||
        !(i->ifa_flags & IFF_UP))
      continue;
    struct in_addr mine = ((struct sockaddr_in*)i->ifa_addr)->sin_addr;
    uint32_t mask = ntohl(((struct sockaddr_in*)i->ifa_netmask)->sin_addr.s_addr);
    if ((ntohl(mine.s_addr ^ peer.s_addr) & mask) || (found && mask <= narrowest)) continue;
    found = 1;
    narrowest = mask;
    *source = mine;
    snprintf(device, IF_NAMESIZE, "%s", i->ifa_name);
  }
  freeifaddrs(all);
  return found ? 0 : -ENETUNREACH;
}

int nearest_own6(const struct in6_addr* mine, const unsigned* zones, int n,
                 const struct sockaddr_in6* to) {
  int index = -1, longest = -1;
  for (int k = 0; k < n; k++) {
    int same = 0;
    if (to->sin6_scope_id && zones[k] != to->sin6_scope_id) continue;
    for (int w = 0; w < 4; w++) {
      uint32_t x = ntohl(mine[k].s6_addr32[w] ^ to->sin6_addr.s6_addr32[w]);
      if (x) {
        same += __builtin_clz(x);
        break;
      }
      same += 32;
    }
    if (same > longest) {
      longest = same;
      index = k;
    }
  }
  return index;
}

int transfer_allowed(const struct allow* list, int n, in_addr_t peer) {
  for (int i = 0; i < n; i++)
    if ((peer & list[i].mask) == list[i].addr) return list[i].verdict;
  return 0;
}

int server_order(const void* left, const void* right) {
  const struct server *a = left, *b = right;
  if (!a->failures != !b->failures) return a->failures ? 1 : -1;
  int d = precedence_of((const struct sockaddr*)&b->addr) -
          precedence_of((const struct sockaddr*)&a->addr);
  return d ? d : (a->rtt > b->rtt) - (a->rtt < b->rtt);
}

struct server* server_fastest(struct server* s, size_t n, int family, unsigned need) {
  struct server* best = NULL;
  unsigned low = ~0u;
  for (size_t i = 0; i < n; i++) {
    if (s[i].addr.ss_family != family || (s[i].flags & need) != need) continue;
    unsigned cost = s[i].rtt << (s[i].failures > 5 ? 5 : s[i].failures);
    if (cost < low) {
      low = cost;
      best = s + i;
    }
  }
  return best;
}

int mask6_length(const struct in6_addr* m) {
  int i = 0, bits = 0;
  while (i < 16 && m->s6_addr[i] == 0xff) i++, bits += 8;
  if (i < 16) {
    unsigned char c = m->s6_addr[i++];
    for (; c & 0x80; c <<= 1) bits++;
    if (c) return -1;
  }
  for (; i < 16; i++)
    if (m->s6_addr[i]) return -1;
  return bits;
}

int net_parse(char* text, struct net* n) {
  char *slash = strchr(text, '/'), *end;
  if (slash) *slash++ = 0;
  n->family = strchr(text, ':') ? AF_INET6 : AF_INET;
  unsigned long full = n->family == AF_INET ? 32 : 128;
  if (inet_pton(n->family, text, n->addr) != 1) return -1;
  unsigned long bits = slash ? strtoul(slash, &end, 10) : full;
  if (bits > full || (slash && *end)) return -1;
  n->bits = bits;
  return 0;
}

size_t subnet_option(const struct net* n, unsigned char* out) {
  size_t bytes = (n->bits + 7) / 8;
  out[0] = 0;
  out[1] = n->family == AF_INET ? 1 : 2;
  out[2] = n->bits;
  out[3] = 0;
  memcpy(out + 4, n->addr, bytes);
  if (n->bits & 7) out[3 + bytes] &= 0xff << (8 - (n->bits & 7));
  return 4 + bytes;
}

void policies_sort(struct policy* p, size_t n) {
  for (size_t i = 1; i < n; i++) {
    struct policy moving = p[i];
    size_t j = i;
    for (; j && p[j - 1].bits < moving.bits; j--) p[j] = p[j - 1];
    p[j] = moving;
  }
}

int view_lists(const struct view* v, const struct net* n) {
  for (size_t i = 0; i < v->net_count; i++)
    if (v->nets[i].family == n->family && v->nets[i].bits == n->bits &&
        !memcmp(v->nets[i].addr, n->addr, n->family == AF_INET ? 4 : 16))
      return 1;
  return 0;
}

int query_arrived(int fd, const struct sockaddr* from, const unsigned char* q, size_t size) {
  struct view* v;
  if (size < 12 || (q[2] & 0x80)) return 0;
  if (view_for_client(from, &v)) return send_refused(fd, from);
  int rc = answer_from(v, fd, q, size);
  if (rc) note("%s: query %u failed", v->name, q[0] << 8 | q[1]);
  views_lock();
  v->refs--;
  views_unlock();
  return rc;
}
