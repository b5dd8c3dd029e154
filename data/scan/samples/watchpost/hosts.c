// An intrusion sensor: the reputation and origin of addresses, and the headers of its rules.

#include <stddef.h>
#include <stdint.h>

// Four bits a level. `inside` has a bit for each prefix of 0 to 3 bits, in heap order.
struct tbm {
  uint16_t inside, outside;
  struct tbm* children;
  int* scores;
};

static int ones_below(unsigned map, int bit) { return __builtin_popcount(map & ((1u << bit) - 1)); }

int reputation(const struct tbm* n, const uint8_t* addr, int bytes, int* score) {
  const struct tbm* holder = NULL;
  int slot = 0;
  for (int i = 0;; i++) {
    int nibble = i < 2 * bytes ? addr[i / 2] >> (i % 2 ? 0 : 4) & 15 : 0;
    for (int pos = (16 | nibble) >> 1; pos; pos >>= 1)
      if (n->inside >> pos & 1) {
        holder = n;
        slot = pos;
        break;
      }
    if (i == 2 * bytes || !(n->outside >> nibble & 1)) break;
    n = n->children + ones_below(n->outside, nibble);
  }
  if (holder) *score = holder->scores[ones_below(holder->inside, slot)];
  return holder != NULL;
}

int reputation4(const struct tbm* root, uint32_t ip) {
  uint8_t b[4] = {ip >> 24, ip >> 16, ip >> 8, ip};
  int score;
  return reputation(root, b, 4, &score) ? score : 0;
}

// A record at or above `nodes` is a leaf.
struct geodb {
  const uint8_t* records;
  uint32_t nodes;
};

static uint32_t read24(const uint8_t* p) { return p[0] << 16 | p[1] << 8 | p[2]; }

long geo_locate(const struct geodb* db, const uint8_t* addr, int bits, int* netmask) {
  uint32_t at = 0;
  int depth;
  for (depth = 0; depth < bits && at < db->nodes; depth++) {
    int right = addr[depth >> 3] & (0x80 >> (depth & 7));
    at = read24(db->records + 6 * at + (right ? 3 : 0));
  }
  *netmask = depth;
  return at > db->nodes ? (long)(at - db->nodes) : -1;
}

// Prefixes sorted by address and then by length; each knows the one around it.
struct origin {
  uint32_t first, mask, asn;
  int parent;
};

uint32_t origin_as(const struct origin* o, int n, uint32_t ip) {
  int low = 0, high = n;
  while (low < high) {
    int mid = (low + high) / 2;
    if (o[mid].first <= ip)
      low = mid + 1;
    else
      high = mid;
  }
  for (int i = low - 1; i >= 0; i = o[i].parent)
    if ((ip & o[i].mask) == o[i].first) return o[i].asn;
  return 0;
}

struct side {
  uint32_t ip, mask;
  uint16_t low, high;
};
struct header {
  struct side a, b;
  int both_ways, sid;
  uint8_t proto;
  struct header* next;
};
struct pkt {
  uint32_t src, dst;
  uint16_t sp, dp, window;
  uint8_t proto, ttl, flags;
};

static int one_way(const struct side* from, const struct side* to, const struct pkt* p) {
  if ((p->src & from->mask) != from->ip || (p->dst & to->mask) != to->ip) return 0;
  return p->sp >= from->low && p->sp <= from->high && p->dp >= to->low && p->dp <= to->high;
}

int candidates(const struct header* h, const struct pkt* p, int* sids, int max) {
  int n = 0;
  for (; h && n < max; h = h->next) {
    if (h->proto && h->proto != p->proto) continue;
    if (one_way(&h->a, &h->b, p) || (h->both_ways && one_way(&h->b, &h->a, p))) sids[n++] = h->sid;
  }
  return n;
}

struct fingerprint {
  uint16_t window, window_mask;
  uint8_t flags, flags_mask, ttl;
  const char* system;
};

const char* guess_system(const struct fingerprint* f, const struct pkt* p) {
  for (; f->system; f++)
    if ((p->window & f->window_mask) == f->window && (p->flags & f->flags_mask) == f->flags &&
        p->ttl <= f->ttl)
      return f->system;
  return "unknown";
}

struct conn {
  struct pkt key;
  struct conn* chain;
};

struct conn* conn_find(struct conn** table, uint32_t mask, uint32_t hash, const struct pkt* p) {
  for (struct conn* c = table[hash & mask]; c; c = c->chain)
    if (c->key.src == p->src && c->key.dst == p->dst && c->key.sp == p->sp && c->key.dp == p->dp &&
        c->key.proto == p->proto)
      return c;
  return NULL;
}

int odd_tcp_flags(const struct pkt* p) {
  return p->proto == 6 && ((p->flags & 0x03) == 0x03 || (p->flags & 0x06) == 0x06 ||
                           (p->flags & 0x3f) == 0 || (p->flags & 0x29) == 0x29);
}
