// Assigns peers to zones, tunnels and quotas from configuration objects behind opaque containers.

#include <arpa/inet.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct vec vec;
typedef struct cursor cursor;
typedef struct bag bag;
size_t vec_size(const vec* v);
void* vec_at(const vec* v, size_t i);
cursor* bag_open(bag* b);
bool cursor_next(cursor* c, void** item);
void cursor_close(cursor* c);
void bag_visit(bag* b, int (*fn)(void* item, void* arg), void* arg);
void* obj_retain(void* o);
void obj_release(void* o);
void audit(int level, const char* format, ...);
int session_start(int fd, const char* zone, long quota);
typedef struct {
  uint8_t size, bytes[16];
} address;
typedef struct {
  address base;
  uint8_t bits;
} subnet;
typedef struct {
  subnet net;
  const char* name;
  long quota;
  bool disabled;
} zone;
typedef struct {
  subnet remote;
  int state, priority;
  uint32_t spi;
  long last_used;
} tunnel;
typedef struct {
  address net, mask;
  bool permit;
} mask_rule;
typedef enum { APART, INSIDE, SAME, OTHER_FAMILY } relation;
struct probe {
  const address* who;
  zone* best;
  int seen;
};

static relation subnet_relate(const subnet* s, const address* a) {
  if (s->base.size != a->size) return OTHER_FAMILY;
  for (unsigned i = 0; i < s->bits; i++)
    if ((s->base.bytes[i >> 3] ^ a->bytes[i >> 3]) & (0x80 >> (i & 7))) return APART;
  return s->bits == a->size * 8 ? SAME : INSIDE;
}

bool address_read(const char* text, address* a) {
  if (inet_pton(AF_INET, text, a->bytes) > 0)
    a->size = 4;
  else if (inet_pton(AF_INET6, text, a->bytes) > 0)
    a->size = 16;
  else
    return false;
  return true;
}

zone* zones_narrowest(const vec* zones, const address* a) {
  zone* found = NULL;
  for (size_t i = 0; i < vec_size(zones); i++) {
    zone* z = vec_at(zones, i);
    if (!z || z->disabled) continue;
    switch (subnet_relate(&z->net, a)) {
      case SAME:
        return z;
      case INSIDE:
        if (!found || z->net.bits > found->net.bits) found = z;
        break;
      default:
        break;
    }
  }
  return found;
}

const char* zone_name_for(const vec* zones, const char* text) {
  address a;
  if (!address_read(text, &a)) {
    audit(2, "not an address: %s", text);
    return NULL;
  }
  zone* z = zones_narrowest(zones, &a);
  return z ? z->name : "outside";
}

tunnel* tunnel_toward(bag* tunnels, const address* a) {
  cursor* c = bag_open(tunnels);
  tunnel* held = NULL;
  void* item;
  while (cursor_next(c, &item)) {
    tunnel* t = item;
    if (t->state != 2) continue;
    relation r = subnet_relate(&t->remote, a);
    if (r == APART || r == OTHER_FAMILY) continue;
    if (held) {
      int d = t->remote.bits - held->remote.bits;
      if (d < 0 || (d == 0 && t->priority <= held->priority)) continue;
      obj_release(held);
    }
    held = obj_retain(t);
  }
  cursor_close(c);
  return held;
}

int tunnel_spi_v4(bag* tunnels, struct in_addr to, uint32_t* spi) {
  address a = {.size = 4};
  memcpy(a.bytes, &to, 4);
  tunnel* t = tunnel_toward(tunnels, &a);
  if (!t) return -1;
  *spi = t->spi;
  obj_release(t);
  return 0;
}

static int keep_narrower(void* item, void* arg) {
  struct probe* p = arg;
  zone* z = item;
  unsigned bytes = z->net.bits / 8, odd = z->net.bits % 8;
  p->seen++;
  if (z->net.base.size != p->who->size || (p->best && p->best->net.bits >= z->net.bits)) return 0;
  if (memcmp(z->net.base.bytes, p->who->bytes, bytes) != 0) return 0;
  if (odd && (z->net.base.bytes[bytes] ^ p->who->bytes[bytes]) >> (8 - odd)) return 0;
  p->best = z;
  return bytes == p->who->size;
}

long quota_for(bag* zones, const address* who) {
  struct probe p = {who, NULL, 0};
  bag_visit(zones, keep_narrower, &p);
  audit(7, "looked at %d zones", p.seen);
  return p.best ? p.best->quota : 0;
}

bool most_specific_permits(const vec* rules, const address* a, bool otherwise) {
  const mask_rule* top = NULL;
  for (size_t n = vec_size(rules); n > 0; n--) {
    const mask_rule* r = vec_at(rules, n - 1);
    uint8_t differs = r->net.size ^ a->size;
    for (int k = 0; k < a->size && !differs; k++)
      differs = (a->bytes[k] & r->mask.bytes[k]) ^ r->net.bytes[k];
    if (!differs && (!top || memcmp(r->mask.bytes, top->mask.bytes, a->size) > 0)) top = r;
  }
  return top ? top->permit : otherwise;
}
const char* config_key(void* section, int index);
const char* config_value(void* section, int index);

const char* setting_for_host(void* section, uint32_t host) {
  const char* key;
  int where = -1, longest = -1;
  for (int i = 0; (key = config_key(section, i)) != NULL; i++) {
    unsigned a, b, c, d;
    int bits = 32;
    if (sscanf(key, "%3u.%3u.%3u.%3u/%2d", &a, &b, &c, &d, &bits) < 4 || bits < 0 || bits > 32) {
      audit(3, "bad network %s", key);
      continue;
    }
    uint32_t mask = (uint32_t)(0xffffffff00000000ull >> bits);
    if (((a << 24 | b << 16 | c << 8 | d) & mask) == (host & mask) && bits > longest) {
      longest = bits;
      where = i;
    }
  }
  return where < 0 ? NULL : config_value(section, where);
}

bool first_rule_permits(const vec* rules, const address* a) {
  for (size_t i = 0, n = vec_size(rules); i < n; i++) {
    const mask_rule* r = vec_at(rules, i);
    int k = 0;
    if (r->net.size != a->size) continue;
    while (k < a->size && !((a->bytes[k] ^ r->net.bytes[k]) & r->mask.bytes[k])) k++;
    if (k == a->size) return r->permit;
  }
  return false;
}

static bool subnet_equal(const subnet* a, const subnet* b) {
  return a->bits == b->bits && a->base.size == b->base.size &&
         !memcmp(a->base.bytes, b->base.bytes, a->base.size);
}

long zone_index(const vec* zones, const subnet* s) {
  for (size_t i = 0; i < vec_size(zones); i++) {
    zone* z = vec_at(zones, i);
    if (z && subnet_equal(&z->net, s)) return (long)i;
  }
  return -1;
}

tunnel* tunnel_idlest(bag* tunnels, long before) {
  cursor* c = bag_open(tunnels);
  tunnel* oldest = NULL;
  for (void* item; cursor_next(c, &item);) {
    tunnel* t = item;
    if (t->state == 2 && t->last_used < before) {
      before = t->last_used;
      oldest = t;
    }
  }
  if (oldest) obj_retain(oldest);
  cursor_close(c);
  return oldest;
}

static int keep_richer(void* item, void* arg) {
  struct probe* p = arg;
  zone* z = item;
  if (!z->disabled && (!p->best || z->quota > p->best->quota)) p->best = z;
  p->seen++;
  return 0;
}

const char* richest_zone(bag* zones) {
  struct probe p = {0};
  bag_visit(zones, keep_richer, &p);
  return p.best ? p.best->name : "";
}

int subnet_write(const subnet* s, char* out, size_t room) {
  char text[INET6_ADDRSTRLEN];
  if (!inet_ntop(s->base.size == 4 ? AF_INET : AF_INET6, s->base.bytes, text, sizeof text))
    return -1;
  return s->bits == s->base.size * 8 ? snprintf(out, room, "%s", text)
                                     : snprintf(out, room, "%s/%u", text, s->bits);
}

void subnet_to_rule(const subnet* s, mask_rule* r) {
  int left = s->bits;
  r->net.size = r->mask.size = s->base.size;
  for (int i = 0; i < s->base.size; i++, left -= 8) {
    r->mask.bytes[i] = left >= 8 ? 255 : left <= 0 ? 0 : 256 - (1 << (8 - left));
    r->net.bytes[i] = s->base.bytes[i] & r->mask.bytes[i];
  }
}

bool subnet_advance(subnet* s) {
  if (!s->bits) return false;
  unsigned carry = 0x80 >> ((s->bits - 1) & 7);
  for (int i = (s->bits - 1) / 8; i >= 0 && carry; i--) {
    carry += s->base.bytes[i];
    s->base.bytes[i] = (uint8_t)carry;
    carry >>= 8;
  }
  return !carry;
}

int peer_admit(int fd, const char* peer, const vec* zones, const vec* rules, bag* quotas) {
  address a;
  if (!address_read(peer, &a)) return -1;
  if (!most_specific_permits(rules, &a, false)) {
    audit(1, "refused %s", peer);
    return -1;
  }
  zone* z = zones_narrowest(zones, &a);
  int id = session_start(fd, z ? z->name : "guest", quota_for(quotas, &a));
  audit(5, "session %d for %s", id, peer);
  return id;
}

unsigned zones_shortest_length(const vec* zones, int size) {
  unsigned least = size * 8;
  for (size_t i = vec_size(zones); i--;) {
    const zone* z = vec_at(zones, i);
    if (z && z->net.base.size == size && z->net.bits < least) least = z->net.bits;
  }
  return least;
}
