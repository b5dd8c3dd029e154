// Reads address-to-place databases whose search trees lie in a mapped file, in several format
// versions.

#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  const uint8_t* map;
  size_t size;
  uint32_t nodes, v4_root, names;
  int fd, width, last_bits;
} atlas;
typedef struct {
  uint32_t record;
  int bits;
} hit;
enum { ATLAS_OK, ATLAS_ABSENT, ATLAS_CORRUPT, ATLAS_SYNTAX, ATLAS_IO };
struct disk_node {
  uint32_t zero, one, network;
};
struct skip_node {
  uint32_t key;
  uint16_t kid[2], place;
  uint8_t len;
};
struct name_node {
  uint16_t sibling, child, place;
  char letter;
};
struct span {
  uint32_t first, last;
  uint16_t place;
};
void atlas_warn(const atlas* a, const char* what, unsigned long where);

static uint32_t get_be(const uint8_t* p, int n) {
  uint32_t v = 0;
  while (n--) v = v << 8 | *p++;
  return v;
}

static int branch(const atlas* a, uint32_t node, int side, uint32_t* to) {
  size_t at = 16 + ((size_t)node * 2 + side) * a->width;
  if (at + a->width > a->size) return -1;
  *to = get_be(a->map + at, a->width);
  return 0;
}

static int descend(const atlas* a, uint32_t node, const uint8_t* key, int bits, hit* h) {
  int used = 0;
  while (used < bits && node < a->nodes) {
    if (branch(a, node, key[used >> 3] >> (~used & 7) & 1, &node)) return ATLAS_CORRUPT;
    used++;
  }
  h->bits = used;
  if (node == a->nodes) return ATLAS_ABSENT;
  if (node < a->nodes) {
    atlas_warn(a, "tree deeper than the address", node);
    return ATLAS_CORRUPT;
  }
  h->record = node - a->nodes - 1;
  return ATLAS_OK;
}

int atlas_find(const atlas* a, const struct sockaddr* sa, hit* h) {
  memset(h, 0, sizeof *h);
  if (sa->sa_family == AF_INET)
    return descend(a, a->v4_root, (const uint8_t*)&((const struct sockaddr_in*)sa)->sin_addr, 32,
                   h);
  if (sa->sa_family == AF_INET6)
    return descend(a, 0, ((const struct sockaddr_in6*)sa)->sin6_addr.s6_addr, 128, h);
  return ATLAS_SYNTAX;
}

long atlas_record_of(const atlas* a, const char* text) {
  uint8_t raw[16];
  hit h;
  int v6 = strchr(text, ':') != NULL;
  if (inet_pton(v6 ? AF_INET6 : AF_INET, text, raw) < 1) return -ATLAS_SYNTAX;
  int rc = descend(a, v6 ? 0 : a->v4_root, raw, v6 ? 128 : 32, &h);
  return rc ? -rc : (long)h.record;
}

int legacy_seek(atlas* a, uint32_t ip) {
  uint8_t pair[4];
  unsigned at = 0;
  for (uint32_t probe = 0x80000000u, n = 1; probe; probe >>= 1, n++) {
    const uint8_t* p = pair;
    if (a->map && 20 + at * 4ul <= a->size)
      p = a->map + 16 + at * 4;
    else if (pread(a->fd, pair, 4, 16 + at * 4L) != 4) {
      atlas_warn(a, "short read", at);
      return -1;
    }
    if (ip & probe)
      at = p[2] | p[3] << 8;
    else
      at = p[0] | p[1] << 8;
    if (at & 0x8000) {
      a->last_bits = n;
      return at & 0x7fff;
    }
  }
  return -1;
}

const char* legacy_country(atlas* a, uint32_t ip) {
  extern const char country_codes[256][3];
  int id = legacy_seek(a, ntohl(ip));
  return id > 0 && id < 256 ? country_codes[id] : "--";
}

static int network_below(const atlas* a, uint32_t index, const struct in6_addr* ip, unsigned level,
                         uint32_t* network) {
  if (index >= a->nodes) return -1;
  const struct disk_node* n = (const struct disk_node*)(a->map + 16) + index;
  if (level < 128) {
    uint32_t next = ntohl(ip->s6_addr[level / 8] & (128 >> level % 8) ? n->one : n->zero);
    if (next) {
      int r = network_below(a, next, ip, level + 1, network);
      if (r <= 0) return r;
    }
  }
  if (n->network == 0xffffffff) return 1;
  *network = ntohl(n->network);
  return 0;
}

int atlas_network(const atlas* a, const struct in6_addr* ip, uint32_t* network) {
  int r = network_below(a, 0, ip, 0, network);
  if (r < 0) atlas_warn(a, "node out of range", 0);
  return r == 0 ? ATLAS_OK : r > 0 ? ATLAS_ABSENT : ATLAS_CORRUPT;
}

unsigned overlay_place(const struct skip_node* pool, uint32_t ip) {
  unsigned place = 0, i = 1;
  do {
    const struct skip_node* n = pool + i;
    if (n->len && (ip ^ n->key) >> (32 - n->len)) break;
    if (n->place) place = n->place;
    if (n->len == 32) break;
    i = n->kid[ip << n->len >> 31];
  } while (i);
  return place;
}

int stream_place(FILE* f, const uint8_t* key, int bytes) {
  int place = 0;
  uint8_t rec[10];
  long at = 16;
  for (int i = 0; i <= bytes; i++)
    for (int b = 7; b >= 0; b--) {
      if (fseek(f, at, SEEK_SET) || fread(rec, sizeof rec, 1, f) != 1) return -ATLAS_IO;
      if (rec[8] | rec[9]) place = (int)get_be(rec + 8, 2);
      if (i == bytes || !(at = get_be(rec + 4 * (key[i] >> b & 1), 4))) return place;
    }
  return place;
}

int overlay_exact(const struct skip_node* pool, uint32_t net, unsigned len) {
  unsigned i = 1;
  while (i && pool[i].len < len) i = pool[i].kid[net >> (31 - pool[i].len) & 1];
  return i && pool[i].len == len && pool[i].key == net ? (int)i : -1;
}

int atlas_attach(atlas* a, const uint8_t* map, size_t size) {
  if (size < 16 || memcmp(map, "ATLS", 4)) return ATLAS_CORRUPT;
  a->map = map;
  a->size = size;
  a->width = map[4];
  a->nodes = get_be(map + 5, 3);
  a->v4_root = get_be(map + 8, 4);
  a->names = get_be(map + 12, 4);
  return a->width < 2 || a->width > 4 || a->names > size || 16 + 2ull * a->nodes * a->width > size
             ? ATLAS_CORRUPT
             : ATLAS_OK;
}

int atlas_depth(const atlas* a, uint32_t node, int level) {
  int deepest = level;
  if (node >= a->nodes) return level;
  if (level >= 128) return -1;
  for (int side = 0; side < 2; side++) {
    uint32_t to;
    if (branch(a, node, side, &to)) return -1;
    int d = atlas_depth(a, to, level + 1);
    if (d < 0) return d;
    if (d > deepest) deepest = d;
  }
  return deepest;
}

void atlas_export(const atlas* a, uint32_t node, uint32_t net, int len, FILE* out) {
  uint32_t to;
  if (node > a->nodes)
    fprintf(out, "%u.%u.%u.%u/%d,%u\n", net >> 24, net >> 16 & 255, net >> 8 & 255, net & 255, len,
            node - a->nodes - 1);
  if (node >= a->nodes || len == 32) return;
  if (!branch(a, node, 0, &to)) atlas_export(a, to, net, len + 1, out);
  if (!branch(a, node, 1, &to)) atlas_export(a, to, net | 0x80000000u >> len, len + 1, out);
}

int place_by_name(const struct name_node* pool, const char* name) {
  unsigned at = 0;
  for (; *name; name++) {
    for (at = pool[at].child; at && pool[at].letter != *name;) at = pool[at].sibling;
    if (!at) return -1;
  }
  return pool[at].place ? pool[at].place : -1;
}

const char* record_field(const atlas* a, uint32_t record, int tag, size_t* len) {
  size_t at = (size_t)a->names + record;
  while (at + 2 <= a->size && a->map[at]) {
    *len = a->map[at + 1];
    if (at + 2 + *len > a->size) break;
    if (a->map[at] == tag) return (const char*)a->map + at + 2;
    at += 2 + *len;
  }
  return NULL;
}

int span_to_blocks(struct span s, uint32_t* nets, uint8_t* lens) {
  int n = 0;
  for (uint64_t at = s.first; at <= s.last; n++) {
    int host = at ? __builtin_ctzll(at) : 32;
    while (at + (1ull << host) - 1 > s.last) host--;
    nets[n] = (uint32_t)at;
    lens[n] = 32 - host;
    at += 1ull << host;
  }
  return n;
}
struct city {
  float lat, lon;
  uint32_t people;
};

int city_nearest(const struct city* c, int n, float lat, float lon, uint32_t least) {
  int best = -1;
  float low = 1e9f;
  for (int i = 0; i < n; i++) {
    float y = c[i].lat - lat, x = c[i].lon - lon;
    if (c[i].people >= least && x * x + y * y < low) {
      low = x * x + y * y;
      best = i;
    }
  }
  return best;
}

unsigned annotate_log(const atlas* a, FILE* in, FILE* out) {
  char line[512], host[48];
  unsigned unknown = 0;
  while (fgets(line, sizeof line, in)) {
    size_t len = 0;
    if (sscanf(line, "%47s", host) != 1) continue;
    long r = atlas_record_of(a, host);
    const char* town = r < 0 ? NULL : record_field(a, (uint32_t)r, 2, &len);
    if (!town) {
      unknown++;
      town = "?";
      len = 1;
    }
    fprintf(out, "%.*s %s", (int)len, town, line);
  }
  return unknown;
}

const void* shared_place(const char* segment, const uint8_t* key, unsigned bits) {
  const int32_t* n = (const int32_t*)segment;
  int32_t data = 0;
  for (unsigned i = 0;; i++) {
    if (n[2]) data = n[2];
    if (i == bits) break;
    int32_t hop = n[!!(key[i / 8] & 1 << (7 - i % 8))];
    if (!hop) break;
    n = (const int32_t*)((const char*)n + hop);
  }
  return data ? segment + data : NULL;
}

const char* place_name(const atlas* a, unsigned id) {
  size_t at = a->names;
  while (at < a->size) {
    const uint8_t* end = memchr(a->map + at, 0, a->size - at);
    if (!end) break;
    if (id-- == 0) return (const char*)a->map + at;
    at = end - a->map + 1;
  }
  return NULL;
}
