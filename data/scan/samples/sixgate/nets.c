// A border gateway for IPv6, whose tables are kept with the longest prefix first.

#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#define IN_NET(a, net, mask)                                          \
  (((a)->s6_addr32[0] & (mask).s6_addr32[0]) == (net).s6_addr32[0] && \
   ((a)->s6_addr32[1] & (mask).s6_addr32[1]) == (net).s6_addr32[1] && \
   ((a)->s6_addr32[2] & (mask).s6_addr32[2]) == (net).s6_addr32[2] && \
   ((a)->s6_addr32[3] & (mask).s6_addr32[3]) == (net).s6_addr32[3])

struct uplink {
  TAILQ_ENTRY(uplink) entries;
  struct in6_addr net, mask, gateway;
  unsigned bits;
};

static TAILQ_HEAD(, uplink) uplinks = TAILQ_HEAD_INITIALIZER(uplinks);

int uplink_add(struct uplink* added) {
  struct uplink* other;
  if (added->bits > 128) return -1;
  TAILQ_FOREACH(other, &uplinks, entries) {
    if (other->bits < added->bits) {
      TAILQ_INSERT_BEFORE(other, added, entries);
      return 0;
    }
  }
  TAILQ_INSERT_TAIL(&uplinks, added, entries);
  return 0;
}

const struct in6_addr* uplink_gateway(const struct in6_addr* to) {
  struct uplink* link;
  TAILQ_FOREACH(link, &uplinks, entries) {
    if (IN_NET(to, link->net, link->mask)) return &link->gateway;
  }
  return NULL;
}

struct tunnel {
  struct in6_addr inner, mask;
  int prefix, socket;
  unsigned long packets;
};

struct tunnels {
  struct tunnel all[64];
  int count;
};

static int longer_first(const void* one, const void* other) {
  return ((const struct tunnel*)other)->prefix - ((const struct tunnel*)one)->prefix;
}

void tunnel_to_host(struct tunnels* t, const struct in6_addr* host, int socket) {
  struct tunnel* added = &t->all[t->count++];
  added->inner = *host;
  memset(&added->mask, 0xff, sizeof added->mask);
  added->prefix = 128;
  added->socket = socket;
  qsort(t->all, t->count, sizeof *added, longer_first);
}

int tunnel_socket(struct tunnels* t, const struct in6_addr* to) {
  for (int i = 0; i < t->count; i++) {
    if (!IN_NET(to, t->all[i].inner, t->all[i].mask)) continue;
    t->all[i].packets++;
    return t->all[i].socket;
  }
  return -1;
}

struct delegation {
  uint32_t net[4], mask[4];
  unsigned char length;
  unsigned short customer;
  struct delegation* shorter;
};

void delegation_link(struct delegation** place, struct delegation* added) {
  if (added->length > 128) added->length = 128;
  while (*place != NULL && (*place)->length >= added->length) place = &(*place)->shorter;
  added->shorter = *place;
  *place = added;
}

unsigned delegation_customer(const struct delegation* d, const uint32_t to[4]) {
  while (d != NULL && ((to[0] ^ d->net[0]) & d->mask[0] || (to[1] ^ d->net[1]) & d->mask[1] ||
                       (to[2] ^ d->net[2]) & d->mask[2] || (to[3] ^ d->net[3]) & d->mask[3]))
    d = d->shorter;
  return d != NULL ? d->customer : 0;
}

struct permit {
  struct permit* next;
  struct in6_addr net, mask;
  int sequence, allows;
};

void permit_add(struct permit** place, struct permit* added) {
  while (*place != NULL && (*place)->sequence <= added->sequence) place = &(*place)->next;
  added->next = *place;
  *place = added;
}

int permit_allows(const struct permit* p, const struct in6_addr* from) {
  for (; p != NULL; p = p->next) {
    if (IN_NET(from, p->net, p->mask)) return p->allows;
  }
  return 0;
}
