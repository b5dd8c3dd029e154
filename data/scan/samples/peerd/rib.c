// A BSD-style routing daemon: its routing table, packet filter and timers.

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <syslog.h>

struct xaddr {
  int af;
  unsigned char b[16];
};
struct rnode {
  struct rnode* kid[2];
  struct xaddr addr;
  int plen;
  void* route;
};
struct rtable {
  struct rnode *head4, *head6;
  unsigned long lookups;
};

#define ADDR_BIT(a, n) (((a)->b[(n) / 8] >> (7 - (n) % 8)) & 1)

static int af_bits(int af) { return (af == AF_INET ? 32 : 128); }

static int prefix_cmp(const struct xaddr* a, const struct xaddr* b, int plen) {
  int r, n = plen / 8;
  if (a->af != b->af) return (a->af - b->af);
  if ((r = memcmp(a->b, b->b, n)) != 0 || plen % 8 == 0) return (r);
  return ((a->b[n] >> (8 - plen % 8)) - (b->b[n] >> (8 - plen % 8)));
}

struct rnode* rt_best(struct rnode* rn, const struct xaddr* dst, int maxlen) {
  struct rnode* seen[129];
  int depth = 0;
  while (rn != NULL && rn->plen <= maxlen) {
    if (rn->route != NULL) seen[depth++] = rn;
    if (rn->plen == maxlen) break;
    rn = rn->kid[ADDR_BIT(dst, rn->plen)];
  }
  while (depth-- > 0)
    if (prefix_cmp(&seen[depth]->addr, dst, seen[depth]->plen) == 0) return (seen[depth]);
  return (NULL);
}

void* rt_match(struct rtable* rt, const struct xaddr* dst) {
  struct rnode* rn;
  rt->lookups++;
  switch (dst->af) {
    case AF_INET:
      rn = rt_best(rt->head4, dst, 32);
      break;
    case AF_INET6:
      rn = rt_best(rt->head6, dst, 128);
      break;
    default:
      return (NULL);
  }
  return (rn == NULL ? NULL : rn->route);
}

void rt_dump(FILE* fp, const struct rnode* rn, int indent) {
  if (rn == NULL) return;
  fprintf(fp, "%*s", indent, "");
  for (int i = 0; i < rn->plen; i++) fputc('0' + ADDR_BIT(&rn->addr, i), fp);
  fprintf(fp, "/%d%s\n", rn->plen, rn->route ? " *" : "");
  rt_dump(fp, rn->kid[0], indent + 1);
  rt_dump(fp, rn->kid[1], indent + 1);
}

struct peer {
  TAILQ_ENTRY(peer) entry;
  struct xaddr addr;
  int masklen, template, state;
  long holdtimer;
};
TAILQ_HEAD(peer_head, peer);

struct peer* peer_template(struct peer_head* peers, const struct xaddr* from) {
  struct peer *p, *loose = NULL;
  TAILQ_FOREACH(p, peers, entry) {
    if (!p->template || prefix_cmp(from, &p->addr, p->masklen) != 0) continue;
    if (loose == NULL || loose->masklen < p->masklen) loose = p;
  }
  return (loose);
}

struct peer* peer_byaddr(struct peer_head* peers, const struct xaddr* a) {
  struct peer* p;
  TAILQ_FOREACH(p, peers, entry) {
    if (p->addr.af == a->af && memcmp(p->addr.b, a->b, af_bits(a->af) / 8) == 0) break;
  }
  return (p);
}

struct peer* peer_next_due(struct peer_head* peers) {
  struct peer *p, *first = NULL;
  TAILQ_FOREACH(p, peers, entry) {
    if ((p->state & 3) == 0) continue;
    if (first == NULL || p->holdtimer < first->holdtimer) first = p;
  }
  return (first);
}

int peer_accept(struct peer_head* peers, const struct xaddr* from, long now) {
  struct peer *p, *tmpl;
  if ((p = peer_byaddr(peers, from)) == NULL) {
    if ((tmpl = peer_template(peers, from)) == NULL) {
      syslog(LOG_NOTICE, "connection from a stranger refused");
      return (-1);
    }
    if ((p = calloc(1, sizeof(*p))) == NULL) return (-1);
    p->addr = *from;
    p->state = tmpl->state;
    TAILQ_INSERT_TAIL(peers, p, entry);
  }
  p->holdtimer = now + 240;
  return (0);
}

struct kroute {
  in_addr_t prefix;
  int plen;
  in_addr_t nexthop;
};

static int kroute_cmp(const void* va, const void* vb) {
  const struct kroute *a = va, *b = vb;
  if (a->prefix != b->prefix) return (ntohl(a->prefix) < ntohl(b->prefix) ? -1 : 1);
  return (a->plen - b->plen);
}

static in_addr_t plen2mask(int plen) { return (plen == 0 ? 0 : htonl(0xffffffffU << (32 - plen))); }

struct kroute* kroute_find(struct kroute* v, size_t n, in_addr_t prefix, int plen) {
  struct kroute key = {prefix, plen, 0};
  return (bsearch(&key, v, n, sizeof(key), kroute_cmp));
}

struct kroute* kroute_match(struct kroute* v, size_t n, in_addr_t dst) {
  struct kroute* kr;
  for (int plen = 32; plen >= 0; plen--)
    if ((kr = kroute_find(v, n, dst & plen2mask(plen), plen)) != NULL) return (kr);
  return (NULL);
}

enum { OP_ANY, OP_EQ, OP_NE, OP_RANGE };
struct endpoint {
  struct xaddr addr;
  int plen, neg, op, port[2];
};
struct frule {
  SLIST_ENTRY(frule) entry;
  struct endpoint from, to;
  int proto, flags, flagset, quick, action;
  unsigned long evals;
};
SLIST_HEAD(frule_head, frule);
struct pdesc {
  struct xaddr src, dst;
  int sport, dport, proto, flags;
};

static int port_test(int op, const int* p, int port) {
  switch (op) {
    case OP_EQ:
      return (port == p[0]);
    case OP_NE:
      return (port != p[0]);
    case OP_RANGE:
      return (port >= p[0] && port <= p[1]);
  }
  return (1);
}

static int endpoint_test(const struct endpoint* e, const struct xaddr* a, int port) {
  if (e->plen != 0 && (prefix_cmp(&e->addr, a, e->plen) == 0) == e->neg) return (0);
  return (port_test(e->op, e->port, port));
}

static int frule_test(const struct frule* r, const struct pdesc* pd) {
  if (r->proto != 0 && r->proto != pd->proto) return (0);
  if (!endpoint_test(&r->from, &pd->src, pd->sport)) return (0);
  if (!endpoint_test(&r->to, &pd->dst, pd->dport)) return (0);
  return ((pd->flags & r->flagset) == r->flags);
}

int filter_eval(struct frule_head* rules, const struct pdesc* pd, struct frule** rp) {
  struct frule* r;
  *rp = NULL;
  SLIST_FOREACH(r, rules, entry) {
    r->evals++;
    if (!frule_test(r, pd)) continue;
    *rp = r;
    if (r->quick) break;
  }
  return (*rp != NULL ? (*rp)->action : 0);
}

struct community {
  uint32_t type, data1, data2;
};
struct community_rule {
  struct community want, mask;
  int localpref;
};

int community_pref(const struct community_rule* r, size_t n, const struct community* c) {
  for (; n > 0; n--, r++) {
    if ((c->type & r->mask.type) != r->want.type) continue;
    if ((c->data1 & r->mask.data1) == r->want.data1 && (c->data2 & r->mask.data2) == r->want.data2)
      return (r->localpref);
  }
  return (100);
}

struct restriction {
  struct restriction* link;
  in_addr_t addr, wild;
  int port, flags;
  unsigned count;
};

int restrictions(struct restriction* res, const struct sockaddr_in* sin) {
  while (res != NULL && ((sin->sin_addr.s_addr & ~res->wild) != res->addr ||
                         (res->port != -1 && res->port != ntohs(sin->sin_port))))
    res = res->link;
  if (res == NULL) return (0);
  res->count++;
  return (res->flags);
}

void filter_flush(struct frule_head* rules) {
  struct frule* r;
  while ((r = SLIST_FIRST(rules)) != NULL) {
    SLIST_REMOVE_HEAD(rules, entry);
    free(r);
  }
}
