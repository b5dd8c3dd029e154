// A poll-mode packet forwarder: route tables, a flow classifier, rings and payload inspection.

#include <errno.h>
#include <stdint.h>
#include <string.h>

#define FP_VALID 0x8000u
#define FP_GROUP 0x4000u
#define FP_HOP 0x3fffu
#define FP_BURST 32
#define FP_NO_HOP UINT16_MAX

struct fp_fib4 {
  uint16_t *tbl24, *tbl8;
  uint64_t* free_groups;
  unsigned n_groups;
};

int fp_fib4_lookup(const struct fp_fib4* fib, uint32_t ip, uint16_t* hop) {
  if (fib == NULL || hop == NULL) return -EINVAL;
  uint16_t e = fib->tbl24[ip >> 8];
  if (__builtin_expect(e & FP_GROUP, 0)) e = fib->tbl8[(e & FP_HOP) * 256 + (uint8_t)ip];
  *hop = e & FP_HOP;
  return (e & FP_VALID) ? 0 : -ENOENT;
}

void fp_fib4_lookup_bulk(const struct fp_fib4* fib, const uint32_t* ips, uint16_t* hops,
                         unsigned n) {
  unsigned i;
  for (i = 0; i < n; i++) {
    if (i + 4 < n) __builtin_prefetch(&fib->tbl24[ips[i + 4] >> 8]);
    hops[i] = fib->tbl24[ips[i] >> 8];
  }
  for (i = 0; i < n; i++) {
    if (hops[i] & FP_GROUP) hops[i] = fib->tbl8[((hops[i] & FP_HOP) << 8) | (ips[i] & 0xff)];
    hops[i] = (hops[i] & FP_VALID) ? hops[i] & FP_HOP : FP_NO_HOP;
  }
}

int fp_group_alloc(struct fp_fib4* fib) {
  for (unsigned w = 0; w < fib->n_groups / 64; w++) {
    if (fib->free_groups[w] == 0) continue;
    int bit = __builtin_ctzll(fib->free_groups[w]);
    fib->free_groups[w] &= ~(1ull << bit);
    return w * 64 + bit;
  }
  return -ENOSPC;
}

struct fp_entry6 {
  uint32_t next : 22, depth : 8, valid : 1, extended : 1;
};
struct fp_fib6 {
  struct fp_entry6 root[1 << 16];
  struct fp_entry6 (*groups)[256];
};

int fp_fib6_lookup(const struct fp_fib6* fib, const uint8_t ip[16], uint32_t* hop) {
  const struct fp_entry6* e = &fib->root[ip[0] << 8 | ip[1]];
  for (int byte = 2; e->extended; byte++) e = &fib->groups[e->next][ip[byte]];
  if (!e->valid) return -ENOENT;
  *hop = e->next;
  return 0;
}

uint64_t fp_fib6_lookup_burst(const struct fp_fib6* fib, const uint8_t ips[][16],
                              uint64_t pkts_mask, uint32_t* hops) {
  uint64_t hit_mask = 0;
  for (; pkts_mask; pkts_mask &= pkts_mask - 1) {
    int i = __builtin_ctzll(pkts_mask);
    if (fp_fib6_lookup(fib, ips[i], &hops[i]) == 0) hit_mask |= 1ull << i;
  }
  return hit_mask;
}

struct fp_pop_node {
  uint64_t vector, leafvec;
  uint32_t base0, base1;
};
struct fp_pop {
  uint32_t* direct;
  struct fp_pop_node* nodes;
  uint16_t* leaves;
};

static inline unsigned fp_rank(uint64_t bits, unsigned upto) {
  return __builtin_popcountll(bits << (63 - upto));
}

uint16_t fp_pop_lookup(const struct fp_pop* t, uint32_t ip) {
  uint32_t top = t->direct[ip >> 14];
  if (top >> 31) return (uint16_t)top;
  const struct fp_pop_node* n = &t->nodes[top];
  uint64_t rest = (uint64_t)ip << 50;
  unsigned v = rest >> 58;
  while (n->vector & (1ull << v)) {
    n = &t->nodes[n->base1 + fp_rank(n->vector, v) - 1];
    rest <<= 6;
    v = rest >> 58;
  }
  return t->leaves[n->base0 + fp_rank(n->leafvec, v) - 1];
}

void fp_pop_lookup_x4(const struct fp_pop* t, const uint32_t ip[4], uint16_t hop[4]) {
  hop[0] = fp_pop_lookup(t, ip[0]);
  hop[1] = fp_pop_lookup(t, ip[1]);
  hop[2] = fp_pop_lookup(t, ip[2]);
  hop[3] = fp_pop_lookup(t, ip[3]);
}

struct fp_key {
  uint64_t w[4];
};
struct fp_flow {
  struct fp_flow* next;
  struct fp_key key;
  int32_t priority;
  uint32_t action;
};
struct fp_subtable {
  struct fp_key mask;
  struct fp_flow** buckets;
  uint32_t bucket_mask;
  int32_t max_priority;
  uint64_t hits;
};
struct fp_cls {
  struct fp_subtable* sub;
  unsigned n_sub;
};
uint32_t fp_key_hash(const struct fp_key* key);

static struct fp_flow* fp_subtable_probe(const struct fp_subtable* st, const struct fp_key* key) {
  struct fp_key masked;
  for (int i = 0; i < 4; i++) masked.w[i] = key->w[i] & st->mask.w[i];
  struct fp_flow* f = st->buckets[fp_key_hash(&masked) & st->bucket_mask];
  while (f != NULL && memcmp(&f->key, &masked, sizeof masked) != 0) f = f->next;
  return f;
}

struct fp_flow* fp_cls_lookup(struct fp_cls* cls, const struct fp_key* key) {
  struct fp_flow* best = NULL;
  for (unsigned i = 0; i < cls->n_sub; i++) {
    struct fp_subtable* st = &cls->sub[i];
    if (best != NULL && best->priority >= st->max_priority) continue;
    struct fp_flow* f = fp_subtable_probe(st, key);
    if (f != NULL && (best == NULL || f->priority > best->priority)) {
      best = f;
      st->hits++;
    }
  }
  return best;
}

int fp_cls_lookup_bulk(struct fp_cls* cls, const struct fp_key* keys, unsigned n,
                       uint32_t* actions) {
  if (cls == NULL || n > FP_BURST) return -EINVAL;
  for (unsigned i = 0; i < n; i++) {
    const struct fp_flow* f = fp_cls_lookup(cls, &keys[i]);
    actions[i] = f ? f->action : 0;
  }
  return 0;
}

struct fp_flow* fp_cache_lookup(struct fp_flow** cache, uint32_t mask, const struct fp_key* key) {
  uint32_t h = fp_key_hash(key);
  for (int way = 0; way < 2; way++, h >>= 16) {
    struct fp_flow* f = cache[h & mask];
    uint64_t diff = 0;
    if (f == NULL) continue;
    for (int i = 0; i < 4; i++) diff |= f->key.w[i] ^ key->w[i];
    if (diff == 0) return f;
  }
  return NULL;
}

struct fp_tuple {
  uint32_t src, dst;
  uint16_t sport, dport;
  uint8_t proto;
};
struct fp_acl_rule {
  uint32_t src, dst;
  uint8_t src_depth, dst_depth, proto, proto_mask;
  uint16_t sport_lo, sport_hi, dport_lo, dport_hi;
  uint32_t userdata;
};

static inline uint32_t fp_depth_to_mask(uint8_t depth) {
  return (uint32_t)(UINT64_MAX << (32 - depth));
}

void fp_acl_classify(const struct fp_acl_rule* rules, unsigned n_rules, const struct fp_tuple* t,
                     uint32_t* results, unsigned n) {
  for (unsigned p = 0; p < n; p++, t++) {
    results[p] = 0;
    for (const struct fp_acl_rule* r = rules; r != rules + n_rules; r++) {
      uint32_t miss = (t->src ^ r->src) & fp_depth_to_mask(r->src_depth);
      miss |= (t->dst ^ r->dst) & fp_depth_to_mask(r->dst_depth);
      miss |= (t->proto ^ r->proto) & r->proto_mask;
      miss |= (t->sport < r->sport_lo) | (t->sport > r->sport_hi);
      miss |= (t->dport < r->dport_lo) | (t->dport > r->dport_hi);
      if (miss == 0) {
        results[p] = r->userdata;
        break;
      }
    }
  }
}

struct fp_flex {
  uint8_t spec[32], mask[32];
  uint16_t offset, len, queue;
};

int fp_flex_steer(const struct fp_flex* f, int n, const uint8_t* pkt, uint16_t len) {
  for (int i = 0, j; i < n; i++) {
    if (f[i].offset + f[i].len > len) continue;
    for (j = 0; j < f[i].len; j++)
      if ((pkt[f[i].offset + j] & f[i].mask[j]) != f[i].spec[j]) break;
    if (j == f[i].len) return f[i].queue;
  }
  return -1;
}

struct fp_ring {
  uint32_t head, tail, mask;
  void* slots[];
};

unsigned fp_ring_dequeue(struct fp_ring* r, void** out, unsigned n) {
  uint32_t ready = __atomic_load_n(&r->head, __ATOMIC_ACQUIRE) - r->tail;
  if (n > ready) n = ready;
  for (unsigned i = 0; i < n; i++) out[i] = r->slots[(r->tail + i) & r->mask];
  __atomic_store_n(&r->tail, r->tail + n, __ATOMIC_RELEASE);
  return n;
}

struct fp_port {
  uint64_t rx_capa, tx_capa;
  uint16_t id;
};

int fp_port_with_offloads(const struct fp_port* ports, int n, uint64_t rx, uint64_t tx) {
  for (int i = 0; i < n; i++)
    if ((ports[i].rx_capa & rx) == rx && (ports[i].tx_capa & tx) == tx) return ports[i].id;
  return -ENOTSUP;
}

#define FP_STATES 1024
struct fp_ac {
  uint16_t next[FP_STATES][256], fail[FP_STATES];
  uint64_t out[FP_STATES];
  unsigned n;
};

int fp_ac_add(struct fp_ac* ac, const uint8_t* word, unsigned len, int id) {
  unsigned s = 0;
  if (ac->n + len >= FP_STATES) return -ENOSPC;
  while (len--) {
    uint16_t* to = &ac->next[s][*word++];
    if (*to == 0) *to = ++ac->n;
    s = *to;
  }
  ac->out[s] |= 1ull << id;
  return 0;
}

void fp_ac_build(struct fp_ac* ac) {
  uint16_t queue[FP_STATES] = {0};
  for (unsigned head = 0, tail = 1; head < tail; head++) {
    unsigned s = queue[head];
    for (int c = 0; c < 256; c++) {
      uint16_t t = ac->next[s][c], back = s ? ac->next[ac->fail[s]][c] : 0;
      if (t == 0) {
        ac->next[s][c] = back;
        continue;
      }
      ac->fail[t] = back;
      ac->out[t] |= ac->out[back];
      queue[tail++] = t;
    }
  }
}

uint64_t fp_ac_scan(const struct fp_ac* ac, uint16_t* state, const uint8_t* data, unsigned len) {
  uint64_t seen = 0;
  uint16_t s = *state;
  for (const uint8_t* end = data + len; data != end; data++) {
    s = ac->next[s][*data];
    seen |= ac->out[s];
  }
  *state = s;
  return seen;
}

struct fp_mbuf {
  struct fp_tuple tuple;
  uint8_t *data, ttl;
  uint16_t len;
};
struct fp_lcore {
  struct fp_ring* rx;
  struct fp_fib4 fib;
  struct fp_ac* ac;
  uint64_t sent, dropped, bytes;
};
void fp_tx(uint16_t port, struct fp_mbuf* m);
void fp_mbuf_free(struct fp_mbuf* m);

void fp_lcore_poll(struct fp_lcore* lc) {
  void* pkts[FP_BURST];
  unsigned n = fp_ring_dequeue(lc->rx, pkts, FP_BURST);
  for (unsigned i = 0; i < n; i++) {
    struct fp_mbuf* m = pkts[i];
    uint16_t hop;
    if (m->ttl < 2 || fp_fib4_lookup(&lc->fib, m->tuple.dst, &hop) < 0) {
      lc->dropped++;
      fp_mbuf_free(m);
      continue;
    }
    m->ttl--;
    lc->sent++;
    lc->bytes += m->len;
    fp_tx(hop, m);
  }
}

void fp_inspect(struct fp_lcore* lc, struct fp_mbuf* m, uint16_t mirror) {
  uint16_t state = 0;
  if (m->tuple.proto != 6 || m->len < 40) {
    fp_mbuf_free(m);
    return;
  }
  if (fp_ac_scan(lc->ac, &state, m->data + 40, m->len - 40) != 0) {
    lc->bytes += m->len;
    fp_tx(mirror, m);
  } else {
    lc->dropped++;
    fp_mbuf_free(m);
  }
}
