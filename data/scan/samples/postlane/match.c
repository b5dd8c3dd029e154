// Tag matching and completion queues of a message-passing transport.

#include <assert.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/queue.h>

#define ANY_RANK (-1)
#define NBINS 64
enum { RQ_CLAIMED = 1, RQ_DONE = 2, RQ_MULTI = 4, RQ_SYNC = 8, RQ_CANCELLED = 16 };
enum { ME_PUT = 1, ME_GET = 2, ME_ONCE = 4, ME_TRUNCATE = 8 };
struct envelope {
  uint64_t tag;
  int32_t rank;
  uint16_t context, seq;
  uint32_t length;
};
struct request {
  TAILQ_ENTRY(request) q;
  struct envelope env;
  uint64_t ignore, order;
  unsigned flags;
  void *buf, *cookie;
};
TAILQ_HEAD(queue, request);
struct endpoint {
  struct queue posted, unexpected, bins[NBINS], wild, early;
  int lock;
  uint64_t searched, order, caps;
};
struct entry {
  int next;
  uint64_t bits, ignore;
  uint32_t node, pid, uid, room;
  unsigned options;
};
struct header {
  uint64_t bits;
  uint32_t node, pid, uid, length;
  unsigned op;
};
struct listener {
  uint32_t source, source_mask, code, code_mask;
  int (*notify)(void*, uint32_t);
  void* arg;
};
struct counter {
  uint64_t tag, select, bytes;
  uint32_t min_size, max_size;
};
struct peer {
  uint64_t guid[2];
  uint32_t qp;
  uint16_t lid, pkey;
};
struct provider {
  const char* name;
  uint64_t caps, needs;
  size_t max_msg;
};

void spin_lock(int*);
void spin_unlock(int*);
void progress(struct endpoint*);
void complete(struct request*, int status);
struct request* request_new(size_t payload);
void request_free(struct request*);
void* ring_peek(void* ring, unsigned i);
unsigned ring_count(void* ring);

static bool envelope_fits(const struct request* r, const struct envelope* e) {
  return r->env.context == e->context && (r->env.rank == ANY_RANK || r->env.rank == e->rank) &&
         (r->env.tag | r->ignore) == (e->tag | r->ignore);
}

struct request* take_posted(struct endpoint* ep, const struct envelope* e) {
  struct request* r;
  TAILQ_FOREACH(r, &ep->posted, q) {
    ep->searched++;
    if (envelope_fits(r, e)) {
      if (!(r->flags & RQ_MULTI)) TAILQ_REMOVE(&ep->posted, r, q);
      break;
    }
  }
  return r;
}

struct request* take_unexpected(struct endpoint* ep, uint64_t tag, uint64_t ignore, int rank) {
  uint64_t care = ~ignore;
  tag &= care;
  for (struct request* m = TAILQ_FIRST(&ep->unexpected); m; m = TAILQ_NEXT(m, q)) {
    if ((m->env.tag & care) != tag || m->flags & RQ_CLAIMED) continue;
    if (rank != ANY_RANK && rank != m->env.rank) continue;
    TAILQ_REMOVE(&ep->unexpected, m, q);
    return m;
  }
  return NULL;
}

int probe_tagged(struct endpoint* ep, const struct request* want, struct envelope* status) {
  const struct request* m;
  int rc = -ENOMSG;
  progress(ep);
  spin_lock(&ep->lock);
  TAILQ_FOREACH(m, &ep->unexpected, q) if (envelope_fits(want, &m->env)) {
    *status = m->env;
    rc = 0;
    break;
  }
  spin_unlock(&ep->lock);
  return rc;
}

bool probe_any(struct endpoint* ep, uint16_t context, int tag, uint32_t* length) {
  struct request want = {.env = {.tag = (uint32_t)tag, .rank = ANY_RANK, .context = context},
                         .ignore = tag < 0 ? 0xffffffff : 0};
  struct envelope st;
  if (probe_tagged(ep, &want, &st)) return false;
  *length = st.length;
  return true;
}

int claim_message(struct endpoint* ep, uint64_t tag, uint64_t ignore, struct request** out) {
  assert(out);
  spin_lock(&ep->lock);
  *out = take_unexpected(ep, tag, ignore, ANY_RANK);
  if (*out) (*out)->flags |= RQ_CLAIMED;
  spin_unlock(&ep->lock);
  return *out ? 0 : -EAGAIN;
}

struct request* bins_take(struct endpoint* ep, const struct envelope* e) {
  struct queue *qa = &ep->bins[e->tag % NBINS], *qb = &ep->wild;
  struct request *a = TAILQ_FIRST(qa), *b = TAILQ_FIRST(qb);
  while (a || b) {
    bool first = a && (!b || a->order < b->order);
    struct request* r = first ? a : b;
    if (envelope_fits(r, e)) {
      TAILQ_REMOVE(first ? qa : qb, r, q);
      return r;
    }
    if (first)
      a = TAILQ_NEXT(a, q);
    else
      b = TAILQ_NEXT(b, q);
  }
  return NULL;
}

int portal_walk(struct entry* pool, int* head, const struct header* h) {
  for (int* link = head; *link >= 0; link = &pool[*link].next) {
    struct entry* e = &pool[*link];
    if ((h->bits ^ e->bits) & ~e->ignore) continue;
    if ((e->node != ~0u && e->node != h->node) || (e->pid != ~0u && e->pid != h->pid)) continue;
    if (h->length > e->room && !(e->options & ME_TRUNCATE)) continue;
    if (!(e->options & h->op) || (e->uid != ~0u && e->uid != h->uid)) return -EPERM;
    int found = *link;
    if (e->options & ME_ONCE) *link = e->next;
    return found;
  }
  return -ENOENT;
}

bool deliver_event(void* listeners, uint32_t source, uint32_t code) {
  for (unsigned i = ring_count(listeners); i > 0; i--) {
    struct listener* l = ring_peek(listeners, i - 1);
    if ((source & l->source_mask) == l->source && (code & l->code_mask) == l->code &&
        l->notify(l->arg, code))
      return true;
  }
  return false;
}

struct counter* counter_for(struct counter* c, struct counter* other, const struct envelope* e) {
  while (c != other &&
         ((e->tag & c->select) != c->tag || e->length < c->min_size || e->length > c->max_size))
    c++;
  c->bytes += e->length;
  return c;
}

struct request* next_in_order(struct endpoint* ep, int rank, uint16_t context, uint16_t seq) {
  struct request* m;
  TAILQ_FOREACH(m, &ep->early, q)
  if (m->env.rank == rank && m->env.context == context && m->env.seq == seq) {
    TAILQ_REMOVE(&ep->early, m, q);
    return m;
  }
  return NULL;
}

int cancel_receive(struct endpoint* ep, void* cookie) {
  struct request* r;
  spin_lock(&ep->lock);
  TAILQ_FOREACH(r, &ep->posted, q)
  if (r->cookie == cookie && (r->flags & (RQ_DONE | RQ_CANCELLED)) == 0) break;
  if (r) {
    TAILQ_REMOVE(&ep->posted, r, q);
    r->flags |= RQ_CANCELLED;
  }
  spin_unlock(&ep->lock);
  if (r) complete(r, -ECANCELED);
  return r ? 0 : -ENOENT;
}

void bins_post(struct endpoint* ep, struct request* r) {
  struct queue* where = r->ignore ? &ep->wild : &ep->bins[r->env.tag % NBINS];
  r->env.tag &= ~r->ignore;
  r->order = ep->order++;
  TAILQ_INSERT_TAIL(where, r, q);
}

void tag_encode(uint16_t context, int rank, int tag, uint64_t* bits, uint64_t* ignore) {
  *bits = (uint64_t)(context & 0xfff) << 52;
  *ignore = 1ull << 51;
  if (rank == ANY_RANK)
    *ignore |= 0x7ffffull << 32;
  else
    *bits |= (uint64_t)(rank & 0x7ffff) << 32;
  if (tag < 0)
    *ignore |= 0x7fffffff;
  else
    *bits |= tag;
}

int peer_index(const struct peer* t, int n, const struct peer* p) {
  for (int i = 0; i < n; i++)
    if (t[i].lid == p->lid && t[i].qp == p->qp && t[i].pkey == p->pkey &&
        t[i].guid[0] == p->guid[0] && t[i].guid[1] == p->guid[1])
      return i;
  return -1;
}

int provider_check(const struct provider* p, uint64_t caps, uint64_t modes, size_t size) {
  if (caps & ~p->caps) return -ENOTSUP;
  if ((modes & p->needs) != p->needs) return -EINVAL;
  return size > p->max_msg ? -EMSGSIZE : 0;
}

int context_alloc(uint64_t* mine, const uint64_t* theirs, int words) {
  for (int i = 0; i < words; i++) {
    uint64_t both = mine[i] & theirs[i];
    if (both) {
      mine[i] &= ~(both & -both);
      return i * 64 + __builtin_ctzll(both);
    }
  }
  return -ENOSPC;
}

bool group_contains(const uint64_t* group, const uint64_t* part, size_t ranks) {
  size_t i = 0;
  for (; i < ranks / 64; i++)
    if ((group[i] & part[i]) != part[i]) return false;
  return ranks % 64 == 0 || !(part[i] & ~group[i] & ((1ull << ranks % 64) - 1));
}

int wait_any(struct endpoint* ep, struct request** r, int n) {
  for (;; progress(ep)) {
    int live = 0;
    for (int i = 0; i < n; i++) {
      if (!r[i]) continue;
      if ((r[i]->flags & (RQ_DONE | RQ_SYNC)) == RQ_DONE) return i;
      live++;
    }
    if (!live) return -1;
  }
}

int on_eager(struct endpoint* ep, const struct envelope* e, const void* payload) {
  struct request* r = take_posted(ep, e);
  if (r) {
    bool cut = e->length > r->env.length;
    memcpy(r->buf, payload, cut ? r->env.length : e->length);
    r->flags |= RQ_DONE;
    complete(r, cut ? -EMSGSIZE : 0);
    return 0;
  }
  if (!(r = request_new(e->length))) return -ENOMEM;
  r->env = *e;
  memcpy(r->buf, payload, e->length);
  TAILQ_INSERT_TAIL(&ep->unexpected, r, q);
  return 0;
}

void endpoint_drain(struct endpoint* ep, int rank) {
  for (struct request *r = TAILQ_FIRST(&ep->posted), *next; r; r = next) {
    next = TAILQ_NEXT(r, q);
    if (rank != ANY_RANK && r->env.rank != rank) continue;
    TAILQ_REMOVE(&ep->posted, r, q);
    complete(r, -ECONNRESET);
    request_free(r);
  }
}
