// Address tables of a firewall appliance: radix trees that keep offsets and masks in their nodes.

#include <errno.h>
#include <netinet/in.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct variant {
  struct variant* wider;
  uint8_t net[16], mask[16];
  int negated, tag;
  uint64_t packets, bytes;
};
// A fork lists, narrowest first, the networks that span its whole subtree.
struct fork {
  struct fork *above, *clear, *set;
  short offset;
  uint8_t probe;
  struct variant* nets;
};
struct wtable {
  struct fork *root4, *root6;
  int gate, active;
  uint64_t nomatch;
};
struct mnode {
  uint32_t value, mask, test;
  struct mnode *off, *on;
  void* data;
};
struct loopnode {
  int bit;
  uint32_t key, mask;
  struct loopnode *l, *r;
  int queue;
};
struct wnode {
  struct wnode* kid[2];
  uint32_t key[4];
  uint16_t bits, marks;
};
struct state {
  struct state* kid[2];
  uint32_t src, dst;
  uint16_t sport, dport;
};
struct slots {
  void* slot[64];
};
void gate_enter(int* gate);
void gate_leave(int* gate);
void wall_panic(const char* why);
void wall_log(int tag, const void* header);
int copy_to_caller(void* to, const void* from, size_t n);

static int variant_differs(const struct variant* v, const uint8_t* key, int size) {
  const uint8_t *n = v->net, *m = v->mask, *stop = key + size;
  while (key < stop)
    if ((*key++ ^ *n++) & *m++) return 1;
  return 0;
}

static struct variant* fork_match(struct fork* f, const uint8_t* key, int size) {
  struct variant* v;
  if (f == NULL) return NULL;
  while (f->offset >= 0) f = (key[f->offset] & f->probe) ? f->set : f->clear;
  do {
    for (v = f->nets; v != NULL; v = v->wider)
      if (!variant_differs(v, key, size)) return v;
  } while ((f = f->above) != NULL);
  return NULL;
}

int wtable_match(struct wtable* t, const void* addr, int af, unsigned length) {
  struct variant* v = NULL;
  if (!t->active) return 0;
  gate_enter(&t->gate);
  switch (af) {
    case AF_INET:
      v = fork_match(t->root4, addr, 4);
      break;
    case AF_INET6:
      v = fork_match(t->root6, addr, 16);
      break;
    default:
      wall_panic("address family");
  }
  if (v) {
    v->packets++;
    v->bytes += length;
  } else
    t->nomatch++;
  gate_leave(&t->gate);
  return v != NULL && !v->negated;
}

int wtable_tag(struct wtable* t, const struct sockaddr_in* sin, int* tag) {
  struct variant* v = fork_match(t->root4, (const uint8_t*)&sin->sin_addr, 4);
  if (v == NULL) return ESRCH;
  *tag = v->tag;
  return 0;
}

void* mnode_best(const struct mnode* n, uint32_t addr, uint32_t* mask) {
  const struct mnode* kept = NULL;
  for (; n && (addr & n->mask) == n->value; n = addr & n->test ? n->on : n->off)
    if (n->data) kept = n;
  if (!kept) return NULL;
  if (mask) *mask = kept->mask;
  return kept->data;
}

void* nat_pool_for(struct mnode** by_domain, unsigned domain, struct in_addr inside) {
  void* pool = domain < 16 ? mnode_best(by_domain[domain], ntohl(inside.s_addr), NULL) : NULL;
  return pool ? pool : mnode_best(by_domain[0], ntohl(inside.s_addr), NULL);
}

int loop_queue(struct loopnode* head, uint32_t addr) {
  struct loopnode *n = head, *best = NULL;
  int before;
  do {
    if ((addr & n->mask) == n->key && (!best || n->mask > best->mask)) best = n;
    before = n->bit;
    n = addr & (0x80000000u >> before) ? n->r : n->l;
  } while (n->bit > before);
  if ((addr & n->mask) == n->key && (!best || n->mask > best->mask)) best = n;
  return best ? best->queue : 0;
}

static unsigned first_difference(const uint32_t* a, const uint32_t* b) {
  for (unsigned w = 0; w < 4; w++)
    if (a[w] != b[w]) return w * 32 + __builtin_clz(a[w] ^ b[w]);
  return 128;
}

int wnode_marked(struct wnode** root, const uint32_t* key, unsigned wanted, struct wnode** found) {
  struct wnode* n = __atomic_load_n(root, __ATOMIC_ACQUIRE);
  int result = ENOENT;
  for (;;) {
    if (!n || first_difference(key, n->key) < n->bits) return result;
    if (n->marks & wanted) {
      *found = n;
      result = EAGAIN;
      if (n->bits == 128) return 0;
    } else if (n->bits == 128)
      return result;
    n = __atomic_load_n(&n->kid[key[n->bits >> 5] >> (31 - (n->bits & 31)) & 1], __ATOMIC_ACQUIRE);
  }
}

unsigned wnode_marks_of(struct wnode** root, const struct in6_addr* a) {
  uint32_t key[4];
  struct wnode* n;
  for (int i = 0; i < 4; i++) key[i] = ntohl(a->s6_addr32[i]);
  return wnode_marked(root, key, 0xffff, &n) == ENOENT ? 0 : n->marks;
}

const struct mnode* mnode_widest(const struct mnode* n, uint32_t net, uint32_t mask) {
next:
  if (n == NULL || (n->mask & ~mask) || ((net ^ n->value) & n->mask)) return NULL;
  if (n->data != NULL) return n;
  if (net & n->test)
    n = n->on;
  else
    n = n->off;
  goto next;
}

struct variant* fork_exact(struct fork* f, const uint8_t* net, const uint8_t* mask, size_t size) {
  while (f) {
    for (struct variant* v = f->nets; v; v = v->wider)
      if (!memcmp(v->mask, mask, size) && !memcmp(v->net, net, size)) return v;
    if (f->offset < 0) break;
    f = net[f->offset] & f->probe ? f->set : f->clear;
  }
  return NULL;
}

struct loopnode* loop_host(struct loopnode* p, uint32_t key) {
  struct loopnode* x = key << p->bit >> 31 ? p->r : p->l;
  while (x->bit > p->bit) {
    p = x;
    x = key << x->bit >> 31 ? x->r : x->l;
  }
  return x->key == key ? x : NULL;
}

void* mnode_remove(struct mnode** at, uint32_t net, uint32_t mask) {
  struct mnode* n;
  while ((n = *at) && n->mask < mask) at = net & n->test ? &n->on : &n->off;
  if (!n || n->mask != mask || n->value != net) return NULL;
  void* data = n->data;
  n->data = NULL;
  if (!n->on || !n->off) *at = n->on ? n->on : n->off;
  return data;
}

int fork_walk(struct fork* f, int (*fn)(struct variant*, void*), void* arg) {
  int error;
  if (!f) return 0;
  for (struct variant* v = f->nets; v; v = v->wider)
    if ((error = fn(v, arg))) return error;
  if (f->offset < 0) return 0;
  return (error = fork_walk(f->clear, fn, arg)) ? error : fork_walk(f->set, fn, arg);
}

static int variant_reset(struct variant* v, void* count) {
  v->packets = v->bytes = 0;
  ++*(int*)count;
  return 0;
}

int wtable_reset(struct wtable* t, int* user_count) {
  int n = 0;
  gate_enter(&t->gate);
  fork_walk(t->root4, variant_reset, &n);
  fork_walk(t->root6, variant_reset, &n);
  t->nomatch = 0;
  gate_leave(&t->gate);
  return copy_to_caller(user_count, &n, sizeof n);
}

int variant_length(const struct variant* v) {
  int bits = 0;
  for (int i = 0; i < 16 && v->mask[i]; i++) bits += __builtin_popcount(v->mask[i]);
  return bits;
}

int mask_contiguous(uint32_t mask) {
  uint32_t host = ~ntohl(mask);
  return (host & (host + 1)) == 0;
}

static int state_order(const struct state* a, const struct state* b) {
  if (a->src != b->src) return a->src < b->src ? -1 : 1;
  if (a->dst != b->dst) return a->dst < b->dst ? -1 : 1;
  return a->sport != b->sport ? a->sport - b->sport : a->dport - b->dport;
}

struct state* state_find(struct state* s, const struct state* key) {
  int c;
  while (s && (c = state_order(key, s)) != 0) s = s->kid[c > 0];
  return s;
}

void* rule_by_id(struct slots* s, unsigned height, uint32_t id) {
  if (height == 0 || (uint64_t)id >> height * 6) return NULL;
  while (s && --height) s = s->slot[id >> height * 6 & 63];
  return s ? s->slot[id & 63] : NULL;
}

int wall_input(struct wtable* blocked, struct state* states, const uint8_t* h, unsigned length) {
  struct state key = {0};
  unsigned ihl;
  if (length < 20 || (ihl = (h[0] & 15) * 4) + 4 > length) return EINVAL;
  memcpy(&key.src, h + 12, 4);
  memcpy(&key.dst, h + 16, 4);
  memcpy(&key.sport, h + ihl, 2);
  memcpy(&key.dport, h + ihl + 2, 2);
  if (state_find(states, &key)) return 0;
  if (wtable_match(blocked, &key.src, AF_INET, length)) {
    wall_log(1, h);
    return EACCES;
  }
  return 0;
}
struct pending {
  struct pending* next;
  uint32_t net, hostmask;
  int tag;
};

int pending_tag(const struct pending* p, uint32_t addr) {
  uint64_t smallest = UINT64_MAX;
  int tag = -1;
  for (; p; p = p->next)
    if ((addr | p->hostmask) == (p->net | p->hostmask) && p->hostmask < smallest) {
      smallest = p->hostmask;
      tag = p->tag;
    }
  return tag;
}

struct fork* fork_next_leaf(struct fork* f) {
  while (f->above && f->above->set == f) f = f->above;
  if (!f->above) return NULL;
  for (f = f->above->set; f->offset >= 0;) f = f->clear;
  return f;
}
