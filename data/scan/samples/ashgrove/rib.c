// The routing information base of a routing daemon: a path-compressed trie with parent links.

#include <arpa/inet.h>
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pfx {
  unsigned char af, len, octet[16];
};
struct entry {
  struct entry* next;
  int proto, distance, metric, active;
  struct pfx gateway;
};
struct knot {
  struct knot *up, *side[2];
  struct pfx key;
  struct entry* entries;
  unsigned holds;
};
struct rib {
  struct knot* top[2];
  unsigned long searches;
  int debug;
};
struct timer {
  struct timer *left, *right, *parent;
  long due;
  int red;
};
enum { CONNECTED, STATIC, INTERIOR, EXTERIOR };
void rib_debug(const char* format, ...);
void peer_notify(int peer, const struct pfx* p, int metric);

static int bit_at(const unsigned char* o, unsigned n) { return o[n / 8] >> (7 - n % 8) & 1; }

static unsigned agree(const struct pfx* a, const struct pfx* b) {
  unsigned limit = a->len < b->len ? a->len : b->len, n = 0;
  while (n + 8 <= limit && a->octet[n / 8] == b->octet[n / 8]) n += 8;
  while (n < limit && bit_at(a->octet, n) == bit_at(b->octet, n)) n++;
  return n;
}

struct knot* knot_cover(struct knot* k, const struct pfx* p) {
  struct knot* last = NULL;
  while (k && agree(&k->key, p) == k->key.len) {
    if (k->entries) last = k;
    if (k->key.len == p->len) break;
    k = k->side[bit_at(p->octet, k->key.len)];
  }
  if (last) last->holds++;
  return last;
}

struct knot* rib_cover_v4(struct rib* r, struct in_addr a) {
  struct pfx p = {AF_INET, 32, {0}};
  memcpy(p.octet, &a, sizeof a);
  r->searches++;
  return knot_cover(r->top[0], &p);
}

struct entry* rib_resolve(struct rib* r, const struct pfx* hop, int allow_default) {
  struct knot *k = r->top[hop->af == AF_INET6], *below;
  if (!k) return NULL;
  while (k->key.len < hop->len && (below = k->side[bit_at(hop->octet, k->key.len)])) k = below;
  unsigned same = agree(&k->key, hop);
  for (; k; k = k->up) {
    if (k->key.len > same) continue;
    if (k->key.len == 0 && !allow_default) break;
    for (struct entry* e = k->entries; e; e = e->next)
      if (e->active && e->proto != EXTERIOR) {
        if (r->debug) rib_debug("resolved over a /%d", k->key.len);
        return e;
      }
  }
  return NULL;
}

int rib_metric_to(struct rib* r, const struct pfx* hop) {
  struct entry* e = rib_resolve(r, hop, 0);
  return e ? e->metric : -1;
}

struct knot* knot_cover_lazy(struct knot* k, const struct pfx* p, int strict) {
  struct knot* trail[129];
  int depth = 0;
  for (; k && k->key.len < p->len;
       k = k->side[(p->octet[k->key.len >> 3] & (0x80 >> (k->key.len & 7))) != 0])
    if (k->entries) {
      assert(depth < 128);
      trail[depth++] = k;
    }
  if (k && !strict && k->entries && k->key.len == p->len) trail[depth++] = k;
  while (depth > 0) {
    k = trail[--depth];
    unsigned whole = k->key.len / 8, part = k->key.len % 8;
    if (memcmp(k->key.octet, p->octet, whole) == 0 &&
        (!part || (k->key.octet[whole] ^ p->octet[whole]) < (0x100 >> part)))
      return k;
  }
  return NULL;
}

int pfx_scan(const char* text, struct pfx* p) {
  char host[48];
  unsigned len = 999;
  memset(p, 0, sizeof *p);
  if (sscanf(text, "%47[^/]/%3u", host, &len) < 1) return 0;
  p->af = strchr(host, ':') ? AF_INET6 : AF_INET;
  unsigned full = p->af == AF_INET ? 32 : 128;
  p->len = len > full ? full : len;
  return inet_pton(p->af, host, p->octet) == 1;
}

struct knot* rib_cover_text(struct rib* r, const char* text) {
  struct pfx p;
  if (!pfx_scan(text, &p)) {
    rib_debug("malformed prefix %s", text);
    return NULL;
  }
  return knot_cover_lazy(r->top[p.af == AF_INET6], &p, 0);
}
struct origin {
  struct origin* next;
  unsigned as, max_len;
};
struct auth_knot {
  struct auth_knot *zero, *one;
  struct pfx key;
  struct origin* origins;
};
enum validity { UNKNOWN, INVALID, VALID };

enum validity origin_validate(const struct auth_knot* n, const struct pfx* p, unsigned as) {
  enum validity v = UNKNOWN;
  while (n != NULL && n->key.len <= p->len && agree(&n->key, p) >= n->key.len) {
    for (const struct origin* o = n->origins; o; o = o->next) {
      if (o->as == as && p->len <= o->max_len) return VALID;
      v = INVALID;
    }
    if (n->key.len == p->len) break;
    n = bit_at(p->octet, n->key.len) ? n->one : n->zero;
  }
  return v;
}

int knot_each_cover(struct knot* k, const struct pfx* p, int (*fn)(struct knot*, void*),
                    void* arg) {
  if (!k || agree(&k->key, p) < k->key.len) return 0;
  if (k->key.len < p->len) {
    int done = knot_each_cover(k->side[bit_at(p->octet, k->key.len)], p, fn, arg);
    if (done) return done;
  }
  return k->entries ? fn(k, arg) : 0;
}

struct knot* knot_exact(struct knot* k, const struct pfx* p) {
  while (k && k->key.len < p->len) k = k->side[bit_at(p->octet, k->key.len)];
  if (!k || k->key.len != p->len || !k->entries || agree(&k->key, p) != p->len) return NULL;
  k->holds++;
  return k;
}

static struct knot* knot_new(const struct pfx* p, unsigned len, struct knot* up) {
  struct knot* k = calloc(1, sizeof *k);
  if (!k) abort();
  k->key = *p;
  k->key.len = len;
  k->up = up;
  return k;
}

struct knot* knot_obtain(struct knot** at, const struct pfx* p) {
  struct knot* up = NULL;
  for (;;) {
    struct knot* k = *at;
    if (!k) return *at = knot_new(p, p->len, up);
    unsigned n = agree(&k->key, p);
    if (n < k->key.len) {
      struct knot* fork = knot_new(p, n, up);
      fork->side[bit_at(k->key.octet, n)] = k;
      k->up = fork;
      *at = k = fork;
    }
    if (n == p->len) return k;
    up = k;
    at = &k->side[bit_at(p->octet, n)];
  }
}

struct knot* knot_after(struct knot* k) {
  if (k->side[0]) return k->side[0];
  if (k->side[1]) return k->side[1];
  for (; k->up; k = k->up)
    if (k->up->side[0] == k && k->up->side[1]) return k->up->side[1];
  return NULL;
}

struct entry* knot_elect(struct knot* k) {
  struct entry* best = NULL;
  for (struct entry* e = k->entries; e; e = e->next) {
    e->active = 0;
    if (e->distance == 255) continue;
    if (!best || e->distance < best->distance ||
        (e->distance == best->distance && e->metric < best->metric))
      best = e;
  }
  if (best) best->active = 1;
  return best;
}

void rib_dump(struct rib* r, int v6, FILE* out) {
  struct knot* todo[130];
  int n = 0;
  char text[48];
  if (r->top[v6]) todo[n++] = r->top[v6];
  while (n) {
    struct knot* k = todo[--n];
    if (k->entries)
      fprintf(out, "%s/%d\n", inet_ntop(k->key.af, k->key.octet, text, sizeof text), k->key.len);
    if (k->side[1]) todo[n++] = k->side[1];
    if (k->side[0]) todo[n++] = k->side[0];
  }
}

void rib_announce(struct rib* r, int peer) {
  for (struct knot* k = r->top[0]; k; k = knot_after(k)) {
    struct entry* e = knot_elect(k);
    if (!e) continue;
    int cost = e->proto == CONNECTED ? 0 : rib_metric_to(r, &e->gateway);
    if (cost >= 0) peer_notify(peer, &k->key, cost + e->metric);
  }
}

void show_route(struct rib* r, const char* arg, FILE* out) {
  struct knot* k = rib_cover_text(r, arg);
  if (!k) {
    fputs("no such network\n", out);
    return;
  }
  for (struct entry* e = k->entries; e; e = e->next)
    fprintf(out, "%c%c /%d [%d/%d]\n", "CSIE"[e->proto], e->active ? '*' : ' ', k->key.len,
            e->distance, e->metric);
}

struct timer* timer_latest_due(struct timer* t, long now) {
  struct timer* candidate = NULL;
  while (t) {
    if (t->due <= now) {
      candidate = t;
      t = t->right;
    } else
      t = t->left;
  }
  return candidate;
}

void timer_rotate(struct timer** root, struct timer* t) {
  struct timer* r = t->right;
  if ((t->right = r->left)) r->left->parent = t;
  r->parent = t->parent;
  *(!t->parent ? root : t->parent->left == t ? &t->parent->left : &t->parent->right) = r;
  r->left = t;
  t->parent = r;
  r->red = t->red;
  t->red = 1;
}

void knot_destroy(struct knot* k) {
  while (k) {
    struct knot* right = k->side[1];
    knot_destroy(k->side[0]);
    for (struct entry* e; (e = k->entries); free(e)) k->entries = e->next;
    free(k);
    k = right;
  }
}

int rib_on_link(const struct rib* r, const struct pfx* host) {
  const struct knot* k = r->top[host->af == AF_INET6];
  const struct entry* seen = NULL;
  unsigned checked = 0;
  while (k) {
    for (; checked < k->key.len; checked++)
      if (bit_at(k->key.octet, checked) != bit_at(host->octet, checked)) goto stop;
    if (k->entries && k->entries->active) seen = k->entries;
    k = checked < host->len ? k->side[bit_at(host->octet, checked)] : NULL;
  }
stop:
  return seen && seen->proto == CONNECTED;
}

size_t pfx_encode(const struct pfx* p, unsigned char* wire) {
  size_t n = (p->len + 7u) / 8;
  wire[0] = p->len;
  memcpy(wire + 1, p->octet, n);
  if (p->len % 8) wire[n] &= 0xff << (8 - p->len % 8);
  return n + 1;
}
