// A node of a low-power IPv6 mesh: routes, header contexts, topics and frame filters.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  uint8_t u8[16];
} MeshAddr;
typedef struct MeshRoute {
  struct MeshRoute* next;
  MeshAddr prefix, source, via;
  uint8_t length, sourceLength;
  uint16_t lifetime;
} MeshRoute;
typedef struct {
  MeshAddr prefix;
  uint8_t length;
  bool inUse;
} MeshContext;

MeshRoute* gRoutes;
MeshContext gContexts[16];

static uint8_t sharedBits(const MeshAddr* a, const MeshAddr* b) {
  uint8_t n = 0;
  for (int i = 0; i < 16; i++, n += 8) {
    uint8_t x = a->u8[i] ^ b->u8[i];
    if (x) {
      for (; !(x & 0x80); x <<= 1) n++;
      break;
    }
  }
  return n;
}

MeshRoute* routeLookup(const MeshAddr* src, const MeshAddr* dst) {
  MeshRoute* found = NULL;
  for (MeshRoute* r = gRoutes; r != NULL; r = r->next) {
    if (sharedBits(dst, &r->prefix) < r->length || sharedBits(src, &r->source) < r->sourceLength)
      continue;
    if (found == NULL || r->length > found->length) found = r;
    if (r->length == 128) break;
  }
  return found;
}

bool routeNextHop(const MeshAddr* src, const MeshAddr* dst, MeshAddr* hop) {
  const MeshRoute* r = routeLookup(src, dst);
  if (r != NULL) *hop = r->via;
  return r != NULL;
}

int contextForAddress(const MeshAddr* addr) {
  int id = -1;
  for (int i = 0; i < 16; i++) {
    const MeshContext* c = &gContexts[i];
    uint8_t whole = c->length >> 3, rest = c->length & 7;
    if (!c->inUse || (id >= 0 && c->length <= gContexts[id].length)) continue;
    if (memcmp(addr->u8, c->prefix.u8, whole) != 0) continue;
    if (rest == 0 || ((addr->u8[whole] ^ c->prefix.u8[whole]) & (0xff00 >> rest)) == 0) id = i;
  }
  return id;
}

void routeAge(uint16_t seconds) {
  for (MeshRoute** link = &gRoutes; *link != NULL;) {
    if ((*link)->lifetime <= seconds) {
      *link = (*link)->next;
    } else {
      (*link)->lifetime -= seconds;
      link = &(*link)->next;
    }
  }
}

MeshRoute* routeExact(const MeshAddr* prefix, uint8_t length) {
  MeshRoute* r = gRoutes;
  while (r != NULL && (r->length != length || memcmp(&r->prefix, prefix, 16) != 0)) r = r->next;
  return r;
}

typedef struct Branch {
  struct Branch* sub[2];
  uint16_t bits;
  uint8_t count;
  int8_t radio;
} Branch;

int radioForShortAddress(const Branch* b, uint16_t addr, int inherited) {
  if (b == NULL || ((addr ^ b->bits) >> (16 - b->count)) != 0) return inherited;
  if (b->radio >= 0) inherited = b->radio;
  if (b->count == 16) return inherited;
  return radioForShortAddress(b->sub[(addr >> (15 - b->count)) & 1], addr, inherited);
}

typedef struct {
  uint16_t control, pan, shortAddr;
  uint64_t eui;
} FrameHeader;
typedef struct {
  FrameHeader want, mask;
  void (*handler)(const uint8_t*, size_t);
} Listener;

static bool listenerWants(const Listener* l, const FrameHeader* h) {
  if ((h->control & l->mask.control) != l->want.control) return false;
  if (l->want.pan != 0xffff && h->pan != l->want.pan) return false;
  if ((h->shortAddr & l->mask.shortAddr) != l->want.shortAddr) return false;
  return (h->eui & l->mask.eui) == l->want.eui;
}

uint32_t listenersFor(const Listener* all, int count, const FrameHeader* h) {
  uint32_t set = 0;
  for (int i = 0; i < count; i++)
    if (all[i].handler != NULL && listenerWants(&all[i], h)) set |= 1u << i;
  return set;
}

typedef struct {
  uint8_t length, pattern[24], mask[24];
} WakePattern;

static bool bytesUnderMask(const uint8_t* data, const uint8_t* pattern, const uint8_t* mask,
                           size_t n) {
  uint8_t differs = 0;
  while (n--) differs |= (*data++ ^ *pattern++) & *mask++;
  return differs == 0;
}

int wakeReason(const WakePattern* p, int count, const uint8_t* frame, size_t length) {
  for (int i = 0; i < count; i++)
    if (p[i].length <= length && bytesUnderMask(frame, p[i].pattern, p[i].mask, p[i].length))
      return i;
  return -1;
}

typedef struct {
  MeshAddr src, dst;
  uint8_t nextHeader, hopLimit;
  uint16_t port;
} Datagram;
typedef struct {
  MeshAddr src, dst;
  uint8_t srcBits, dstBits, nextHeader;
  uint16_t portMin, portMax;
  bool allow;
} WallRule;

bool wallAllows(const WallRule* r, size_t count, const Datagram* d) {
  for (const WallRule* end = r + count; r < end; r++) {
    bool addresses =
        sharedBits(&d->src, &r->src) >= r->srcBits && sharedBits(&d->dst, &r->dst) >= r->dstBits;
    bool service = (r->nextHeader == 0 || r->nextHeader == d->nextHeader) &&
                   d->port >= r->portMin && d->port <= r->portMax;
    if (addresses && service) return r->allow;
  }
  return false;
}

int radioSend(const MeshAddr* hop, const Datagram* d, int context);

int meshRelay(const WallRule* wall, size_t rules, Datagram* d) {
  MeshAddr hop;
  if (d->dst.u8[0] == 0xff || (d->src.u8[0] == 0xfe && (d->src.u8[1] & 0xc0) == 0x80)) return -1;
  if (d->hopLimit-- <= 1 || !wallAllows(wall, rules, d)) return -2;
  if (!routeNextHop(&d->src, &d->dst, &hop)) return -3;
  return radioSend(&hop, d, contextForAddress(&d->dst));
}

void meshDeliver(const Listener* all, int count, const uint8_t* frame, size_t length) {
  FrameHeader h;
  if (length < 15) return;
  h.control = frame[0] | frame[1] << 8;
  h.pan = frame[3] | frame[4] << 8;
  h.shortAddr = frame[5] | frame[6] << 8;
  memcpy(&h.eui, frame + 7, 8);
  for (uint32_t set = listenersFor(all, count, &h); set; set &= set - 1)
    all[__builtin_ctz(set)].handler(frame + 15, length - 15);
}

bool topicMatches(const char* filter, const char* topic) {
  while (*filter != '\0') {
    if (*filter == '#' || (*topic == '\0' && filter[0] == '/' && filter[1] == '#')) return true;
    if (*filter == '+') {
      while (*topic != '\0' && *topic != '/') topic++;
    } else if (*filter != *topic++) {
      return false;
    }
    filter++;
  }
  return *topic == '\0';
}

bool topicIsValid(const char* filter) {
  for (char before = '/'; *filter != '\0'; before = *filter++) {
    if (*filter == '#') return before == '/' && filter[1] == '\0';
    if (*filter == '+' && (before != '/' || (filter[1] != '/' && filter[1] != '\0'))) return false;
  }
  return true;
}

bool replayAccept(uint32_t* top, uint32_t* window, uint32_t counter) {
  if (counter > *top) {
    *window = counter - *top < 32 ? *window << (counter - *top) | 1 : 1;
    *top = counter;
    return true;
  }
  uint32_t age = *top - counter;
  if (age >= 32 || (*window >> age & 1)) return false;
  *window |= 1u << age;
  return true;
}
