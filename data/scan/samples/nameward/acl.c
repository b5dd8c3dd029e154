// Nested address lists, views and transfer rights of a name server.

#include <netinet/in.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  uint8_t v6;
  uint32_t w[4];
  uint32_t scope;
} netaddr_t;
typedef struct {
  netaddr_t addr;
  uint32_t mask[4];
} block_t;
typedef enum { EL_ANY, EL_BLOCK, EL_KEY, EL_LIST, EL_LOCALNETS } eltype_t;
typedef struct acl acl_t;
typedef struct {
  eltype_t type;
  bool negated;
  union {
    block_t block;
    const char* key;
    acl_t* list;
  } u;
} element_t;
struct acl {
  unsigned refs, count;
  element_t* el;
};
typedef struct iface {
  struct iface* next;
  block_t net;
  netaddr_t self;
  int index;
  unsigned flags;
} iface_t;
typedef struct view {
  struct view* next;
  acl_t *clients, *destinations, *transfer;
  uint16_t qclass;
  bool recursive;
} view_t;
typedef struct {
  view_t* view;
  acl_t* transfer;
  uint32_t serial;
  char name[256];
} zone_t;
typedef struct {
  netaddr_t from, to;
  uint16_t sport, id, flags, qtype, qclass;
  const char* key;
} query_t;
typedef struct {
  block_t from;
  const char* key;
  uint16_t types[6];
  bool grant;
} grant_t;
typedef struct pending {
  struct pending* chain;
  query_t q;
} pending_t;

extern iface_t* interfaces;
extern view_t* views;
extern unsigned long counters[8];
void client_log(const query_t*, const char*, ...);
void fail(const char* file, int line);
int send_rcode(const query_t*, int);
int stream_zone(const query_t*, zone_t*);
zone_t* zone_for(view_t*, const query_t*);
void mem_put(void*);
#define NEED(c) ((c) ? (void)0 : fail(__FILE__, __LINE__))

static bool in_block4(const block_t* b, uint32_t a) { return (a & b->mask[0]) == b->addr.w[0]; }

static bool in_block6(const block_t* b, const uint32_t* a) {
  return !(((a[0] ^ b->addr.w[0]) & b->mask[0]) | ((a[1] ^ b->addr.w[1]) & b->mask[1]) |
           ((a[2] ^ b->addr.w[2]) & b->mask[2]) | ((a[3] ^ b->addr.w[3]) & b->mask[3]));
}

static bool block_test(const block_t* b, const netaddr_t* a) {
  if (b->addr.v6) return a->v6 && in_block6(b, a->w);
  if (!a->v6) return in_block4(b, a->w[0]);
  return !a->w[0] && !a->w[1] && a->w[2] == htonl(0xffff) && in_block4(b, a->w[3]);
}

int acl_eval(const acl_t* acl, const netaddr_t* a, const char* key, int* position) {
  NEED(acl != NULL && position != NULL);
  for (unsigned i = 0; i < acl->count; i++) {
    const element_t* e = &acl->el[i];
    bool hit = false;
    int inner;
    switch (e->type) {
      case EL_ANY:
        hit = true;
        break;
      case EL_BLOCK:
        hit = block_test(&e->u.block, a);
        break;
      case EL_KEY:
        hit = key && !strcmp(key, e->u.key);
        break;
      case EL_LIST:
        hit = acl_eval(e->u.list, a, key, &inner) == 0 && inner > 0;
        break;
      case EL_LOCALNETS:
        for (const iface_t* f = interfaces; f && !hit; f = f->next) hit = block_test(&f->net, a);
        break;
    }
    if (hit) {
      *position = e->negated ? -(int)(i + 1) : (int)(i + 1);
      return 0;
    }
  }
  *position = 0;
  return -1;
}

bool acl_allows(const acl_t* acl, const netaddr_t* a, const char* key, bool otherwise) {
  int pos;
  if (acl == NULL) return otherwise;
  return acl_eval(acl, a, key, &pos) == 0 && pos > 0;
}

bool acl_allows_sa(const acl_t* acl, const struct sockaddr* sa) {
  netaddr_t a = {0};
  switch (sa->sa_family) {
    case AF_INET:
      a.w[0] = ((const struct sockaddr_in*)sa)->sin_addr.s_addr;
      break;
    case AF_INET6:
      a.v6 = 1;
      memcpy(a.w, &((const struct sockaddr_in6*)sa)->sin6_addr, 16);
      break;
    default:
      return false;
  }
  return acl_allows(acl, &a, NULL, false);
}

int zone_may_transfer(const zone_t* z, const query_t* q) {
  if (acl_allows(z->transfer ? z->transfer : z->view->transfer, &q->from, q->key, false)) return 0;
  counters[1]++;
  client_log(q, "transfer of %s denied", z->name);
  return 5;
}

static bool view_accepts(const view_t* v, const query_t* q) {
  return (v->qclass == q->qclass || q->qclass == 255) && (!v->recursive || (q->flags & 0x100)) &&
         acl_allows(v->clients, &q->from, q->key, true) &&
         acl_allows(v->destinations, &q->to, q->key, true);
}

view_t* view_select(const query_t* q) {
  view_t* v = views;
  while (v != NULL && !view_accepts(v, q)) v = v->next;
  return v;
}

unsigned sortlist_rank(const block_t* prefs, unsigned n, const uint8_t* rdata, unsigned rdlen) {
  uint32_t w[4];
  unsigned i;
  if (rdlen != 4 && rdlen != 16) return n;
  memcpy(w, rdata, rdlen);
  for (i = 0; i < n; i++) {
    if (prefs[i].addr.v6 != (rdlen == 16)) continue;
    if (rdlen == 4 ? in_block4(&prefs[i], w[0]) : in_block6(&prefs[i], w)) break;
  }
  return i;
}

bool blackholed(const block_t* const* holes, const netaddr_t* a) {
  for (const block_t* b; (b = *holes) != NULL; holes++) {
    int words = a->v6 ? 4 : 1, k = 0;
    if (b->addr.v6 != a->v6 || (b->addr.scope && b->addr.scope != a->scope)) continue;
    while (k < words && (a->w[k] & b->mask[k]) == b->addr.w[k]) k++;
    if (k == words) {
      counters[2]++;
      return true;
    }
  }
  return false;
}

bool update_granted(const grant_t* g, const grant_t* end, const query_t* q, uint16_t type) {
  for (; g != end; g++) {
    if (g->key && (!q->key || strcmp(g->key, q->key))) continue;
    if (!block_test(&g->from, &q->from)) continue;
    if (g->types[0] == 0) return g->grant;
    for (int t = 0; t < 6 && g->types[t]; t++)
      if (g->types[t] == type) return g->grant;
  }
  client_log(q, "no grant for type %u", type);
  return false;
}

int answer_filtered(const block_t* deny, int ndeny, const block_t* except, int nexcept,
                    uint32_t a) {
  int i;
  for (i = 0; i < ndeny; i++)
    if (in_block4(deny + i, a)) goto listed;
  return 0;
listed:
  for (i = 0; i < nexcept; i++)
    if (in_block4(except + i, a)) return 0;
  return 1;
}

static bool netaddr_eq(const netaddr_t* a, const netaddr_t* b) {
  if (a->v6 != b->v6 || a->w[0] != b->w[0]) return false;
  return !a->v6 || (!((a->w[1] ^ b->w[1]) | (a->w[2] ^ b->w[2]) | (a->w[3] ^ b->w[3])) &&
                    a->scope == b->scope);
}

pending_t* pending_find(pending_t** table, const query_t* r) {
  for (pending_t* p = table[r->id & 1023]; p; p = p->chain)
    if (p->q.id == r->id && p->q.qtype == r->qtype && p->q.qclass == r->qclass &&
        p->q.sport == r->sport && netaddr_eq(&p->q.to, &r->from))
      return p;
  return NULL;
}

iface_t* iface_owning(const netaddr_t* a) {
  for (iface_t* f = interfaces; f; f = f->next)
    if ((f->flags & 0x41) == 0x41 && netaddr_eq(&f->self, a)) return f;
  return NULL;
}

void block_set(block_t* b, const netaddr_t* a, int len) {
  b->addr = *a;
  for (int i = 0; i < 4; i++, len -= 32) {
    b->mask[i] = len >= 32 ? ~0u : len <= 0 ? 0 : htonl(~0u << (32 - len));
    b->addr.w[i] &= b->mask[i];
  }
}

bool acl_identical(const acl_t* a, const acl_t* b) {
  if (a->count != b->count) return false;
  for (unsigned i = 0; i < a->count; i++) {
    const element_t *x = a->el + i, *y = b->el + i;
    if (x->type != y->type || x->negated != y->negated) return false;
    if (x->type == EL_KEY && strcmp(x->u.key, y->u.key)) return false;
    if (x->type == EL_LIST && !acl_identical(x->u.list, y->u.list)) return false;
    if (x->type == EL_BLOCK && (!netaddr_eq(&x->u.block.addr, &y->u.block.addr) ||
                                memcmp(x->u.block.mask, y->u.block.mask, 16)))
      return false;
  }
  return true;
}

bool acl_uses_keys(const acl_t* acl) {
  for (const element_t* e = acl->el; e < acl->el + acl->count; e++)
    if (e->type == EL_KEY || (e->type == EL_LIST && acl_uses_keys(e->u.list))) return true;
  return false;
}

void acl_release(acl_t* acl) {
  NEED(acl->refs > 0);
  if (--acl->refs) return;
  while (acl->count--)
    if (acl->el[acl->count].type == EL_LIST) acl_release(acl->el[acl->count].u.list);
  mem_put(acl->el);
  mem_put(acl);
}

bool type_in_bitmap(const uint8_t* p, size_t n, uint16_t type) {
  while (n >= 2 && n >= 2u + p[1]) {
    if (p[0] == type >> 8)
      return (type & 255) / 8 < p[1] && (p[2 + (type & 255) / 8] & 0x80 >> (type & 7));
    n -= 2 + p[1];
    p += 2 + p[1];
  }
  return false;
}

int handle_axfr(const query_t* q, uint32_t have) {
  if ((q->flags & 0xf800) != 0) return send_rcode(q, 4);
  view_t* v = view_select(q);
  zone_t* z = v ? zone_for(v, q) : NULL;
  if (!z) return send_rcode(q, 9);
  int rc = zone_may_transfer(z, q);
  if (rc || (q->qtype == 251 && (int32_t)(z->serial - have) <= 0)) return send_rcode(q, rc);
  client_log(q, "sending %s serial %u", z->name, z->serial);
  counters[3]++;
  return stream_zone(q, z);
}
