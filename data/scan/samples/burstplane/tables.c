// Stride tables of a software data plane that handles packets in bursts.

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MORE 0x8000u
struct direct {
  uint16_t *first, *second;
  uint32_t groups;
};
struct three {
  uint32_t top[65536];
  uint32_t (*pages)[256];
};
struct cell {
  struct level* deeper;
  uint16_t hop;
  uint8_t length;
};
struct level {
  struct cell cell[16];
};
struct ply {
  uintptr_t slot[256];
};
struct shaped {
  uint8_t stride;
  uint16_t* hops;
  struct shaped** below;
};
struct pkt {
  uint8_t* data;
  uint32_t dst, label;
  uint16_t size, hop;
};
struct adjacency {
  uint8_t macs[12];
  uint16_t port, mtu;
  uint64_t packets;
};
struct worker {
  struct direct* fib[8];
  struct adjacency* adj;
  uint64_t lookups, misses, drops;
};
void port_enqueue(uint16_t port, struct pkt* p);
void pkt_free(struct pkt* p);
void epoch_enter(void);
void epoch_exit(void);

static inline uint16_t direct_hop(const struct direct* d, uint32_t ip) {
  uint16_t e = d->first[ip >> 8];
  if (__builtin_expect(e & MORE, 0)) e = d->second[(size_t)(e & ~MORE) << 8 | (ip & 255)];
  return e;
}

int worker_hop(struct worker* w, unsigned vrf, uint32_t wire, uint16_t* hop) {
  if (vrf >= 8 || !w->fib[vrf]) return -EINVAL;
  epoch_enter();
  *hop = direct_hop(w->fib[vrf], __builtin_bswap32(wire));
  epoch_exit();
  w->lookups++;
  if (*hop) return 0;
  w->misses++;
  return -ENOENT;
}

uint64_t direct_burst(const struct direct* d, struct pkt** p, unsigned n) {
  uint64_t deep = 0, found = 0;
  for (unsigned i = 0; i < n; i++) {
    if (i + 4 < n) __builtin_prefetch(&d->first[p[i + 4]->dst >> 8]);
    p[i]->hop = d->first[p[i]->dst >> 8];
    deep |= (uint64_t)(p[i]->hop >> 15) << i;
  }
  while (deep) {
    struct pkt* q = p[__builtin_ctzll(deep)];
    q->hop = d->second[(q->hop - MORE) * 256 + (uint8_t)q->dst];
    deep &= deep - 1;
  }
  for (unsigned i = 0; i < n; i++) found |= (uint64_t)(p[i]->hop != 0) << i;
  return found;
}

uint32_t three_hop(const struct three* t, const uint8_t* ip, unsigned* length) {
  uint32_t e = t->top[ip[0] << 8 | ip[1]];
  if (e & 1) {
    e = t->pages[e >> 8][ip[2]];
    if (e & 1) e = t->pages[e >> 8][ip[3]];
  }
  if (length) *length = e >> 1 & 63;
  return e >> 8;
}

int nibble_hop(const struct level* l, const uint8_t ip[16], uint16_t fallback) {
  int hop = fallback;
  for (unsigned i = 0; l && i < 32; i++) {
    const struct cell* c = &l->cell[i & 1 ? ip[i / 2] & 15 : ip[i / 2] >> 4];
    if (c->length) hop = c->hop;
    l = c->deeper;
  }
  return hop;
}

void nibble_burst(const struct level* root, struct pkt** p, unsigned n) {
  while (n--) {
    (*p)->hop = nibble_hop(root, (*p)->data + 38, 0);
    p++;
  }
}

void ply_pair(const struct ply* root, const uint8_t* a, const uint8_t* b, uint32_t out[2]) {
  uintptr_t x = root->slot[a[0]], y = root->slot[b[0]];
  for (int i = 1; i < 16 && !(x & y & 1); i++) {
    if (!(x & 1)) x = ((const struct ply*)x)->slot[a[i]];
    if (!(y & 1)) y = ((const struct ply*)y)->slot[b[i]];
  }
  out[0] = (uint32_t)(x >> 1);
  out[1] = (uint32_t)(y >> 1);
}

uint16_t shaped_hop(const struct shaped* n, uint64_t upper) {
  if (!n) return 0;
  size_t i = upper >> (64 - n->stride);
  uint16_t hop = n->below ? shaped_hop(n->below[i], upper << n->stride) : 0;
  return hop ? hop : n->hops[i];
}

uint16_t shaped_hop_of(const struct shaped* root, const struct pkt* p) {
  uint64_t upper;
  memcpy(&upper, p->data + 38, 8);
  return shaped_hop(root, __builtin_bswap64(upper));
}

int direct_paint(struct direct* d, uint32_t net, unsigned len, uint16_t hop) {
  if (len <= 24) {
    for (uint32_t i = 0; i < 1u << (24 - len); i++) d->first[(net >> 8) + i] = hop;
    return 0;
  }
  uint16_t* e = &d->first[net >> 8];
  if (!(*e & MORE)) {
    if (d->groups == MORE) return -ENOSPC;
    for (int i = 0; i < 256; i++) d->second[d->groups * 256 + i] = *e;
    *e = MORE | d->groups++;
  }
  for (uint32_t i = 0; i < 1u << (32 - len); i++)
    d->second[(*e & ~MORE) * 256 + (net & 255) + i] = hop;
  return 0;
}

struct direct* direct_create(void) {
  struct direct* d = calloc(1, sizeof *d);
  if (!d) return NULL;
  d->first = calloc(1 << 24, 2);
  d->second = calloc(MORE, 512);
  if (d->first && d->second) return d;
  free(d->first);
  free(d->second);
  free(d);
  return NULL;
}

size_t direct_rename(struct direct* d, uint16_t from, uint16_t to) {
  size_t n = 0;
  for (size_t i = 0; i < 1 << 24; i++)
    if (d->first[i] == from) d->first[i] = to, n++;
  for (size_t i = 0; i < (size_t)d->groups << 8; i++)
    if (d->second[i] == from) d->second[i] = to, n++;
  return n;
}

size_t ply_bytes(const struct ply* p) {
  size_t total = sizeof *p;
  for (int i = 0; i < 256; i++)
    if (!(p->slot[i] & 1)) total += ply_bytes((const struct ply*)p->slot[i]);
  return total;
}

void level_histogram(const struct level* l, unsigned counts[129]) {
  for (const struct cell* c = l->cell; c < l->cell + 16; c++) {
    counts[c->length]++;
    if (c->deeper) level_histogram(c->deeper, counts);
  }
}

int label_action(uint32_t* const* directory, uint32_t label, uint32_t* action) {
  if (label < 16 || label >> 20) return -EINVAL;
  const uint32_t* page = directory[label >> 10];
  if (!page || !(page[label & 1023] >> 31)) return -ENOENT;
  *action = page[label & 1023] & 0x7fffffff;
  return 0;
}

uint64_t buffer_bus_address(uint64_t** const* map, const void* p) {
  uintptr_t v = (uintptr_t)p;
  uint64_t* const* mid = map[v >> 39 & 511];
  if (!mid) return ~0ull;
  const uint64_t* low = mid[v >> 30 & 511];
  if (!low || !low[v >> 21 & 511]) return ~0ull;
  return low[v >> 21 & 511] + (v & 0x1fffff);
}
struct station_row {
  uint64_t mac[4];
  uint16_t port[4];
};

void bridge_burst(const struct station_row* rows, unsigned mask, struct pkt** p, unsigned n) {
  for (unsigned i = 0; i < n; i++) {
    uint64_t mac = 0;
    memcpy(&mac, p[i]->data, 6);
    const struct station_row* r = &rows[mac >> 32 & mask];
    p[i]->hop = 0xffff;
    for (int k = 0; k < 4; k++)
      if (r->mac[k] == mac) p[i]->hop = r->port[k];
  }
}

unsigned parse_burst(struct worker* w, struct pkt** p, unsigned n) {
  unsigned kept = 0;
  for (unsigned i = 0; i < n; i++) {
    const uint8_t* h = p[i]->data;
    if (p[i]->size < 34 || h[12] != 8 || h[13] || h[14] != 0x45 || h[22] < 2) {
      w->drops++;
      pkt_free(p[i]);
      continue;
    }
    p[i]->dst = (uint32_t)h[30] << 24 | h[31] << 16 | h[32] << 8 | h[33];
    p[kept++] = p[i];
  }
  return kept;
}

void forward_burst(struct worker* w, struct pkt** p, unsigned n) {
  n = parse_burst(w, p, n > 64 ? 64 : n);
  uint64_t ok = direct_burst(w->fib[0], p, n);
  for (unsigned i = 0; i < n; i++, ok >>= 1) {
    struct adjacency* a = &w->adj[p[i]->hop];
    if (!(ok & 1) || p[i]->size > a->mtu) {
      w->drops++;
      pkt_free(p[i]);
      continue;
    }
    memcpy(p[i]->data, a->macs, 12);
    a->packets++;
    port_enqueue(a->port, p[i]);
  }
}

int queue_highest(const uint64_t* summary, const uint64_t* busy) {
  if (!*summary) return -1;
  int word = 63 - __builtin_clzll(*summary);
  return word * 64 + 63 - __builtin_clzll(busy[word]);
}

unsigned tables_disagree(const struct direct* d, const struct three* t, const uint32_t* probes,
                         unsigned n) {
  unsigned wrong = 0;
  for (unsigned i = 0; i < n; i++) {
    uint32_t wire = __builtin_bswap32(probes[i]);
    wrong += direct_hop(d, probes[i]) != three_hop(t, (const uint8_t*)&wire, NULL);
  }
  return wrong;
}

int pick_stride(const unsigned* routes_at, unsigned from, unsigned budget) {
  unsigned sum = 0;
  int best = 1;
  for (unsigned s = 1; s <= 16 && from + s <= 64; s++) {
    sum += routes_at[from + s];
    if ((2u << s) <= budget && sum * 4 >= 1u << s) best = s;
  }
  return best;
}
struct shadow {
  uint32_t net[256], mask[256];
  uint16_t hop[256];
  unsigned count;
};

void shadow_burst(const struct shadow* s, const uint32_t* dst, uint16_t* hop, unsigned n) {
  for (unsigned i = 0; i < n; i++) {
    uint32_t held = 0;
    uint16_t h = 0;
    for (unsigned r = 0; r < s->count; r++) {
      int wins = ((dst[i] & s->mask[r]) == s->net[r]) & (s->mask[r] >= held);
      held = wins ? s->mask[r] : held;
      h = wins ? s->hop[r] : h;
    }
    hop[i] = h;
  }
}

int direct_group_uniform(const struct direct* d, uint32_t group) {
  const uint16_t* g = d->second + (size_t)group * 256;
  for (int i = 1; i < 256; i++)
    if (g[i] != g[0]) return -1;
  return g[0];
}
