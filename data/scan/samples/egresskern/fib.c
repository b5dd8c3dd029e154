// Forwarding tables of a small kernel, kept on intrusive lists.

#include <errno.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t u32;
typedef uint64_t u64;
struct link {
  struct link *next, *prev;
};
#define container_of(p, type, member) ((type*)((char*)(p) - offsetof(type, member)))
#define each(v, head, type, member)                                              \
  for (type* v = container_of((head)->next, type, member); &v->member != (head); \
       v = container_of(v->member.next, type, member))
#define unlikely(x) __builtin_expect(!!(x), 0)
enum { DEV_UP = 1, DEV_CARRIER = 2, KIND_UNICAST = 0, KIND_BLACKHOLE, KIND_THROW };
struct dev {
  int index;
  unsigned flags, mtu;
  struct link addrs;
};
struct devaddr {
  struct link on_dev;
  u32 local;
  uint8_t plen, scope, secondary;
};
struct path {
  u32 net, via, metric;
  uint8_t plen, tos, scope, kind;
  int users;
  struct dev* dev;
  struct link chain;
};
struct path6 {
  u64 net[2], from[2];
  uint8_t plen, from_len;
  int pref;
  unsigned long expires;
  struct dev* dev;
  struct link chain;
};
struct table {
  struct link chain, paths, paths6;
  int id, lock;
  unsigned long lookups, failed;
};
struct flow {
  u32 to, from;
  int oif;
  uint8_t tos, scope;
};
struct task {
  struct link run;
  int prio;
  unsigned long cpus, waited;
};
struct region {
  struct link all;
  uintptr_t start, size;
};
extern unsigned long ticks;
extern struct link tables;
unsigned long spin_save(int* lock);
void spin_restore(int* lock, unsigned long flags);
void ref_get(int* count);
void ref_put(int* count);
void klog(const char* format, ...);
int dev_queue(struct dev* d, u32 hop, void* packet);
void* phys_to_virt(u64 address);

static u32 plen_mask(unsigned plen) { return plen ? __builtin_bswap32(~0u << (32 - plen)) : 0; }

static int path_check(const struct path* p, const struct flow* f) {
  if ((f->to ^ p->net) & plen_mask(p->plen)) return -ESRCH;
  if (p->dev && !(p->dev->flags & DEV_UP)) return -ENETDOWN;
  return 0;
}

static int path_better(const struct path* a, const struct path* b) {
  if (!b) return 1;
  if (a->plen != b->plen) return a->plen > b->plen;
  if (a->tos != b->tos) return a->tos != 0;
  return a->metric < b->metric;
}

static struct path* table_match(struct table* t, const struct flow* f) {
  struct path* best = NULL;
  each(p, &t->paths, struct path, chain) {
    if (path_check(p, f) < 0) continue;
    if (p->tos && p->tos != f->tos) continue;
    if (f->oif && (!p->dev || p->dev->index != f->oif)) continue;
    if (p->scope >= f->scope && path_better(p, best)) best = p;
  }
  return best;
}

int table_lookup(struct table* t, const struct flow* f, struct path** res) {
  int err = 0;
  unsigned long flags = spin_save(&t->lock);
  struct path* p = table_match(t, f);
  t->lookups++;
  if (unlikely(!p) || p->kind == KIND_THROW) {
    t->failed++;
    err = -EAGAIN;
    goto out;
  }
  if (p->kind == KIND_BLACKHOLE) {
    err = -EINVAL;
    goto out;
  }
  ref_get(&p->users);
  *res = p;
out:
  spin_restore(&t->lock, flags);
  return err;
}

int fib_resolve(u32 to, int oif, struct path** res) {
  struct flow f = {.to = to, .oif = oif};
  each(t, &tables, struct table, chain) {
    int err = table_lookup(t, &f, res);
    if (err != -EAGAIN) return err;
  }
  return -ENETUNREACH;
}

static int covers128(const u64* net, const u64* a, unsigned len) {
  if (len == 0) return 1;
  if (len <= 64) return !((net[0] ^ a[0]) >> (64 - len));
  return net[0] == a[0] && !((net[1] ^ a[1]) >> (128 - len));
}

struct path6* table_match6(struct table* t, const u64* to, const u64* from, int oif) {
  struct path6* res = NULL;
  int high = -1;
  each(p, &t->paths6, struct path6, chain) {
    if (p->expires && (long)(ticks - p->expires) > 0) continue;
    if (!covers128(p->net, to, p->plen) || (p->from_len && !covers128(p->from, from, p->from_len)))
      continue;
    int score = p->plen << 16 | p->from_len << 8 | (p->pref & 3);
    if (p->dev->index == oif) score |= 8;
    if (p->dev->flags & DEV_CARRIER) score |= 4;
    if (score > high) {
      high = score;
      res = p;
    }
  }
  return res;
}

struct dev* table_dev6(struct table* t, const u64* to) {
  static const u64 any[2];
  unsigned long flags = spin_save(&t->lock);
  struct path6* p = table_match6(t, to, any, 0);
  struct dev* d = p ? p->dev : NULL;
  spin_restore(&t->lock, flags);
  return d;
}

u32 dev_source(struct dev* d, u32 peer, int scope) {
  u32 fallback = 0, chosen = 0;
  int plen = -1;
  each(a, &d->addrs, struct devaddr, on_dev) {
    if (a->secondary || a->scope > scope) continue;
    if (!fallback) fallback = a->local;
    if (a->plen > plen && !((a->local ^ peer) & plen_mask(a->plen))) {
      plen = a->plen;
      chosen = a->local;
    }
  }
  return chosen ? chosen : fallback;
}

void table_insert(struct table* t, struct path* n) {
  struct link* at = &t->paths;
  each(p, &t->paths, struct path, chain) {
    if (p->plen > n->plen) {
      at = &p->chain;
      break;
    }
  }
  n->chain.next = at;
  n->chain.prev = at->prev;
  at->prev->next = &n->chain;
  at->prev = &n->chain;
}

int table_multipath(struct table* t, u32 to, struct path** set, int room) {
  int n = 0;
  for (struct link* l = t->paths.prev; l != &t->paths && n < room; l = l->prev) {
    struct path* p = container_of(l, struct path, chain);
    if (n && p->plen < set[0]->plen) break;
    if ((to & plen_mask(p->plen)) != p->net) continue;
    ref_get(&p->users);
    set[n++] = p;
  }
  return n;
}

int table_reverse_ok(struct table* t, u32 source, const struct dev* in) {
  int len = -1, ok = 0;
  each(p, &t->paths, struct path, chain) {
    if (p->plen < len || (p->plen && __builtin_bswap32(source ^ p->net) >> (32 - p->plen)))
      continue;
    if (p->plen > len) {
      len = p->plen;
      ok = 0;
    }
    ok |= p->dev == in;
  }
  if (unlikely(!ok)) klog("martian %08x on %d\n", source, in->index);
  return ok;
}

struct path* table_default(struct table* t) {
  struct path* best = NULL;
  each(p, &t->paths, struct path, chain) {
    if (p->plen || !p->dev || !(p->dev->flags & DEV_CARRIER)) continue;
    if (!best || p->metric < best->metric) best = p;
  }
  return best;
}

int table_conflict(struct table* t, const struct path* n) {
  if (n->plen > 32 || (n->net & ~plen_mask(n->plen))) return -EINVAL;
  each(p, &t->paths, struct path, chain) {
    if (p->plen == n->plen && p->net == n->net && p->tos == n->tos && p->metric == n->metric)
      return -EEXIST;
  }
  return 0;
}

int table_flush_dev(struct table* t, struct dev* d) {
  int gone = 0;
  unsigned long flags = spin_save(&t->lock);
  for (struct link *l = t->paths.next, *after; l != &t->paths; l = after) {
    struct path* p = container_of(l, struct path, chain);
    after = l->next;
    if (p->dev != d) continue;
    l->prev->next = after;
    after->prev = l->prev;
    ref_put(&p->users);
    gone++;
  }
  spin_restore(&t->lock, flags);
  return gone;
}

void table_show(struct table* t) {
  each(p, &t->paths, struct path, chain) {
    klog("%d\t%08X\t%08X\t%08X\t%u\n", p->dev ? p->dev->index : 0, p->net, p->via,
         plen_mask(p->plen), p->metric);
  }
}

int ip_output(void* packet, unsigned size, u32 to, int oif) {
  struct path* p;
  int err = fib_resolve(to, oif, &p);
  if (err) return err;
  if (size > p->dev->mtu) {
    klog("%u bytes exceed the mtu of %d\n", size, p->dev->index);
    err = -EMSGSIZE;
  } else
    err = dev_queue(p->dev, p->via ? p->via : to, packet);
  ref_put(&p->users);
  return err;
}

struct task* sched_pick(struct link* queue, int cpu) {
  struct task* next = NULL;
  each(t, queue, struct task, run) {
    if (!(t->cpus & 1ul << cpu)) continue;
    if (!next || t->prio > next->prio || (t->prio == next->prio && t->waited > next->waited))
      next = t;
  }
  return next;
}

struct region* region_fit(struct link* spare, uintptr_t size, unsigned order) {
  struct region* best = NULL;
  uintptr_t mask = ~(uintptr_t)0 << order, waste = ~(uintptr_t)0;
  each(r, spare, struct region, all) {
    uintptr_t at = (r->start + ~mask) & mask;
    if (at + size > r->start + r->size) continue;
    if (r->size - size < waste) {
      waste = r->size - size;
      best = r;
    }
  }
  return best;
}

int dma_translate(u64 root, u64 va, u64* pa) {
  for (int shift = 39; shift >= 12; shift -= 9) {
    u64 e = ((u64*)phys_to_virt(root))[va >> shift & 511];
    if (!(e & 1)) return -EFAULT;
    root = e & 0xffffffffff000;
    if (shift == 12 || (e & 0x80)) {
      *pa = root | (va & ((1ull << shift) - 1));
      break;
    }
  }
  return 0;
}

int dev_owns(struct dev* d, u32 address) {
  each(a, &d->addrs, struct devaddr, on_dev) {
    if (a->local == address) return 1;
    if (a->plen < 31 && (a->local | ~plen_mask(a->plen)) == address) return 2;
  }
  return 0;
}
