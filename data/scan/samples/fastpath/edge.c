// A poll-mode packet forwarder: source checks, tunnel rules and housekeeping.

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

struct fp_rib {
  struct fp_rib *left, *right;
  uint32_t ip;
  uint8_t depth, valid;
  uint16_t port;
};

static inline int fp_covered(uint32_t ip, uint32_t net, uint8_t depth) {
  return ((uint64_t)(ip ^ net) >> (32 - depth)) == 0;
}

static inline struct fp_rib* fp_rib_child(const struct fp_rib* n, uint32_t ip) {
  if (n->depth == 32) return NULL;
  return (ip & (1u << (31 - n->depth))) ? n->right : n->left;
}

struct fp_rib* fp_rib_lookup(struct fp_rib* cur, uint32_t ip) {
  struct fp_rib* prev = NULL;
  while (cur != NULL && fp_covered(ip, cur->ip, cur->depth)) {
    if (cur->valid) prev = cur;
    cur = fp_rib_child(cur, ip);
  }
  return prev;
}

int fp_rib_port(struct fp_rib* root, uint32_t ip_be) {
  const struct fp_rib* n = fp_rib_lookup(root, __builtin_bswap32(ip_be));
  return n != NULL ? n->port : -ENOENT;
}

// Prefixes flattened into ranges, which the top 16 bits narrow down.
struct fp_ranges {
  struct {
    uint32_t base, count;
  } chunk[1 << 16];
  struct {
    uint16_t start, hop;
  }* range;
};

uint16_t fp_range_lookup(const struct fp_ranges* t, uint32_t ip) {
  uint32_t lo = t->chunk[ip >> 16].base, n = t->chunk[ip >> 16].count;
  if (n == 0) return lo;
  while (n > 1) {
    uint32_t half = n / 2;
    if (t->range[lo + half].start <= (ip & 0xffff)) lo += half;
    n -= half;
  }
  return t->range[lo].hop;
}

unsigned fp_drop_spoofed(struct fp_rib* root, uint16_t in_port, uint32_t* sources, unsigned n,
                         uint64_t* spoofed) {
  unsigned kept = 0;
  for (unsigned i = 0; i < n; i++) {
    if (sources[i] == 0 || fp_rib_port(root, sources[i]) == in_port)
      sources[kept++] = sources[i];
    else
      ++*spoofed;
  }
  return kept;
}

struct fp_tunnel_rule {
  uint64_t outer, outer_mask;
  uint32_t vni, vni_mask;
};

uint64_t fp_tunnel_match(const struct fp_tunnel_rule* r, const uint64_t* outer, const uint32_t* vni,
                         unsigned n) {
  uint64_t hits = 0;
  for (unsigned i = 0; i < n; i++)
    hits |=
        (uint64_t)(((outer[i] & r->outer_mask) == r->outer) & ((vni[i] & r->vni_mask) == r->vni))
        << i;
  return hits;
}

void fp_rib_free(struct fp_rib* n) {
  while (n != NULL) {
    struct fp_rib* right = n->right;
    fp_rib_free(n->left);
    free(n);
    n = right;
  }
}

unsigned fp_rib_count(const struct fp_rib* n, uint8_t depth) {
  if (n == NULL || n->depth > depth) return 0;
  return (n->valid && n->depth == depth) + fp_rib_count(n->left, depth) +
         fp_rib_count(n->right, depth);
}

int fp_mask_depth(uint32_t mask) {
  int depth = 0;
  for (; mask & 0x80000000u; mask <<= 1) depth++;
  return mask == 0 ? depth : -EINVAL;
}

struct fp_pool {
  uint32_t size, avail, socket_mask;
};

struct fp_pool* fp_pool_best_fit(struct fp_pool* p, unsigned n, uint32_t size, unsigned socket) {
  struct fp_pool* best = NULL;
  for (; n--; p++) {
    if (!(p->socket_mask & (1u << socket)) || p->avail == 0 || p->size < size) continue;
    if (best == NULL || p->size < best->size) best = p;
  }
  return best;
}

uint64_t fp_tsc_ratio(uint64_t hz, uint64_t rate) {
  uint64_t a = hz, b = rate;
  while (b != 0) {
    uint64_t r = a % b;
    a = b;
    b = r;
  }
  return hz / a;
}
