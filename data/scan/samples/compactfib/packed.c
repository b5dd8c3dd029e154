// Read-only forwarding tables that a route compiler packs for line cards with little memory.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

// Four bits a node: `inner` has a bit for each of the 15 prefixes, `outer` for each of the 16
// children.
struct bnode {
  uint16_t inner, outer;
  uint32_t first_child, first_result;
};
struct bitmap_fib {
  const struct bnode* nodes;
  const uint16_t* results;
};
struct runs {
  uint64_t has_child, run_starts;
  uint32_t children, leaves;
};
struct marker {
  uint64_t key;
  int32_t best;
};
struct rung {
  const struct marker* sorted;
  uint32_t count;
  uint8_t len;
};
struct nested {
  uint32_t net;
  uint8_t len;
  int32_t encloser;
  uint16_t hop;
};
struct card {
  const struct bitmap_fib* live;
  const struct rung* rungs;
  int rung_count;
  uint32_t generation, misses;
};
struct amt {
  uint32_t present, is_leaf;
  const void* items[];
};
struct host {
  uint32_t ip;
  uint8_t mac[6];
};
struct bank {
  uint32_t base, size, used;
};
void card_fault(struct card* c, int code);
void card_emit(uint16_t hop, const uint8_t* frame, size_t size);

static unsigned ones_below(uint32_t map, unsigned bit) {
  return __builtin_popcount(map & ((1u << bit) - 1));
}

static int inner_longest(uint16_t inner, unsigned nibble) {
  for (int len = 3; len >= 0; len--) {
    unsigned at = (1u << len) - 1 + (nibble >> (4 - len));
    if (inner >> at & 1) return (int)at;
  }
  return -1;
}

int bitmap_lookup(const struct bitmap_fib* f, const uint8_t* key, unsigned nibbles) {
  const struct bnode *n = f->nodes, *holder = NULL;
  int held = 0;
  for (unsigned i = 0;; i++) {
    unsigned v = i < nibbles ? key[i / 2] >> (i & 1 ? 0 : 4) & 15 : 0;
    int at = inner_longest(n->inner, v);
    if (at >= 0) {
      holder = n;
      held = at;
    }
    if (i == nibbles || !(n->outer >> v & 1)) break;
    n = f->nodes + n->first_child + ones_below(n->outer, v);
  }
  return holder ? f->results[holder->first_result + ones_below(holder->inner, held)] : -1;
}

int card_hop4(struct card* c, const uint8_t* ip) {
  uint32_t seen;
  int hop;
  do {
    seen = __atomic_load_n(&c->generation, __ATOMIC_ACQUIRE);
    hop = bitmap_lookup(c->live, ip, 8);
  } while (seen != __atomic_load_n(&c->generation, __ATOMIC_ACQUIRE));
  c->misses += hop < 0;
  return hop;
}

uint16_t runs_lookup(const struct runs* nodes, const uint16_t* leaves, uint32_t ip) {
  uint64_t rest = (uint64_t)ip << 32;
  const struct runs* n = nodes;
  for (;; rest <<= 6) {
    uint64_t bit = 1ull << (rest >> 58), through = bit | (bit - 1);
    if (!(n->has_child & bit))
      return leaves[n->leaves + __builtin_popcountll(n->run_starts & through) - 1];
    n = nodes + n->children + __builtin_popcountll(n->has_child & (bit - 1));
  }
}

static const struct marker* rung_find(const struct rung* r, uint64_t key) {
  uint32_t lo = 0, hi = r->count;
  while (lo < hi) {
    uint32_t mid = lo + (hi - lo) / 2;
    if (r->sorted[mid].key == key) return &r->sorted[mid];
    if (r->sorted[mid].key < key)
      lo = mid + 1;
    else
      hi = mid;
  }
  return NULL;
}

int32_t rungs_lookup(const struct rung* rungs, int count, uint64_t upper) {
  int32_t best = -1;
  int lo = 0, hi = count - 1;
  while (lo <= hi) {
    int mid = (lo + hi) / 2;
    const struct marker* m = rung_find(&rungs[mid], upper >> (64 - rungs[mid].len));
    if (m) {
      if (m->best >= 0) best = m->best;
      lo = mid + 1;
    } else
      hi = mid - 1;
  }
  return best;
}

bool card_hop6(struct card* c, const uint8_t* ip, uint16_t* hop) {
  uint64_t upper = 0;
  if (!c->rungs) {
    card_fault(c, 6);
    return false;
  }
  for (int i = 0; i < 8; i++) upper = upper << 8 | ip[i];
  int32_t r = rungs_lookup(c->rungs, c->rung_count, upper);
  if (r < 0) return false;
  *hop = (uint16_t)r;
  return true;
}

int32_t marker_inherit(const struct rung* real, int level, uint64_t key) {
  unsigned len = real[level].len;
  for (; level >= 0; level--) {
    key >>= len - real[level].len;
    len = real[level].len;
    const struct marker* m = rung_find(real + level, key);
    if (m) return m->best;
  }
  return -1;
}

const struct nested* nested_lookup(const struct nested* t, int32_t count, uint32_t ip) {
  int32_t at = -1;
  for (int32_t step = 1 << 20; step; step >>= 1)
    if (at + step < count && t[at + step].net <= ip) at += step;
  while (at >= 0 && (uint64_t)(ip ^ t[at].net) >> (32 - t[at].len)) at = t[at].encloser;
  return at < 0 ? NULL : t + at;
}

int reference_lookup(const uint8_t* blob, size_t size, const uint8_t* ip) {
  int hop = -1, longest = -1;
  for (size_t at = 0; at + 3 <= size;) {
    int len = blob[at], bytes = (len + 7) / 8, i;
    const uint8_t* p = blob + at + 3;
    if ((at += 3 + bytes) > size) break;
    for (i = 0; i < bytes; i++) {
      int keep = len - 8 * i;
      if ((ip[i] & (keep >= 8 ? 255 : 255 << (8 - keep))) != p[i]) break;
    }
    if (i == bytes && len > longest) {
      longest = len;
      hop = p[-2] << 8 | p[-1];
    }
  }
  return hop;
}

int bitmap_exact(const struct bitmap_fib* f, uint32_t net, unsigned len) {
  const struct bnode* n = f->nodes;
  for (; len >= 4; len -= 4, net <<= 4) {
    if (!(n->outer >> (net >> 28) & 1)) return -1;
    n = f->nodes + n->first_child + ones_below(n->outer, net >> 28);
  }
  unsigned at = (1u << len) - 1 + (net >> 28 >> (4 - len));
  return n->inner >> at & 1 ? f->results[n->first_result + ones_below(n->inner, at)] : -1;
}

const struct host* neighbour_find(const struct amt* a, uint32_t ip) {
  for (unsigned shift = 0; shift < 32; shift += 5) {
    unsigned v = ip >> shift & 31;
    if (!(a->present >> v & 1)) break;
    const void* item = a->items[ones_below(a->present, v)];
    if (a->is_leaf >> v & 1) return ((const struct host*)item)->ip == ip ? item : NULL;
    a = item;
  }
  return NULL;
}

size_t bitmap_routes(const struct bitmap_fib* f, uint32_t node) {
  const struct bnode* n = &f->nodes[node];
  size_t total = __builtin_popcount(n->inner);
  for (int k = __builtin_popcount(n->outer); k--;) total += bitmap_routes(f, n->first_child + k);
  return total;
}

bool bitmap_sound(const struct bnode* n, uint32_t nodes, uint32_t results) {
  for (uint32_t i = 0; i < nodes; i++) {
    if (n[i].inner >> 15 || n[i].first_result + ones_below(n[i].inner, 15) > results) return false;
    if (n[i].outer &&
        (n[i].first_child <= i || n[i].first_child + ones_below(n[i].outer, 16) > nodes))
      return false;
  }
  return true;
}

unsigned runs_pack(const uint16_t hops[64], struct runs* n, uint16_t* out) {
  unsigned count = 0;
  n->run_starts = 0;
  for (int i = 0; i < 64; i++) {
    if (n->has_child >> i & 1 || (count && out[count - 1] == hops[i])) continue;
    n->run_starts |= 1ull << i;
    out[count++] = hops[i];
  }
  return count;
}

int nested_order(const void* a, const void* b) {
  const struct nested *x = a, *y = b;
  if (x->net != y->net) return x->net < y->net ? -1 : 1;
  return x->len - y->len;
}

size_t merge_siblings(struct nested* t, size_t count) {
  size_t n = 0;
  for (size_t i = 0; i < count; i++) {
    t[n++] = t[i];
    while (n > 1 && t[n - 1].len && t[n - 1].len == t[n - 2].len && t[n - 1].hop == t[n - 2].hop &&
           (t[n - 1].net ^ t[n - 2].net) == 1u << (32 - t[n - 1].len))
      t[--n - 1].len--;
  }
  return n;
}

int bank_tightest(const struct bank* b, int count, uint32_t need) {
  int pick = -1;
  for (int i = 0; i < count; i++) {
    uint32_t left = b[i].size - b[i].used;
    if (left >= need && (pick < 0 || left < b[pick].size - b[pick].used)) pick = i;
  }
  return pick;
}

int image_verify(const struct bitmap_fib* f, const uint8_t* blob, size_t size,
                 const uint8_t (*probes)[4], int count) {
  for (int i = 0; i < count; i++) {
    int got = bitmap_lookup(f, probes[i], 8), want = reference_lookup(blob, size, probes[i]);
    if (got != want) {
      fprintf(stderr, "probe %d gave %d, not %d\n", i, got, want);
      return -1;
    }
  }
  return 0;
}

void card_frame(struct card* c, const uint8_t* frame, size_t size) {
  uint16_t hop = 0;
  if (size < 54) return;
  unsigned type = frame[12] << 8 | frame[13];
  if (type == 0x800) {
    int r = card_hop4(c, frame + 30);
    if (r >= 0) hop = r;
  } else if (type == 0x86dd && frame[21] > 1)
    card_hop6(c, frame + 38, &hop);
  card_emit(hop, frame, size);
}
