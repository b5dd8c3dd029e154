// A software router's tables, with one hash table for each prefix length.

#include <arpa/inet.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct hop {
  struct hop* chain;
  uint32_t net, gateway;
  int ifindex, dead, refs;
  long used;
};
struct shelf {
  struct shelf* shorter;
  struct hop** heads;
  uint32_t mask, slots, count;
  int len;
};
struct ledger {
  struct shelf *by_len[33], *longest;
  uint64_t present;
  struct hop* fallback;
  int lock;
  unsigned long probes;
};
struct key6 {
  uint64_t hi, lo;
  uint32_t len, vrf;
};
struct ledger6 {
  void* map;
  uint8_t lens[129];
  int nlens;
  uint32_t per_len[129];
  uint64_t present[2];
};
struct cached {
  uint32_t dst;
  unsigned age;
  struct hop* hop;
};
uint32_t mix32(uint32_t v);
int map_get(void* map, const void* key, size_t size, void** value);
void read_lock(int* lock);
void read_unlock(int* lock);
int neighbour_send(int ifindex, uint32_t to, void* packet);
void icmp_error(void* packet, int type, int code);

static struct hop* shelf_get(const struct shelf* s, uint32_t net) {
  struct hop* h;
  for (h = s->heads[mix32(net) & (s->slots - 1)]; h; h = h->chain)
    if (h->net == net) break;
  return h;
}

static struct hop* by_bitmap(struct ledger* l, uint32_t dst, uint64_t lengths) {
  while (lengths) {
    int len = 63 - __builtin_clzll(lengths);
    struct hop* h = shelf_get(l->by_len[len], dst & (uint32_t)(~0ull << (32 - len)));
    l->probes++;
    if (h && !h->dead) return h;
    lengths ^= 1ull << len;
  }
  return l->fallback;
}

struct hop* ledger_route(struct ledger* l, struct in_addr dst) {
  read_lock(&l->lock);
  struct hop* h = by_bitmap(l, ntohl(dst.s_addr), l->present);
  if (h) __sync_fetch_and_add(&h->refs, 1);
  read_unlock(&l->lock);
  return h;
}

struct hop* ledger_aggregate(struct ledger* l, uint32_t net, int len) {
  return by_bitmap(l, net, l->present & ((1ull << len) - 1));
}

int ledger_route_on(const struct ledger* l, uint32_t dst, int ifindex, uint32_t* via) {
  for (const struct shelf* s = l->longest; s != NULL; s = s->shorter) {
    uint32_t k = dst & s->mask;
    for (const struct hop* h = s->heads[mix32(k) & (s->slots - 1)]; h != NULL; h = h->chain) {
      if (h->net != k || h->dead || (ifindex && h->ifindex != ifindex)) continue;
      *via = h->gateway ? h->gateway : dst;
      return s->len;
    }
  }
  return -EHOSTUNREACH;
}

static void key_cut(struct key6* k, unsigned len) {
  k->len = len;
  if (len <= 64) {
    k->lo = 0;
    k->hi = len ? k->hi & ~0ull << (64 - len) : 0;
  } else
    k->lo &= ~0ull << (128 - len);
}

void* ledger6_route(const struct ledger6* l, uint32_t vrf, uint64_t hi, uint64_t lo) {
  struct key6 k = {hi, lo, 128, vrf};
  void* value;
  for (int i = 0; i < l->nlens; i++) {
    key_cut(&k, l->lens[i]);
    if (map_get(l->map, &k, sizeof k, &value) == 0) return value;
  }
  return NULL;
}

int ledger6_route_text(const struct ledger6* l, const char* text, void** out) {
  uint64_t raw[2];
  if (inet_pton(AF_INET6, text, raw) != 1) return -EINVAL;
  *out = ledger6_route(l, 0, __builtin_bswap64(raw[0]), __builtin_bswap64(raw[1]));
  return *out ? 0 : -ENOENT;
}

void* binding_for(void* map, const struct in6_addr* a) {
  struct {
    uint8_t bytes[16], len;
  } k;
  void* value = NULL;
  memcpy(k.bytes, a, 16);
  k.len = 128;
  while (map_get(map, &k, sizeof k, &value) != 0) {
    if (k.len == 0) return NULL;
    k.len--;
    k.bytes[k.len / 8] &= ~(0x80 >> k.len % 8);
  }
  return value;
}
struct open_slot {
  uint32_t net;
  uint8_t len, used;
  uint16_t port;
};

int open_route(const struct open_slot* t, uint32_t size, const uint16_t* count, uint32_t dst) {
  uint32_t mask = 0xffffffff;
  for (int len = 32; len >= 0; len--, mask <<= 1) {
    if (count[len] == 0) continue;
    dst &= mask;
    for (uint32_t i = mix32(dst + len) % size; t[i].used; i = i + 1 == size ? 0 : i + 1)
      if (t[i].net == dst && t[i].len == len) return t[i].port;
  }
  return -1;
}

struct hop* filtered_route(const struct ledger* l, const uint8_t* filter, uint32_t dst) {
  uint8_t maybe[32];
  int n = 0;
  for (int len = 1; len <= 32; len++) {
    if (!l->by_len[len]) continue;
    uint32_t h = mix32((dst >> (32 - len)) + len), a = h & 0xffff, b = h >> 16;
    if (filter[a / 8] >> a % 8 & filter[b / 8] >> b % 8 & 1) maybe[n++] = len;
  }
  while (n--) {
    const struct shelf* s = l->by_len[maybe[n]];
    struct hop* h = shelf_get(s, dst & s->mask);
    if (h) return h;
  }
  return l->fallback;
}

struct hop* ledger_exact(const struct ledger* l, uint32_t net, int len) {
  if (len < 0 || len > 32) return NULL;
  if (len == 0) return l->fallback;
  const struct shelf* s = l->by_len[len];
  return s ? shelf_get(s, net & s->mask) : NULL;
}

int shelf_grow(struct shelf* s) {
  uint32_t slots = s->slots * 2;
  struct hop** heads = calloc(slots, sizeof *heads);
  if (!heads) return -ENOMEM;
  for (uint32_t i = 0; i < s->slots; i++)
    for (struct hop* h; (h = s->heads[i]);) {
      struct hop** to = &heads[mix32(h->net) & (slots - 1)];
      s->heads[i] = h->chain;
      h->chain = *to;
      *to = h;
    }
  free(s->heads);
  s->heads = heads;
  s->slots = slots;
  return 0;
}

struct hop* ledger_withdraw(struct ledger* l, uint32_t net, int len) {
  struct shelf* s = l->by_len[len];
  if (!s) return NULL;
  struct hop** p = &s->heads[mix32(net) & (s->slots - 1)];
  while (*p && (*p)->net != net) p = &(*p)->chain;
  struct hop* h = *p;
  if (h) {
    *p = h->chain;
    if (--s->count == 0) l->present &= ~(1ull << len);
  }
  return h;
}

void ledger6_relist(struct ledger6* l) {
  l->nlens = 0;
  l->present[0] = l->present[1] = 0;
  for (int len = 128; len >= 0; len--) {
    if (!l->per_len[len]) continue;
    l->lens[l->nlens++] = len;
    if (len) l->present[(len - 1) / 64] |= 1ull << (len - 1) % 64;
  }
}

struct hop* ledger_by_gateway(const struct ledger* l, uint32_t gateway) {
  for (int len = 32; len > 0; len--) {
    const struct shelf* s = l->by_len[len];
    for (uint32_t i = 0; s && i < s->slots; i++)
      for (struct hop* h = s->heads[i]; h; h = h->chain)
        if (h->gateway == gateway) return h;
  }
  return NULL;
}

void ledger_report(const struct ledger* l, FILE* out) {
  for (const struct shelf* s = l->longest; s; s = s->shorter) {
    unsigned worst = 0;
    for (uint32_t i = 0; i < s->slots; i++) {
      unsigned n = 0;
      for (struct hop* h = s->heads[i]; h; h = h->chain) n++;
      if (n > worst) worst = n;
    }
    fprintf(out, "/%d: %u routes, longest chain %u\n", s->len, s->count, worst);
  }
}

struct cached* cache_way(struct cached* cache, uint32_t dst) {
  struct cached *set = cache + (mix32(dst) & 255) * 4, *stale = set;
  for (int i = 0; i < 4; i++) {
    if (set[i].hop && set[i].dst == dst) {
      set[i].age = 0;
      return set + i;
    }
    if (++set[i].age > stale->age) stale = set + i;
  }
  return stale;
}

int ledger_forward(struct ledger* l, uint8_t* packet, long now) {
  struct in_addr dst;
  memcpy(&dst, packet + 16, 4);
  if (packet[8] < 2) {
    icmp_error(packet, 11, 0);
    return -ETIMEDOUT;
  }
  struct hop* h = ledger_route(l, dst);
  if (!h) {
    icmp_error(packet, 3, 0);
    return -ENETUNREACH;
  }
  h->used = now;
  int rc = neighbour_send(h->ifindex, h->gateway ? h->gateway : ntohl(dst.s_addr), packet);
  __sync_fetch_and_sub(&h->refs, 1);
  return rc;
}

void* class_take(void** lists, uint32_t* nonempty, size_t size) {
  if (size > 1u << 30) return NULL;
  int want = size <= 16 ? 4 : 64 - __builtin_clzll(size - 1);
  uint32_t usable = *nonempty & ~0u << want;
  if (!usable) return NULL;
  int c = __builtin_ctz(usable);
  void** block = lists[c];
  if (!(lists[c] = *block)) *nonempty &= ~(1u << c);
  return block;
}

int length_of_netmask(const char* text) {
  struct in_addr m;
  if (!inet_aton(text, &m)) return -1;
  uint32_t want = ntohl(m.s_addr), mask = ~0u;
  for (int len = 32; len >= 0; len--, mask <<= 1)
    if (mask == want) return len;
  return -1;
}

struct hop* ledger_classful(const struct ledger* l, uint32_t dst, uint32_t subnet_mask) {
  const uint32_t masks[3] = {~0u, subnet_mask,
                             dst >> 31 == 0   ? 0xff000000
                             : dst >> 30 == 2 ? 0xffff0000
                                              : 0xffffff00};
  for (int pass = 0; pass < 3; pass++) {
    const struct shelf* s = l->by_len[__builtin_popcount(masks[pass])];
    struct hop* h = s ? shelf_get(s, dst & masks[pass]) : NULL;
    if (h && !h->dead) return h;
  }
  return l->fallback;
}

void cache_forget(struct cached* cache, const struct hop* h) {
  for (struct cached* c = cache; c < cache + 1024; c++)
    if (!h || c->hop == h) {
      c->hop = NULL;
      c->age = ~0u >> 1;
    }
}
