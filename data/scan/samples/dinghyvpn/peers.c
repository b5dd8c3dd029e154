// Chooses the peer for a packet in a small overlay network, from node pools without pointers.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define NIL 0xffffu
typedef unsigned __int128 u128;
struct peer {
  uint8_t id[32];
  uint32_t session;
  int64_t heard;
  uint64_t window, top;
  bool online;
  int refs;
};
struct pool {
  uint16_t zero[1024], one[1024], owner[1024], spare;
};
struct edge {
  u128 label;
  uint8_t length;
  int16_t peer, down[2];
};
struct wide {
  uint32_t branch : 5, skip : 5, at : 22;
};
struct base {
  uint32_t net;
  uint8_t len;
  int16_t peer, shorter;
};
struct bucket {
  struct bucket* half[2];
  struct peer* members[8];
  int count;
};
struct mesh {
  struct pool v4;
  struct edge* v6;
  struct peer peers[64];
  uint32_t unroutable, spoofed;
};
void mesh_read_begin(struct mesh* m);
void mesh_read_end(struct mesh* m);
int seal_and_send(struct peer* p, const uint8_t* data, size_t size);
int device_write(const uint8_t* data, size_t size);

static u128 load128(const uint8_t* p) {
  u128 v = 0;
  for (int i = 0; i < 16; i++) v = v << 8 | p[i];
  return v;
}

static unsigned pool_owner(const struct pool* t, const uint8_t ip[4]) {
  unsigned at = 0, owner = t->owner[0];
  for (int i = 0; i < 4; i++) {
    uint8_t c = ip[i];
    for (int left = 8; left; left--, c <<= 1) {
      at = c & 0x80 ? t->one[at] : t->zero[at];
      if (at == NIL) goto done;
      if (t->owner[at] != NIL) owner = t->owner[at];
    }
  }
done:
  return owner;
}

static int edge_owner(const struct edge* e, u128 rest) {
  int peer = -1, left = 128;
  for (int i = 0; i >= 0; i = e[i].down[(int)(rest >> 127)]) {
    unsigned n = e[i].length;
    if (n && rest >> (128 - n) != e[i].label) break;
    if (e[i].peer >= 0) peer = e[i].peer;
    if ((left -= n) == 0) break;
    rest <<= n;
  }
  return peer;
}

struct peer* mesh_peer_at(struct mesh* m, const uint8_t* ip, size_t size) {
  int i;
  mesh_read_begin(m);
  if (size == 4) {
    unsigned o = pool_owner(&m->v4, ip);
    i = o == NIL ? -1 : (int)o;
  } else
    i = edge_owner(m->v6, load128(ip));
  if (i >= 0) __atomic_add_fetch(&m->peers[i].refs, 1, __ATOMIC_RELAXED);
  mesh_read_end(m);
  return i < 0 ? NULL : &m->peers[i];
}

struct peer* mesh_peer_for(struct mesh* m, const uint8_t* packet) {
  switch (packet[0] >> 4) {
    case 4:
      return mesh_peer_at(m, packet + 16, 4);
    case 6:
      return mesh_peer_at(m, packet + 24, 16);
  }
  return NULL;
}

int pool_online_owner(const struct mesh* m, uint32_t ip) {
  uint16_t seen[33];
  uint16_t* sp = seen;
  unsigned at = 0;
  for (int bit = 31; at != NIL; bit--) {
    if (m->v4.owner[at] != NIL) *sp++ = m->v4.owner[at];
    if (bit < 0) break;
    at = (ip >> bit & 1 ? m->v4.one : m->v4.zero)[at];
  }
  while (sp != seen)
    if (m->peers[*--sp].online) return *sp;
  return -1;
}

int exit_peer(const struct wide* trie, const struct base* bases, uint32_t ip) {
  struct wide n = trie[0];
  unsigned pos = n.skip;
  while (n.branch) {
    unsigned width = n.branch;
    n = trie[n.at + (ip << pos >> (32 - width))];
    pos += width + n.skip;
  }
  uint32_t diff = bases[n.at].net ^ ip;
  for (int b = n.at; b >= 0; b = bases[b].shorter)
    if (bases[b].len == 0 || diff >> (32 - bases[b].len) == 0) return bases[b].peer;
  return -1;
}

static bool heap_covers(const uint8_t* marked, unsigned host, unsigned bits, unsigned* length) {
  for (unsigned i = 1u << bits | (host & ((1u << bits) - 1)); i; i >>= 1, bits--)
    if (marked[i >> 3] >> (i & 7) & 1) {
      *length = bits;
      return true;
    }
  return false;
}

int delegated_length(const uint8_t* marked, const uint8_t ip[16]) {
  unsigned len;
  return heap_covers(marked, ip[6] << 8 | ip[7], 16, &len) ? 48 + (int)len : -1;
}
struct pushed {
  u128 net;
  uint8_t len, metric;
  bool excluded;
};

bool split_tunnel(const struct pushed* r, size_t n, u128 to) {
  int inside = -1, outside = -1;
  for (const struct pushed* end = r + n; r != end; ++r) {
    u128 mask = r->len ? ~(u128)0 << (128 - r->len) : 0;
    if ((to & mask) != r->net) continue;
    int* longest = r->excluded ? &outside : &inside;
    if (r->len > *longest) *longest = r->len;
  }
  return inside > outside;
}

void pool_reset(struct pool* t) {
  memset(t, 0xff, sizeof *t);
  for (unsigned i = 1; i < 1023; i++) t->zero[i] = i + 1;
  t->spare = 1;
}

bool pool_assign(struct pool* t, uint32_t net, unsigned len, uint16_t owner) {
  unsigned at = 0;
  for (; len; len--, net <<= 1) {
    uint16_t* link = net >> 31 ? &t->one[at] : &t->zero[at];
    if (*link == NIL) {
      if (t->spare == NIL) return false;
      *link = t->spare;
      t->spare = t->zero[*link];
      t->zero[*link] = NIL;
    }
    at = *link;
  }
  t->owner[at] = owner;
  return true;
}

bool pool_claimed(const struct pool* t, uint32_t net, unsigned len) {
  unsigned at = 0;
  for (unsigned i = 0; i < len; i++) {
    at = net & 0x80000000u >> i ? t->one[at] : t->zero[at];
    if (at == NIL) return false;
  }
  return t->owner[at] != NIL;
}

size_t pool_list(const struct pool* t, unsigned at, uint32_t net, unsigned len, uint16_t owner,
                 struct base* out) {
  size_t n = 0;
  if (at == NIL) return 0;
  if (t->owner[at] == owner) out[n++] = (struct base){net, len, owner, -1};
  if (len < 32) {
    n += pool_list(t, t->zero[at], net, len + 1, owner, out + n);
    n += pool_list(t, t->one[at], net | 1u << (31 - len), len + 1, owner, out + n);
  }
  return n;
}

struct peer* peer_by_id(const struct bucket* b, const uint8_t* id) {
  for (unsigned bit = 0; b->half[0]; bit++) b = b->half[id[bit / 8] >> (7 - bit % 8) & 1];
  for (int i = 0; i < b->count; i++)
    if (!memcmp(b->members[i]->id, id, 32)) return b->members[i];
  return NULL;
}

struct peer* peer_by_session(struct mesh* m, uint32_t session) {
  for (unsigned i = 0; i < 64; i++) {
    struct peer* p = &m->peers[(session + i) & 63];
    if (p->session == session) return p;
    if (!p->session) break;
  }
  return NULL;
}

int relay_freshest(const struct mesh* m, uint64_t candidates) {
  int best = -1;
  for (; candidates; candidates &= candidates - 1) {
    int i = __builtin_ctzll(candidates);
    if (m->peers[i].online && (best < 0 || m->peers[i].heard > m->peers[best].heard)) best = i;
  }
  return best;
}

bool replay_fresh(struct peer* p, uint64_t seq) {
  if (seq > p->top) {
    p->window = seq - p->top < 64 ? p->window << (seq - p->top) | 1 : 1;
    p->top = seq;
    return true;
  }
  uint64_t back = p->top - seq;
  if (back >= 64 || (p->window >> back & 1)) return false;
  p->window |= 1ull << back;
  return true;
}

int buddy_take(uint8_t* largest, unsigned levels, unsigned order) {
  unsigned i = 1;
  if (largest[1] <= order) return -1;
  for (unsigned l = levels; l > order; l--) i = 2 * i + (largest[2 * i] <= order);
  int offset = (i << order) - (1u << levels);
  largest[i] = 0;
  while (i >>= 1)
    largest[i] = largest[2 * i] > largest[2 * i + 1] ? largest[2 * i] : largest[2 * i + 1];
  return offset;
}

int mesh_outbound(struct mesh* m, const uint8_t* data, size_t size) {
  if (size < 20 || (data[0] >> 4 == 6 && size < 40)) return -1;
  struct peer* p = mesh_peer_for(m, data);
  if (!p) {
    m->unroutable++;
    return -1;
  }
  int relay = p->online ? -1 : relay_freshest(m, ~0ull);
  int rc = seal_and_send(relay < 0 ? p : &m->peers[relay], data, size);
  __atomic_sub_fetch(&p->refs, 1, __ATOMIC_RELEASE);
  return rc;
}

int mesh_inbound(struct mesh* m, uint32_t session, uint64_t seq, const uint8_t* data, size_t size) {
  struct peer* p = peer_by_session(m, session);
  if (!p || size < 20 || data[0] >> 4 != 4 || !replay_fresh(p, seq)) return -1;
  if (pool_owner(&m->v4, data + 12) != (unsigned)(p - m->peers)) {
    m->spoofed++;
    return -1;
  }
  p->online = true;
  return device_write(data, size);
}

const struct pushed* underlay_route(const struct pushed* r, size_t n, u128 to) {
  const struct pushed* best = NULL;
  unsigned lowest = ~0u;
  for (size_t i = 0; i < n; i++) {
    unsigned host = 128 - r[i].len, cost = host << 8 | r[i].metric;
    if (cost < lowest && (host == 128 || (to ^ r[i].net) >> host == 0)) {
      lowest = cost;
      best = &r[i];
    }
  }
  return best;
}

int peer_closest(const struct mesh* m, const uint8_t* id) {
  int best = -1;
  u128 least = ~(u128)0;
  for (int i = 0; i < 64; i++) {
    u128 d = load128(m->peers[i].id) ^ load128(id);
    if (m->peers[i].online && d < least) {
      least = d;
      best = i;
    }
  }
  return best;
}
