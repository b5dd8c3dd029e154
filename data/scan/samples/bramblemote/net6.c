// IPv6 next hops, compression contexts and source addresses on a battery-powered radio node.

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef union {
  u8 b[16];
  uint16_t h[8];
  uint32_t w[4];
} ip6_t;
enum { FREE, TENTATIVE, PREFERRED, DEPRECATED };
typedef enum { NET_OK, NET_NO_ROUTE, NET_BAD_ARG, NET_BUSY } net_err;
typedef struct {
  ip6_t pfx;
  u8 len, nbr, cost, next;
  uint16_t life;
} route_t;
typedef struct {
  ip6_t ip;
  u8 state, plen;
} own_t;
typedef struct {
  u8 pfx[8];
  u8 len : 7, compress : 1;
} ctx_t;
typedef struct {
  ip6_t ip;
  u8 mac[8];
  int8_t rssi;
  u8 flags;
  uint16_t rank, heard;
} nbr_t;
static route_t routes[12];
static own_t own[4];
static nbr_t nbrs[8];
ctx_t contexts[16];
uint16_t context_valid, net_misses;
u8 route_head = 0xff;
static const u8 top_bits[8] = {0, 0x80, 0xc0, 0xe0, 0xf0, 0xf8, 0xfc, 0xfe};
bool net_trylock(void);
void net_unlock(void);
void radio_send(const u8* mac, const void* frame, u8 size);
void uart_putc(char c);

static bool has_prefix(const u8* a, const u8* p, u8 len) {
  for (; len >= 8; len -= 8)
    if (*a++ != *p++) return false;
  return len == 0 || !((*a ^ *p) & top_bits[len]);
}

static u8 shared_bits(const ip6_t* a, const ip6_t* b) {
  u8 n = 0;
  for (u8 i = 0; i < 16; i++) {
    u8 x = a->b[i] ^ b->b[i];
    if (x) {
      while (!(x & 0x80)) {
        x <<= 1;
        n++;
      }
      break;
    }
    n += 8;
  }
  return n;
}

u8 scope_of(const ip6_t* a) {
  if (a->b[0] == 0xff) return a->b[1] & 15;
  if (a->b[0] == 0xfe && (a->b[1] & 0xc0) == 0x80) return 2;
  return 14;
}

static u8 route_slot(const ip6_t* to) {
  u8 pick = 0xff, len = 0;
  for (u8 i = route_head; i != 0xff; i = routes[i].next) {
    if (!routes[i].life || routes[i].len < len) continue;
    if (!has_prefix(to->b, routes[i].pfx.b, routes[i].len)) continue;
    if (pick != 0xff && routes[i].len == len && routes[i].cost >= routes[pick].cost) continue;
    pick = i;
    len = routes[i].len;
    if (len == 128) break;
  }
  return pick;
}

net_err net_next_hop(const ip6_t* to, ip6_t* via) {
  if (!to || !via) return NET_BAD_ARG;
  if (!net_trylock()) return NET_BUSY;
  u8 i = route_slot(to);
  if (i != 0xff)
    *via = nbrs[routes[i].nbr].ip;
  else
    net_misses++;
  net_unlock();
  return i == 0xff ? NET_NO_ROUTE : NET_OK;
}

bool net_reachable(const ip6_t* to) { return route_slot(to) != 0xff; }

int8_t context_for(const ip6_t* a, bool sending) {
  int8_t id = -1;
  u8 covered = 0;
  uint16_t live = context_valid;
  for (u8 c = 0; live; c++, live >>= 1) {
    if (!(live & 1) || (sending && !contexts[c].compress)) continue;
    u8 whole = contexts[c].len >> 3, rest = contexts[c].len & 7;
    if (memcmp(a->b, contexts[c].pfx, whole)) continue;
    if (rest && (a->b[whole] & top_bits[rest]) != contexts[c].pfx[whole]) continue;
    if (id < 0 || contexts[c].len > covered) {
      covered = contexts[c].len;
      id = (int8_t)c;
    }
  }
  return id;
}

const ip6_t* source_for(const ip6_t* to) {
  const own_t* best = NULL;
  u8 best_score = 0, want = scope_of(to);
  for (const own_t* o = own; o != own + 4; o++) {
    if (o->state < PREFERRED || scope_of(&o->ip) < want) continue;
    u8 score = shared_bits(&o->ip, to);
    if (score > o->plen) score = o->plen;
    score = (u8)(score * (o->state == PREFERRED) + 1);
    if (score > best_score) {
      best_score = score;
      best = o;
    }
  }
  return best ? &best->ip : NULL;
}

void source_fill(ip6_t* from, const ip6_t* to) {
  const ip6_t* s = source_for(to);
  if (s)
    memcpy(from, s, sizeof *from);
  else
    memset(from, 0, sizeof *from);
}
typedef struct {
  uint32_t net[4], mask[4];
  u8 uplink;
} border_t;
// Narrowest first; the last row is ::/0.
extern const border_t border_table[];

u8 border_uplink(const ip6_t* a) {
  const border_t* r = border_table;
  while (((a->w[0] & r->mask[0]) ^ r->net[0]) | ((a->w[1] & r->mask[1]) ^ r->net[1]) |
         ((a->w[2] & r->mask[2]) ^ r->net[2]) | ((a->w[3] & r->mask[3]) ^ r->net[3]))
    r++;
  return r->uplink;
}
typedef struct {
  uint16_t base;
  u8 bits, child;
} span_t;

u8 child_for_short(const span_t* s, u8 n, uint16_t addr) {
  u8 child = 0, spare = 17;
  while (n--) {
    u8 host = 16 - s->bits;
    if (host < spare && (addr >> host) == (s->base >> host)) {
      spare = host;
      child = s->child;
    }
    s++;
  }
  return child;
}

bool route_backup(const ip6_t* to, u8 failed, u8* nbr) {
  int16_t longest = -1;
  for (u8 i = 0; i < sizeof routes / sizeof *routes; i++) {
    const route_t* r = &routes[i];
    if (r->life && r->nbr != failed && shared_bits(to, &r->pfx) >= r->len && r->len > longest) {
      longest = r->len;
      *nbr = r->nbr;
    }
  }
  return longest >= 0;
}

route_t* route_exact(const ip6_t* pfx, u8 len) {
  for (u8 i = route_head; i != 0xff; i = routes[i].next)
    if (routes[i].len == len && !memcmp(&routes[i].pfx, pfx, 16)) return &routes[i];
  return NULL;
}

net_err route_add(const ip6_t* pfx, u8 len, u8 nbr, uint16_t life) {
  if (len > 128 || nbr > 7 || !life) return NET_BAD_ARG;
  route_t* r = route_exact(pfx, len);
  for (u8 i = 0; !r && i < 12; i++)
    if (!routes[i].life) {
      r = &routes[i];
      r->next = route_head;
      route_head = i;
    }
  if (!r) return NET_BUSY;
  r->pfx = *pfx;
  r->len = len;
  r->nbr = nbr;
  r->life = life;
  return NET_OK;
}

void route_tick(void) {
  u8* link = &route_head;
  while (*link != 0xff) {
    route_t* r = &routes[*link];
    if (r->life != 0xffff && --r->life == 0)
      *link = r->next;
    else
      link = &r->next;
  }
}

nbr_t* parent_choose(uint16_t my_rank) {
  nbr_t* best = NULL;
  uint16_t lowest = 0xffff;
  for (u8 i = 0; i < 8; i++) {
    if ((nbrs[i].flags & 3) != 3 || nbrs[i].rank >= my_rank) continue;
    uint16_t cost = nbrs[i].rank + (nbrs[i].rssi < -85 ? 512 : 128);
    if (cost < lowest) {
      lowest = cost;
      best = &nbrs[i];
    }
  }
  return best;
}

nbr_t* nbr_by_ip(const ip6_t* a) {
  for (nbr_t* n = nbrs; n < nbrs + 8; n++)
    if ((n->flags & 1) && n->ip.w[3] == a->w[3] && n->ip.w[2] == a->w[2] && n->ip.w[1] == a->w[1] &&
        n->ip.w[0] == a->w[0])
      return n;
  return NULL;
}

void prefix_trim(ip6_t* a, u8 len) {
  u8 i = len >> 3;
  if (i >= 16) return;
  a->b[i] &= top_bits[len & 7];
  while (++i < 16) a->b[i] = 0;
}

bool own_autoconf(const u8* pfx, const u8* eui) {
  for (u8 i = 0; i < 4; i++) {
    if (own[i].state != FREE) continue;
    memcpy(own[i].ip.b, pfx, 8);
    memcpy(own[i].ip.b + 8, eui, 8);
    own[i].ip.b[8] ^= 2;
    own[i].plen = 64;
    own[i].state = TENTATIVE;
    return true;
  }
  return false;
}

u8 zero_run(const ip6_t* a, u8* start) {
  u8 longest = 0, run = 0;
  for (u8 i = 0; i < 8; i++) {
    run = a->h[i] ? 0 : run + 1;
    if (run > longest) {
      longest = run;
      *start = i + 1 - run;
    }
  }
  return longest > 1 ? longest : 0;
}

void prefix_show(const ip6_t* a, u8 len) {
  for (u8 i = 0; i < (len + 7) / 8; i++) {
    if (i && !(i & 1)) uart_putc(':');
    uart_putc("0123456789abcdef"[a->b[i] >> 4]);
    uart_putc("0123456789abcdef"[a->b[i] & 15]);
  }
  uart_putc('/');
  if (len > 99) uart_putc('1');
  uart_putc('0' + len / 10 % 10);
  uart_putc('0' + len % 10);
}

u8 address_pack(const ip6_t* a, u8* out) {
  int8_t c = context_for(a, true);
  u8 skip = c < 0 ? 0 : 8;
  if (skip && a->w[2] == 0 && a->h[6] == 0) skip = 14;
  out[0] = (u8)((c < 0 ? 0 : 0x80 | c) | (skip == 14) << 6);
  memcpy(out + 1, a->b + skip, 16 - skip);
  return 17 - skip;
}

net_err net_relay(u8* frame, u8 size) {
  ip6_t to, via;
  if (size < 40 || frame[0] >> 4 != 6 || frame[7] < 2) return NET_BAD_ARG;
  memcpy(&to, frame + 24, 16);
  net_err e = net_next_hop(&to, &via);
  if (e != NET_OK) return e;
  nbr_t* n = nbr_by_ip(&via);
  if (!n) return NET_NO_ROUTE;
  frame[7]--;
  radio_send(n->mac, frame, size);
  return NET_OK;
}
typedef struct onlink {
  struct onlink* next;
  uint16_t h[8];
  u8 groups, radio;
} onlink_t;

u8 radio_for(const onlink_t* p, const ip6_t* to, u8 radio) {
  for (u8 most = 0; p; p = p->next) {
    u8 g = 0;
    while (g < p->groups && p->h[g] == to->h[g]) g++;
    if (g == p->groups && g >= most) {
      most = g;
      radio = p->radio;
    }
  }
  return radio;
}

u8 nbr_evict(uint16_t now) {
  u8 victim = 0xff;
  uint16_t silence = 0;
  for (u8 i = 0; i < 8; i++) {
    uint16_t quiet = now - nbrs[i].heard;
    if (!(nbrs[i].flags & 4) && quiet >= silence) {
      silence = quiet;
      victim = i;
    }
  }
  if (victim != 0xff) nbrs[victim].flags = 0;
  return victim;
}
