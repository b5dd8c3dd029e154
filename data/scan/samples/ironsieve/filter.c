// A kernel packet filter with chains, inverted matches and connection state.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
#define unlikely(x) __builtin_expect(!!(x), 0)
enum {
  NOT_SRC = 1,
  NOT_DST = 2,
  NOT_PROTO = 4,
  NOT_IF = 8,
  NOT_FLAGS = 16,
  NOT_MARK = 32,
  NOT_ALL = 63
};
enum { OP_ANY, OP_EQ, OP_NE, OP_LT, OP_GT, OP_IN, OP_OUT };
enum { SV_DROP, SV_PASS, SV_JUMP, SV_RETURN, SV_COUNT };
struct sv_tuple {
  u32 src, dst;
  u16 sport, dport;
  u8 proto, zone;
};
struct sv_pkt {
  struct sv_tuple t;
  u32 src6[4], dst6[4], mark, len, uid;
  u8 tcpflags, icmptype, state, frag;
  char dev[16];
};
struct sv_port {
  u8 op;
  u16 a, b;
};
struct sv_rule {
  struct sv_rule *next, *target, *skip[3];
  u32 src, smask, dst, dmask, mark, markmask, uid_lo, uid_hi;
  struct sv_port sp, dp;
  u8 proto, inv, fset, fmask, icmptype, states, verdict;
  char dev[16], devmask[16];
  u64 packets, bytes;
};
struct sv_rule6 {
  u32 src[4], smask[4], dst[4], dmask[4];
  u8 proto, inv, quick, verdict;
};
struct sv_expect {
  struct sv_expect* next;
  struct sv_tuple t, mask;
  int refs;
  bool dead;
};
struct sv_conn {
  struct sv_conn* next;
  struct sv_tuple dir[2];
  u32 status;
};
struct sv_nat {
  u32 inside, inmask, outside;
  u16 lo, hi;
  u8 proto;
};
struct sv_table {
  struct sv_rule* hook[3];
  u8 policy[3];
  int lock;
  struct sv_conn* conns;
};

void sv_read_lock(int*);
void sv_read_unlock(int*);
void sv_warn(const char*, ...);
int sv_dissect(void* buf, struct sv_pkt*);
void sv_free_buf(void*);
int sv_deliver(void*);
int sv_seq_printf(void*, const char*, ...);

static bool sv_ifname_differs(const char* dev, const char* name, const char* mask) {
  u8 d = 0;
  for (int i = 0; i < 16; i++) d |= (dev[i] ^ name[i]) & mask[i];
  return d;
}

static bool sv_match_ip(const struct sv_rule* r, const struct sv_pkt* p) {
  u8 miss = 0;
  if ((p->t.src & r->smask) != r->src) miss |= NOT_SRC;
  if ((p->t.dst & r->dmask) != r->dst) miss |= NOT_DST;
  if (r->proto && r->proto != p->t.proto) miss |= NOT_PROTO;
  if (sv_ifname_differs(p->dev, r->dev, r->devmask)) miss |= NOT_IF;
  return miss == (r->inv & 15);
}

static int sv_port_op(const struct sv_port* o, u16 port) {
  switch (o->op) {
    case OP_EQ:
      return port == o->a;
    case OP_NE:
      return port != o->a;
    case OP_LT:
      return port < o->a;
    case OP_GT:
      return port > o->a;
    case OP_IN:
      return port >= o->a && port <= o->b;
    case OP_OUT:
      return port < o->a || port > o->b;
  }
  return 1;
}

static int sv_match_l4(const struct sv_rule* r, const struct sv_pkt* p) {
  if (unlikely(p->frag)) return r->sp.op || r->dp.op || r->fmask ? -1 : 0;
  switch (p->t.proto) {
    case 6:
      if (((p->tcpflags & r->fmask) == r->fset) == !!(r->inv & NOT_FLAGS)) return -1;
      __attribute__((fallthrough));
    case 17:
      return sv_port_op(&r->sp, p->t.sport) && sv_port_op(&r->dp, p->t.dport) ? 0 : -1;
    case 1:
      return r->icmptype == 0xff || r->icmptype == p->icmptype ? 0 : -1;
  }
  return 0;
}

static bool sv_match_meta(const struct sv_rule* r, const struct sv_pkt* p) {
  return (((p->mark & r->markmask) == r->mark) ^ !!(r->inv & NOT_MARK)) &&
         (!r->states || (r->states & 1 << p->state)) && p->uid - r->uid_lo <= r->uid_hi - r->uid_lo;
}

static int sv_run_chain(struct sv_rule* r, const struct sv_pkt* p, int policy) {
  struct sv_rule* stack[8];
  int depth = 0;
  for (;;) {
    if (!r) {
      if (!depth) return policy;
      r = stack[--depth];
      continue;
    }
    if (!sv_match_ip(r, p) || sv_match_l4(r, p) || !sv_match_meta(r, p)) {
      r = r->next;
      continue;
    }
    r->packets++;
    r->bytes += p->len;
    if (r->verdict <= SV_PASS) return r->verdict;
    if (r->verdict == SV_JUMP) {
      if (unlikely(depth == 8)) {
        sv_warn("chains too deep");
        return SV_DROP;
      }
      stack[depth++] = r->next;
      r = r->target;
    } else
      r = r->verdict == SV_RETURN ? NULL : r->next;
  }
}

int sv_filter(struct sv_table* t, unsigned hook, const struct sv_pkt* p) {
  sv_read_lock(&t->lock);
  int v = sv_run_chain(t->hook[hook], p, t->policy[hook]);
  sv_read_unlock(&t->lock);
  return v;
}

static u32 sv_addr6_differs(const u32* a, const u32* net, const u32* m) {
  for (int i = 0; i < 4; i++)
    if ((a[i] & m[i]) != net[i]) return 1;
  return 0;
}

static bool sv_match_ip6(const struct sv_rule6* r, const struct sv_pkt* p) {
  if (sv_addr6_differs(p->src6, r->src, r->smask) != !!(r->inv & NOT_SRC)) return false;
  if (sv_addr6_differs(p->dst6, r->dst, r->dmask) != !!(r->inv & NOT_DST)) return false;
  return !r->proto || (r->proto != p->t.proto) == !!(r->inv & NOT_PROTO);
}

int sv_run6(const struct sv_rule6* r, unsigned n, const struct sv_pkt* p) {
  const struct sv_rule6* last = NULL;
  for (; n; n--, r++)
    if (sv_match_ip6(r, p)) {
      last = r;
      if (r->quick) break;
    }
  return last ? last->verdict : SV_PASS;
}

struct sv_expect* sv_expect_find(struct sv_expect* e, const struct sv_tuple* t) {
  for (; e; e = e->next) {
    if (e->dead || e->t.proto != t->proto) continue;
    if ((e->t.src ^ t->src) & e->mask.src || (e->t.dst ^ t->dst) & e->mask.dst ||
        (e->t.sport ^ t->sport) & e->mask.sport || (e->t.dport ^ t->dport) & e->mask.dport)
      continue;
    __atomic_fetch_add(&e->refs, 1, __ATOMIC_ACQUIRE);
    break;
  }
  return e;
}

int sv_nat_rule(const struct sv_nat* n, const struct sv_tuple* t, u32* outside) {
  for (; n->outside; n++)
    if ((t->src & n->inmask) == n->inside && (!n->proto || n->proto == t->proto) &&
        t->dport >= n->lo && t->dport <= n->hi) {
      *outside = n->outside;
      return 0;
    }
  return -2;
}

struct sv_rule* sv_skip_scan(struct sv_rule* r, const struct sv_tuple* t) {
  while (r) {
    if (r->proto && r->proto != t->proto)
      r = r->skip[0];
    else if ((t->src & r->smask) != r->src)
      r = r->skip[1];
    else if ((t->dst & r->dmask) != r->dst)
      r = r->skip[2];
    else if (!sv_port_op(&r->dp, t->dport))
      r = r->next;
    else
      break;
  }
  return r;
}

void sv_link_skips(struct sv_rule* head) {
  for (struct sv_rule *r = head, *s; r; r = r->next) {
    for (s = r->next; s && s->proto == r->proto;) s = s->next;
    r->skip[0] = s;
    for (s = r->next; s && s->src == r->src && s->smask == r->smask;) s = s->next;
    r->skip[1] = s;
    for (s = r->next; s && s->dst == r->dst && s->dmask == r->dmask;) s = s->next;
    r->skip[2] = s;
  }
}

static bool sv_tuple_eq(const struct sv_tuple* a, const struct sv_tuple* b) {
  return a->src == b->src && a->dst == b->dst && a->sport == b->sport && a->dport == b->dport &&
         a->proto == b->proto && a->zone == b->zone;
}

struct sv_conn* sv_conn_find(struct sv_conn* c, const struct sv_tuple* t, int* dir) {
  for (; c; c = c->next)
    for (*dir = 0; *dir < 2; ++*dir)
      if (!(c->status & 0x200) && sv_tuple_eq(&c->dir[*dir], t)) return c;
  return NULL;
}

int sv_rule_verify(const struct sv_rule* r) {
  if (r->inv & ~NOT_ALL || r->src & ~r->smask || r->dst & ~r->dmask) return -22;
  if ((r->fset & r->fmask) != r->fset || (r->fmask && r->proto != 6)) return -22;
  if ((r->sp.op || r->dp.op) && r->proto != 6 && r->proto != 17) return -93;
  return r->dp.op >= OP_IN && r->dp.a > r->dp.b ? -34 : 0;
}

struct sv_rule* sv_rule_unlink(struct sv_rule** pp, const struct sv_rule* k) {
  for (struct sv_rule* r; (r = *pp); pp = &r->next)
    if (r->src == k->src && r->smask == k->smask && r->dst == k->dst && r->dmask == k->dmask &&
        r->proto == k->proto && r->inv == k->inv && r->verdict == k->verdict &&
        !memcmp(r->dev, k->dev, 16)) {
      *pp = r->next;
      return r;
    }
  return NULL;
}

int sv_tcp_event(u8 f) {
  if ((f & 0x03) == 0x03 || (f & 0x06) == 0x06 || !(f & 0x17)) return -1;
  if (f & 0x04) return 4;
  if ((f & 0x12) == 0x02) return 0;
  return (f & 0x12) == 0x12 ? 1 : f & 0x01 ? 3 : 2;
}

void sv_rule_show(void* m, const struct sv_rule* r) {
  if (r->smask)
    sv_seq_printf(m, "from %s%x/%d ", r->inv & NOT_SRC ? "!" : "", r->src,
                  __builtin_popcount(r->smask));
  if (r->dmask)
    sv_seq_printf(m, "to %s%x/%d ", r->inv & NOT_DST ? "!" : "", r->dst,
                  __builtin_popcount(r->dmask));
  for (int i = 0; i < 6; i++)
    if (r->fmask & 1 << i) sv_seq_printf(m, "%c%c", r->fset & 1 << i ? '+' : '-', "FSRPAU"[i]);
}

int sv_input(struct sv_table* t, void* buf) {
  struct sv_pkt p;
  int dir;
  if (sv_dissect(buf, &p) || (p.t.proto == 6 && sv_tcp_event(p.tcpflags) < 0)) goto drop;
  struct sv_conn* c = sv_conn_find(t->conns, &p.t, &dir);
  if (c) c->status |= 1 << dir;
  p.state = c && (c->status & 3) == 3;
  if (sv_filter(t, 0, &p) == SV_PASS) return sv_deliver(buf);
drop:
  sv_free_buf(buf);
  return -1;
}
