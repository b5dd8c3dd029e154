// Traffic accounting for a campus: finds the department, tariff and uplink of each address.

#include <netinet/in.h>
#include <search.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>

struct cidr {
  int version, length;
  union {
    uint32_t v4;
    uint32_t v6[4];
  } u;
};
struct account {
  struct cidr net;
  struct account *sibling, *subnets;
  const char* name;
  uint64_t in, out, limit;
  int tariff;
};
struct uplink {
  const char* name;
  struct {
    uint32_t net, mask;
  } nets[8];
  int net_count, up, cost;
};
struct kernel_route {
  char device[16];
  unsigned dest, gateway, mask, flags;
  int metric;
};
struct sorted_nets {
  const uint32_t* nets;
  const uint16_t* tariffs;
  unsigned start[34];
};
struct record {
  struct cidr from, to;
  uint32_t octets;
};
struct extent {
  struct extent* next;
  long offset, size;
};
struct campus {
  struct account* top;
  void* index;
  int shortest, longest;
  uint64_t stray;
};
const char* db_get(void* db, const char* key);
void send_warning(const char* department, uint64_t used, uint64_t limit);

static int word_outside(uint32_t net, uint32_t a, int bits) {
  return bits > 0 && (net ^ a) >> (bits >= 32 ? 0 : 32 - bits) != 0;
}

static int cidr_test(const struct cidr* net, const struct cidr* a) {
  if (net->version != a->version) return -1;
  if (net->version == 4) return word_outside(net->u.v4, a->u.v4, net->length);
  for (int i = 0; i < 4; i++)
    if (word_outside(net->u.v6[i], a->u.v6[i], net->length - 32 * i)) return 1;
  return 0;
}

static struct account* innermost(struct account* list, const struct cidr* a) {
  for (; list != NULL; list = list->sibling) {
    if (cidr_test(&list->net, a) != 0) continue;
    struct account* inner = innermost(list->subnets, a);
    return inner ? inner : list;
  }
  return NULL;
}

struct account* campus_account(struct campus* c, const struct cidr* a) {
  struct account* acc = innermost(c->top, a);
  if (!acc && c->stray++ % 1000 == 0)
    syslog(LOG_NOTICE, "IPv%d traffic outside every account", a->version);
  return acc;
}

static int cidr_order(const void* l, const void* r) {
  const struct cidr *a = l, *b = r;
  if (a->version != b->version) return a->version - b->version;
  if (a->length != b->length) return a->length - b->length;
  return memcmp(&a->u, &b->u, a->version == 4 ? 4 : 16);
}

static void cidr_shorten(struct cidr* c, int length) {
  int words = c->version == 4 ? 1 : 4;
  c->length = length;
  for (int i = 0; i < words; i++, length -= 32)
    if (length < 32) c->u.v6[i] &= length <= 0 ? 0 : ~(0xffffffffu >> length);
}

int campus_indexed(struct campus* c, struct cidr probe, struct account** out) {
  int length = probe.length < c->longest ? probe.length : c->longest;
  for (; length >= c->shortest; length--) {
    cidr_shorten(&probe, length);
    void* node = tfind(&probe, &c->index, cidr_order);
    if (node) {
      *out = *(struct account**)node;
      return length;
    }
  }
  *out = NULL;
  return -1;
}

int campus_tariff(struct campus* c, const struct sockaddr_in* peer) {
  struct cidr a = {4, 32, {ntohl(peer->sin_addr.s_addr)}};
  struct account* acc;
  return campus_indexed(c, a, &acc) < 0 ? 0 : acc->tariff;
}

int remote_tariff(const struct sorted_nets* s, uint32_t ip) {
  for (int host = 0; host <= 32; host++) {
    unsigned lo = s->start[host], hi = s->start[host + 1];
    uint32_t net = (uint64_t)ip >> host << host;
    while (lo < hi) {
      unsigned mid = (lo + hi) >> 1;
      if (s->nets[mid] < net)
        lo = mid + 1;
      else
        hi = mid;
    }
    if (lo < s->start[host + 1] && s->nets[lo] == net) return s->tariffs[lo];
  }
  return -1;
}

const char* contact_for(void* db, const unsigned char ip[4]) {
  char key[16], *dot;
  sprintf(key, "%d.%d.%d.%d", ip[0], ip[1], ip[2], ip[3]);
  do {
    const char* who = db_get(db, key);
    if (who) return who;
    if ((dot = strrchr(key, '.'))) *dot = '\0';
  } while (dot);
  return NULL;
}

int uplink_for(const struct uplink* links, int count, uint32_t wire) {
  int chosen = -1, ones = -1;
  for (int l = 0; l < count; l++)
    for (int n = 0; links[l].up && n < links[l].net_count; n++) {
      if ((wire & links[l].nets[n].mask) != links[l].nets[n].net) continue;
      int here = __builtin_popcount(links[l].nets[n].mask);
      if (here > ones || (here == ones && links[l].cost < links[chosen].cost)) {
        ones = here;
        chosen = l;
      }
    }
  return chosen;
}

static int route_line(const char* line, struct kernel_route* r) {
  return sscanf(line, "%15s %x %x %x %*d %*d %d %x", r->device, &r->dest, &r->gateway, &r->flags,
                &r->metric, &r->mask) == 6 &&
         (r->flags & 1);
}

int listed_route(FILE* table, in_addr_t to, struct kernel_route* best) {
  char line[256];
  struct kernel_route r;
  int have = 0;
  rewind(table);
  while (fgets(line, sizeof line, table) != NULL) {
    if (!route_line(line, &r) || (to & r.mask) != r.dest) continue;
    if (have &&
        (ntohl(r.mask) < ntohl(best->mask) || (r.mask == best->mask && r.metric >= best->metric)))
      continue;
    *best = r;
    have = 1;
  }
  return have ? 0 : -1;
}

int capture_device(FILE* table, in_addr_t collector, char name[16]) {
  struct kernel_route r;
  if (listed_route(table, collector, &r) < 0) {
    syslog(LOG_ERR, "no route to the collector");
    return -1;
  }
  strcpy(name, r.device);
  return 0;
}

struct account* campus_exact(struct campus* c, struct cidr net) {
  cidr_shorten(&net, net.length);
  void* node = tfind(&net, &c->index, cidr_order);
  return node ? *(struct account**)node : NULL;
}

int campus_register(struct campus* c, struct account* a) {
  cidr_shorten(&a->net, a->net.length);
  void* node = tsearch(a, &c->index, cidr_order);
  if (!node || *(struct account**)node != a) return -1;
  if (a->net.length < c->shortest) c->shortest = a->net.length;
  if (a->net.length > c->longest) c->longest = a->net.length;
  return 0;
}

struct account* account_named(struct account* list, const char* name) {
  for (; list; list = list->sibling) {
    if (!strcmp(list->name, name)) return list;
    struct account* inner = account_named(list->subnets, name);
    if (inner) return inner;
  }
  return NULL;
}

uint64_t account_total(const struct account* a) {
  uint64_t sum = a->in + a->out;
  for (const struct account* s = a->subnets; s; s = s->sibling) sum += account_total(s);
  return sum;
}

struct account* worst_offender(struct account* list, int version) {
  struct account* worst = NULL;
  uint64_t most = 0;
  for (; list; list = list->sibling) {
    uint64_t used = account_total(list);
    if (list->net.version == version && used > list->limit && used - list->limit > most) {
      most = used - list->limit;
      worst = list;
    }
  }
  return worst;
}

void book_records(struct campus* c, const struct record* r, size_t n) {
  for (; n--; r++) {
    struct account *from = campus_account(c, &r->from), *to = campus_account(c, &r->to);
    if (from == to) continue;
    if (to) to->in += r->octets;
    if (from) {
      int under = from->out <= from->limit;
      from->out += r->octets;
      if (under && from->out > from->limit) send_warning(from->name, from->out, from->limit);
    }
  }
}

void cidr_print(const struct cidr* c, FILE* f) {
  if (c->version == 4)
    for (int s = 24; s >= 0; s -= 8) fprintf(f, s ? "%u." : "%u", c->u.v4 >> s & 255);
  else
    for (int i = 0; i < 8; i++)
      fprintf(f, i ? ":%x" : "%x", c->u.v6[i / 2] >> (i & 1 ? 0 : 16) & 0xffff);
  fprintf(f, "/%d", c->length);
}

void nets_index(struct sorted_nets* s, const uint8_t* lengths, unsigned n) {
  memset(s->start, 0, sizeof s->start);
  for (unsigned i = 0; i < n; i++) s->start[33 - lengths[i]]++;
  for (int host = 1; host <= 33; host++) s->start[host] += s->start[host - 1];
}

long spool_reserve(struct extent* spare, long size) {
  struct extent* roomiest = NULL;
  for (; spare; spare = spare->next)
    if (spare->size >= size && (!roomiest || spare->size > roomiest->size)) roomiest = spare;
  if (!roomiest) return -1;
  roomiest->size -= size;
  return roomiest->offset + roomiest->size;
}

int uplink_shares(const struct uplink* a, const struct uplink* b) {
  for (int i = 0; i < a->net_count; i++)
    for (int j = 0; j < b->net_count; j++)
      if (a->nets[i].net == b->nets[j].net && a->nets[i].mask == b->nets[j].mask) return 1;
  return 0;
}
