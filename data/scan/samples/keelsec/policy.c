// The security policy and association databases of an IPsec gateway.

#include <arpa/inet.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef union {
  uint32_t a4, a6[4];
  uint8_t b[16];
} xaddr;
struct flow {
  xaddr src, dst;
  uint16_t sport, dport;
  uint8_t family, proto;
  int ifindex;
  uint32_t mark;
};
struct selector {
  xaddr src, dst;
  uint16_t sport, sport_mask, dport, dport_mask;
  uint8_t family, slen, dlen, proto;
  int ifindex;
};
struct policy {
  struct policy* next;
  struct selector sel;
  uint32_t mark, mark_mask, priority, reqid;
  int action, refs;
  long used;
  bool dying;
};
struct sa {
  struct sa* next;
  xaddr peer;
  uint32_t spi, reqid, top;
  uint64_t window;
  uint8_t family, proto;
  struct selector sel;
};
struct ts {
  xaddr net;
  uint8_t bits, proto;
  uint16_t first, last;
};
struct child {
  struct ts local[4], remote[4];
  int nlocal, nremote;
  uint32_t reqid;
};
struct bypass {
  uint32_t net, mask;
  uint16_t port;
  uint8_t proto;
};
struct psk {
  xaddr me, peer;
  uint8_t family, me_len, peer_len;
  const char *id, *secret;
};
struct db {
  struct policy* spd[3];
  struct sa* sad;
  unsigned long no_policy, mismatch;
  int fallback;
};
enum { IN, OUT, FWD };
enum { DISCARD, BYPASS, PROTECT };

void db_lock(struct db*);
void db_unlock(struct db*);
long uptime(void);
void dbg(const char*, ...);
int esp_encap(struct sa*, void* pkt);
int plain_send(void* pkt);
int ike_acquire(const struct selector*);
void* array_get(const void* array, size_t i);

static bool prefix_eq(const uint32_t* a, const uint32_t* b, unsigned bits) {
  unsigned words = bits >> 5, rest = bits & 31;
  if (words && memcmp(a, b, words * 4)) return false;
  return !rest || !((a[words] ^ b[words]) & htonl(~0u << (32 - rest)));
}

static bool selector_match4(const struct selector* s, const struct flow* f) {
  uint32_t sm = ~(0xffffffffull >> s->slen), dm = ~(0xffffffffull >> s->dlen);
  if (ntohl(f->src.a4 ^ s->src.a4) & sm || ntohl(f->dst.a4 ^ s->dst.a4) & dm) return false;
  if (s->proto && s->proto != f->proto) return false;
  return (f->sport & s->sport_mask) == s->sport && (f->dport & s->dport_mask) == s->dport;
}

static bool selector_match6(const struct selector* s, const struct flow* f) {
  unsigned wrong =
      ((f->sport ^ s->sport) & s->sport_mask) | ((f->dport ^ s->dport) & s->dport_mask);
  if (wrong || (s->proto != 0 && f->proto != s->proto)) return false;
  return prefix_eq(f->dst.a6, s->dst.a6, s->dlen) && prefix_eq(f->src.a6, s->src.a6, s->slen);
}

bool selector_match(const struct selector* s, const struct flow* f) {
  if (s->family != f->family || (s->ifindex && s->ifindex != f->ifindex)) return false;
  return f->family == AF_INET ? selector_match4(s, f) : selector_match6(s, f);
}

static struct policy* spd_search(struct policy* p, const struct flow* f) {
  struct policy* best = NULL;
  for (; p; p = p->next) {
    if (p->dying || (best && p->priority >= best->priority)) continue;
    if ((f->mark & p->mark_mask) == p->mark && selector_match(&p->sel, f)) best = p;
  }
  return best;
}

int spd_lookup(struct db* db, int dir, const struct flow* f, struct policy** out) {
  if (dir < IN || dir > FWD) return -EINVAL;
  db_lock(db);
  struct policy* p = spd_search(db->spd[dir], f);
  if (p) {
    p->refs++;
    p->used = uptime();
  } else
    db->no_policy++;
  db_unlock(db);
  *out = p;
  return p ? 0 : -ESRCH;
}

bool spd_inbound_ok(struct db* db, const struct sa* sa, const struct flow* f) {
  if (sa && !selector_match(&sa->sel, f)) {
    db->mismatch++;
    return false;
  }
  for (const struct policy* p = db->spd[IN]; p; p = p->next)
    if (selector_match(&p->sel, f))
      return p->action == BYPASS || (p->action == PROTECT && sa && sa->reqid == p->reqid);
  return db->fallback == BYPASS;
}

static int ts_holds(const struct ts* t, const xaddr* a, uint8_t proto, uint16_t port) {
  if (!prefix_eq(t->net.a6, a->a6, t->bits)) return 1;
  if (t->proto && t->proto != proto) return 2;
  return port < t->first || port > t->last ? 3 : 0;
}

struct child* child_for_packet(const void* children, const struct flow* f) {
  struct child* c;
  for (size_t i = 0; (c = array_get(children, i)); i++) {
    bool mine = false, theirs = false;
    for (int k = 0; k < c->nlocal; k++)
      mine |= !ts_holds(&c->local[k], &f->src, f->proto, f->sport);
    for (int k = 0; mine && k < c->nremote; k++)
      theirs |= !ts_holds(&c->remote[k], &f->dst, f->proto, f->dport);
    if (theirs) break;
  }
  return c;
}

int bypass_match(const struct bypass* b, int n, const uint8_t* ip) {
  const uint8_t* l4 = ip + (ip[0] & 15) * 4;
  uint32_t dst;
  memcpy(&dst, ip + 16, 4);
  for (int i = 0; i < n; i++) {
    if ((dst & b[i].mask) != b[i].net || (b[i].proto && b[i].proto != ip[9])) continue;
    if (!b[i].port || b[i].port == (l4[2] << 8 | l4[3])) return i;
  }
  return -1;
}

const char* psk_for_peers(const struct psk* k, int family, const xaddr* me, const xaddr* peer,
                          const char* id) {
  for (; k->secret; k++) {
    if (k->family == family && prefix_eq(k->me.a6, me->a6, k->me_len) &&
        prefix_eq(k->peer.a6, peer->a6, k->peer_len) && (!k->id || !strcmp(k->id, id)))
      return k->secret;
  }
  dbg("no shared key for %s", id);
  return NULL;
}

int acquire_template(const struct selector* traps, unsigned n, const struct flow* f,
                     struct selector* out) {
  struct flow back = *f;
  back.src = f->dst, back.dst = f->src, back.sport = f->dport, back.dport = f->sport;
  for (unsigned i = 0; i < n; i++) {
    int way = selector_match(traps + i, f) ? 1 : selector_match(traps + i, &back) ? -1 : 0;
    if (way) {
      *out = traps[i];
      return way;
    }
  }
  return 0;
}

static bool xaddr_eq(const xaddr* a, const xaddr* b, int family) {
  return family == AF_INET ? a->a4 == b->a4 : !memcmp(a->b, b->b, 16);
}

struct sa* sad_by_spi(struct db* db, uint32_t spi, uint8_t proto, int family, const xaddr* peer) {
  struct sa* s;
  db_lock(db);
  for (s = db->sad; s; s = s->next)
    if (s->spi == spi && s->proto == proto && s->family == family &&
        xaddr_eq(&s->peer, peer, family))
      break;
  db_unlock(db);
  return s;
}

bool selector_same(const struct selector* a, const struct selector* b) {
  return a->family == b->family && a->slen == b->slen && a->dlen == b->dlen &&
         a->proto == b->proto && a->sport == b->sport && a->sport_mask == b->sport_mask &&
         a->dport == b->dport && a->dport_mask == b->dport_mask &&
         xaddr_eq(&a->src, &b->src, a->family) && xaddr_eq(&a->dst, &b->dst, a->family);
}

int spd_insert(struct db* db, int dir, struct policy* n) {
  struct policy** pp = &db->spd[dir];
  for (; *pp && (*pp)->priority <= n->priority; pp = &(*pp)->next)
    if ((*pp)->mark == n->mark && (*pp)->mark_mask == n->mark_mask &&
        selector_same(&(*pp)->sel, &n->sel))
      return -EEXIST;
  n->next = *pp;
  *pp = n;
  return 0;
}

void selector_from_flow(struct selector* s, const struct flow* f) {
  *s = (struct selector){.src = f->src,
                         .dst = f->dst,
                         .family = f->family,
                         .proto = f->proto,
                         .sport = f->sport,
                         .dport = f->dport};
  s->slen = s->dlen = f->family == AF_INET ? 32 : 128;
  s->sport_mask = f->sport ? 0xffff : 0;
  s->dport_mask = f->dport ? 0xffff : 0;
}

int range_as_prefix(const uint8_t* from, const uint8_t* to, int size) {
  int bits = -1;
  for (int i = 0; i < size * 8; i++) {
    int m = 0x80 >> i % 8, lo = from[i / 8] & m, hi = to[i / 8] & m;
    if (bits < 0 && lo == hi) continue;
    if (lo || !hi) return -1;
    if (bits < 0) bits = i;
  }
  return bits < 0 ? size * 8 : bits;
}

void ts_bounds(const struct ts* t, int size, uint8_t* from, uint8_t* to) {
  for (int i = 0, left = t->bits; i < size; i++, left -= 8) {
    uint8_t host = left >= 8 ? 0 : left <= 0 ? 0xff : 0xff >> left;
    from[i] = t->net.b[i] & ~host;
    to[i] = t->net.b[i] | host;
  }
}

bool replay_accept(struct sa* s, uint32_t seq) {
  if (seq > s->top) {
    s->window = seq - s->top < 64 ? s->window << (seq - s->top) | 1 : 1;
    s->top = seq;
    return true;
  }
  if (seq == 0 || s->top - seq >= 64 || s->window & 1ull << (s->top - seq)) return false;
  s->window |= 1ull << (s->top - seq);
  return true;
}

int proposal_pick(const uint32_t (*ours)[3], int n, const uint32_t offered[3], uint32_t chosen[3]) {
  for (int i = 0; i < n; i++) {
    int k = 0;
    for (; k < 3; k++) {
      uint32_t both = ours[i][k] & offered[k];
      if (!(chosen[k] = both & -both)) break;
    }
    if (k == 3) return i;
  }
  return -ENOENT;
}

int ipsec_output(struct db* db, const struct flow* f, void* pkt) {
  struct policy* p;
  struct selector want;
  if (spd_lookup(db, OUT, f, &p)) return db->fallback == BYPASS ? plain_send(pkt) : -EPERM;
  int rc = p->action == BYPASS ? plain_send(pkt) : -EPERM;
  if (p->action == PROTECT) {
    struct sa* s = db->sad;
    while (s && s->reqid != p->reqid) s = s->next;
    if (s)
      rc = esp_encap(s, pkt);
    else {
      selector_from_flow(&want, f);
      rc = ike_acquire(&want) ? -EHOSTUNREACH : -EAGAIN;
    }
  }
  p->refs--;
  return rc;
}
