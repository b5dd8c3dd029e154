// Traffic flow templates and class maps of a mobile gateway's QoS stage.

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { C_REMOTE4, C_REMOTE6, C_PROTO, C_LPORT, C_RPORT, C_TOS, C_SPI, C_LABEL };
enum { HAS_SRC = 1, HAS_DST = 2, HAS_DSCP = 4, HAS_VLAN = 8, HAS_PORT = 16, HAS_LEN = 32 };
typedef struct {
  uint32_t local, remote, spi, label;
  uint8_t remote6[16], v6, proto, tos, uplink;
  uint16_t lport, rport, vlan, len;
} meta_t;
typedef struct {
  uint8_t type;
  union {
    struct {
      uint32_t addr, mask;
    } v4;
    struct {
      uint8_t addr[16], len;
    } v6;
    struct {
      uint16_t lo, hi;
    } range;
    struct {
      uint8_t value, mask;
    } tos;
    uint32_t number;
  };
} comp_t;
typedef struct {
  uint8_t id, direction, precedence, ncomp;
  comp_t comp[6];
} filter_t;
typedef struct {
  uint8_t ebi, qci, nfilters;
  filter_t filters[8];
  uint32_t teid;
  int64_t tokens;
} bearer_t;
typedef struct {
  uint32_t ue, peer;
  uint16_t apn;
  uint8_t nbearers;
  bearer_t bearers[4];
} session_t;
typedef struct {
  uint32_t present, src, src_wild, dst, dst_wild;
  uint64_t dscps;
  uint16_t vlan, port_lo, port_hi, min_len;
  bool any;
  uint8_t queue;
} classmap_t;
typedef struct {
  unsigned n;
  const classmap_t* maps[32];
  uint64_t hits[33];
} policymap_t;
typedef struct {
  uint64_t addrs, rest;
} key_t2;
typedef struct {
  key_t2 value, mask;
  uint16_t queue;
} packed_t;
typedef struct {
  unsigned n;
  uint32_t net[64], mask[64];
  uint16_t lo[64], hi[64];
  uint8_t tos[64], tos_mask[64];
} columns_t;
typedef struct {
  uint16_t ethertype, tci, tci_mask;
  uint8_t oui[3], use_oui, prio;
} l2rule_t;
typedef struct {
  uint32_t host, mask;
  uint8_t proto, port;
} tap_t;
typedef struct {
  uint32_t local, remote;
  uint16_t lport, rport;
  uint8_t proto, ebi;
  uint32_t epoch;
} cached_t;

void trace(const char*, ...);
int tunnel_send(uint32_t teid, uint32_t peer, void* frame);
void frame_free(void*);

static int tft_component_fails(const comp_t* c, const meta_t* m) {
  switch (c->type) {
    case C_REMOTE4:
      return m->v6 || (m->remote & c->v4.mask) != (c->v4.addr & c->v4.mask);
    case C_REMOTE6: {
      unsigned n = c->v6.len / 8, r = c->v6.len % 8;
      return !m->v6 || memcmp(m->remote6, c->v6.addr, n) ||
             (r && (m->remote6[n] ^ c->v6.addr[n]) >> (8 - r));
    }
    case C_PROTO:
      return m->proto != c->number;
    case C_LPORT:
      return m->lport < c->range.lo || m->lport > c->range.hi;
    case C_RPORT:
      return m->rport < c->range.lo || m->rport > c->range.hi;
    case C_TOS:
      return (m->tos ^ c->tos.value) & c->tos.mask;
    case C_SPI:
      return m->proto != 50 || m->spi != c->number;
    case C_LABEL:
      return (m->label & 0xfffff) != c->number;
  }
  return -1;
}

static bool tft_filter_match(const filter_t* f, const meta_t* m) {
  if (!(f->direction & (m->uplink ? 2 : 1))) return false;
  for (const comp_t* c = f->comp; c != f->comp + f->ncomp; c++)
    if (tft_component_fails(c, m)) {
      trace("filter %u fails on %u", f->id, c->type);
      return false;
    }
  return true;
}

bearer_t* bearer_for_packet(session_t* s, const meta_t* m) {
  bearer_t *pick = NULL, *plain = NULL;
  unsigned low = 256;
  for (int b = 0; b < s->nbearers; b++) {
    bearer_t* br = &s->bearers[b];
    if (!br->nfilters) plain = br;
    for (int i = 0; i < br->nfilters; i++)
      if (br->filters[i].precedence < low && tft_filter_match(&br->filters[i], m))
        low = br->filters[i].precedence, pick = br;
  }
  return pick ? pick : plain;
}

bool bearer_uplink_ok(session_t* s, uint8_t ebi, meta_t m) {
  m.uplink = 1;
  const bearer_t* b = bearer_for_packet(s, &m);
  return b && b->ebi == ebi;
}

bool classmap_match(const classmap_t* c, const meta_t* m) {
  uint32_t got = 0;
  if ((m->local | c->src_wild) == (c->src | c->src_wild)) got |= HAS_SRC;
  if ((m->remote | c->dst_wild) == (c->dst | c->dst_wild)) got |= HAS_DST;
  if (c->dscps >> (m->tos >> 2) & 1) got |= HAS_DSCP;
  if ((m->vlan & 0xfff) == c->vlan) got |= HAS_VLAN;
  if (m->rport >= c->port_lo && m->rport <= c->port_hi) got |= HAS_PORT;
  if (m->len >= c->min_len) got |= HAS_LEN;
  got &= c->present;
  return c->any ? got != 0 : got == c->present;
}

unsigned policymap_class(policymap_t* p, const meta_t* m) {
  unsigned i = 0;
  while (i < p->n && !classmap_match(p->maps[i], m)) i++;
  p->hits[i]++;
  return i < p->n ? p->maps[i]->queue : 0;
}

uint64_t classify_burst(const packed_t* rules, unsigned nrules, const key_t2* keys,
                        uint64_t pending, uint16_t* queue) {
  for (unsigned r = 0; r < nrules && pending; r++) {
    __builtin_prefetch(rules + r + 1);
    for (uint64_t todo = pending; todo; todo &= todo - 1) {
      int i = __builtin_ctzll(todo);
      if ((keys[i].addrs & rules[r].mask.addrs) != rules[r].value.addrs ||
          (keys[i].rest & rules[r].mask.rest) != rules[r].value.rest)
        continue;
      queue[i] = rules[r].queue;
      pending &= ~(1ull << i);
    }
  }
  return pending;
}

void classify_columns(const columns_t* t, meta_t* const* pkts, unsigned n, int8_t* rule) {
  while (n--) {
    const meta_t* m = *pkts++;
    uint64_t hit = 0;
    for (unsigned i = 0; i < t->n; i++)
      hit |= (uint64_t)(((m->remote & t->mask[i]) == t->net[i]) & (m->rport >= t->lo[i]) &
                        (m->rport <= t->hi[i]) & ((m->tos & t->tos_mask[i]) == t->tos[i]))
             << i;
    *rule++ = __builtin_ffsll(hit) - 1;
  }
}

int l2_priority(const l2rule_t* r, size_t n, const uint8_t* f) {
  uint16_t type = f[12] << 8 | f[13], tci = 0;
  if (type == 0x8100) tci = f[14] << 8 | f[15], type = f[16] << 8 | f[17];
  for (; n; n--, r++) {
    if (r->ethertype && r->ethertype != type) continue;
    if ((tci & r->tci_mask) != r->tci) continue;
    if (!r->use_oui || !memcmp(f + 6, r->oui, 3)) return r->prio;
  }
  return tci >> 13;
}

uint32_t mirror_targets(const tap_t* taps, uint32_t enabled, const meta_t* m) {
  uint32_t ports = 0;
  for (const tap_t* t = taps; enabled; enabled >>= 1, t++) {
    if (!(enabled & 1) || (t->proto && t->proto != m->proto)) continue;
    if ((m->local & t->mask) == t->host || (m->remote & t->mask) == t->host) ports |= 1u << t->port;
  }
  return ports;
}

int cache_probe(const cached_t way[4], const meta_t* m, uint32_t epoch) {
  for (int i = 0; i < 4; i++)
    if (way[i].epoch == epoch && way[i].local == m->local && way[i].remote == m->remote &&
        way[i].lport == m->lport && way[i].rport == m->rport && way[i].proto == m->proto)
      return way[i].ebi;
  return -1;
}

session_t* session_by_tunnel(session_t* s, size_t n, uint32_t peer, uint32_t teid) {
  for (; n--; s++)
    for (int b = 0; s->peer == peer && b < s->nbearers; b++)
      if (s->bearers[b].teid == teid) return s;
  return NULL;
}

int tft_decode(filter_t* f, const uint8_t* p, size_t n) {
  const uint8_t* end = p + n;
  for (f->ncomp = 0; p < end; f->ncomp++) {
    if (f->ncomp == 6) return -1;
    comp_t* c = &f->comp[f->ncomp];
    uint8_t id = *p++;
    if (id == 0x10 && end - p >= 8) {
      c->type = C_REMOTE4;
      memcpy(&c->v4, p, 8);
      c->v4.addr &= c->v4.mask;
      p += 8;
    } else if (id == 0x30 && end - p >= 1) {
      c->type = C_PROTO;
      c->number = *p++;
    } else if ((id & 0xef) == 0x41 && end - p >= 4) {
      c->type = id & 0x10 ? C_RPORT : C_LPORT;
      c->range.lo = p[0] << 8 | p[1];
      c->range.hi = p[2] << 8 | p[3];
      p += 4;
    } else if (id == 0x70 && end - p >= 2) {
      c->type = C_TOS;
      c->tos.value = *p++;
      c->tos.mask = *p++;
    } else
      return -1;
  }
  return 0;
}

bool precedence_taken(const session_t* s, const filter_t* f) {
  for (int b = 0; b < s->nbearers; b++)
    for (int i = 0; i < s->bearers[b].nfilters; i++) {
      const filter_t* o = &s->bearers[b].filters[i];
      if ((o->direction & f->direction) && o->precedence == f->precedence && o->id != f->id)
        return true;
    }
  return false;
}

void pack_rule(packed_t* out, const classmap_t* c) {
  memset(out, 0, sizeof *out);
  if (c->present & HAS_SRC) out->mask.addrs |= (uint64_t)~c->src_wild << 32;
  if (c->present & HAS_DST) out->mask.addrs |= ~c->dst_wild;
  if (c->present & HAS_VLAN) out->mask.rest |= 0xfff;
  out->value.addrs = ((uint64_t)c->src << 32 | c->dst) & out->mask.addrs;
  out->value.rest = c->vlan & out->mask.rest;
  out->queue = c->queue;
}

unsigned split_range(uint32_t lo, uint32_t hi, uint16_t* value, uint16_t* mask) {
  unsigned n = 0;
  while (lo <= hi) {
    uint32_t size = lo ? lo & -lo : 0x10000;
    while (lo + size - 1 > hi) size >>= 1;
    value[n] = lo;
    mask[n++] = ~(size - 1);
    lo += size;
  }
  return n;
}

void remark_burst(meta_t** m, const uint16_t* queue, unsigned n, const uint8_t* keep,
                  const uint8_t* set) {
  for (unsigned i = 0; i < n; i++) {
    uint8_t tos = (m[i]->tos & keep[queue[i]]) | set[queue[i]];
    if ((tos ^ m[i]->tos) & 0xfc) m[i]->tos = (tos & 0xfc) | (m[i]->tos & 3);
  }
}

int next_queue(uint32_t backlog, uint32_t paused, uint32_t strict, int last) {
  uint32_t ready = backlog & ~paused;
  if (ready & strict) return 31 - __builtin_clz(ready & strict);
  for (int i = 1; i <= 32; i++)
    if (ready & 1u << ((last + i) & 31)) return (last + i) & 31;
  return -1;
}

void classmap_print(FILE* o, const classmap_t* c) {
  fprintf(o, "class-map match-%s\n", c->any ? "any" : "all");
  if (c->present & HAS_SRC) fprintf(o, " source %08x %08x\n", c->src & ~c->src_wild, c->src_wild);
  if ((c->present & HAS_PORT) && c->port_lo <= c->port_hi)
    fprintf(o, " port %u-%u\n", c->port_lo, c->port_hi);
  for (int d = 0; d < 64 && (c->present & HAS_DSCP); d++)
    if (c->dscps >> d & 1) fprintf(o, " dscp %d\n", d);
}

unsigned downlink_burst(session_t* s, meta_t* m, void** frames, unsigned n) {
  unsigned sent = 0;
  for (unsigned i = 0; i < n; i++) {
    bearer_t* b = bearer_for_packet(s, &m[i]);
    if (b && b->tokens >= m[i].len && tunnel_send(b->teid, s->peer, frames[i]) == 0) {
      b->tokens -= m[i].len;
      sent++;
    } else
      frame_free(frames[i]);
  }
  return sent;
}
